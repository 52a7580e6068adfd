"""The checks that every answer passes before anyone sees it. They trust neither planner nor writer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from tieout.domain.answer import Answer, Status
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Consolidation, Fact, Footing, Standing
from tieout.domain.plan import NoteKind, Outcome
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import EXPANSIONS
from tieout.domain.question import Question
from tieout.domain.table import ResultCell
from tieout.domain.value import Value
from tieout.finance.doubts import decisive_doubt
from tieout.finance.numbers import find_numbers
from tieout.finance.plausibility import flaw_in
from tieout.finance.programs import evaluate
from tieout.finance.queries.validation import read
from tieout.store import Shelf

_MARK = re.compile(r"\[(\d+)\]")
_SPACE = re.compile(r"\s+")


@dataclass(frozen=True)
class Draft:
    answer: Answer
    question: Question
    outcomes: Sequence[Outcome]
    shelf: Shelf

    @cached_property
    def facts(self) -> Mapping[str, Fact]:
        """The cited facts, read again from the store."""
        handles = [citation.fact_id for citation in self.answer.citations if citation.fact_id]
        handles += [handle for outcome in self.outcomes if outcome.quantity for handle in outcome.task.handles]
        return {fact.id: fact for fact in self.shelf.facts(handles)}

    @cached_property
    def cells(self) -> list[ResultCell]:
        table = self.answer.table
        return (
            [*(cell for row in table.rows for cell in row.cells), *(each.cell for each in table.totals)]
            if table
            else []
        )

    @cached_property
    def figures(self) -> list[tuple[Outcome, Quantity, list[Fact]]]:
        return [
            (outcome, outcome.quantity, [self.facts[each] for each in program.handles if each in self.facts])
            for outcome in self.outcomes
            if (program := outcome.task.program) and outcome.quantity and not _is_of_totals(outcome)
        ]


def _is_of_totals(outcome: Outcome) -> bool:
    """Arithmetic over aggregates, each of which is checked by itself."""
    task = outcome.task
    return bool(task.program and not task.program.handles and task.support)


def well_formed(draft: Draft) -> bool:
    answer = draft.answer
    numbered = [citation.n for citation in answer.citations] == list(range(1, len(answer.citations) + 1))
    marked = {
        int(n) for text in (answer.text, *(n for cell in draft.cells for n in cell.notes)) for n in _MARK.findall(text)
    }
    marked |= {cited.n for cell in draft.cells for cited in cell.citations}
    in_text = marked >= {citation.n for citation in answer.citations}
    gives = bool(answer.value or answer.spans or any(claim.value for claim in answer.claims))
    return bool(answer.text) and numbered and in_text and (answer.status is Status.ANSWERED or not gives)


def every_part_covered(draft: Draft) -> bool:
    """Each company and part asked about is answered, or named as missing."""
    if draft.answer.status is not Status.ANSWERED:
        return True
    named = {outcome.task.entity for outcome in draft.outcomes} | {fact.entity for fact in draft.facts.values()}
    return set(draft.question.entities) <= named and len(draft.outcomes) >= len(draft.question.parts)


def quotes_in_sources(draft: Draft) -> bool:
    citations = draft.answer.citations
    keys = [(each.document_id, each.passage) for each in citations if each.passage is not None and not each.fact_id]
    texts = {(p.document_id, p.number): _SPACE.sub("", p.text) for p in draft.shelf.passages(keys)}
    for citation in citations:
        fact = draft.facts.get(citation.fact_id or "")
        if citation.fact_id:
            if fact is None or (fact.source.quote, fact.source.page) != (citation.quote, citation.page):
                return False
        elif citation.passage is not None:
            text = texts.get((citation.document_id, citation.passage), "")
            if not all(_SPACE.sub("", part) in text for part in citation.quote.splitlines()):
                return False
    return bool(draft.question.query) or all(claim.citations for claim in draft.answer.claims)


def right_company(draft: Draft) -> bool:
    question = draft.question
    cited = {citation.company for citation in draft.answer.citations} - {None}
    if question.entities or question.unknown_entities:
        return cited <= set(question.entities)
    return all(
        fact.entity in (None, o.task.entity) or not o.task.entity for o, _, used in draft.figures for fact in used
    )


def right_period_and_basis(draft: Draft) -> bool:
    asked = draft.question.basis.consolidation
    other = Consolidation.CONSOLIDATED if asked is Consolidation.PARENT else Consolidation.PARENT
    for outcome, _, used in draft.figures:
        named = outcome.task.period
        closes = {fact.period.closes for fact in used if fact.period}
        closes |= {fact.period.opens for fact in used[1:] if fact.period and fact.period.months}  # A span less its end
        if named and closes and not min(closes) <= named.closes <= max(closes):
            return False
        if asked and not draft.question.parts and any(fact.basis.consolidation is other for fact in used):
            return False
    return True


def right_standing(draft: Draft) -> bool:
    """No view of a third party's unless it was asked for, and no figure from a document of no stated company."""
    question = draft.question
    facts = [fact for _, _, used in draft.figures for fact in used]
    standings = {draft.shelf.document(fact.source.document_id).standing_of(fact) for fact in facts}
    is_owned = not (question.entities or question.unknown_entities) or all(fact.entity for fact in facts)
    asked = read(question.query).all_measures if question.query else ()
    is_asked = question.wants_research or any(n.op in ("estimate", "cell") for each in asked for n in each.nodes)
    return is_owned and (is_asked or standings.isdisjoint((Standing.ESTIMATED, Standing.COPIED)))


