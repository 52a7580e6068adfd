import json
import threading
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from platformdirs import user_cache_path

from tieout.agents import retriever
from tieout.agents.retriever import tables
from tieout.agents.retriever.passages import fuse
from tieout.agents.understanding import understand
from tieout.domain.access import Scope
from tieout.domain.document import Given
from tieout.domain.fact import Passage
from tieout.domain.question import Question, Route
from tieout.domain.request import Upload
from tieout.inference.encoder import Encoder
from tieout.inference.rerank import RerankEndpoint
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.search.keywords import Hit
from tieout.store import Store

NOW = datetime(2026, 1, 1, tzinfo=UTC)
DEPOTS = "\n".join(f"| Depot {chr(65 + n % 26)}{chr(97 + n // 26)} | {n + 11} | {n + 12} |" for n in range(260))
ANNUAL = """# {company}

Annual Report on Form 10-K for the fiscal year ended December 31, {year}

## Management's Discussion

Revenue is earned by hauling goods, and the board watches it closely. Revenue decreased in the year.
The decrease was primarily due to {cause}. Our drivers are paid by the mile and most of them belong to a union.

## Legal Proceedings

In March, plaintiffs filed a complaint in district court alleging that the company misclassified its contractors. The
company denies the claims and intends to defend itself.

## Consolidated Statements of Income

(USD in millions)

| | {year} | {before} |
|---|---|---|
| Revenue | 742 | 780 |
| Cost of sales | 500 | 510 |
| Net income | 60 | 75 |

## Sales by region

(USD in millions)

| | {year} | {before} |
|---|---|---|
| Domestic | 600 | 650 |
| International | 142 | 130 |
| Total | 742 | 780 |

## Vehicles

| | {year} | {before} |
|---|---|---|
{depots}
"""
DAYS = [f"{date(2023, 1, 1) + timedelta(n)},{1 + n / 1000:.3f}" for n in range(700)]
RECORD = """# 青岚股份有限公司投资者关系活动记录

问：听说新工厂已经停产了，是真的吗？

答：新工厂运行正常，二期将于明年投产。

问：公司如何应对汇率风险？

答：公司通过远期结汇锁定收款。
"""


def annual(company, year, cause):
    return ANNUAL.format(company=company, year=year, before=year - 1, cause=cause, depots=DEPOTS)


FILES = {
    "harlowe-2024.md": ("Harlowe Freight Inc.", annual("Harlowe Freight Inc.", 2024, "a port strike")),
    "harlowe-2023.md": ("Harlowe Freight Inc.", annual("Harlowe Freight Inc.", 2023, "flooded roads")),
    "tamsin-2024.md": ("Tamsin Tools Inc.", annual("Tamsin Tools Inc.", 2024, "a product recall")),
    "fund.csv": ("Norvale Fund", "Date,Net asset value\n" + "\n".join(DAYS)),
    "qinglan.md": ("青岚股份有限公司", RECORD),
}


class Library:
    def __init__(self, folder):
        self.workspace = Store(f"sqlite:///{folder}/store.db", folder / "originals").workspace("test").create()
        self.index = Index(folder / "index", Encoder(user_cache_path("tieout") / "models"))
        self.ids = {}
        documents = self.workspace.documents
        for name, (company, text) in FILES.items():
            (path := folder / name).write_text(text, "utf-8")
            self.ids[name] = key = documents.stage(path, name, Upload(company)).id
            reading = interpret(
                read_blocks(path, name), document_id=key, edition=1, filename=name, given=Given(company)
            )
            self.index.add(documents.keep_reading(key, 1, reading), reading)
            documents.keep_vectors(documents.make_effective(key, 1), self.index.embed(reading.passages))

    def parse(self, text, files=None):
        shelf = self.workspace.shelf(Scope(document_ids=files and tuple(self.ids[name] for name in files)))
        return understand(text, shelf.documents, {}, NOW, None), shelf

    def retrieve(self, text, route=Route.FACT, files=None):
        question, shelf = self.parse(text, files)
        return retriever.retrieve(question, route, shelf, self.index)

    def search(self, text, files=None):
        return retriever.search(*self.parse(text, files), self.index, 10)

    def excerpts(self, text):
        return [each.quote for each in retriever.excerpts(self.parse(text)[0], self.retrieve(text, Route.CALCULATION))]

    def sentences(self, text):
        passages = self.retrieve(text, Route.PASSAGE).passages
        return [source.quote for source in retriever.best_sentences(self.parse(text)[0], passages)]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("library"))


