"""What is quoted when no figure answers: the statement rows that a judgement rests on, and the best sentences."""

from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import groupby

from tieout.agents.retriever import facts, tables
from tieout.agents.retriever.ideas import wanted_by
from tieout.agents.retriever.prose import prose_of
from tieout.agents.retriever.scope import narrow
from tieout.agents.retriever.sentences import best_sentences
from tieout.domain.fact import Fact, Passage, Source
from tieout.domain.plan import Evidence
from tieout.domain.query import Query
from tieout.finance import formulas

_MOST_ROWS, _MOST_HEADERS = 6, 3
_WITH_ROWS, _FIRST_PASSAGES = 2, 4  # Sentences to go with the rows, and where they may come from.


def excerpts(query: Query, evidence: Evidence) -> list[Source]:
    wanted = wanted_by(query)
    statements = _statements(query, evidence) if rests_on_figures(query) else []
    if not statements:
        return best_sentences(query, evidence.passages)
    first = [each for each in evidence.passages[:_FIRST_PASSAGES] if not each.is_table]
    said = best_sentences(query, evidence.passages if wanted.besides else first, _WITH_ROWS, pages=1)
    if len(wanted.besides) > 1:  # It is more about something else, and the statements alone would be beside the point.
        return [*said, *statements[0]] if said else []
    said = said if wanted.besides or wanted.headings or (not query.metrics and len(statements) == 1) else []
    rows = [source for statement in statements for source in statement]
    return [*rows, *(each for each in said if not any(each.quote in row.quote for row in rows))]


def rests_on_figures(query: Query) -> bool:
    """Whether the company's statements speak to it. They do not give a reason, a ranking, or a figure they lack."""
    wanted = wanted_by(query)
    if query.wants_reason or query.among or query.basis.guidance or query.basis.segment:
        return False
    if query.wants_figure:
        return bool(wanted.metrics) and not wanted.besides
    is_ratio = any(metric not in formulas.inputs(metric) or metric.endswith("margin") for metric in query.metrics)
    return bool(wanted.metrics or is_ratio or (query.metrics and not wanted.besides))


def _statements(query: Query, evidence: Evidence) -> list[list[Source]]:
    metrics = (*query.metrics, *wanted_by(query).metrics)
    inputs = {each for metric in metrics for each in formulas.inputs(metric)}
    found = [fact for fact in evidence.facts if fact.metric in inputs and fact.statement]
    scope, known = narrow(query, evidence.documents), tables.by_key(evidence.passages)
    found = [fact for fact in found if fact.source.document_id in scope.fit]
    printed = {fact.metric for fact in found if (fact.source.document_id, fact.source.passage) in known}
    needed = {each for metric in metrics for each in _nearest_inputs(metric, printed)}
    statements = []
    for key in facts.statements(query, metrics, found, scope):
        own = [fact for fact in found if (fact.source.document_id, fact.source.passage) == key]
        if key in known and (lines := _lines(known[key], [fact for fact in own if fact.metric in needed])):
            statements.append(_joined([tables.quoted(known[key], at, known) for at in lines]))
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


def _lines(table: Passage, found: Sequence[Fact]) -> list[int]:
    """The rows that print the facts, under the caption and header."""
    lines = [line.text for line in prose_of(table).lines]
    printed = ((fact.label, fact.source.quote.rpartition(" | ")[2]) for fact in found)
    rows = [
        at for label, figure in printed for at, line in enumerate(lines) if line.startswith(label) and figure in line
    ]
    if not rows:
        return []
    header = next((at for at, line in enumerate(lines[:_MOST_HEADERS]) if " | " in line), 0)
    return sorted({*range(header + 1), *list(dict.fromkeys(rows))[:_MOST_ROWS]})


def _joined(lines: Sequence[Source]) -> list[Source]:
    runs = [list(run) for _, run in groupby((each for each in lines if each.quote), key=lambda source: source.passage)]
    return [replace(run[0], quote="\n".join(source.quote for source in run)) for run in runs]
