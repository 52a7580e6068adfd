from datetime import UTC, datetime
from decimal import Decimal

import pytest

from eval.screens.market import companies
from tests.agents.asking import Folder
from tests.harness import report
from tieout.domain import limits
from tieout.domain.access import Scope


def interim(title, ended, columns, revenue, eps):
    rows = {"": columns, "---": ["---"] * len(columns), "Revenue": revenue, "Basic earnings per share": eps}
    table = "\n".join(f"| {label} | {' | '.join(map(str, cells))} |" for label, cells in rows.items())
    head = f"# Quillon Rail, Inc.\n\n{title} ended {ended}\n\n## Consolidated Statements of Income\n\n"
    return f"{head}(USD in millions, except per share)\n\n{table}\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("queries"))
    folder.add(report(more="\n\nAuditor: Penhale & Stroud LLP"))
    folder.add(report("Tamsin Tools, Inc.", revenue=900, profit=-20).replace("December 31", "June 30"))
    folder.add(report("Wexcombe Hotels plc", revenue=5000).replace("USD", "GBP"))
    folder.add(report("Orrin Telecom, Inc.", year=2022))
    return folder


def amounts(answer):
    cells = {row.company.split()[0]: row.cells for row in answer.table.rows}
    return {name: [cell.value and Decimal(cell.value.amount) for cell in own] for name, own in cells.items()}


def left_out(answer):
    return {each.company.split()[0]: each.reason for each in answer.table.left_out}


def test_a_ranking_leaves_out_other_currencies_and_says_which_years_end_apart(folder):
    answer = folder.query(measures=["revenue"], order_by="-revenue", limit=2)
    assert amounts(answer) == {"Tamsin": [900_000_000], "Harlowe": [750_000_000]}
    assert answer.spans == ("Tamsin Tools, Inc.", "Harlowe Freight, Inc.")
    assert "in GBP, and cannot be compared with USD" in left_out(answer)["Wexcombe"]
    assert "no report on file covers this period" in left_out(answer)["Orrin"]
    assert [row.cells[0].ends for row in answer.table.rows] == ["2024-06-30", "2024-12-31"]
    assert "Tamsin Tools, Inc. end in June" in answer.text


def test_with_no_limit_an_order_keeps_every_company_and_ratios_rank_across_currencies(folder):
    answer = folder.query(measures=["revenue"], order_by="-revenue")
    assert (list(amounts(answer)), answer.table.columns[0].unit) == (["Tamsin", "Harlowe", "Wexcombe", "Orrin"], None)
    assert "not ranked with the rest" in answer.text
    assert list(amounts(folder.query(measures=["revenue"], order_by="-growth(revenue)", limit=1))) == ["Wexcombe"]


@pytest.mark.parametrize(
    ("where", "passed", "unjudged"),
    [
        ("revenue > 800m", {"Tamsin"}, {"Wexcombe", "Orrin"}),
        ("revenue > GBP 800m", {"Wexcombe"}, {"Harlowe", "Tamsin", "Orrin"}),
        ("rank(revenue) <= 1", {"Tamsin"}, {"Wexcombe", "Orrin"}),
        ("rank(-growth(revenue)) <= 2 and net_profit > 0", {"Harlowe"}, {"Orrin"}),
        ("net_profit > 0", {"Harlowe", "Wexcombe"}, {"Orrin"}),
        ("net_profit / revenue >= 12%", {"Harlowe"}, {"Orrin"}),
        ("net_profit > 0 and inventory > 0", set(), {"Harlowe", "Wexcombe", "Orrin"}),
        ('contains(auditor, "penhale")', {"Harlowe"}, {"Tamsin", "Wexcombe", "Orrin"}),
        ('revenue > revenue["Harlowe Freight"]', {"Tamsin"}, {"Wexcombe", "Orrin"}),
    ],
)
def test_a_company_passes_fails_or_is_named_as_unjudged(folder, where, passed, unjudged):
    answer = folder.query(measures=["revenue"], where=where)
    assert (set(amounts(answer)), set(left_out(answer)), answer.status) == (passed, unjudged, "answered")


def test_a_screen_that_could_judge_nobody_is_no_answer(folder):
    assert folder.query(measures=["revenue"], where="inventory > 0").status == "not_found"
    assert folder.query(measures=["count()"], where="inventory > 0").value is None


