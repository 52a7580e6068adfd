"""Statements, notes and breakdowns laid side by side, over invented reports."""

from datetime import UTC, datetime

import pytest

from tests.agents.asking import Folder
from tieout.agents.executor.spreads import expand
from tieout.domain.access import Scope
from tieout.domain.errors import NotFound
from tieout.domain.plan import Gap
from tieout.finance.queries import parsing, periods, printing

HARLOWE, CHENGCHUAN = "Harlowe Freight, Inc.", "杭州澄川医疗科技股份有限公司"


def table(title, headers, rows, unit="(in millions of US dollars)"):
    lines = [f"| {row} |" for row in (headers, "|".join(["---"] * len(headers.split("|"))), *rows)]
    return f"\n## {title}\n\n{unit}\n\n" + "\n".join(lines) + "\n"


def annual(year, *tables, mark=""):
    cover = f"# {HARLOWE}\n\n{mark}Annual Report on Form 10-K for the fiscal year ended December 31, {year}\n"
    return cover + "".join(tables)


def income(year, *rows):
    return table("Consolidated Statements of Income", f"Year ended December 31 | {year} | {year - 1}", rows)


def chinese(title, *tables):
    return f"证券代码：609002 证券简称：澄川医疗\n\n# {CHENGCHUAN}{title}\n" + "".join(tables)


def flows(column, *rows, title="合并现金流量表"):
    return table(title, f"项目 | {column}", rows, "单位：万元")


INCOME_2024 = income(
    2024,
    "Revenue | 900 | 750",
    "Cost of sales | (540) | (462)",
    "Gross profit | 360 | 288",
    "Fleet upkeep | (130) | (118)",
    "Operating income | 230 | 170",
    "Income tax expense | (50) | (40)",
    "Net income | 180 | 130",
)
INCOME_2023 = income(
    2023,
    "Revenue | 750 | 600",
    "Cost of sales | (450) | (380)",
    "Gross profit | 300 | 220",
    "Vehicle repairs | (118) | (101)",
    "Depot closures | (12) | (9)",
    "Operating income | 170 | 110",
    "Income tax expense | (40) | (25)",
    "Net income | 130 | 85",
)


def printed(cell):
    return None if isinstance(cell, Gap) else float(cell.value().printed)


def marks(cell):
    return [] if isinstance(cell, Gap) else [note.kind for note in cell.notes]


class Spreads(Folder):
    def lines(self, measure, span, company=HARLOWE):
        asked = [period for each in span.split() for period in periods.listed(periods.parse(each))]
        found = expand(parsing.parse_measure(measure), company, asked, self.workspace.shelf(Scope()), self.index)
        return {line.label: line for line in found}

    def grid(self, *asked):
        lines = self.lines(*asked).items()
        return {label: list(map(printed, line.figures)) for label, line in lines}

    def add(self, text, company=None, **fields):
        return super().add(text, company=company or (CHENGCHUAN if CHENGCHUAN in text else HARLOWE), **fields)


@pytest.fixture
def folder(tmp_path):
    return Spreads(tmp_path)


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    folder = Spreads(tmp_path_factory.mktemp("years"))
    for year, statement, accrued, parts in [
        (
            2024,
            INCOME_2024,
            ["Wages | 41 | 37", "Fuel | 18 | 12", "Total | 59 | 49"],
            ["620 | 500", "280 | 250", "900 | 750"],
        ),
        (
            2023,
            INCOME_2023,
            ["Wages | 37 | 30", "Fuel | 12 | 11", "Total | 49 | 41"],
            ["500 | 410", "250 | 190", "750 | 600"],
        ),
    ]:
        note = table(f"Note {year - 2018}. Accrued liabilities", f"As of December 31 | {year} | {year - 1}", accrued)
        rows = [f"{name} | {row}" for name, row in zip(("Road", "Rail", "Total revenue"), parts, strict=True)]
        segments = table("Revenue by segment", f"Year ended December 31 | {year} | {year - 1}", rows)
        folder.add(annual(year, statement, note, segments))
    return folder