def broken(*args):
    raise RuntimeError("out of order")


def test_a_year_that_no_report_covers_finds_nothing(library):
    assert library.search("Harlowe Freight revenue in 2015") == []
    assert library.retrieve("Harlowe Freight revenue in 2015").facts == ()


def test_two_filters_narrow(library):
    found = library.search("Harlowe Freight revenue", files=["harlowe-2023.md", "tamsin-2024.md"])
    assert {passage.document_id for passage in found} == {library.ids["harlowe-2023.md"]}


def test_an_unknown_company_finds_nothing(library):
    question = Question("revenue", unknown_entities=("Norvale",), metrics=("revenue",))
    assert retriever.retrieve(question, Route.FACT, library.workspace.shelf(Scope()), library.index).documents == ()


def test_a_hit_that_the_shelf_does_not_hold_is_dropped(library, monkeypatch):
    monkeypatch.setattr(library.index, "passages", lambda *_: [Hit(library.ids["tamsin-2024.md"], 1, 99)])
    found = library.search("Why did revenue fall?", files=["harlowe-2024.md"])
    assert {passage.document_id for passage in found} == {library.ids["harlowe-2024.md"]}


def test_a_periods_own_report_comes_before_the_one_that_repeats_it(library):
    documents = library.retrieve("Harlowe Freight revenue in 2023").documents
    assert [document.filename for document in documents] == ["harlowe-2023.md", "harlowe-2024.md"]


def test_a_formula_gets_its_inputs_without_any_search(library, monkeypatch):
    for stage in ("passages", "rows", "nearest"):
        monkeypatch.setattr(library.index, stage, broken)
    evidence = library.retrieve("Harlowe Freight gross margin in 2024", Route.CALCULATION)
    assert {"revenue", "cost_of_revenue"} <= {fact.metric for fact in evidence.facts}
    assert evidence.degraded == ()


def test_a_formula_finds_the_statement_that_holds_its_inputs(library):
    best = library.search("Harlowe Freight gross margin in 2024")[0]
    assert (best.document_id, best.statement) == (library.ids["harlowe-2024.md"], "income")


def test_a_row_is_found_by_a_synonym_with_its_siblings_and_total(library):
    labels = {fact.label for fact in library.retrieve("Harlowe Freight overseas sales in 2024").facts}
    assert {"International", "Domestic", "Total"} <= labels


def test_a_days_row_is_found_by_its_date(library):
    facts = library.retrieve("What was Norvale Fund's net asset value on March 2, 2024?").facts
    assert "2024-03-02" in {fact.label for fact in facts[:5]}


def test_a_small_scope_is_given_whole(library):
    evidence = library.retrieve("青岚股份的新工厂怎么样", Route.PASSAGE)
    assert evidence.complete
    assert len(evidence.passages) == len(library.workspace.shelf(Scope()).all_passages(evidence.documents[0]))


@pytest.mark.parametrize(
    "question", ["Why did Harlowe Freight's revenue fall in 2024?", "Harlowe Freight 2024年收入为什么下降"]
)
def test_why_gets_that_years_cause_in_either_language(library, question):
    quotes = " ".join(library.sentences(question))
    assert "due to a port strike" in quotes
    assert "flooded" not in quotes


def test_an_analysts_words_find_the_reports(library):
    assert "plaintiffs filed" in library.sentences("Does Tamsin Tools have any legal battles?")[0]


def test_a_record_gives_the_answer_and_never_the_askers_rumour(library):
    assert library.sentences("青岚股份的新工厂停产了吗") == ["答：新工厂运行正常，二期将于明年投产。"]


def test_nothing_relevant_gives_no_sentences(library):
    assert library.sentences("What is Harlowe Freight's policy on cryptocurrency mining?") == []


@pytest.mark.parametrize(("stage", "name"), [("nearest", "vector search"), ("passages", "keyword search")])
def test_a_failed_stage_is_named_and_the_other_still_answers(library, monkeypatch, stage, name):
    monkeypatch.setattr(library.index, stage, broken)
    evidence = library.retrieve("Why did Tamsin Tools' revenue fall in 2024?", Route.PASSAGE)
    assert evidence.degraded == (name,)
    assert "product recall" in evidence.passages[0].text