def test_a_sum_cites_every_part_and_names_what_it_leaves_out(folder):
    answer = folder.query(measures=["sum(revenue)"])
    assert (answer.value.amount, answer.value.unit, len(answer.citations)) == ("1650000000", "USD", 2)
    assert set(left_out(answer)) == {"Wexcombe", "Orrin"}
    assert folder.query(measures=["count()"], where="net_profit > 0").value.amount == "2"


def test_a_ratio_of_sums_needs_the_same_companies_in_both(folder):
    both = {"companies": ["Harlowe Freight", "Tamsin Tools"]}
    assert folder.query(measures=["percent(sum(gross_profit), sum(revenue))"], **both).value.amount.startswith("36.36")
    unlike = folder.query(measures=["sum(revenue) / count(revenue)"])
    assert (unlike.value, unlike.table.totals[0].cell.missing) == (None, "its parts are over different companies")


def test_a_share_and_a_rank_are_of_all_that_passed(folder):
    measures = ["percent(revenue, sum(revenue))", "rank(net_profit)"]
    answer = folder.query(
        companies=["Harlowe Freight", "Tamsin Tools"], measures=measures, order_by="-revenue", limit=1
    )
    assert [round(each, 2) for each in amounts(answer)["Tamsin"]] == [Decimal("54.55"), 2]


def test_a_tie_at_the_limit_is_named(folder):
    answer = folder.query(measures=["gross_profit"], order_by="-gross_profit", limit=1)
    assert "past the limit: Tamsin Tools, Inc." in answer.text


def test_a_day_is_a_period_of_each_companys_own_calendar(folder):
    answer = folder.query(companies=["Tamsin Tools", "Harlowe Freight"], measures=["revenue"], periods=["2024-06-30"])
    assert amounts(answer) == {"Tamsin": [900_000_000], "Harlowe": [None]}
    assert folder.query(companies=["Harlowe Freight"], measures=["revenue"], periods=["2024-12-15"]).value is None


def test_an_unknown_company_is_left_out_with_the_nearest_name(folder):
    answer = folder.query(companies=["Harlowe Freight", "Tamsen Tools, Inc."], measures=["revenue"], language="zh")
    assert left_out(answer) == {"Tamsen": "没有该公司的文件；最接近的是 Tamsin Tools, Inc."}


def test_a_figure_can_be_asked_for_by_its_words_its_id_or_a_definition(folder):
    own = {"companies": ["Harlowe Freight"]}
    by_words = folder.query(measures=['"cost of sales"'], **own)
    by_id = folder.query(measures=[f'cell("{by_words.citations[0].fact_id}")'])
    assert (by_words.value.amount, by_id.value.amount) == ("450000000", "450000000")
    assert "Harlowe Freight, Inc., Cost of revenue, FY2024" in by_id.text
    defined = folder.query(measures=['growth("overhead")'], define=['"overhead" = gross_profit - net_profit'], **own)
    assert Decimal(defined.value.amount) == Decimal("31.25")


def test_quarters_and_trailing_years_are_derived_and_only_like_periods_are_compared(tmp_path):
    folder = Folder(tmp_path)
    folder.add(interim("Annual report for the fiscal year", "December 31, 2024", [2024, 2023], [1000, 800], [4.1, 3.1]))
    for months, day, revenue in (("Six", "June 30", [600, 450]), ("Nine", "September 30", [960, 700])):
        columns = [f"{months} months ended {day}, {year}" for year in (2025, 2024)]
        folder.add(interim("Quarterly report for the period", f"{day}, 2025", columns, revenue, [2.5, 2.2]))

    def figure(measure, *periods):
        value = folder.query(measures=[measure], periods=periods).value
        return value and Decimal(value.amount)

    assert figure("revenue") == 960_000_000
    assert (figure("revenue", "latest quarter"), figure("revenue", "2024Q4")) == (360_000_000, 300_000_000)
    assert (figure("growth(revenue)", "2025Q3"), figure("qoq(revenue)", "2024Q4")) == (44, 20)
    assert figure("ttm(revenue)") == figure("revenue", "2025Q3-TTM") == 1_260_000_000
    assert figure("cagr(revenue, 1)", "latest year") == 25
    assert figure("eps_basic", "2025Q3") is figure("revenue", "2025Q2") is None
    assert figure("growth(revenue, FY2023)", "2025Q3") is figure("qoq(revenue)", "FY2024") is None


