"""Outcomes as the cells of a table, each with its citations."""

from collections.abc import Sequence

from tieout.agents.writer.claims import Claims
from tieout.agents.writer.descriptions import Descriptions
from tieout.agents.writer.references import marks
from tieout.domain.plan import Gap, NoteKind, Outcome, Reason
from tieout.domain.selection import Heading
from tieout.domain.table import Reference, ResultCell, ResultColumn, ResultRow, ResultTable
from tieout.domain.value import Input, Value
from tieout.finance.queries.periods import spell_one
from tieout.finance.queries.printing import spell

_CHANGED = (NoteKind.RESTATED, NoteKind.SUPERSEDED, NoteKind.RECLASSIFIED)


class Tabulator:
    def __init__(self, claims: Claims) -> None:
        self._claims = claims
        self._words = Descriptions(claims.phrases.language)
        self._inputs: dict[str, Input] = {}

    def table(
        self, headings: Sequence[Heading], companies: Sequence[str | None], rows: Sequence[Sequence[Outcome]]
    ) -> ResultTable:
        made = [ResultRow(company, tuple(map(self.cell, row))) for company, row in zip(companies, rows, strict=True)]
        columns = (self.column(heading, [row.cells[at] for row in made]) for at, heading in enumerate(headings))
        return ResultTable(tuple(columns), tuple(made), matched=len(made), inputs=self.inputs)

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(self._inputs.values())

    def column(self, heading: Heading, cells: Sequence[ResultCell]) -> ResultColumn:
        units = {cell.value.unit for cell in cells if cell.value}
        measure = heading.measure.unlabelled
        return ResultColumn(
            spell(measure),
            spell_one(heading.period) if heading.period else None,
            units.pop() if len(units) == 1 else None,
            heading.label or self._words.measure(heading.measure),
            heading.level,
            heading.is_total,
            heading.section,
        )

    def cell(self, outcome: Outcome) -> ResultCell:
        task, quantity, claims = outcome.task, outcome.quantity, self._claims
        if task.spans:
            return ResultCell(None, self._references(claims.spans(task).citations), text=", ".join(task.spans))
        if quantity is None:
            return ResultCell(missing=self._words.gap(_gap_of(outcome)))
        inputs = claims.inputs((*(task.program.handles if task.program else ()), *task.support))
        self._inputs |= {each.fact_id or "": each for each in inputs}
        notes = (*claims.remarks(task, quantity), *map(claims.note, task.notes))
        return ResultCell(
            Value.of(quantity),
            self._references([each.citation for each in inputs]),
            figure=claims.shown(task.program, quantity),
            ends=claims.last_day(task),
            program=task.program,
            restated=any(note.kind in _CHANGED for note in task.notes),
            notes=tuple(notes),
        )

    def _references(self, numbers: Sequence[int]) -> tuple[Reference, ...]:
        cited = map(self._claims.references.numbered, dict.fromkeys(numbers))
        return tuple(Reference(each.n, each.document_id, each.page, each.quote) for each in cited)


def marks_of(cell: ResultCell) -> str:
    return marks(each.n for each in cell.citations)


def _gap_of(outcome: Outcome) -> Gap:
    if outcome.gap:
        return outcome.gap
    if outcome.error or outcome.task.declined:
        return Gap(Reason.UNCALCULABLE, outcome.error) if outcome.error else Gap(Reason.DECLINED, outcome.task.declined)
    return Gap(Reason.SCALE if outcome.doubted else Reason.DISAGREE if outcome.task.support else Reason.NOT_FOUND)
