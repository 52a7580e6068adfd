"""Figures that a row's label alone would get wrong, asked of invented reports."""

from decimal import Decimal

import pytest

from tests.agents.test_spreads import Spreads, annual, chinese, income, table, three_years

TOP = ("Revenue | 900 | 750", "Income before income taxes | 230 | 170", "Income tax expense | 50 | 40")
EPS = "Basic earnings per share | 1.80 | 1.30"


@pytest.fixture
def folder(tmp_path):
    return Spreads(tmp_path)


def add(folder, text):
    """So long that it is not retrieved whole."""
    folder.add(text + "".join(f"\n## Depot {number}\n\nOpen.\n" for number in range(110)))


def cells(folder, *measures, period="FY2024"):
    return folder.query(measures=list(measures), periods=[period]).table.rows[0].cells


def amounts(folder, *measures, period="FY2024", power=6):
    return [
        each.value and Decimal(each.value.amount).scaleb(-power) for each in cells(folder, *measures, period=period)
    ]


def balance(*rows):
    return table("Consolidated Balance Sheets", " | December 31, 2024 | December 31, 2023", rows)


@pytest.mark.parametrize(("printed", "owners", "share"), [("(12)", 168, 12), ("12", 168, 12), ("12", 192, -12)])
def test_the_minorities_share_takes_its_sign_from_the_profits_around_it(folder, printed, owners, share):
    shares = [f"Net income attributable to noncontrolling interests | {printed} | 0"]
    shares += [f"Net income attributable to Harlowe | {owners} | 130"]
    add(folder, annual(2024, income(2024, *TOP, "Net income | 180 | 130", *shares)))
    assert amounts(folder, "minority_profit") == [share]
    (whole,) = cells(folder, "net_profit_with_minority")
    assert (whole.value.amount, whole.program.op) == ("180000000", "fact")


def test_profit_after_preferred_dividends_restates_nothing(folder):
    for year, owners, common in [(2023, "130 | 85 | 70", "121 | 76 | 61"), (2024, "180 | 130 | 85", "171 | 121 | 76")]:
        rows = [f"Net income attributable to Harlowe | {owners}", "Preferred dividends | (9) | (9) | (9)"]
        rows += [f"Net income available to common shareholders | {common}"]
        add(folder, annual(year, three_years(year, "Revenue | 700 | 700 | 700", *rows)))
    own, restated, margin = cells(
        folder, "net_profit_parent", "restated(net_profit_parent)", "net_margin", period="FY2023"
    )
    assert (own.value.amount, own.restated, restated.value) == ("130000000", False, None)
    assert "uses “Net income attributable to Harlowe”" in margin.notes[0]
    assert cells(folder, "capex", period="FY2021")[0].missing == "not found in its reports"
    assert cells(folder, "capex", period="FY2020")[0].missing == "no report on file covers this period"


@pytest.mark.parametrize(
    ("held", "below", "owners"),
    [("0 | 0", [], 180), ("0 | 4", [EPS], 180), ("5 | 4", [], None), ("5 | 4", ["Partners' share | 3 | 2", EPS], None)],
)
def test_profit_is_all_the_owners_if_there_are_no_minorities_or_nothing_comes_off_it(folder, held, below, owners):
    equity = balance("Total assets | 800 | 700", "Total liabilities | 300 | 300", f"Noncontrolling interests | {held}")
    add(folder, annual(2024, income(2024, *TOP, "Net income | 180 | 130", *below), equity))
    assert amounts(folder, "net_profit_parent") == [owners]


def owing(loans, note=""):
    rows = {
        "短期借款": loans,
        "应付账款": 90,
        "一年内到期的非流动负债": 50,
        "流动负债合计": loans + 140,
        "租赁负债": 70,
    }
    rows |= {"非流动负债合计": 70, "负债合计": loans + 210, "所有者权益合计": 400, "负债和所有者权益总计": loans + 610}
    lines = [f"{label} | {amount} | {amount}" for label, amount in rows.items() if amount]
    return chinese(
        "2024年年度报告", table("合并资产负债表", "项目 | 2024年12月31日 | 2023年12月31日", lines, "单位：万元"), note
    )


def note(title, *rows):
    lines = [f"{label} | {amount} | {amount}" for label, amount in rows]
    return "\n## 七、合并财务报表项目注释\n" + table(title, "项目 | 期末余额 | 期初余额", lines, "单位：万元")


DUE = note("43、一年内到期的非流动负债", ("一年内到期的长期借款", 35), ("一年内到期的租赁负债", 15), ("合计", 50))
LEASES = note("47、租赁负债", ("租赁付款额", 120), ("减：一年内到期的非流动负债", -50), ("合计", 70))


@pytest.mark.parametrize(("loans", "notes", "debt"), [(200, DUE, 235), (0, LEASES, 0), (0, "", None), (200, "", 250)])
def test_leases_due_within_a_year_are_no_debt(folder, loans, notes, debt):
    add(folder, owing(loans, notes))
    assert amounts(folder, "total_debt", power=4) == [debt]
    assert ("with any leases" in " ".join(cells(folder, "total_debt")[0].notes)) == (debt == 250)
    assert folder.amount("2024年末有息负债是多少？") == (None if debt is None else str(debt * 10_000))


@pytest.mark.parametrize("is_split", [True, False])
def test_days_payable_leaves_out_the_accruals_in_a_combined_row(folder, is_split):
    name = "Accounts payable and accrued liabilities"
    parts = ["Accounts payable | 73 | 73", "Accrued wages | 127 | 127", "Total | 200 | 200"]
    split = table(f"Note 7. {name}", " | December 31, 2024 | December 31, 2023", parts) * is_split
    owed = balance("Total assets | 800 | 700", f"{name} | 200 | 200", "Total liabilities | 200 | 200")
    add(folder, annual(2024, income(2024, "Revenue | 900 | 750", "Cost of sales | 365 | 300"), owed, split))
    (days,) = cells(folder, "days_payable")
    assert Decimal(days.value.amount) == 73 if is_split else name in days.missing