def test_rows_are_matched_by_label_or_by_comparatives_and_each_year_is_its_own_reports(years):
    assert list(years.grid('rows("income")', "FY2021..FY2024").items()) == [
        ("Revenue", [None, 600, 750, 900]),
        ("Cost of sales", [None, -380, -450, -540]),
        ("Gross profit", [None, 220, 300, 360]),
        ("Fleet upkeep", [None, -101, -118, -130]),
        ("Depot closures", [None, -9, -12, None]),
        ("Operating income", [None, 110, 170, 230]),
        ("Income tax expense", [None, -25, -40, -50]),
        ("Net income", [None, 85, 130, 180]),
    ]


def test_totals_and_restatements_are_marked_and_a_line_names_its_metric_only_if_that_is_the_same_figure(years):
    lines = years.lines('rows("Statements of Operations")', "FY2023..FY2024")
    assert [label for label, line in lines.items() if line.is_total] == [
        "Gross profit",
        "Operating income",
        "Net income",
    ]
    restated = [label for label, line in lines.items() if marks(line.figures[0]) == ["restated"]]
    assert restated == ["Cost of sales", "Gross profit"]
    assert [printing.spell(lines[label].measure) for label in ("Revenue", "Cost of sales")] == [
        "revenue",
        '"Cost of sales"',
    ]


def test_a_note_is_found_by_its_title_whatever_its_number(years):
    grid = years.grid('rows("accrued liabilities")', "FY2022..FY2024")
    assert grid == {"Wages": [30, 37, 41], "Fuel": [11, 12, 18], "Total": [41, 49, 59]}


def test_segments_add_up_to_the_companys_figure(years):
    grid = years.grid("segments(revenue)", "FY2022..FY2024")
    assert grid == {"Road": [410, 500, 620], "Rail": [190, 250, 280], "Revenue": [600, 750, 900]}


@pytest.mark.parametrize(
    ("measure", "span", "advice"),
    [
        ('rows("Acrued liabilites")', "FY2024", "Try “Accrued liabilities”"),
        ('rows("cash_flow")', "FY2024", "Upload the full report"),
        ('rows("income")', "2024Q1", "Ask for FY2024"),
        ("segments(net_profit)", "FY2024", "Ask for the note"),
    ],
)
def test_what_is_not_there_is_said_with_what_to_try(years, measure, span, advice):
    with pytest.raises(NotFound, match=advice):
        years.lines(measure, span)


def test_repeated_labels_stay_apart_even_where_each_report_has_only_one_of_them(folder):
    def balance(year, *rows):
        return annual(year, table("Consolidated Balance Sheets", f"As of December 31 | {year}", rows))

    current, later = (
        ("Payables | 70", "Borrowings | 30", "Total current liabilities | 100"),
        "Total non-current liabilities",
    )
    folder.add(balance(2024, *current, "Leases | 45", "Provisions | 15", f"{later} | 60"))
    folder.add(
        balance(
            2023, "Payables | 66", "Total current liabilities | 66", "Borrowings | 34", "Leases | 40", f"{later} | 74"
        )
    )
    grid = folder.grid('rows("balance")', "FY2023..FY2024")
    assert [(label, row) for label, row in grid.items() if "Borrowings" in label] == [
        ("Current liabilities: Borrowings", [None, 30]),
        ("Non-current liabilities: Borrowings", [34, None]),
    ]


def test_a_draft_gives_no_column_and_a_replacement_stands_in_for_the_report_it_supersedes(folder):
    first = folder.add(annual(2023, INCOME_2023))
    folder.add(annual(2024, INCOME_2024), draft=True)
    mended = INCOME_2023.replace("(40) | (25)", "(45) | (25)").replace("130 | 85", "125 | 85")
    folder.add(annual(2023, mended), supersedes=first.id)
    assert folder.grid('rows("income")', "FY2023..FY2024")["Net income"] == [125, None]


