"""Rows that are added up, read again from the question, or told from a near miss."""

from dataclasses import replace
from datetime import date

import pytest

from tests.agents.rules.test_notes import table
from tests.agents.rules.test_rules import Y24, Library, cell, line
from tests.factories import make_fact
from tieout.domain.fact import Basis, Statement
from tieout.domain.period import Period

END = Y24.at_end()
AGES = [("1年以内（含1年）", "700"), ("1至2年", "200"), ("3年以上", "100"), ("3至4年", "60"), ("合计", "1000")]


def ageing(rows):
    return Library(*table("按账龄披露", ["期末余额"], rows, section="应收账款", period=END))


def sentence(label, printed, quote, period=Y24, section="", **more):
    fact = make_fact(label, printed, period, scale=0, **more)
    return replace(fact, source=replace(fact.source, column=None, quote=quote, section=(section,)))


@pytest.mark.parametrize(
    ("band", "figure"), [("一年以上", 300), ("两年以内", 900), ("三年以上", 100), ("四年以上", None)]
)
def test_the_rows_of_a_band_are_added_once_each(band, figure):
    assert ageing(AGES).figures(f"2024年末{band}的应收账款是多少") == [figure]


@pytest.mark.parametrize(
    ("band", "figure"), [("十年以上", 50), ("二十年以上", 20), ("十五年以上", None), ("七十年以上", None)]
)
def test_a_number_in_words_is_read_whole(band, figure):
    rows = [("10年以内", "50"), ("10至20年", "30"), ("20年以上", "20"), ("合计", "100")]
    assert ageing(rows).figures(f"2024年末{band}的应收账款是多少") == [figure]


def test_a_band_is_not_added_up_if_a_row_may_be_missing():
    assert ageing([*AGES[:-1], ("合计", "1050")]).figures("2024年末一年以上的应收账款是多少") == [None]


@pytest.mark.parametrize(("band", "figure"), [("40岁以下", 110), ("35岁以下", None), ("40岁以上", None)])
def test_a_row_that_shares_a_number_with_a_band_is_not_that_band(band, figure):
    rows = [("30岁以下", "80"), ("30~40岁", "30")]
    library = Library(*table("研发人员", ["人数"], rows, unit="people"))
    assert library.figures(f"2024年{band}的研发人员有多少人") == [figure]


def test_degrees_are_a_scale():
    rows = [("博士", "2"), ("硕士", "18"), ("本科", "50"), ("大专及以下", "30"), ("合计", "100")]
    library = Library(*table("员工情况", ["数量"], rows, unit="people"))
    assert library.figures("2024年本科及以上员工有多少人") == [70]


@pytest.mark.parametrize(("count", "figure"), [("两", 80), ("四", None)])
def test_the_largest_few_are_added_if_all_are_printed(count, figure):
    rows = [("供应商1", "50"), ("供应商2", "30"), ("供应商3", "10"), ("合计", "90")]
    assert Library(*table("供应商资料", ["采购额"], rows)).figures(f"2024年前{count}大供应商采购额是多少") == [figure]


def test_numbered_rows_are_ranks_only_if_they_descend():
    rows = [("供应商1", "50"), ("供应商2", "10"), ("供应商3", "30")]
    assert Library(*table("供应商资料", ["采购额"], rows)).figures("2024年前两大供应商采购额是多少") == [None]


def test_revenue_outside_a_country_is_the_rest():
    library = Library(line("Revenue", "500"), cell("United States", "Revenue", "320"))
    assert library.figures("What was revenue outside the United States in 2024?") == [180]


def test_a_row_that_the_question_spells_out_is_found_whatever_words_seemed_idle():
    library = Library(*table("Interest", ["2024"], [("Total interest incurred", "82"), ("Interest capitalized", "5")]))
    assert library.figures("How much total interest did Harlowe Freight incur in 2024?") == [82]


def test_a_metrics_name_may_be_only_part_of_a_rows():
    library = Library(*table("Accruals", ["2024"], [("Accrued employee benefits", "70")]))
    assert library.figures("How much were accrued employee benefits in 2024?") == [70]


def test_an_abbreviation_in_brackets_stands_for_its_row():
    library = Library(*table("Hotel statistics", ["2024"], [("Average Daily Rate (ADR)", "229")]))
    assert library.figures("How much was Harlowe Freight's ADR in 2024?") == [229]


def test_what_a_row_is_net_of_is_not_the_row():
    library = Library(line("Trade receivables, net of allowance for credit losses of $21", "1875"))
    assert library.figures("What was the allowance for credit losses on trade receivables in 2024?") == [None]


def test_interest_is_the_row_of_the_name_asked_for():
    assert Library(line("利息费用", "171")).figures("2024年利息支出是多少") == [171]
    library = Library(line("利息费用", "171"), *table("财务费用", ["本期发生额"], [("利息支出", "169")]))
    assert library.figures("2024年利息支出是多少") == [169]
    assert library.figures("2024年利息费用是多少") == [171]