def test_a_screen_follows_corrections_withdrawals_and_the_time_asked_as_of(tmp_path):
    folder, screen = Folder(tmp_path), {"measures": ["revenue"], "where": "revenue > 800m"}
    first = folder.add(report(), published_at=datetime(2025, 2, 1, tzinfo=UTC))
    assert amounts(folder.query(**screen)) == {}
    second = folder.add(report(revenue=820), supersedes=first.id, published_at=datetime(2025, 6, 1, tzinfo=UTC))
    answer = folder.query(**screen)
    assert amounts(answer) == {"Harlowe": [820_000_000]}
    assert "first given as $750 million" in answer.text
    assert amounts(folder.query(scope=Scope(as_of=datetime(2025, 3, 1, tzinfo=UTC)), **screen)) == {}
    assert "superseded" in folder.query(scope=Scope(document_ids=(first.id,)), measures=["revenue"]).table.notes[0]
    folder.workspace.documents.withdraw(second.id)
    assert amounts(folder.query(**screen)) == {}


def test_an_erased_documents_figures_are_not_kept(tmp_path):
    folder = Folder(tmp_path)
    document = folder.add(report(revenue=987654))
    folder.query(measures=["count()"], where="revenue > 0")
    folder.workspace.erase(document.id)
    assert not any(b"98765" in path.read_bytes() for path in tmp_path.glob("db*"))


def test_a_pinned_key_cannot_screen_on_a_figure_that_was_privately_corrected(tmp_path):
    folder = Folder(tmp_path)
    folder.add(report(revenue=820), supersedes=folder.add(report(), public=True).id)
    answer = folder.query(scope=Scope(pin="Harlowe Freight"), measures=["count()"], where="revenue < 800m")
    assert (answer.value, "published documents" in left_out(answer)["Harlowe"]) == (None, True)


def test_a_table_past_the_limit_is_refused_whole(folder, monkeypatch):
    monkeypatch.setattr(limits, "CELLS_PER_TABLE", 7)
    answer = folder.query(measures=["revenue", "net_profit"])
    assert (answer.status, answer.table, "about 8 cells" in answer.text) == ("refused", None, True)


def test_a_question_in_words_loses_no_company_figure_or_part(tmp_path):
    folder, market = Folder(tmp_path), list(companies(32))
    for company in market:
        folder.add(company.report())
    answer = folder.ask(f"Compare the revenue of {' and '.join(each.name for each in market)} in 2023 and 2024")
    assert sum(bool(cell.value) for row in answer.table.rows for cell in row.cells) == len(answer.claims) == 64
    parts = " ".join(f"What was the net income of {each.name} in 2024?" for each in market[:8])
    assert len(folder.ask(parts).table.rows) == 8


def test_no_word_of_a_line_goes_unread(folder):
    own = {"companies": ["Harlowe Freight"]}
    assert [folder.query(measures=[f'"{words}"'], **own).value for words in ("print revenue", "Kestrel revenue")] == [
        None
    ] * 2


def test_a_sentence_with_two_figures_and_a_headcount_in_prose_can_be_queried(tmp_path):
    folder, prose = (
        Folder(tmp_path),
        "We had 1,850 employees at the end of 2024 and 1,480 employees at the end of 2023.",
    )
    folder.add(report(more=prose))
    assert amounts(folder.query(measures=["employees", "growth(employees)"])) == {"Harlowe": [1850, 25]}


def test_a_definition_keeps_its_constants_units(folder):
    def defined(formula):
        value = folder.query(companies=["Harlowe Freight"], measures=['"own"'], define=[f'"own" = {formula}']).value
        return value and Decimal(value.amount)

    assert (defined("revenue * 4%"), defined("revenue - EUR 100m"), defined("5")) == (30_000_000, None, None)


def test_no_figure_comes_of_a_constant_alone_or_of_totals_over_other_companies(folder):
    assert folder.query(companies=["Harlowe Freight"], measures=["either(capex, 0)"]).status == "not_found"
    assert folder.query(measures=["sum(revenue)[FY2024] / sum(revenue)[FY2022]"]).value is None
    assert folder.query(measures=["count()"], where="gross_margin * 1 > 0.5").value is None


def test_growth_from_a_loss_is_marked_and_not_screened(tmp_path):
    folder = Folder(tmp_path)
    folder.add(report(profit=-30).replace("| 60 |", "| -60 |"))
    assert "from a negative figure" in folder.query(measures=["growth(net_profit)"]).text
    assert "negative" in left_out(folder.query(measures=["revenue"], where="growth(net_profit) > 10%"))["Harlowe"]
