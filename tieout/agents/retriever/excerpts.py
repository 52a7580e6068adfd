"""What is quoted when no figure answers: the statement rows that a judgement rests on, and the best sentences."""

from collections.abc import Sequence, Set
from dataclasses import replace

from tieout.agents.retriever import facts, tables
from tieout.agents.retriever.ideas import all_spaced, has_any, spaced
from tieout.agents.retriever.prose import prose_of
from tieout.agents.retriever.scope import narrow
from tieout.agents.retriever.sentences import best_sentences
from tieout.agents.retriever.wanted import wanted_by
from tieout.domain.fact import Fact, Passage, Source
from tieout.domain.plan import Evidence
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance import formulas, vocabulary
from tieout.finance.metrics import name

_MOST_ROWS, _MOST_RANKED = 6, 24
_PRESENT = 0.5
_WITH_ROWS, _FIRST_PASSAGES = 2, 4  # Sentences to go with the rows, and where they may come from.


def excerpts(question: Question, evidence: Evidence) -> list[Source]:
    wanted = wanted_by(question)
    if wanted.is_breakdown and (table := _breakdown(question, evidence)):
        return table
    # Where no metric accounts for all that is judged, the search knows better than the dictionary which table it is.
    is_known = rests_on_figures(question) and not (wanted.is_tabular and wanted.besides and not wanted.metrics)
    statements = _statements(question, evidence) if is_known else []
    if not statements:
        return _said(question, evidence)
    first = [each for each in evidence.passages[:_FIRST_PASSAGES] if not each.is_table]
    said = best_sentences(question, evidence.passages if wanted.besides else first, _WITH_ROWS, pages=1)
    if len(wanted.besides) > 1:  # It is more about something else, and the statements alone would be beside the point.
        return [*said, *statements[0]] if said else []
    said = said if wanted.besides or wanted.headings or (not question.metrics and len(statements) == 1) else []
    rows = [source for statement in statements for source in statement]
    return [*rows, *(each for each in said if not any(each.quote in row.quote for row in rows))]


def _breakdown(question: Question, evidence: Evidence) -> list[Source]:
    """The search's first table of the company's parts, whole: no single row tells which is the largest."""
    metrics = {*question.metrics, *wanted_by(question).metrics}
    is_of_sales = not metrics or "revenue" in metrics
    of_parts = tables.of_parts(fact for fact in evidence.facts if is_of_sales or fact.metric != "revenue")
    ideas = [idea for idea in wanted_by(question).ideas if not idea.is_minor]
    kinds = all_spaced(vocabulary.load("judgements")["parts"])
    ideas = [idea for idea in ideas if idea.phrase in kinds] or ideas
    for passage in evidence.passages:
        terms = prose_of(passage).terms + prose_of(passage).section
        is_apt = not ideas or any(idea.found_in(terms) > _PRESENT for idea in ideas)
        if passage.is_table and is_apt and (passage.document_id, passage.number) in of_parts:
            return tables.excerpt(passage, _all_rows(passage)[:_MOST_RANKED], tables.by_key(evidence.passages))
    return []


def has_own_subject(question: Question) -> bool:
    """Whether it asks for an overview of something narrower than the company's results."""
    ideas = wanted_by(question).besides
    return not question.metrics and any(not has_any("results", idea.phrase) for idea in ideas)


def why_revenue_moved(question: Question) -> Question:
    """What an overview quotes beside its figures."""
    text = vocabulary.load("retrieval")["commentary"][question.language]
    measure = Measure(name("revenue", question.language), "revenue")
    asked = Question(text, question.language, question.entities, metrics=("revenue",), periods=question.periods[-1:])
    return replace(
        asked, topic=text, measures=(measure,), wants_reason=True, unknown_entities=question.unknown_entities
    )


def commentary(question: Question, evidence: Evidence) -> list[Source]:
    return _said(why_revenue_moved(question), replace(evidence, likely_pages=1))[:_WITH_ROWS]


def _said(question: Question, evidence: Evidence) -> list[Source]:
    """Where several companies are asked about, a page of each."""
    if len(question.entities) < 2:
        is_paged = all(each.page for each in evidence.passages[:1])  # A passage is far less to read than a page.
        return best_sentences(question, evidence.passages, pages=evidence.likely_pages if is_paged else 2)
    companies = {document.id: document.profile.company for document in evidence.documents}
    own = (
        [each for each in evidence.passages if companies[each.document_id] == entity] for entity in question.entities
    )
    return [source for passages in own for source in best_sentences(question, passages, _WITH_ROWS, pages=1)]


def rests_on_figures(question: Question) -> bool:
    """Whether the company's statements speak to it. They do not give a reason, a ranking, or a figure they lack."""
    wanted = wanted_by(question)
    if question.wants_reason or wanted.is_breakdown or question.basis.guidance or question.basis.segment:
        return False
    if question.wants_figure:
        return bool(wanted.metrics) and not wanted.besides
    is_ratio = any(metric not in formulas.inputs(metric) or metric.endswith("margin") for metric in question.metrics)
    return bool(wanted.metrics or is_ratio or (question.metrics and not wanted.besides))


def _statements(question: Question, evidence: Evidence) -> list[list[Source]]:
    metrics = (*question.metrics, *wanted_by(question).metrics)
    inputs = {each for metric in metrics for each in formulas.inputs(metric)}
    found = [fact for fact in evidence.facts if fact.metric in inputs and fact.statement]
    scope, known = narrow(question, evidence.documents), tables.by_key(evidence.passages)
    found = [fact for fact in found if fact.source.document_id in scope.fit]
    printed = {fact.metric for fact in found if (fact.source.document_id, fact.source.passage) in known}
    needed = {each for metric in metrics for each in _nearest_inputs(metric, printed)}
    is_whole = has_any("superlatives", spaced(question.topic))
    statements = []
    for key in facts.statements(question, metrics, found, scope):
        own = [fact for fact in found if (fact.source.document_id, fact.source.passage) == key]
        if key in known and (rows := _rows(known[key], [fact for fact in own if fact.metric in needed])):
            statements.append(tables.excerpt(known[key], _all_rows(known[key]) if is_whole else rows, known))
    return statements


def _nearest_inputs(metric: str, printed: Set[str | None]) -> set[str]:
    """The metric if it is printed, else the first printed on each path of its formula."""
    seen, waiting = set(), [metric]
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            if current not in printed and (formula := formulas.FORMULAS.get(current)):
                waiting += [leaf.metric for way in formula.ways for leaf in way.leaves if leaf.metric]
    return seen


def _all_rows(table: Passage) -> list[int]:
    """To tell which line is the largest takes every line."""
    return list(range(len(prose_of(table).lines)))


def _rows(table: Passage, found: Sequence[Fact]) -> list[int]:
    """Those that print the facts."""
    lines = [line.text for line in prose_of(table).lines]
    printed = ((fact.label, fact.source.quote.rpartition(" | ")[2]) for fact in found)
    rows = (at for label, cell in printed for at, line in enumerate(lines) if line.startswith(label) and cell in line)
    return list(dict.fromkeys(rows))[:_MOST_ROWS]