class Reranking(BaseHTTPRequestHandler):
    """Prefers the last text, and lists its results in no order. The model "short" leaves one out."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [{"index": n, "relevance_score": n - 50.0} for n in range(len(request["documents"]))]
        self.send_response(200 if self.path == "/v1/rerank" and request["model"] != "down" else 500)
        self.end_headers()
        self.wfile.write(json.dumps({"results": results[request["model"] == "short" :]}).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def endpoint():
    with HTTPServer(("127.0.0.1", 0), Reranking) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@pytest.mark.parametrize(
    ("model", "step", "degraded"), [("good", -1, ()), ("down", 1, ("reranker",)), ("short", 1, ("reranker",))]
)
def test_a_rerank_endpoint_sets_the_order_unless_it_fails(library, endpoint, monkeypatch, model, step, degraded):
    question = "Why did Tamsin Tools' revenue fall in 2024?"
    own = library.retrieve(question, Route.PASSAGE).passages
    monkeypatch.setattr(library.index, "reranker", RerankEndpoint(endpoint, model))
    evidence = library.retrieve(question, Route.PASSAGE)
    assert len(own) > 1
    assert (evidence.passages, evidence.degraded) == (own[::step], degraded)


def test_fusion_favours_agreement_and_then_the_heavier_ranking():
    by_keyword, by_meaning = [Hit("d", 1, 9), Hit("d", 2, 8)], [Hit("d", 3, 0.9), Hit("d", 2, 0.8)]
    assert [place for _, place in fuse([(by_keyword, 1), (by_meaning, 0.6)])] == [2, 1, 3]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.sampled_from(["why", "revenue", "drivers", "收入", "的", "2024", "“", "*", "legal", "1", "年"]), max_size=6
    )
)
def test_any_question_gets_only_verbatim_sentences(library, words):
    question = Question(" ".join(words))
    evidence = retriever.retrieve(question, Route.PASSAGE, library.workspace.shelf(Scope()), library.index)
    texts = {(passage.document_id, passage.number): passage.text for passage in evidence.passages}
    assert evidence.degraded == ()
    for source in retriever.best_sentences(question, evidence.passages):
        assert source.quote in texts[source.document_id, source.passage]


def test_a_judgement_quotes_the_statement_rows_it_rests_on_under_their_header(library):
    quote = library.excerpts("Is Harlowe Freight a reasonably profitable company as of FY2024?")[0]
    assert quote.endswith("2024 | 2023\nRevenue | 742 | 780\nNet income | 60 | 75")
    assert "in millions" in quote


@pytest.mark.parametrize(
    "question",
    [
        "Is Harlowe Freight a profitable company as of FY2015?",
        "Is Harlowe Freight's submarine shipyard profitable as of FY2024?",
    ],
)
def test_the_statements_do_not_stand_in_for_a_missing_year_or_subject(library, question):
    assert library.excerpts(question) == []


def test_a_repeated_header_is_cited_to_the_page_that_prints_it():
    opening = "Fleet (in units)\nDepot | 2024 | 2023\n"
    first = Passage("d", 4, opening + "Leeds | 3 | 4", 7, ("Fleet",), is_table=True)
    second = replace(first, number=5, page=8, text=opening + "Hull | 5 | 6")
    last = replace(first, number=6, page=9, text=opening + "York | 7 | 8")
    stored = tables.by_key([first, second, last])
    shelf = SimpleNamespace(passages=lambda keys: [stored[key] for key in keys if key in stored])
    known = tables.by_key(tables.earlier_parts([last], shelf))
    sources = [tables.quoted(last, at, known) for at in range(3)]
    assert [(each.quote, each.page) for each in sources] == [
        ("(in units)", 7),
        ("Depot | 2024 | 2023", 7),
        ("York | 7 | 8", 9),
    ]


def test_the_whole_is_not_quoted_for_a_part_that_no_passage_names(library):
    assert library.excerpts("What was Harlowe Freight's revenue from Peru in 2024?") == []


def test_a_report_named_by_its_year_comes_before_the_periods_own(library):
    found = library.retrieve("Why did Harlowe Freight's revenue fall in 2023, as the 2024 10-K tells it?").documents
    assert found[0].filename == "harlowe-2024.md"


def test_each_of_two_companies_is_quoted(library):
    quotes = " ".join(library.excerpts("Why did revenue fall at Harlowe Freight and Tamsin Tools in 2024?"))
    assert "port strike" in quotes
    assert "product recall" in quotes
