"""Figures made of several rows, asked of invented reports."""

from decimal import Decimal

import pytest

from tests.agents.asking import Folder
from tieout.domain.answer import Status
from tieout.finance.sums import SUMS, Place

ASSETS = {"Cash and cash equivalents": 300, "Accounts receivable, net": 120, "Inventories": 80}
CURRENT = {"Accounts payable": 90, "Short-term debt": 40}
INCOME = {"Revenue": 1000, "Cost of sales": 600, "Operating income": 150, "Net income": 100}
OPERATING = {"Net income": 100, "Depreciation and amortization": 50}
INVESTING = {"Purchases of property and equipment": -70}


def table(title, rows, head="2024 | 2023"):
    """Both years have the same figures."""
    lines = [f"| {label} | {amount} | {amount} |" for label, amount in rows]
    return "\n".join([f"\n## {title}\n\n(In millions of US dollars)\n\n| | {head} |\n|---|---|---|", *lines, ""])


def totalled(rows, label):
    return [*rows.items(), (label, sum(rows.values()))]


@pytest.fixture
def report(tmp_path):
    def make(assets=(), other_assets=(), current=(), later=(), lost=0, income=INCOME, operating=OPERATING, **more):
        assets, current, later = dict(assets or ASSETS), dict(current or CURRENT), dict(later)
        other_assets = {"Property and equipment, net": 900, **dict(other_assets)}
        whole, owed = sum(assets.values()) + sum(other_assets.values()), sum(current.values()) + sum(later.values())
        balance = [*totalled(assets, "Total current assets"), *other_assets.items(), ("Total assets", whole)]
        balance += [*totalled(current, "Total current liabilities"), *later.items(), ("Total liabilities", owed + lost)]
        balance += [("Total stockholders' equity", whole - owed - lost), ("Total liabilities and equity", whole)]
        flows = totalled(operating, "Net cash provided by operating activities")
        flows += totalled(more.get("investing", INVESTING), "Net cash used in investing activities")
        text = "# Harlowe Freight, Inc.\n\nAnnual Report on Form 10-K for the fiscal year ended December 31, 2024\n"
        text += table("Consolidated Statements of Operations", income.items())
        text += table("Consolidated Balance Sheets", balance, "December 31, 2024 | December 31, 2023")
        text += table("Consolidated Statements of Cash Flows", flows) + more.get("notes", "")
        # So long that it is not retrieved whole.
        text += "".join(f"\n## Depot {number}\n\nThe depot was open all year.\n" for number in range(110))
        folder = Folder(tmp_path)
        folder.add(text)
        return folder

    return make


def millions(folder, question):
    amount = folder.amount(question)
    return amount and Decimal(amount).scaleb(-6)


@pytest.mark.parametrize("label", ["Noncurrent debt", "Senior notes due 2031", "Term loan, net", "Debt"])
def test_total_debt_has_every_row_of_borrowings(report, label):
    folder = report(later={label: 500, "Operating lease liabilities": 70, "Deferred income taxes": 30})
    assert millions(folder, "Total debt in 2024?") == 540
    answer = folder.ask("Net debt in 2024?")
    assert answer.value.amount == "240000000"
    assert "not the company's own figure" in answer.text


def test_a_row_that_cannot_be_placed_is_named_and_no_figure_is_given(report):
    folder = report(later={"Long-term debt": 500, "Vessel obligations": 200})
    for question in ("Total debt in 2024?", "Debt to equity in 2024?", "2024年有息负债是多少？"):
        answer = folder.ask(question)
        assert (answer.status, answer.value) == (Status.NOT_FOUND, None)
        assert "“Vessel obligations”" in answer.text
    assert millions(folder, "Long-term debt in 2024?") == 500


@pytest.mark.parametrize("label", ["Amounts owed to credit institutions", "Due to lenders", "Liabilities to banks"])
def test_what_is_owed_to_lenders_is_debt(report, label):
    ordinary = ["Other liabilities", "Accrued liabilities", "Due to related parties", "Trade and other payables"]
    assert millions(report(later={label: 500} | dict.fromkeys(ordinary, 7)), "Total debt in 2024?") == 540


@pytest.mark.parametrize(
    "label",
    ["Project finance liabilities", "Payable to Ostrava Partners", "Construction financing", "Sukuk, non-current"],
)
def test_a_row_that_does_not_say_what_it_is_owed_for_is_not_left_out_of_debt(report, label):
    answer = report(later={label: 500}).ask("Net debt in 2024?")
    assert (answer.value, label in answer.text) == (None, True)


@pytest.mark.parametrize(
    ("label", "place"),
    [
        ("应付银行款项", Place.UNKNOWN),
        ("应付青禾款项", Place.UNKNOWN),
        ("应付关联方款项", Place.OUT),
        ("其他负债", Place.OUT),
    ],
)
def test_a_chinese_payable_is_placed_by_whom_it_is_owed_to(label, place):
    assert SUMS["total_debt"].place(label) is place


@pytest.mark.parametrize("label", ["Noncurrent debt", "Senior notes, net", "Vessel obligations"])
def test_optional_debt_is_not_absent_while_a_row_of_that_term_may_be_it(report, label):
    measures = ["short_term_debt + optional(long_term_debt)", "short_term_debt + optional(current_long_term_debt)"]
    later, current = report(later={label: 700}).query(measures=measures).table.rows[0].cells
    assert (later.value, label in later.missing) == (None, True)
    assert current.value.amount == "40000000"


def test_no_sum_is_given_of_a_section_that_has_lost_a_row(report):
    assert report(later={"Long-term debt": 500}, lost=200).amount("Total debt in 2024?") is None


