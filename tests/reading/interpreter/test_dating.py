from datetime import date

import pytest

from tests.reading.interpreter.documents import fact, read, when
from tieout.finance import frames


def test_three_months_are_told_from_nine_under_unmerged_headers():
    reading = read("""
        | | Three Months Ended | | Nine Months Ended | |
        | | September 30, | | September 30, | |
        | | 2024 | 2023 | 2024 | 2023 |
        | Revenue | 190 | 170 | 510 | 480 |
    """)
    assert [when(each) for each in reading.facts] == [(2024, 9, 3), (2023, 9, 3), (2024, 9, 9), (2023, 9, 9)]


def test_a_third_quarter_report_tells_the_quarter_from_the_year_to_date():
    reading = read("""
        # 青岚股份有限公司2024年第三季度报告

        | 项目 | 本报告期 | 本报告期比上年同期增减 | 年初至报告期末 | 年初至报告期末比上年同期增减 |
        | 营业收入 | 140 | -17.5% | 380 | 8.4% |
        | | 本报告期末 | | 上年度末 | |
        | 总资产 | 1,950 | | 1,970 | |
    """)
    assert [when(each) for each in reading.facts] == [(2024, 9, 3)] * 2 + [(2024, 9, 9)] * 2 + [
        (2024, 9, 0),
        (2023, 12, 0),
    ]
    assert fact(reading, "8.4%").aspect == "change"


def test_relative_headers_count_from_the_date_above_the_table():
    reading = read("资产负债表", "2024年12月31日", "| 项目 | 期末余额 | 年初余额 |\n| 存货 | 31 | 28 |")
    assert [when(each) for each in reading.facts] == [(2024, 12, 0), (2023, 12, 0)]


def test_relative_headers_with_nothing_to_count_from_stay_undated():
    assert [each.period for each in read("| 项目 | 本期 | 上期 |\n| 营业收入 | 31 | 28 |").facts] == [None, None]


def test_a_balance_is_an_instant_under_a_bare_year():
    reading = read("| | 2024 | 2023 |\n| Revenue | 880 | 810 |\n| Total assets | 5,400 | 5,100 |")
    assert (when(fact(reading, "880")), when(fact(reading, "5,400"))) == ((2024, 12, 12), (2024, 12, 0))


def test_an_opening_balance_is_the_close_of_the_year_before():
    reading = read("""
        | | 2024 | 2023 |
        | Balance at beginning of year | 82 | 75 |
        | Increases for positions of the prior year | 6 | 7 |
    """)
    assert (when(fact(reading, "82")), when(fact(reading, "6"))) == ((2023, 12, 0), (2024, 12, 12))


def test_movements_fall_between_the_balances_around_them():
    reading = read("""
        | | Goodwill |
        | Balance at December 31, 2023 | 500 |
        | Acquisitions | 40 |
        | Balance at December 31, 2024 | 540 |
    """)
    assert [when(each) for each in reading.facts] == [(2023, 12, 0), (2024, 12, 12), (2024, 12, 0)]


def test_years_may_run_down_the_rows():
    reading = read("| Year | Revenue | Net income |\n| 2023 | 600 | 60 |\n| 2024 | 750 | 90 |")
    assert [(each.metric, each.period.year, each.basis.segment) for each in reading.facts[2:]] == [
        ("revenue", 2024, None),
        ("net_profit", 2024, None),
    ]


def test_the_year_in_a_name_is_not_the_period():
    reading = read("| | 2024 | 2023 |\n| 4.5% notes due 2031 | 500 | 450 |")
    assert when(fact(reading, "500")) == (2024, 12, 12)


def test_the_day_of_an_export_is_not_the_day_of_its_figures():
    assert when(read("Exported: 2024-07-16", "| | FY2024 | FY2023 |\n| Fees | 88 | 81 |").facts[0]) == (2024, 12, 12)


def test_a_prospectus_sets_whole_years_beside_a_half_year_and_a_first_stub_of_one():
    reading = read("""
        # 杭州青岚科技股份有限公司

        首次公开发行股票招股说明书

        | 单位：万元 | 2024年6月30日 | 2023年12月31日 |
        | 资产总计 | 9,000 | 8,000 |

        ## 业绩

        | 单位：万元 | 2024年1-6月 | 2023年度 | 2022年11月11日-12月31日 |
        | 净利润 | 400 | 700 | 30 |
    """)
    assert [when(fact(reading, each)) for each in ("400", "700", "30")] == [(2024, 6, 6), (2023, 12, 12), None]


def test_a_bare_year_in_a_quarterly_report_is_not_the_whole_year():
    reading = read(
        "FORM 10-Q",
        "For the quarterly period ended June 30, 2024",
        "Our year went well.",
        "# Sales",
        "| | 2024 | 2023 |\n| Revenue | 88 | 81 |",
    )
    assert [each.period for each in reading.facts] == [None, None]