def test_a_notice_of_correction_replaces_the_figures_that_it_lists(folder):
    rows = ["营业收入 | 125,000", "营业成本 | 70,000", "净利润 | 15,000"]
    folder.add(
        chinese("2024年年度报告", flows("2024年度", *rows, title="合并利润表")),
        published_at=datetime(2025, 4, 1, tzinfo=UTC),
    )
    listed = table(
        "对2024年度合并利润表的影响", "项目 | 更正前 | 更正后", ["营业收入 | 125,000 | 123,400"], "单位：万元"
    )
    folder.add(chinese("关于2024年年度报告的更正公告", listed), published_at=datetime(2025, 5, 1, tzinfo=UTC))
    line = folder.lines('rows("利润表")', "FY2024", CHENGCHUAN)["营业收入"]
    assert (line.figures[0].value().printed, [note.kind for note in line.figures[0].notes]) == (123_400, ["superseded"])


def test_a_figure_whose_scale_is_unknown_is_not_given(folder):
    folder.add(annual(2023, INCOME_2023))
    folder.add(
        annual(
            2025,
            income(2025, "Revenue | $990 | $900", "Net income | $199 | $180").replace(
                "(in millions of US dollars)", ""
            ),
        )
    )
    assert folder.grid('rows("income")', "FY2023 FY2025")["Revenue"] == [750, None]


def cash_flow(column, sales, other, loan, opening, title="合并现金流量表"):
    change = sales + other + (loan or 0)
    return flows(
        column,
        f"销售商品、提供劳务收到的现金 | {sales}",
        f"收到其他与经营活动有关的现金 | {other}",
        f"经营活动产生的现金流量净额 | {sales + other}",
        f"取得借款收到的现金 | {loan or ''}",
        f"筹资活动产生的现金流量净额 | {loan or 0}",
        f"现金及现金等价物净增加额 | {change}",
        f"加：期初现金及现金等价物余额 | {opening}",
        f"期末现金及现金等价物余额 | {opening + change}",
        title=title,
    )


def test_quarters_and_twelve_months_are_derived_and_cash_carries_over(folder):
    for title, column, figures, eps in [
        ("2024年第一季度报告", "2024年1-3月", (100, 11, None, 500), "0.10"),
        ("2024年半年度报告", "2024年1-6月", (230, 25, 60, 500), "0.25"),
        ("2024年年度报告", "2024年度", (520, 47, 90, 500), "0.55"),
        ("2025年第一季度报告", "2025年1-3月", (140, 13, None, 1157), "0.12"),
    ]:
        profit = flows(
            column,
            f"营业收入 | {figures[0]}",
            f"净利润 | {figures[1]}",
            f"基本每股收益（元/股） | {eps}",
            title="合并利润表",
        )
        folder.add(
            chinese(title, profit, cash_flow(column, *figures), cash_flow(column, 7, 2, 3, 9, "母公司现金流量表"))
        )
    asked = "2024Q1..2024Q3 2024H2 2025Q1-TTM", CHENGCHUAN
    assert list(folder.grid('rows("现金流量表")', *asked).values()) == [
        [100, 130, None, 290, 560],
        [11, 14, None, 22, 49],
        [111, 144, None, 312, 609],
        [None, 60, None, 30, 90],
        [0, 60, None, 30, 90],
        [111, 204, None, 342, 699],
        [500, 611, 815, 815, 611],
        [611, 815, None, 1157, 1310],
    ]
    assert folder.amount("澄川医疗2024年第二季度单季度的期末现金及现金等价物余额是多少？") == "8150000"
    revenue, _, per_share = folder.lines('rows("income")', *asked).values()
    assert [note.kind for note in revenue.figures[1].notes] == ["derived"]
    assert [not isinstance(cell, Gap) for cell in per_share.figures] == [True, False, False, False, False]