def test_the_companys_own_figure_wins_and_is_said_to_be_its_own(report):
    notes = table("Liquidity", [("Free cash flow, non-GAAP measure", 95), ("Net debt (non-GAAP measure)", -15)])
    folder = report(later={"Debt, net": 500}, notes=notes)
    assert millions(folder, "Free cash flow in 2024?") == 95
    assert "the company's own figure, by its own definition" in folder.ask("Free cash flow in 2024?").text
    assert millions(folder, "Net debt in 2024?") == -15
    assert millions(folder, "Total debt in 2024?") == 540


def test_a_notes_total_of_only_some_borrowings_is_not_total_debt(report):
    folder = report(later={"Long-term debt": 500}, notes=table("Credit agreement", [("Total borrowings", 120)]))
    assert millions(folder, "Total debt in 2024?") == 540


def test_a_line_printed_as_current_and_non_current_is_both(report):
    folder = report(
        assets=ASSETS | {"Marketable securities": 60},
        other_assets={"Long-term marketable securities": 400},
        current=CURRENT | {"Current portion of operating lease liabilities": 11},
        later={"Operating lease liabilities": 70},
    )
    assert millions(folder, "Total marketable securities in 2024?") == 460
    assert millions(folder, "Long-term marketable securities in 2024?") == 400
    assert millions(folder, "Total operating lease liabilities in 2024?") == 81


def test_liquidity_ratios_take_investments_under_any_name(report):
    assets = {"Cash and cash equivalents": 100, "Investments in debt securities": 30, "Unbilled receivables": 65}
    folder = report(assets=assets | {"Prepaid expenses": 9})
    assert Decimal(folder.amount("Cash ratio in 2024?")) == 1
    assert Decimal(folder.amount("Quick ratio in 2024?")) == Decimal("1.5")


def test_inventories_printed_only_in_parts_are_added(report):
    folder = report(assets={"Cash": 5, "Raw materials": 30, "Finished goods": 40, "Prepaid expenses": 9})
    assert millions(folder, "What were inventories in 2024?") == 70


@pytest.mark.parametrize(("title", "figure"), [("Non-GAAP reconciliation", 204), ("Adjusted non-GAAP results", 200)])
def test_a_printed_ebitda_wins_unless_it_is_an_adjusted_one(report, title, figure):
    assert millions(report(notes=table(title, [("EBITDA", 204), ("Net income", 100)])), "EBITDA in 2024?") == figure


def test_ebitda_adds_back_every_asset_and_no_cost_of_debt(report):
    rows = {"Amortization of software": 7, "Amortization of debt issuance costs": 3}
    assert millions(report(operating=OPERATING | rows), "EBITDA in 2024?") == 207


def test_gross_profit_is_after_every_cost_of_revenue(report):
    income = {"Total revenues": 1000, "Cost of products sold": 500, "Benefit costs": 200, "Operating income": 300}
    assert millions(report(income=income), "Gross profit in 2024?") == 300


def test_an_optional_row_under_a_longer_name_is_not_left_out(report):
    income = INCOME | {"Selling expenses": 90, "Administrative expenses": 70, "Finance costs": 10}
    answer = report(income=income | {"Platform research and development expenses": 80}).ask("Period expenses in 2024?")
    assert answer.value is None
    assert "Platform research and development expenses" in answer.text


def test_an_outflow_is_positive_however_its_row_is_found(report):
    folder = report(investing={"Acquisition of property and equipment": -70, "Purchases of licences": -5})
    assert millions(folder, "What were purchases of licences in 2024?") == 5


def test_capex_under_an_unlisted_name_is_an_outflow_too(report):
    folder = report(investing={"Acquisition of property and equipment": -70})
    assert Decimal(folder.amount("Capex intensity in 2024?")) == 7
    assert millions(folder, "Free cash flow in 2024?") == 80


def test_a_result_far_out_of_range_is_declined_even_within_another(report):
    answer = report(income=INCOME | {"Cost of sales": 1}).ask("Cash conversion cycle in 2024?")
    assert (answer.status, answer.value) == (Status.NOT_FOUND, None)
    assert "days inventory outstanding comes out far outside" in answer.text


def test_a_true_extreme_is_shown_but_no_share_of_a_loss(report):
    folder = report(
        income={"Revenue": 2, "Operating loss": -80, "Net loss": -80}, operating=OPERATING | {"Net income": -80}
    )
    assert Decimal(folder.amount("Net margin in 2024?")) == -4000
    assert "divisor is negative" in folder.ask("FCF conversion in 2024?").text


def test_a_notes_total_liabilities_are_not_the_companys(tmp_path):
    balance = [*totalled(ASSETS, "Total current assets"), ("Total assets", 500)]
    balance += [*totalled(CURRENT, "Total current liabilities"), ("Long-term debt", 70)]
    balance += [("Redeemable noncontrolling interests", 20), ("Common stock", 280), ("Total equity", 280)]
    balance += [("Total liabilities and equity", 500)]
    folder = Folder(tmp_path)
    folder.add(
        "# Harlowe Freight, Inc.\n\nAnnual Report on Form 10-K for the fiscal year ended December 31, 2024\n"
        + table("Consolidated Balance Sheets", balance, "December 31, 2024 | December 31, 2023")
        + table("Fair values", [("Swaps", 4), ("Total liabilities", 4)], "December 31, 2024 | December 31, 2023")
    )
    assert millions(folder, "Total liabilities in 2024?") == 200
    assert millions(folder, "Total debt in 2024?") == 110
