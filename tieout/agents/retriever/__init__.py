"""Finds the facts and passages that a question needs."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest

from tieout.agents import judgement
from tieout.agents.retriever import facts, tables
from tieout.agents.retriever.books import on_books_asked
from tieout.agents.retriever.excerpts import commentary, excerpts, has_own_subject, rests_on_figures, why_revenue_moved
from tieout.agents.retriever.meaning import by_meaning, is_loose_look_up
from tieout.agents.retriever.passages import Search, spread
from tieout.agents.retriever.prose import introduces
from tieout.agents.retriever.scales import in_agreed_scales
from tieout.agents.retriever.scope import Scope, narrow
from tieout.agents.retriever.sentences import best_sentences
from tieout.agents.retriever.standing import of_standing_asked, without_unasked_research
from tieout.agents.retriever.wanted import wanted_by
from tieout.domain.document import Document
from tieout.domain.fact import Attribute, Fact, Passage
from tieout.domain.plan import Evidence
from tieout.domain.question import Question, Route
from tieout.finance import formulas
from tieout.finance.queries import built_in
from tieout.search import Index
from tieout.store.shelf import Shelf

__all__ = [
    "Search",
    "attributes",
    "best_passages",
    "best_sentences",
    "by_metric",
    "commentary",
    "excerpts",
    "has_own_subject",
    "retrieve",
    "search",
    "without_unasked_research",
]

# A scope this small is given whole, in place of a choice that might miss something.
_FEW_DOCUMENTS, _FEW_FACTS, _FEW_PASSAGES = 8, 500, 100
_PASSAGES = 12
_PASSAGES_WITH_FACTS = 4
_BEFORE_STATEMENTS = 3
_TABLES_OF_PARTS = 4
_PROFILES = 12


def retrieve(question: Question, route: Route, shelf: Shelf, index: Index) -> Evidence:
    scope, searching = narrow(question, shelf.documents), Search(shelf, index)
    metrics = (*question.metrics, *(built_in.metrics("overview") if route is Route.REPORT else ()))
    metrics = metrics or (built_in.metrics("outlook") if question.wants_research else ())
    sought = why_revenue_moved(question) if route is Route.REPORT and not has_own_subject(question) else question
    if whole := _whole(scope, shelf):
        everything = [fact for document in scope.documents for fact in shelf.all_facts(document)]
        is_settled = route is not Route.PASSAGE and facts.settle(question, everything)
        best = [] if is_settled else _passages(sought, scope, searching)
        return _evidence(question, scope, everything, [*best, *whole], searching, complete=True)
    is_plain = question.wants_figure and question.metrics and not question.unexplained and not judgement.read(question)
    found = facts.by_metric(metrics if is_plain else (*metrics, *wanted_by(question).metrics), scope, shelf)
    is_settled = route not in (Route.PASSAGE, Route.REPORT) and facts.settle(question, found)
    if is_settled and question.wants_figure:
        found += by_meaning(question, scope, shelf) if is_loose_look_up(question) else []
        return _evidence(question, scope, found, (), searching)
    statements = _statements(question, scope, shelf) if rests_on_figures(question) else []
    if is_settled:
        return _evidence(question, scope, found, [*statements, *tables.earlier_parts(statements, shelf)], searching)
    passages = _passages(sought, scope, searching)[:_PASSAGES]
    introduced = shelf.passages((each.document_id, each.number + 1) for each in passages if introduces(each.text))
    if question.wants_figure or not question.wants_reason or wanted_by(question).is_breakdown:
        with searching.stage("keyword search"):
            found += facts.by_words(question, scope, shelf, index)
        found += by_meaning(question, scope, shelf)
        first = passages if wanted_by(question).is_breakdown else passages[:_PASSAGES_WITH_FACTS]
        found += shelf.facts_in_passages((each.document_id, each.number) for each in first)
    passages += _of_parts(question, found, scope, shelf) if wanted_by(question).is_breakdown else statements
    passages += introduced
    return _evidence(question, scope, found, [*passages, *tables.earlier_parts(passages, shelf)], searching)


def by_metric(question: Question, shelf: Shelf, index: Index) -> Evidence:
    """Only what the dictionary knows, with no search."""
    scope = narrow(question, shelf.documents)
    return _evidence(question, scope, facts.by_metric(question.metrics, scope, shelf), (), Search(shelf, index))


def search(question: Question, shelf: Shelf, index: Index, limit: int) -> list[Passage]:
    return best_passages(question, Search(shelf, index), limit)


def attributes(question: Question, documents: Sequence[Document], shelf: Shelf) -> tuple[Attribute, ...]:
    """Those of each company's likeliest documents, unless the question is after one of the dictionary's figures."""
    if question.wants_research:
        return tuple(each for document in documents for each in shelf.attributes(document))
    if not question.entities or question.wants_reason or (question.metrics and not question.unexplained):
        return ()
    own = ([each for each in documents if each.profile.company == company] for company in question.entities)
    return tuple(each for some in own for document in some[:_PROFILES] for each in shelf.attributes(document))


def best_passages(question: Question, searching: Search, limit: int, *, of_any_standing: bool = False) -> list[Passage]:
    """One a page first. A question that names a metric also gets the statements behind it."""
    shelf = searching.shelf
    scope = narrow(question, shelf.documents, of_any_standing=of_any_standing)
    judged_by = wanted_by(question).metrics
    passages = spread(_passages(question, scope, searching))
    is_about_figures = (
        not question.wants_reason
        and not question.among
        and (question.statement or judged_by or not question.unexplained)
    ) or rests_on_figures(question)
    lead = 0 if is_about_figures else _BEFORE_STATEMENTS
    return spread([*passages[:lead], *_statements(question, scope, shelf), *passages[lead:]])[:limit]


def _statements(question: Question, scope: Scope, shelf: Shelf) -> list[Passage]:
    metrics = (*question.metrics, *wanted_by(question).metrics)
    return shelf.passages(facts.statements(question, metrics, facts.by_metric(metrics, scope, shelf), scope))


def _of_parts(question: Question, found: Sequence[Fact], scope: Scope, shelf: Shelf) -> list[Passage]:
    """Tables of parts in the likeliest report, which the search misses where they share few words with the question."""
    inputs = {each for metric in (*question.metrics, *wanted_by(question).metrics) for each in formulas.inputs(metric)}
    likeliest = {document.id for document in scope.tiers()[0]}
    keys = tables.of_parts(fact for fact in found if fact.metric in inputs and fact.source.document_id in likeliest)
    return shelf.passages(sorted(keys, key=lambda key: (-scope.fit[key[0]], key[1]))[:_TABLES_OF_PARTS])


def _passages(question: Question, scope: Scope, searching: Search) -> list[Passage]:
    """Those of a question's several parts take turns."""
    if not question.parts:
        return searching.passages(question, scope)
    rankings = [searching.passages(part, narrow(part, scope.documents)) for part in question.parts]
    return list(dict.fromkeys(passage for rank in zip_longest(*rankings) for passage in rank if passage))


def _whole(scope: Scope, shelf: Shelf) -> list[Passage]:
    """Every passage of a small scope, and none of a larger one."""
    sizes = accumulate(map(shelf.size, scope.documents))
    if len(scope.documents) > _FEW_DOCUMENTS or any(size > _FEW_FACTS for size in sizes):
        return []
    if shelf.passages((document.id, _FEW_PASSAGES) for document in scope.documents):
        return []
    return [passage for document in scope.documents for passage in shelf.all_passages(document)]


def _evidence(
    question: Question,
    scope: Scope,
    found: Iterable[Fact],
    passages: Sequence[Passage],
    searching: Search,
    *,
    complete: bool = False,
) -> Evidence:
    stated = attributes(question, scope.documents, searching.shelf)
    found = [*found, *searching.shelf.facts(each.fact for each in stated if each.fact)]
    found = in_agreed_scales(of_standing_asked(question, found, scope.documents), scope.documents)
    unique = tuple({fact.id: fact for fact in on_books_asked(question, found)}.values())
    degraded = tuple(searching.degraded)
    return Evidence(
        scope.documents, unique, tuple(dict.fromkeys(passages)), degraded, complete, searching.likely_pages, stated
    )
