"""Figures from a statement's rows: one row with its sign, or several added up."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from tieout.agents.binder import mixed_rows, sums
from tieout.agents.binder.lookup import Found, Library
from tieout.agents.executor.figure import Figure, combine
from tieout.agents.executor.signs import signed
from tieout.domain.errors import Declined
from tieout.domain.fact import Fact
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind
from tieout.domain.query import Measure
from tieout.finance import programs
from tieout.finance.reasons import declined
from tieout.finance.sums import SUMS
from tieout.finance.vocabulary import load

LEEWAY = Decimal("0.05")
"""How far a note's total may be from the statement's rows, being rounded or net of issue costs."""
_OWN_DEFINITIONS = frozenset(load("sums")["own_definitions"])


@dataclass(frozen=True)
class Composite:
    """One measure in one period."""

    measure: Measure
    period: Period | None
    library: Library
    scope: str | None

    def of(self, found: Found) -> Figure:
        return Figure(signed(found.fact, self.measure, self.library), (found.fact,), found.notes, self.measure)

    def added(self, rows: Sequence[Fact]) -> Figure | None:
        parts = [self.of(sums.as_last_printed(row, self.library)) for row in rows]
        return replace(combine("add", *parts), measure=self.measure) if parts[1:] else next(iter(parts), None)

    def of_section(self) -> Figure | None:
        key = self.measure.metric or ""
        rows = sums.of_section(key, self.library, self.period, self.scope)
        if rows == [] and key in _OWN_DEFINITIONS:
            raise declined("no_rows", self.library.question.language, key)
        figure = self.added([row for row in rows if row.quantity.amount] or rows[:1]) if rows else None
        if figure is None or (len(figure.facts) == 1 and key not in _OWN_DEFINITIONS):
            return figure
        figure = self._only_debt(figure) if key == "total_debt" else figure
        return replace(figure, program=programs.formula(key, figure.program))

    def _only_debt(self, figure: Figure) -> Figure:
        """Leases are no debt, though their current part is printed in one row with that of loans."""
        row = next((fact for fact in figure.facts if mixed_rows.is_mixed("all_maturing", fact)), None)
        if row is None:
            return figure
        others = mixed_rows.other_than_debt(row, self.library)
        if others is None and len(figure.facts) == 1:  # With no other borrowings, it may well hold none.
            raise declined("unplaced", self.library.question.language, "total_debt", row=row.label)
        if others is None:
            return replace(figure, notes=(*figure.notes, Note(NoteKind.WITH_LEASES, (row.id,))))
        for other in others:
            part = Figure(programs.fact(other), (other,))
            figure = combine("subtract", figure, combine("abs", part) if other.quantity.amount < 0 else part)
        return replace(figure, measure=self.measure)

    def owed_to_suppliers(self, printed: Figure) -> Figure:
        """Days payable would be overstated by the accruals in a row that holds both."""
        row = printed.facts[0]
        if not mixed_rows.is_mixed("mixed_payables", row):
            return printed
        if part := mixed_rows.trade_part(row, self.library):
            return replace(self.of(Found(part)), program=programs.formula("payables", programs.fact(part)))
        raise declined("mixed_row", self.library.question.language, "payables", row=row.label)

    def printed_or_added(self, printed: Figure | None, within: frozenset[str]) -> Figure | None:
        """The row of that name answers for itself, but a formula that it is `within` may need every row of its kind."""
        key = self.measure.metric or ""
        if printed is None or printed.facts[0].metric != key:
            return self.of_section() or printed
        row, defined = printed.facts[0], {each.metric for each in self.library.question.definitions}
        if within & SUMS[key].whole_in - defined and SUMS[key].may_be_part(row.label):
            added = self.of_section()
            return added if added and len(added.facts) > 1 else printed
        if key in _OWN_DEFINITIONS and not row.statement:  # A note's total may be of only some of the rows.
            with suppress(Declined):
                added = self.of_section()
                whole = added and added.value()
                return added if whole and row.quantity.amount < whole.amount * (1 - LEEWAY) else printed
        return printed


def with_origin(figure: Figure, measure: Measure) -> Figure:
    """Where companies have definitions of their own, the answer says whose this is."""
    if measure.metric not in _OWN_DEFINITIONS or measure.qualifiers or measure.op:
        return figure
    kind = NoteKind.BY_FORMULA if figure.program.op == "formula" else NoteKind.PRINTED
    is_derived = kind is NoteKind.PRINTED and len(figure.facts) > 1
    return figure if is_derived else replace(figure, notes=(*figure.notes, Note(kind)))
