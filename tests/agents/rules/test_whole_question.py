"""No figure is given for an easier question than the one asked."""

from dataclasses import replace
from decimal import Decimal

import pytest

from tests.agents.rules.test_notes import table
from tests.agents.rules.test_rules import HALF, NINE, NOW, Y23, Y24, Library, cell, line
from tieout.agents import planner
from tieout.agents.understanding import understand
from tieout.domain.fact import Basis, Consolidation
from tieout.domain.period import Period
from tieout.domain.plan import Conversation, Evidence, Result
from tieout.domain.question import Route


class Reports(Library):
    def plan(self, text):
        question = understand(text, self.documents, {}, NOW, self.conversation)
        evidence = Evidence(tuple(self.documents), tuple(self.facts))
        plan = planner.plan(question, Route.FACT, evidence, self.conversation)
        results = tuple(Result(task.program, self.run(task)) for task in plan.tasks if task.program)
        self.conversation = Conversation(question, results)
        return plan

    def given(self, *turns):
        return [figure for figure in [self.figures(text) for text in turns][-1] if figure is not None]


@pytest.fixture
def harlowe():
    return Reports(
        line("Revenue", "900"),
        line("Revenue", "1000", Y23),
        line("Revenue", "800", Period(2022)),
        line("Revenue", "400", HALF),
        line("Revenue", "650", NINE),
        line("Revenue", "300", Period(2023, 6, 6)),
        line("Revenue", "500", Period(2023, 9, 9)),
        line("Cost of revenue", "600"),
        line("Operating income", "120"),
        line("Provision for income taxes", "25"),
        line("Net income", "90"),
        line("Net income", "70", Y23),
        line("Depreciation", "30"),
        line("Net cash used in operating activities", "-20"),
        line("Inventories", "55"),
        line("Goodwill", "40"),
        line("Total assets", "2000"),
        line("Long-term debt", "300"),
        line("Cash and cash equivalents", "75"),
        cell("Rail", "Revenue", "500"),
        cell("Road", "Revenue", "250"),
        cell("Rail", "Operating income", "100"),
    )


@pytest.mark.parametrize(
    ("plain", "loose"),
    [
        ("What was operating income in 2024?", "What was operating income in 2024? Add back depreciation."),
        ("What was net income in 2024?", "What was net income in 2024? Divide by total assets."),
        ("2024年净利润是多少", "2024年净利润是多少，政府补助就别算了"),
        ("What was inventory in 2024?", "How much did inventory come down in 2024?"),
        ("How much revenue did it make in 2024?", "How much revenue did it lose in 2024?"),
        ("What was revenue in 2024?", "What was revenue in 2024? Give me the change, not the level."),
        ("2024年存货有多少", "2024年存货多压了多少"),
        ("What was revenue growth in 2024?", "How did the revenue growth rate change from 2023 to 2024?"),
        ("2022到2024年收入增长多少", "2022到2024年收入平均每年增长多少"),
        ("How much long-term debt was there in 2024?", "How much of the long-term debt was current in 2024?"),
        ("What share of total assets was goodwill in 2024?", "What share of total assets was not goodwill in 2024?"),
        ("2024年Rail的收入是多少", "2024年Rail以外的收入是多少"),
        ("What was operating income in 2024? Thanks.", "What was operating income in 2024? I want it after tax."),
        ("2024年末存货多少", "2024年末存货多少，要扣跌价之前的"),
        ("2024年所得税是多少", "2024年交了多少所得税"),
        ("2024年净利润比收入少百分之多少", "2024年净利润增速比收入增速高几个点"),
        ("2024 goodwill plus long-term debt?", "2024 goodwill plus all long-term debt?"),
        ("2024 operating cash flow plus depreciation?", "2024 cash used in operations plus depreciation?"),
        ("2024年收入有多少", "2024年收入还有多少没收回来"),
        ("2024年收入是多少", "2024年计划收入是多少"),
        ("What was cash at the end of 2024?", "What was net cash at the end of 2024?"),
        ("2024年收入是多少", "如果收入再涨10%，2024年收入是多少"),
        ("What was revenue in 2024?", "What was revenue in 2024? I only care about the fourth quarter."),
        ("2024年前三季度收入同比多了多少", "2024年前三季度比上半年多了多少收入"),
        ("What was net income in 2024?", "What was net income in 2024, ignoring the windfall?"),
        ("2024年收入比上年多了多少", "2024年收入比年初多了多少"),
        ("Revenue for 2023 and 2024 combined?", "Net income divided by revenue for 2023 and 2024 combined?"),
        ("What was the net margin in 2024?", "Net margin in 2024. Count operating income only, against revenue."),
    ],
)
def test_a_word_that_would_change_the_figure_is_not_passed_over(harlowe, plain, loose):
    assert harlowe.given(plain)
    harlowe.conversation = None
    assert harlowe.given(loose) == []


@pytest.mark.parametrize(
    "turns",
    [
        ("What was revenue in 2024?", "double it"),
        ("2024年末长期借款是多少", "还了多少"),
        ("2024年Rail的收入是多少", "其中Road卖了多少"),
        ("2024年末存货是多少", "其中卖掉了多少"),
    ],
)
def test_a_follow_up_that_is_not_understood_gets_no_figure(harlowe, turns):
    assert harlowe.given(*turns) == []