def test_no_quarter_is_derived_from_one_report_before_a_restatement_and_one_after(folder):
    for title, columns, revenue in [
        ("2024年第一季度报告", "2024年1-3月 | 2023年1-3月", "1,100 | 1,000"),
        ("2024年半年度报告", "2024年1-6月 | 2023年1-6月", "3,900 | 3,500"),
        ("2025年第一季度报告", "2025年1-3月 | 2024年1-3月", "2,000 | 1,850"),
        ("2025年半年度报告", "2025年1-6月 | 2024年1-6月", "4,200 | 3,900"),
    ]:
        folder.add(chinese(title, flows(columns, f"营业收入 | {revenue}", "净利润 | 70 | 70", title="合并利润表")))
    assert folder.grid('rows("income")', "2024Q1 2024Q2 2025Q2", CHENGCHUAN)["营业收入"] == [1100, None, 2200]


def test_an_of_which_row_that_a_quarterly_report_leaves_blank_is_not_nil(folder):
    reports = [("2024年第一季度报告", "2024年1-3月", 30, ""), ("2024年半年度报告", "2024年1-6月", 70, 95)]
    for title, column, finance, interest in reports:
        rows = [f"财务费用 | {finance}", f"其中：利息费用 | {interest}"]
        rows += [f"{label} | {900 - finance}" for label in ("营业利润", "净利润")]
        folder.add(chinese(title, flows(column, "营业收入 | 900", *rows, title="合并利润表")))
    grid = folder.grid('rows("income")', "2024Q2 2024H1", CHENGCHUAN)
    assert (grid["财务费用"], grid["其中：利息费用"]) == ([40, 70], [None, 95])


def test_nine_months_under_a_quarters_header_are_not_taken_for_the_quarter(folder):
    for title, column, cost in [
        ("2024年半年度报告", "2024年1-6月", "4,210"),
        ("2024年第三季度报告", "2024年1-9月", "6,530"),
    ]:
        reasons = flows("2024年7-9月", f"销售费用 | {cost}", title="变动情况及原因") * ("三" in title)
        rows = ("营业收入 | 90,000", f"销售费用 | {cost}", "净利润 | 8,000")
        folder.add(chinese(title, reasons, flows(column, *rows, title="合并利润表")))
    assert folder.grid('rows("income")', "2024Q3", CHENGCHUAN)["销售费用"] == [2320]
    assert folder.amount("澄川医疗2024年第三季度单季度的销售费用是多少？") == "23200000"


def test_a_line_that_one_report_may_hold_within_other_is_not_derived_and_nor_is_other(folder):
    def expenses(column, *rows):
        return flows(column, *rows, title="45、管理费用")

    folder.add(chinese("2024年半年度报告", expenses("2024年1-6月", "职工薪酬 | 410", "其他 | 95", "合计 | 505")))
    folder.add(
        chinese("2024年年度报告", expenses("2024年度", "职工薪酬 | 900", "差旅费 | 130", "其他 | 70", "合计 | 1,100"))
    )
    grid = folder.grid('rows("管理费用")', "2024H2 FY2024", CHENGCHUAN)
    assert grid == {"职工薪酬": [490, 900], "差旅费": [None, 130], "其他": [None, 70], "合计": [595, 1100]}


def test_the_statement_of_equity_rolls_each_component_forward(folder):
    rows = [
        "Balance at December 31, 2022 | 100 | 400 | 500",
        "Net income | | 130 | 130",
        "Balance at December 31, 2023 | 100 | 530 | 630",
        "Net income | | 180 | 180",
        "Dividends | | (60) | (60)",
        "Balance at December 31, 2024 | 100 | 650 | 750",
    ]
    headers = " | Common stock | Retained earnings | Total"
    folder.add(annual(2024, table("Consolidated Statements of Stockholders' Equity", headers, rows)))
    grid = folder.grid('rows("equity")', "FY2023..FY2024")
    assert [(label, row) for label, row in grid.items() if label.startswith("Retained")] == [
        ("Retained earnings: Opening balance", [400, 530]),
        ("Retained earnings: Net income", [130, 180]),
        ("Retained earnings: Dividends", [None, -60]),
        ("Retained earnings: Closing balance", [530, 650]),
    ]


def three_years(year, *rows):
    return table(
        "Consolidated Statements of Income", f"Year ended December 31 | {year} | {year - 1} | {year - 2}", rows
    )


