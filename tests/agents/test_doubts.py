"""What is answered when a scale is unknown or contradicted, or a scan is not borne out."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tieout.agents import calculator, planner, writer
from tieout.agents.retriever.scales import in_agreed_scales
from tieout.agents.understanding import understand
from tieout.domain.answer import Answer, Status
from tieout.domain.document import Document, State
from tieout.domain.plan import Evidence
from tieout.domain.question import Route
from tieout.reading.interpreter import interpret
from tieout.reading.readers import markdown

NOW = datetime(2026, 1, 1, tzinfo=UTC)
REVENUE = {2021: "44,105", 2022: "47,318", 2023: "51,930", 2024: "58,412"}


def report(year, unit="", scanned=False):
    text = (
        f"# Harlowe Freight Inc.\n\nAnnual Report {year}\n\n## Consolidated Statements of Operations\n\n{unit}\n\n"
        f"| | {year} | {year - 1} |\n|-|-|-|\n| Revenue | ${REVENUE[year]} | ${REVENUE[year - 1]} |\n"
        "| Net income | 5,841 | 5,020 |\n\n## Consolidated Balance Sheets\n\n"
        f"{unit}\n\n| | {year} | {year - 1} |\n|-|-|-|\n| Total assets | $71,300 | $66,150 |"
    )
    blocks = [replace(block, scanned=scanned) for block in markdown.parse(text)]
    reading = interpret(blocks, document_id=f"d{year}", edition=1, filename="report.md")
    return Document(f"d{year}", "report.md", State.EFFECTIVE, NOW, NOW, reading.profile), reading.facts


def ask(worded, *reports):
    documents = tuple(document for document, _ in reports)
    facts = {fact.id: fact for fact in in_agreed_scales([each for _, own in reports for each in own], documents)}
    question = understand(worded, documents, {}, NOW, None)
    plan = planner.plan(question, Route.FACT, Evidence(documents, tuple(facts.values())), None)
    blank = Answer(id="q", status=Status.RUNNING, text="")
    return writer.write(blank, question, plan.shape, calculator.calculate(plan, facts), facts, documents, {})


def test_an_amount_of_unknown_scale_is_cited_and_not_claimed():
    answer = ask("What was revenue in 2024?", report(2024))
    assert (answer.status, answer.value) == (Status.EVIDENCE_ONLY, None)
    assert "unit" in answer.text
    assert [each.quote for each in answer.citations] == ["Revenue | 2024 | $58,412"]


@pytest.mark.parametrize(("asked", "points"), [("revenue growth", 12.48), ("net margin", 10.0)])
def test_a_ratio_within_one_table_needs_no_scale(asked, points):
    assert round(float(ask(f"What was the {asked} in 2024?", report(2024)).value.amount), 2) == points


def test_a_ratio_of_two_tables_needs_both_scales():
    question = "What was the asset turnover in 2024?"
    assert ask(question, report(2024, "(in thousands)")).value
    assert ask(question, report(2024)).value is None


def test_an_unwitnessed_scan_gives_no_ratio_either():
    answer = ask("What was revenue growth in 2024?", report(2024, "(in thousands)", scanned=True))
    assert answer.value is None
    assert "scan" in answer.text


def test_last_years_report_contradicts_a_scale():
    question, last = "What was revenue in 2024?", report(2023, "(in thousands)")
    assert ask(question, last, report(2024, "(in thousands)")).value.amount == "58412000"
    assert ask(question, last, report(2024, "(in millions)")).value is None


def test_two_reports_that_agree_outweigh_a_third():
    reports = report(2022, "(in thousands)"), report(2023, "(in thousands)"), report(2024, "(in millions)")
    assert ask("What was revenue in 2023?", *reports).value.amount == "51930000"
    assert ask("What was revenue in 2024?", *reports).value is None
