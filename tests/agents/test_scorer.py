"""The trained scorer: a figure for words that the report does not print, and its word on the rules' loose matches."""

import numpy as np
import pytest

from tests.agents.asking import Folder
from tieout.agents.binder.learned.forest import Forest

ENGLISH = """
    # Harlowe Freight, Inc.

    Annual report for the fiscal year ended December 31, 2024

    ## Consolidated Statements of Income

    (USD in millions)

    | | 2024 | 2023 |
    |---|---|---|
    | Revenue | 750 | 600 |
    | Research and development | 61 | 52 |
    | Net income | 90 | 60 |

    ## Note 5. Property and equipment

    (USD in millions)

    | | December 31, 2024 | December 31, 2023 |
    |---|---|---|
    | Land | 112 | 108 |
    | Leasehold improvements | 48 | 44 |
    | Construction in progress | 73 | 29 |

    ## Note 7. Accrued liabilities

    (USD in millions)

    | | December 31, 2024 | December 31, 2023 |
    |---|---|---|
    | Research and development costs | 7 | 5 |
    | Professional fees | 3 | 2 |
"""
CHINESE = """
    # 青岚医疗股份有限公司 2024 年年度报告

    ## 七、合并财务报表项目注释

    ### 40、应交税费

    单位：元

    | 项目 | 期末余额 | 期初余额 |
    |---|---|---|
    | 增值税 | 3,412,880.15 | 2,904,117.62 |
    | 个人所得税 | 153,583.57 | 121,040.33 |
    | 城市维护建设税 | 238,901.61 | 203,288.23 |

    ### 64、管理费用

    单位：元

    | 项目 | 本期发生额 | 上期发生额 |
    |---|---|---|
    | 职工薪酬 | 19,550,909.75 | 17,204,118.20 |
    | 业务招待费 | 1,392,624.99 | 1,118,402.51 |
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("scorer"))
    folder.add(ENGLISH), folder.add(CHINESE)
    return folder


@pytest.mark.parametrize(
    ("question", "amount", "row"),
    [
        ("What was Harlowe Freight's CIP at the end of 2024?", "73000000", "Construction in progress"),
        ("青岚医疗2024年末应交的城建税有多少", "238901.61", "城市维护建设税"),
        ("青岚医疗2023年末应交个税多少", "121040.33", "个人所得税"),
    ],
)
def test_a_row_is_found_by_other_words_and_the_answer_names_it(folder, question, amount, row):
    answer = folder.ask(question)
    assert (answer.value.amount, answer.offers) == (amount, ())
    assert row.lower() in answer.text.lower()


def test_a_query_binds_a_line_in_other_words(folder):
    assert (
        folder.query(measures=['"应交城建税"'], companies=["青岚医疗股份有限公司"], periods=["FY2024"]).value.amount
        == "238901.61"
    )


def test_a_word_that_the_rules_pass_over_keeps_their_figure_from_being_claimed(folder):
    assert folder.amount("Harlowe Freight R&D in 2024") == "61000000"
    answer = folder.ask("Accrued R&D at Harlowe Freight at the end of 2024")
    assert (answer.value or answer.offers[0].value).amount == "7000000"


@pytest.mark.parametrize(
    "question", ["What was Harlowe Freight's CIP at the end of 2021?", "青岚医疗2024年末母公司应交的城建税有多少"]
)
def test_a_figure_of_another_period_or_basis_is_neither_claimed_nor_offered(folder, question):
    answer = folder.ask(question)
    assert (answer.value, answer.offers) == (None, ())


def test_with_nothing_to_offer_the_answer_says_which_periods_are_on_file(folder):
    text = folder.ask("What was Harlowe Freight's revenue in 2021?").text
    assert "No report on file is for FY2021. The nearest are for FY2024." in text


def test_trees_of_unlike_depth_add_up():
    """One asks whether x is over 1 and then whether y is over 5; the other is a single leaf."""
    children = [[1, 2], [1, 1], [3, 4], [3, 3], [4, 4], [5, 5]]
    arrays = [0, 5], [0, 0, 1, 0, 0, 0], [1, 0, 5, 0, 0, 0], children, [0, 10, 0, 20, 30, 0.5]
    assert Forest(*map(np.array, arrays)).score(np.array([[1, 9], [2, 5], [2, 6]])).tolist() == [10.5, 20.5, 30.5]
