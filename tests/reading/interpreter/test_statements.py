from decimal import Decimal

from tests.reading.interpreter.documents import fact, read, when, whole, worth
from tieout.domain.blocks import Cell, Table, Tag
from tieout.domain.period import Period
from tieout.domain.quantity import Quantity

INCOME = """
    ## Consolidated Statements of Income

    (in millions)

    | | Note | 2024 | 2023 |
    | Revenue | 3 | $880 | $810 |
    | Cost of sales | 4 | 530 | 495 |
    | Gross profit | | 350 | 315 |
"""


def test_note_numbers_are_not_facts():
    assert [each.quantity.printed for each in read(INCOME).facts] == [880, 810, 530, 495, 350, 315]


def test_the_parent_is_not_taken_for_the_group():
    table = "单位：万元\n\n| 项目 | 2024年度 |\n| 营业收入 | {} |"
    reading = read(
        "## 合并利润表",
        table.format("9,600"),
        "## 母公司利润表",
        table.format("2,100"),
        "## 十七、母公司财务报表主要项目注释",
        "### 4、营业收入",
        table.format("2,090"),
    )
    assert [each.basis.consolidation for each in reading.facts] == ["consolidated", "parent", "parent"]
    assert whole(reading, "revenue") == [9600]


def test_a_bank_prints_group_and_parent_side_by_side():
    reading = read("""
        ## 合并及银行资产负债表

        （除特别注明外，金额单位均为人民币百万元）

        | | | 本集团 | | 本行 | |
        | | 附注 | 2024年12月31日 | 2023年12月31日 | 2024年12月31日 | 2023年12月31日 |
        | 资产 | | | | | |
        | 现金及存放中央银行款项 | 五、1 | 5,120 | 4,870 | 5,010 | 4,790 |
        | 发放贷款和垫款 | 五、2 | 61,330 | 57,210 | 59,400 | 55,100 |
        | 资产总计 | | 66,450 | 62,080 | 64,410 | 59,890 |
    """)
    assert whole(reading, "total_assets") == [66_450, 62_080]
    assert (worth(fact(reading, "64,410")), fact(reading, "64,410").statement) == ((64_410 * 10**6, "CNY"), "balance")


def test_a_hong_kong_statement_in_traditional_chinese():
    reading = read("""
        ## 綜合損益表

        截至二零二四年三月三十一日止年度

        | | | 二零二四年 | 二零二三年 |
        | | 附註 | 千港元 | 千港元 |
        | | | | （經重列） |
        | 收入 | 5 | 812,400 | 790,150 |
        | 銷售成本 | | (530,120) | (521,700) |
        | 毛利 | | 282,280 | 268,450 |
    """)
    this, last = fact(reading, "282,280"), fact(reading, "268,450")
    assert (this.statement, this.metric, this.footing, worth(this)) == (
        "income",
        "gross_profit",
        "foots",
        (282_280_000, "HKD"),
    )
    assert (when(this), this.basis.restated, when(last), last.basis.restated) == (
        (2024, 12, 12),
        None,
        (2023, 12, 12),
        True,
    )


def test_a_restated_comparative_is_kept_apart_from_the_original():
    reading = read("""
        | 项目 | 2024年 | 2023年 | | 本年比上年增减 |
        | | | 调整前 | 调整后 | |
        | 营业收入 | 474 | 410 | 395 | 20% |
    """)
    assert [(each.period.year, each.basis.restated) for each in reading.facts] == [
        (2024, None),
        (2023, False),
        (2023, True),
        (2024, None),
    ]


def test_a_correction_tells_the_text_before_from_the_text_after():
    table = "| 项目 | 2024年 |\n| 营业收入 | {} |"
    reading = read(
        "# 关于2024年年度报告的更正公告",
        "更正前：",
        "## 一、主要会计数据",
        table.format(410),
        "更正后：",
        "## 一、主要会计数据",
        table.format(395),
    )
    assert [each.basis.restated for each in reading.facts] == [False, True]


def test_a_part_does_not_replace_the_whole():
    reading = read(
        INCOME,
        """
        ## Retail

        | (in millions) | 2024 | 2023 |
        | Revenue | $610 | $575 |
        | Return on equity | 24% | 22% |

        Revenue rose 6% to $610 million in 2024.

        ## Results by region

        | (in millions) | North | South | Total |
        | Revenue, 2024 | $500 | $380 | $880 |
    """,
    )
    assert set(whole(reading, "revenue")) == {880, 810}
    assert whole(reading, "roe") == []
    assert fact(reading, "$610").basis.segment == "Retail"
    assert not any(each.metric for each in reading.facts if each.source.column is None)