def test_a_follow_up_may_ask_for_the_same_figure_in_another_form(harlowe):
    assert harlowe.given("What was revenue in 2024?", "in thousands?") == [900]


def test_a_row_that_prints_the_word_accounts_for_it():
    reports = Reports(*table("Backlog", ["2024"], [("Orders not shipped", "12")]))
    assert reports.given("How much were orders not shipped in 2024?") == [12]


def test_another_name_in_a_follow_up_gets_the_same_kind_of_figure():
    pay = table("董事薪酬", ["薪酬"], [("林溪", "50")])
    shares = table("股东", ["年末"], [("林溪", "10"), ("周岚", "7000")], unit="shares")
    reports = Reports(*pay, *(replace(each, headers=()) for each in shares))
    assert reports.given("2024年周岚有多少") == [7000]
    reports.conversation = None
    assert reports.given("2024年董事林溪的薪酬是多少") == [50]
    assert reports.given("那周岚拿多少") == []


def test_one_companys_figure_less_anothers_is_not_worked_out_for_each(harlowe):
    harlowe.add(line("Revenue", "50"), line("Net income", "5"), company="Tolland Mills")
    assert harlowe.given("What is Harlowe Freight's 2024 revenue minus Tolland Mills' net income?") == []


def test_sums_of_money_do_not_answer_for_a_percentage(harlowe):
    harlowe.add(line("Revenue", "50"), company="Tolland Mills")
    assert harlowe.given("Tolland Mills 2024年收入是Harlowe Freight的几成") == []


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("2024年收入降幅是多少", 10),
        ("2024年收入增速是多少", -10),
        ("2024年收入比上年减少的比例是多少", 10),
        ("What was aggregate revenue for FY2022-24?", 2700),
        ("What was the total of net income for 2023 and 2024?", 160),
        ("2024年净利润净增了多少", 20),
        ("What was 2024 net income minus 2023 net income?", 20),
        ("What were total assets less goodwill and inventories in 2024?", 1905),
        ("What was revenue in 2024 excluding Rail and Road?", 150),
        ("What was revenue in 2024 other than Rail?", 400),
        ("What was total revenue across 2022-2024?", 2700),
        ("What was Rail operating income as a percentage of revenue in 2024?", 20),
        ("What was Rail operating income as a percentage of total revenue in 2024?", pytest.approx(11.11)),
    ],
)
def test_every_operand_and_direction_counts(harlowe, text, figure):
    assert [float(each) for each in harlowe.given(text)] == [figure]


@pytest.mark.parametrize(
    ("turns", "figures"),
    [
        (("What was Rail revenue in 2024?", "What was its operating income?"), [100]),
        (("What was Road revenue in 2024?", "And the operating income?"), []),
        (("What was Rail revenue in 2024?", "And total operating income?"), [120]),
        (("What was Rail revenue in 2024?", "And net income?"), [90]),
        (("2024年收入同比多少", "那净利润是多少"), [90]),
        (("2024年收入是多少", "其中Road占多少"), [Decimal("27.78")]),
    ],
)
def test_a_follow_up_stays_with_the_part_that_was_asked_about(harlowe, turns, figures):
    assert harlowe.given(*turns) == figures


def test_a_follow_up_stays_with_the_parent_company(harlowe):
    parent = Basis(consolidation=Consolidation.PARENT)
    harlowe.add(*(replace(each, basis=parent) for each in (line("Revenue", "600"), line("Net income", "45"))))
    assert harlowe.given("2024年母公司收入多少", "净利润呢") == [45]


def test_growth_after_two_years_figures_is_between_them(harlowe):
    first = understand("What was revenue in 2024?", harlowe.documents, {}, NOW)
    second = understand("And 2023?", harlowe.documents, {}, NOW, Conversation(first))
    harlowe.conversation = Conversation(second, earlier=first)
    assert harlowe.given("Growth?") == [-10]


def test_a_balance_does_not_answer_for_a_flow():
    reports = Reports(cell("机器设备", "折旧", "70", Y24.at_end()))
    assert reports.given("2024年末机器设备折旧是多少") == [70]
    reports.conversation = None
    assert reports.given("2024年机器设备折旧提了多少") == []


def test_the_balance_sheet_does_not_stand_in_for_the_cash_flow_statement():
    reports = Reports(line("Inventories", "55"), line("Inventories", "50", Y23))
    assert reports.given("What was the change in inventories in 2024?") == [5]
    reports.conversation = None
    assert reports.given("What was the change in inventories in 2024 on the cash flow statement?") == []


def test_a_line_that_only_qualifies_the_one_asked_for_is_not_given_for_it():
    reports = Reports(line("归属于母公司股东的净利润", "90"), line("少数股东损益", "4"))
    assert reports.given("2024年包含少数股东损益在内的净利润是多少") == [Decimal(94)]
    reports.conversation = None
    assert Decimal(4) not in reports.given("2024年算上少数股东损益的净利润是多少")


def test_an_instruction_may_name_the_figure_that_the_question_spells_out():
    reports = Reports(line("Operating income", "120"), line("Depreciation and amortization", "30"))
    question = "What was operating income plus depreciation and amortization in 2024? Give this EBITDA in USD, rounded."
    assert reports.given(question) == [Decimal(150)]