def test_a_row_renamed_and_restated_at_once_is_one_line_and_a_dropped_row_is_marked(folder):
    folder.add(annual(2023, INCOME_2023))
    folder.add(annual(2024, INCOME_2024.replace("Fleet upkeep", "Heavy vehicle repairs").replace("(118)", "(119)")))
    lines = folder.lines('rows("income")', "FY2023..FY2024")
    assert "Vehicle repairs" not in lines
    assert [(printed(cell), marks(cell)) for cell in lines["Heavy vehicle repairs"].figures] == [
        (-118, ["restated"]),
        (-130, []),
    ]
    moved, blank = lines["Depot closures"].figures
    assert (marks(moved), "does not list" in blank.detail) == (["reclassified"], True)


def test_a_figure_restated_twice_is_noted_as_last_printed(folder):
    for year, amounts in [(2022, "600 | 500 | 400"), (2023, "750 | 610 | 500"), (2024, "900 | 750 | 625")]:
        folder.add(
            annual(year, three_years(year, f"Revenue | {amounts}", "Net income | 18 | 18 | 18")), company=HARLOWE
        )
    for measure in ("revenue", 'rows("income")'):
        assert "625" in folder.query(measures=[measure], periods=["FY2022"]).table.rows[0].cells[0].notes[0]
    assert folder.query(measures=["restated(revenue)"], periods=["FY2022"]).value.amount == "625000000"


@pytest.mark.parametrize(("tax", "filled"), [(40, -7), (41, None)])
def test_a_later_report_fills_a_line_only_if_it_repeats_the_rest_of_the_column(folder, tax, filled):
    folder.add(
        annual(2023, income(2023, "Revenue | 750 | 600", "Income tax expense | (40) | (25)", "Net income | 130 | 85"))
    )
    rows = "Revenue | 900 | 750", f"Income tax expense | (50) | ({tax})", "Net income | 180 | 130"
    folder.add(annual(2024, income(2024, *rows, "Preferred dividends | (8) | (7)")))
    cell = folder.lines('rows("income")', "FY2023..FY2024")["Preferred dividends"].figures[0]
    assert printed(cell) == filled
    assert marks(cell) == ["borrowed"] if filled else "that for FY2024 does" in cell.detail


def test_a_year_with_no_statement_takes_what_a_summary_prints_and_says_why_the_rest_is_empty(folder):
    summary = [
        "营业收入 | 900 | 750 | 610",
        "归属于上市公司股东的净利润 | 180 | 130 | 95",
        "基本每股收益 | 1.8 | 1.3 | 0.95",
    ]
    key = table("主要会计数据和财务指标", "项目 | 2024年 | 2023年 | 2022年", summary, "单位：万元")
    profit = flows(
        "2024年度 | 2023年度", "营业收入 | 900 | 750", "营业成本 | 540 | 450", "净利润 | 180 | 130", title="合并利润表"
    )
    folder.add(chinese("2024年年度报告", key, profit))
    revenue, cost = (
        folder.query("zh", measures=['rows("income")'], periods=["FY2022", "FY2023"]).table.rows[0].cells[:4:2]
    )
    assert (revenue.value.amount, "摘要" in revenue.notes[0]) == ("6100000", True)
    assert cost.missing == "已有报告未列示该期间的这张表"
    assert "没有该报表" in folder.query("zh", measures=['rows("balance")']).text


def test_the_same_period_a_year_earlier_is_as_long_as_the_column_before_it(folder):
    changes = flows("年初至报告期末金额 | 上年同期数 | 变动比例", "展会支出 | 31 | 20 | 55%", title="变动情况及原因")
    both = flows("本报告期 | 上年同期 | 年初至报告期末 | 上年同期", "场地支出 | 11 | 9 | 30 | 28", title="费用")
    document = folder.add(chinese("2024年第三季度报告", changes, both))
    facts = folder.workspace.shelf(Scope()).all_facts(document)
    spans = [(fact.period.year, fact.period.months) for fact in facts if "支出" in fact.label]
    assert spans == [(2024, 9), (2023, 9), (2024, 9), (2024, 3), (2023, 3), (2024, 9), (2023, 9)]