def test_each_heading_over_a_repeated_line_names_a_part():
    reading = read("| | 2024 |\n| Americas: | |\n| Net sales | 500 |\n| Europe: | |\n| Net sales | 380 |")
    assert [each.basis.segment for each in reading.facts] == ["Americas", "Europe"]


def test_a_header_may_be_the_metric_and_each_row_a_part():
    reading = read("| 分地区 | 营业收入 | 毛利率 | 营业收入比上年同期增减 |\n| 境外 | 327 | 41.2% | 9.5% |")
    assert [(each.metric, each.aspect, each.basis.segment) for each in reading.facts] == [
        ("revenue", "level", "境外"),
        ("gross_margin", "level", "境外"),
        ("revenue", "change", "境外"),
    ]


def test_an_investees_statements_are_not_the_companys():
    theirs = (
        INCOME.replace("880", "88")
        .replace("810", "81")
        .replace("530", "53")
        .replace("495", "49")
        .replace("350", "35")
        .replace("315", "32")
    )
    reading = read(INCOME, "## Harbour Venture, LLC", theirs)
    assert whole(reading, "revenue") == [880, 810]
    assert (fact(reading, "$88").basis.segment, fact(reading, "$88").statement) == ("Harbour Venture, LLC", None)


def test_a_line_of_the_cash_flow_statement_is_not_the_balance():
    reading = read("""
        ## Consolidated Statements of Cash Flows

        | | 2024 |
        | Net income | 90 |
        | Inventories | (12) |
        | Net cash provided by operating activities | 78 |
    """)
    assert [each.metric for each in reading.facts] == ["net_profit", None, "operating_cash_flow"]


def test_a_statement_cut_by_a_heading_keeps_its_header_and_unit():
    top = "| | 2024 | 2023 |\n| Cash | 40 | 30 |\n| Total assets | 40 | 30 |"
    reading = read(
        "## Balance Sheet",
        "($ in thousands)",
        top,
        "## Liabilities",
        "| Accounts payable | 25 | 21 |\n| Loans | 15 | 9 |",
    )
    payable = fact(reading, "25")
    assert (payable.statement, when(payable), worth(payable)) == ("balance", (2024, 12, 0), (25_000, "USD"))


def test_adjusted_figures_and_guidance_are_marked():
    reading = read(
        """
        | | 2024 | 2025 guidance |
        | Revenue | $880 million | $900 - $940 million |
        | Adjusted EBITDA | $120 million | |
    """
    )
    guided = reading.facts[1]
    assert (guided.basis.guidance, guided.quantity.upper, fact(reading, "$120 million").basis.adjusted) == (
        True,
        940_000_000,
        True,
    )


def test_a_tag_gives_quantity_period_and_segment():
    year = Period(2024, 12, 12)
    tag = Tag("us-gaap:Revenues", Quantity(Decimal("6.1E+8"), "USD", 6), year, ("hf:RetailStoresMember",))
    (found,) = read(Table((Cell("Stores", 0, 0), Cell("610", 0, 1, tag=tag)))).facts
    assert (found.metric, worth(found), found.period, found.basis.segment) == (
        "revenue",
        (610_000_000, "USD"),
        year,
        "Retail Stores",
    )


def test_a_profit_warning_is_guidance_and_last_years_figure_is_not():
    reading = read("""
        # 青岚科技股份有限公司2024年度业绩预告

        | 项目 | 本报告期 | 上年同期 |
        | 归属于上市公司股东的净利润 | 亏损：800万元–1,000万元 | 盈利：300万元 |
    """)
    assert [(each.quantity.amount, each.quantity.upper, each.basis.guidance) for each in reading.facts] == [
        (-10_000_000, -8_000_000, True),
        (3_000_000, None, False),
    ]


def test_an_unlabelled_total_is_named_by_its_section():
    reading = read("""
        ## Consolidated statement of financial position

        | | Notes | 2024 £m |
        | Current assets | | |
        | Inventories | 13 | 44.0 |
        | Cash and cash equivalents | 14 | 25.1 |
        | | 15 | 69.1 |
    """)
    total = fact(reading, "69.1")
    assert (total.label, total.metric, total.footing) == ("", "current_assets", "foots")