def right_unit(draft: Draft) -> bool:
    wanted = draft.question.unit
    figures = [quantity for _, quantity, _ in draft.figures]
    if len(figures) != 1:
        return True
    return not (figures[0].is_money if wanted == "percent" else wanted == "money" and figures[0].unit == PERCENT)


def shown_equals_computed(draft: Draft) -> bool:
    """Runs each program again, and reads the figure back out of the text."""
    claims = [claim for claim in draft.answer.claims if claim.value]
    if draft.question.query:  # Its figures are cells, and a claim only repeats one.
        return all(claim.value in (cell.value for cell in draft.cells) for claim in claims)
    computed = [outcome for outcome in draft.outcomes if outcome.quantity]
    if len(claims) != len(computed):
        return False
    for claim, outcome in zip(claims, computed, strict=True):
        try:
            again = evaluate(outcome.task.program, draft.facts) if outcome.task.program else outcome.quantity
        except CalculationError:
            return False
        if not again or not claim.value or not claim.figure or claim.figure not in draft.answer.text:
            return False
        if Decimal(claim.value.amount) != again.amount + 0 or claim.value.unit != again.unit:
            return False
        if not _reads_as(claim.figure, again):
            return False
    return True


def cells_equal_computed(draft: Draft) -> bool:
    """Runs each cell's program again, over the very facts that the cell cites."""
    for cell in draft.cells:
        if cell.value and cell.program:
            quoted = {(each.document_id, each.page, each.quote) for each in cell.citations}
            used = (draft.facts[handle] for handle in cell.program.handles if handle in draft.facts)
            cited = {f.id: f for f in used if (f.source.document_id, f.source.page, f.source.quote) in quoted}
            try:
                again = evaluate(cell.program, cited)
            except CalculationError:
                return False
            if Value.of(again) != cell.value or not _reads_as(cell.figure or "", again):
                return False
    return True


def _reads_as(figure: str, quantity: Quantity) -> bool:
    mentions = find_numbers(figure)
    return not mentions or Quantity(mentions[0].quantity.amount).agrees_with(Quantity(quantity.amount))


def enough_evidence(draft: Draft) -> bool:
    return all(
        used
        and all(fact.footing is not Footing.BROKEN for fact in used)
        and not (outcome.task.program and decisive_doubt(outcome.task.program, draft.facts))
        and (_is_spread(draft) or not (outcome.task.program and flaw_in(outcome.task.program, draft.facts)))
        for outcome, quantity, used in draft.figures
    )


def _is_spread(draft: Draft) -> bool:
    """Its cells keep the report's own signs, and some print liabilities as a deduction."""
    asked = read(draft.question.query).measures if draft.question.query else ()
    return any(node.op in EXPANSIONS for measure in asked for node in measure.nodes)


def within_scope(draft: Draft) -> bool:
    return all(draft.shelf.holds(citation.document_id) for citation in draft.answer.citations)


def correction_noted(draft: Draft) -> bool:
    cited = {citation.fact_id for citation in draft.answer.citations}
    notes = [note for outcome, _, _ in draft.figures for note in outcome.task.notes]
    return all(set(note.facts) <= cited for note in notes if note.kind in (NoteKind.SUPERSEDED, NoteKind.RESTATED))


CHECKS: tuple[Callable[[Draft], bool], ...] = (
    well_formed,
    every_part_covered,
    quotes_in_sources,
    right_company,
    right_period_and_basis,
    right_standing,
    right_unit,
    shown_equals_computed,
    cells_equal_computed,
    enough_evidence,
    within_scope,
    correction_noted,
)


def failed_checks(draft: Draft) -> tuple[str, ...]:
    return tuple(check.__name__ for check in CHECKS if not check(draft))
