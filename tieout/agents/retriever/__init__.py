"""Finds the facts and passages that a question needs."""

from typing import TYPE_CHECKING

from tieout.agents.retriever.scope import narrow
from tieout.domain.fact import Passage, Source
from tieout.domain.plan import Evidence
from tieout.domain.query import Query, Route
from tieout.finance.words import terms
from tieout.search import Index

if TYPE_CHECKING:
    from tieout.store.shelf import Shelf


def retrieve(query: Query, route: Route, shelf: "Shelf", index: Index) -> Evidence:
    documents = narrow(query, shelf.documents).documents
    if sum(map(shelf.size, documents)) <= 500:
        facts = [fact for document in documents for fact in shelf.all_facts(document)]
        return Evidence(documents, tuple(facts), tuple(search(query, shelf, index, 50)), complete=True)
    facts = []
    if query.metrics:
        from tieout.finance import formulas

        facts += shelf.facts_by_metric(
            documents, {*query.metrics, *(m for i in query.metrics for m in formulas.inputs(i))}
        )
    if facts and not query.unexplained and route is not Route.PASSAGE:
        return Evidence(documents, tuple(facts))
    facts += shelf.facts_in_rows(index.rows(dict.fromkeys(terms(query.topic or query.text), 1.0), documents, 40))
    return Evidence(documents, tuple({fact.id: fact for fact in facts}.values()), tuple(search(query, shelf, index, 8)))


def search(query: Query, shelf: "Shelf", index: Index, limit: int) -> list[Passage]:
    documents = narrow(query, shelf.documents).documents
    hits = index.passages(dict.fromkeys(terms(query.topic or query.text), 1.0), documents, limit)
    return list(shelf.passages([(hit.document_id, hit.place) for hit in hits]))


def best_sentences(query: Query, passages: "list[Passage] | tuple[Passage, ...]", limit: int = 3) -> list[Source]:
    wanted = set(terms(query.topic or query.text))
    lines = [
        Source(passage.document_id, line, passage.page, passage.section, passage.box, passage.number)
        for passage in passages
        for line in passage.text.splitlines()
        if len(wanted.intersection(terms(line))) >= len(wanted) / 2
    ]
    return sorted(lines, key=lambda line: -len(wanted.intersection(terms(line.quote))))[:limit]