def test_current_assets_do_not_stand_in_for_all_assets():
    library = Library(make_fact("流動資產總值", "282", END, scale=0, statement=Statement.BALANCE))
    assert library.figures("2024年总资产") == [None]


def test_a_movement_is_not_a_balance():
    library = Library(*table("担保情况", ["本期发生额"], [("对子公司担保", "160")]))
    assert library.figures("2024年对子公司的担保余额是多少") == [None]


def test_a_total_to_date_is_not_the_years():
    library = Library(*table("募集资金", ["已累计使用募集资金"], [("合计", "660")]))
    assert library.figures("2024年使用了多少募集资金") == [None]
    assert library.figures("截至2024年末累计使用了多少募集资金") == [660]


def test_a_count_of_goods_is_not_their_revenue():
    library = Library(*table("收入分析", ["销售量"], [("罐式集装箱", "6942")], unit="items"))
    assert library.figures("2024年罐式集装箱贡献了多少营收") == [None]


def test_a_sentence_is_about_the_segment_that_heads_it():
    quote = "With about 35,000 employees, it is a large supplier."
    library = Library(sentence("", "35000", quote, END, "Ferries Segment", unit="people"))
    assert library.figures("How many employees did the Ferries segment have in 2024?") == [35000]
    assert library.figures("How many employees did the Trucks segment have in 2024?") == [None]


def test_a_deal_within_the_year_is_given_under_its_own_day():
    day = Period(2024, 3, 0, date(2024, 3, 22))
    library = Library(sentence("青岚银行综合授信", "2300", "2024年3月22日，公司获得青岚银行综合授信2300元。", day))
    (task,) = library.plan("Harlowe Freight 2024年从青岚银行获得了多少综合授信").tasks
    assert (library.run(task).amount, task.period) == (2300, day)
    assert library.figures("Harlowe Freight 2024年获得了多少综合授信") == [None]


def test_a_share_of_a_segment_is_not_the_whole_companys_figure():
    library = Library(line("Operating income", "150"), cell("Ferries", "Revenue", "120"))
    question = "What was operating income as a percentage of Ferries revenue in 2024?"
    assert library.figures(question) == [None]
    own = replace(cell("Ferries", "Operating income", "30"), basis=Basis(segment="Ferries"))
    assert library.add(own).figures(question) == [25]


def test_a_segments_margin_may_take_its_name_in_two_forms():
    library = Library(cell("Ferries Business", "Revenue", "200"), cell("Ferries", "Operating income", "30"))
    assert library.figures("What was the Ferries operating margin in 2024?") == [15]


def test_a_verb_glued_to_a_partys_name_is_sought_apart():
    library = Library(sentence("合同总价", "170", "公司与青岚置业投资公司签订协议，合同总价170元。"))
    assert library.figures("Harlowe Freight 2024年跟青岚置业签的合同总价是多少") == [170]
    assert library.figures("Harlowe Freight 2024年跟白鹭置业签的合同总价是多少") == [None]


@pytest.mark.parametrize("items", ["保函保证金30元及票据保证金190元", "票据保证金190元及保函保证金30元"])
def test_an_item_of_a_list_does_not_go_by_another_items_name(items):
    library = Library(sentence("保函保证金", "30", f"{items}。", END, "货币资金"))
    assert library.figures("2024年末货币资金里的保函保证金是多少") == [30]
    assert library.figures("2024年末货币资金里的票据保证金是多少") == [None]


def test_a_price_is_per_share_without_saying_so():
    (fact,) = table("Stock options", ["2024"], [("Exercise price", "23")])
    library = Library(replace(fact, quantity=replace(fact.quantity, per="share")))
    assert library.figures("How much was the exercise price in 2024?") == [23]


def test_a_bands_share_is_of_its_tables_total():
    library = Library(line("应收账款", "800"), *ageing(AGES).facts)
    assert library.figures("2024年末一年以上应收账款占比") == [30]


def test_a_term_spelled_nearly_alike_is_another_term():
    library = Library(*table("应交税费", ["期末余额"], [("土地使用税", "15")], period=END))
    assert library.figures("2024年末土地使用权是多少") == [None]


def test_one_grant_of_several_is_not_the_grants():
    rows = [("锅炉改造补助资金", "3"), ("高新技术企业研发投入补助资金", "40")]
    assert Library(*table("其他收益", ["本期发生额"], rows)).figures("2024年其他收益里政府补助有多少") == [None]


def test_a_percentage_of_nothing_stated_gives_way_to_the_quotient():
    stray = table("Allocation of costs", ["2024"], [("Ferries", "13")], unit="%")
    library = Library(line("Operating income", "200"), cell("Ferries", "Operating income", "106"), *stray)
    assert library.figures("What share of 2024 operating income came from Ferries?") == [53]


def test_a_segment_does_not_go_by_the_last_word_of_its_name():
    fact = replace(line("Revenue", "49", statement=None), basis=Basis(segment="Asset & Wealth Management"))
    assert Library(fact).figures("What was managed revenue in 2024?") == [None]
