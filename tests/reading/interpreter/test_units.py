from decimal import Decimal

import pytest

from tests.reading.interpreter.documents import fact, read, whole, worth

REVENUE = """
    | | 2024 | 2023 |
    | Revenue | 58,400 | 51,900 |
"""


@pytest.mark.parametrize(
    ("line", "amount", "unit"),
    [
        ("(USD in millions)", 58_400 * 10**6, "USD"),
        ("Revenue was as follows (dollars in thousands):", 58_400_000, "USD"),
        ("单位：万元 币种：人民币", 584_000_000, "CNY"),
        ("编制单位：万川股份 单位：千元 币种：人民币 审计类型：未经审计", 58_400_000, "CNY"),
        ("单位：元 币种：美元", 58_400, "USD"),
        ("（除另有註明外，以人民幣千元列示）", 58_400_000, "CNY"),
        ("(Expressed in thousands of Hong Kong dollars)", 58_400_000, "HKD"),
        ("£’000", 58_400_000, "GBP"),
        ("₹ in crore", 58_400 * 10**7, "INR"),
    ],
)
def test_scale_comes_from_the_line_above(line, amount, unit):
    assert worth(fact(read(line, REVENUE), "58,400")) == (amount, unit)


def test_no_stated_scale_stays_unknown():
    assert fact(read(REVENUE), "58,400").quantity.scale is None


def test_scale_is_not_taken_from_prose():
    prose = "We serve a $3 billion market, with customers in thousands of towns."
    assert fact(read(prose, REVENUE), "58,400").quantity.scale is None
    assert fact(read("(in thousands)", prose, REVENUE), "58,400").quantity.amount == 58_400_000


def test_a_sentence_that_repeats_a_cell_gives_its_scale():
    assert worth(fact(read("Revenue was $58.4 million in 2024.", REVENUE), "51,900")) == (51_900_000, "USD")


def test_scale_does_not_reach_rates_or_counts():
    reading = read("""
        ($ in millions, except per share)

        | | 2024 |
        | Revenue | 742 |
        | Diluted earnings per share | 1.37 |
        | Operating margin | 12.5% |
        | Current ratio | 1.8 |
        | Number of stores | 412 |
    """)
    assert [each.quantity.amount for each in reading.facts] == [
        742 * 10**6,
        *map(Decimal, ("1.37", "12.5", "1.8", "412")),
    ]
    assert fact(reading, "1.37").quantity.per == "share"
    assert fact(reading, "412").quantity.unit is None


def test_the_heading_tells_diluted_earnings_from_diluted_shares():
    reading = read("""
        (In millions, except number of shares, which are reflected in thousands, and per-share amounts)

        | | 2024 |
        | Earnings per share: | |
        | Diluted | $1.37 |
        | Shares used in computing earnings per share: | |
        | Diluted | 48,200 |
    """)
    assert whole(reading, "eps_diluted") == [Decimal("1.37")]
    assert worth(fact(reading, "48,200")) == (48_200_000, "shares")


def test_a_row_or_a_column_of_units_outweighs_the_caption():
    reading = read("""
        单位：元

        | 项目 | 单位 | 2024年 |
        | 营业收入 | 亿元 | 46.8 |
        | 销售量 | 万吨 | 12.5 |
        | 研发投入（万元） | | 960 |
    """)
    assert [worth(each) for each in reading.facts] == [(4_680_000_000, "CNY"), (125_000, "tonnes"), (9_600_000, "CNY")]


def test_a_percent_sign_on_the_first_row_holds_for_its_column():
    reading = read("""
        | (in millions) | 2024 | Change |
        | Fees | $855 | 14% |
        | Expense | | |
        | Wages | 310 | (9) |
    """)
    assert worth(fact(reading, "(9)")) == (-9, "%")
    assert worth(fact(reading, "310")) == (310_000_000, "USD")


def test_a_standing_note_holds_for_later_tables():
    reading = read(
        "Notes to the accounts (all amounts in € millions)",
        "# Staff",
        "| Role | Name |\n| Chair | Ana |",
        "# Sales",
        REVENUE,
    )
    assert worth(fact(reading, "58,400")) == (58_400 * 10**6, "EUR")


def test_a_fused_cell_gives_no_fact_and_spoils_no_other():
    reading = read("""
        | | 2024 | 2023 |
        | Revenue | 4,210 3,980 | |
        | 毛利 毛利率 | 860.20 21.50 | 2. 75 |
        | Cost of sales | (1,250) | 990 |
    """)
    assert [(each.quantity.amount, each.headers) for each in reading.facts] == [
        (Decimal("2.75"), ("2023",)),
        (-1250, ("2024",)),
        (990, ("2023",)),
    ]


def test_a_dash_is_zero_among_amounts_only():
    reading = read("""
        | (in thousands) | 2024 | 2023 | Change |
        | Impairment | — | 68 | — |
    """)
    assert [each.quantity.amount for each in reading.facts] == [0, 68_000]


def test_earnings_in_cents_are_not_dollars():
    reading = read("| | 2024 $ million |\n| Net sales | 14,694 |\n| EPS (diluted US cents) | 70.5 |")
    assert worth(fact(reading, "70.5")) == (Decimal("0.705"), "USD")


def test_a_column_without_the_currency_sign_does_not_take_the_scale_of_money():
    reading = read("(Dollars in millions)", "| | Awards | Intrinsic value |\n| Granted | 5,714 | $1,032 |")
    assert (fact(reading, "5,714").quantity.scale, worth(fact(reading, "$1,032"))) == (None, (1_032_000_000, "USD"))