@pytest.mark.parametrize(("this", "last"), [(2025, 2024), (2024, 2023)])
def test_a_january_year_keeps_the_name_the_company_gives_it(this, last):
    reading = read(f"""
        # Tamsin Tools, Inc. annual report

        For the fiscal year ended January 31, 2025

        Sales grew in fiscal {this}, as they had in fiscal {last}.

        | | Year ended January 31, 2025 | Year ended January 31, 2024 |
        | Revenue | 880 | 810 |
    """)
    period = fact(reading, "880").period
    assert (period.year, period.end) == (this, date(2025, 1, 31))


def test_each_day_of_a_price_list_is_a_fact_and_the_list_a_dataset():
    days = "\n".join(f"| 2024-03-{day:02} | 青岚股份 | {day}.50 | {day}000 |" for day in range(4, 9))
    reading = read(f"| 日期 | 名称 | 收盘价 | 成交量 |\n{days}", filename="609001.csv")
    close = fact(reading, "5.50")
    assert (close.period.end, close.headers, close.entity) == (date(2024, 3, 5), ("收盘价",), "青岚股份")
    assert frames.unpack(reading.datasets[0].data).height == 5


def test_years_in_the_rows_cross_with_quarters_in_the_columns():
    reading = read("| | First Quarter | Second Quarter |\n| Fiscal 2023 | | |\n| Net sales | 2,345 | 2,297 |")
    assert [when(each) for each in reading.facts] == [(2023, 3, 3), (2023, 6, 3)]


def test_a_release_title_names_the_quarter_that_its_tables_date():
    table = "| | 13 Weeks Ended April 29, 2023 | 13 Weeks Ended April 30, 2022 |\n| Net sales | 2,345 | 2,297 |"
    reading = read("# Tamsin Announces First Quarter Fiscal 2023 Results", table)
    assert [when(each) for each in reading.facts] == [(2023, 3, 3), (2022, 3, 3)]


def test_columns_between_an_opening_and_a_closing_balance_are_of_the_period():
    table = "| 类别 | 期初余额 | 计提 | 期末余额 |\n| 坏账准备 | 50 | 12 | 62 |"
    reading = read("# 青岚股份2024年年度报告", "本期计提情况如下。", "## 坏账准备", table)
    assert [when(each) for each in reading.facts] == [(2023, 12, 0), (2024, 12, 12), (2024, 12, 0)]


def test_years_of_the_republic_of_china():
    reading = read("""
        ## 綜合損益表

        民國一一三年及一一二年一月一日至十二月三十一日

        | 代碼 | 項目 | 113年度 金額 | 113年度 % | 112年度 金額 | 112年度 % |
        | 4000 | 營業收入 | 8,420,100 | 100 | 7,300,500 | 100 |
        | 5000 | 營業成本 | (6,000,000) | (71) | (5,500,000) | (75) |
    """)
    assert [when(fact(reading, each)) for each in ("8,420,100", "7,300,500")] == [(2024, 12, 12), (2023, 12, 12)]


@pytest.mark.parametrize(
    ("headers", "years"), [("2024-2025 | 2023-2024", [2025, 2024]), ("2026-2027 | 2028-2029", [None, None])]
)
def test_two_years_in_a_header_are_a_fiscal_year_only_where_they_overlap_the_next(headers, years):
    reading = read(f"| | {headers} |\n| Rent | 310 | 280 |")
    assert [each.period and each.period.year for each in reading.facts] == years


@pytest.mark.parametrize(
    ("cover", "end_month"),
    [
        ("Q3 FY25 Earnings Conference Call\n\nFebruary 10, 2025", 3),
        ("Q3 FY25 Earnings Conference Call\n\nOctober 28, 2025", 12),
        ("Transcript of the call for the quarter and nine months ended December 31, 2024.", 3),
        ("Q1 2025 Outlook\n\nFebruary 10, 2025", 12),
        ("Annual report\n\n30 June 2024", 6),
        ("Annual report 2023\n\n31 March 2024", 12),
        ("Results for the 52 weeks to 2 March 2024", 2),
    ],
)
def test_the_cover_alone_can_tell_when_the_year_ends(cover, end_month):
    assert read(f"# Medora Clinics Limited\n\n{cover}").profile.calendar.end_month == end_month


def test_a_statement_with_no_date_is_of_the_period_in_the_title():
    reading = read("""
        # Harlowe Freight Ltd

        # Annual report for the year ended 30 June 2024

        The directors present their report.

        ## Income statement

        | | £000 |
        | Revenue | 742 |
        | Cost of sales | (500) |
        | Gross profit | 242 |
        | Profit before tax | 90 |
        | Income tax | (20) |
        | Profit for the year | 70 |
    """)
    assert when(fact(reading, "742")) == (2024, 12, 12)
