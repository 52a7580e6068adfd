from datetime import UTC, datetime

import pytest

from tieout.agents import calculator, checks, planner, retriever, writer
from tieout.agents.understanding import understand
from tieout.domain.access import Scope
from tieout.domain.answer import Answer, Status
from tieout.domain.question import Question, Route, Routing
from tieout.domain.request import Upload
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.store import Store

NOW = datetime(2026, 1, 1, tzinfo=UTC)
HARLOWE = """# Harlowe Freight Inc.

Annual Report on Form 10-K for the fiscal year ended December 31, 2024

## Management's Discussion

Revenue increased 10% in 2024, primarily due to new routes in the north.

## Warehousing Business

In June 2024 we sold the Warehousing business to a rival for $40 million.

## Dividend Policy

In January 2025 the board suspended the dividend and is no longer paying one.

## Revenue by segment

(USD in millions)

| | 2024 | 2023 |
|---|---|---|
| Haulage | 700 | 600 |
| Storage | 180 | 200 |
| Total revenue | 880 | 800 |

## Adjusted measures

(USD in millions)

| | 2024 | 2023 |
|---|---|---|
| Free cash flow | 99 | 98 |

## Consolidated Statements of Income

(USD in millions)

| | 2024 | 2023 | 2022 |
|---|---|---|---|
| Revenue | 880 | 800 | 640 |
| Cost of sales | 660 | 560 | 416 |
| Operating income | 88 | 120 | 110 |
| Interest expense | 22 | 20 | 18 |
| Net income | 44 | 72 | 64 |

## Consolidated Balance Sheets

(USD in millions)

| | December 31, 2024 | December 31, 2023 |
|---|---|---|
| Cash and cash equivalents | 50 | 80 |
| Inventories | 60 | 40 |
| Total current assets | 300 | 320 |
| Goodwill | 250 | 250 |
| Total assets | 1,000 | 950 |
| Accrued liabilities | 200 | 160 |
| Total current liabilities | 200 | 160 |
| Long-term debt | 400 | 350 |
| Total liabilities | 600 | 510 |
| Total shareholders' equity | 400 | 440 |

## Consolidated Statements of Cash Flows

(USD in millions)

| | 2024 | 2023 | 2022 |
|---|---|---|---|
| Net cash provided by operating activities | 120 | 130 | 110 |
| Capital expenditures | (90) | (70) | (60) |
| Net cash used in investing activities | (50) | (70) | (60) |
| Dividends paid | (36) | (33) | (30) |
| Net cash used in financing activities | (100) | (20) | (30) |
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judgements")
    workspace = Store(f"sqlite:///{folder}/store.db", folder / "originals").workspace("test").create()
    index, documents = Index(folder / "index", None), workspace.documents
    (path := folder / "harlowe.md").write_text(HARLOWE, "utf-8")
    key = documents.stage(path, path.name, Upload()).id
    reading = interpret(read_blocks(path, path.name), document_id=key, edition=1, filename=path.name)
    index.add(documents.keep_reading(key, 1, reading), reading)
    documents.make_effective(key, 1)

    def answer(text, route=Route.PASSAGE):
        shelf = workspace.shelf(Scope())
        question = understand(text, shelf.documents, {}, NOW, None)
        evidence = retriever.retrieve(question, route, shelf, index)
        plan, facts = planner.plan(question, route, evidence, None), {fact.id: fact for fact in evidence.facts}
        outcomes = calculator.calculate(plan, facts)
        written = writer.write(
            Answer("q", Status.RUNNING), question, plan.shape, outcomes, facts, evidence.documents, {}
        )
        assert checks.failed_checks(checks.Draft(written, question, outcomes, shelf)) == ()
        return written

    return answer


def figures(answer):
    return [claim.figure for claim in answer.claims if claim.value]


@pytest.mark.parametrize(
    ("question", "shown", "verdict"),
    [
        ("Does Harlowe Freight have healthy liquidity at the end of 2024?", ["1.50", "1.20"], None),
        ("Is Harlowe Freight a capital-intensive business in 2024?", ["10.23%", "1.14"], None),
        ("Does Harlowe Freight have a healthy gross margin profile in 2024?", ["30%", "25%"], "It fell."),
        (
            "Has Harlowe Freight's dividend been stable through 2024?",
            ["$30 million", "$33 million", "$36 million"],
            "It rose in every period.",
        ),
        ("Did Harlowe Freight's cash position deteriorate in 2024?", ["$80 million", "$50 million"], "It fell."),
        ("Did Harlowe Freight's top line accelerate in 2024?", ["25.00%", "10.00%"], "It fell."),
        ("How safe is Harlowe Freight's dividend in 2024?", ["$30 million", "$36 million"], "Highest: dividends paid."),
        ("Are Harlowe Freight's inventories running ahead of sales in 2024?", ["50.00%", "10.00%"], "Highest: invent"),
        ("Is goodwill a big part of Harlowe Freight's balance sheet in 2024?", ["$250 million", "25.00%"], None),
        ("Was Harlowe Freight more levered in 2024? Use debt to equity.", ["0.80", "1.00"], "It rose."),
        (
            "Among operations, investing and financing, which brought in the most cash for Harlowe Freight in 2024?",
            ["$120 million", "-$50 million", "-$100 million"],
            "Highest: net cash from operating",
        ),
        ("Harlowe Freight 2024年短期偿债能力强不强？", ["1.50", "1.20"], None),
    ],
)
def test_a_judgement_gets_the_figures_that_decide_it_and_only_an_arithmetic_verdict(ask, question, shown, verdict):
    answer = ask(question)
    assert figures(answer) == shown
    remarks = [line for line in answer.text.splitlines()[len(shown) : -1] if "=" not in line]
    assert [line[: len(verdict or "")] for line in remarks] == ([verdict] if verdict else [])


def test_the_statements_come_before_the_companys_own_measure(ask):
    answer = ask("How safe is Harlowe Freight's dividend in 2024?")
    assert {citation.section[-1] for citation in answer.citations} == {"Consolidated Statements of Cash Flows"}


def test_each_of_several_figures_is_held_against_its_own_past(ask):
    answer = ask("Is Harlowe Freight's liquidity getting tighter in 2024?")
    assert "Current ratio: It fell.\nQuick ratio: It fell." in answer.text


@pytest.mark.parametrize(
    "question",
    [
        "Is Harlowe Freight's submarine revenue healthy in 2024?",
        "Is Harlowe Freight's revenue in Peru holding up in 2024?",
        "Is the shipyard of Harlowe Freight profitable in 2024?",
        "Did any Harlowe Freight division lose money in 2024?",
        "Did Harlowe Freight see proceeds from sales climb in 2024?",
        "Is Harlowe Freight's net interest margin healthy, as far as margins go, in 2024?",
        "Did Harlowe Freight write down its goodwill in 2024?",
        "Are Harlowe Freight's internal controls effective in 2024?",
        "Is Harlowe Freight a capital-intensive business in 2015?",
    ],
)
def test_the_whole_companys_figures_do_not_stand_in_for_another_subject_or_year(ask, question):
    assert figures(ask(question)) == []


def test_a_ranking_that_no_metric_decides_gets_the_table_of_parts_whole(ask):
    answer = ask("Is any Harlowe Freight segment shrinking in 2024?")
    assert answer.status is Status.EVIDENCE_ONLY
    assert "Haulage | 700 | 600\nStorage | 180 | 200" in answer.text


def test_a_movement_is_not_answered_with_one_period(ask):
    assert figures(ask("Is Harlowe Freight's operating margin under pressure in 2022?")) == []


def test_a_question_about_what_the_company_does_gets_its_words(ask):
    answer = ask("Is Harlowe Freight still paying a dividend?")
    assert answer.status is Status.EVIDENCE_ONLY
    assert "suspended the dividend" in answer.text


def test_an_overview_adds_managements_reason_to_the_key_figures(ask):
    answer = ask("Give me an overview of Harlowe Freight's 2024 results.", Route.REPORT)
    assert "$880 million" in figures(answer)
    assert "new routes in the north" in answer.text


def test_an_overview_of_one_business_is_not_the_companys_key_figures(ask):
    answer = ask("Give me an overview of Harlowe Freight's Warehousing business in 2024.", Route.REPORT)
    assert figures(answer) == []
    assert "sold the Warehousing business" in answer.text


def test_a_long_list_of_companies_to_choose_from_is_cut_short():
    question = Question("?", choices=tuple(f"Harlowe {n}" for n in range(50)))
    answer = writer.reply(Answer("q", Status.RUNNING), question, Routing(Route.CLARIFY))
    assert len(answer.choices) == 12
    assert "one of 38 others" in answer.text
