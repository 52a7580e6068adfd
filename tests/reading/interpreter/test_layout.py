"""Which cells are headers, labels and figures."""

import pytest

from tests.reading.interpreter.documents import fact, read, when, whole
from tieout.finance import frames


@pytest.mark.parametrize(
    "table",
    [
        "| 2023 | 2024 | Item |\n| 100 | 120 | Revenue |\n| 12 | 13 | Net profit |",
        "| Net profit | Revenue | Period end |\n| 12 | 100 | 2023-12-31 |\n| 13 | 120 | 2024-12-31 |",
        "| 2023 | Item | Note | 2024 |\n| 100 | Revenue | 2 | 120 |\n| 12 | Net profit | | 13 |",
        "| Net profit | Year | Revenue |\n| 12 | 2023 | 100 |\n| 13 | 2024 | 120 |",
    ],
)
def test_labels_and_periods_may_come_after_their_figures(table):
    revenue = fact(read(table), "120")
    assert (revenue.metric, when(revenue)) == ("revenue", (2024, 12, 12))


def test_a_maturity_does_not_date_the_amount_beside_it():
    reading = read("| Loan | Amount | Maturity |\n| Term loan | 120 | 2031-06-30 |\n| Bond | 300 | 2033-06-30 |")
    assert when(fact(reading, "120")) is None


@pytest.mark.parametrize(
    "gaps", ["n/a | n/a |", "n/a | n/a | none paid", "not applicable | not disclosed |", "#N/A | TBD |"]
)
def test_gaps_in_the_first_row_do_not_make_it_a_header(gaps):
    reading = read(f"| Item | 2024 | 2023 | Remark |\n| Dividend | {gaps} |\n| Revenue | 120 | 100 | |")
    assert fact(reading, "120").headers == ("2024",)


def test_a_record_with_no_values_is_not_part_of_the_column_names():
    rows = "".join(f"\n| {name} | Asia | 1.2 | 0.4 |" for name in ("Beta", "Gamma", "Delta"))
    (dataset,) = read(f"| Fund | Region | Return | Fee |\n| Alpha | Europe | n/a | n/a |{rows}").datasets
    assert [column.name for column in dataset.columns] == ["Fund", "Region", "Return", "Fee"]
    assert frames.unpack(dataset.data).row(0) == ("Alpha", "Europe", None, None)


@pytest.mark.parametrize(("first", "revenues"), [("58.420 | 51,300", [51_300]), ("58.420 | 51.300", [])])
def test_a_dot_among_commas_is_no_figure(first, revenues):
    reading = read(f"""
        | 项目 | 2024年度 | 2023年度 |
        | 营业收入 | {first} |
        | 营业成本 | 31,200 | 28,100 |
        | 营业利润 | 9,100 | 8,020 |
        | 净利润 | 7,410 | 6,650 |
        | 基本每股收益 | 1.482 | 1.330 |
    """)
    assert whole(reading, "revenue") == revenues
    assert len(whole(reading, "eps_basic")) == 2


def test_a_subtotal_beside_its_last_item_is_not_that_item():
    reading = read("""
        | | 2024 | 2024 | 2023 | 2023 |
        | Profit before tax | | 900 | | 800 |
        | Current tax | 150 | | 140 | |
        | Deferred tax | 15 | 165 | 20 | 160 |
        | Profit for the year | | 735 | | 640 |
    """)
    assert [each.quantity.printed for each in reading.facts if each.label == "Deferred tax"] == [15, 20]
    assert (when(fact(reading, "160")), fact(reading, "735").footing) == ((2023, 12, 12), "foots")


def test_a_bare_percent_under_the_date_of_an_amount_is_its_share():
    reading = read("| | 113年度 金額 | 113年度 % |\n| 其他收入 | 3,135 | 6 |\n| 其他支出 | 1,505 | 3 |")
    assert fact(reading, "6").aspect == "share"


@pytest.mark.parametrize("unit", ["£000", "CHF000", "$000s", "RM000"])
def test_a_line_of_thousands_under_the_years_is_no_row_of_zeros(unit):
    reading = read(f"| | 2024 | 2023 |\n| | {unit} | {unit} |\n| Revenue | 120 | 100 |")
    assert [each.quantity.amount for each in reading.facts] == [120_000, 100_000]


def test_a_unit_over_the_last_year_and_a_year_over_the_outer_column():
    reading = read("""
        | Other income | | 2024-25 | | (₹ in Lakh) 2023-24 |
        | On bonds | 721 | | 659 | |
        | On refunds | 1,326 | 2,047 | 1,172 | 1,831 |
        | Dividends | | 37 | | 33 |
    """)
    assert (when(fact(reading, "1,326")), fact(reading, "1,326").quantity.scale) == ((2025, 12, 12), 5)


def test_a_unit_above_the_remarks_of_a_column_head():
    reading = read("| | 2024年人民幣千元（未經審核） | 2023年人民幣千元（未經審核）（經重列） |\n| 收入 | 120 | 100 |")
    assert [each.quantity.amount for each in reading.facts] == [120_000, 100_000]
