"""A line's figure for a period: from the period's own report, or worked out from the year to date."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from tieout.agents.binder.authority import Unsettled
from tieout.agents.binder.lookup import Library, to_date
from tieout.agents.executor.figures import Figure, combine
from tieout.agents.executor.quarters import compositions, cross_restatement
from tieout.agents.executor.spreads.blanks import Blanks
from tieout.agents.executor.spreads.labels import says, words
from tieout.agents.executor.spreads.matching import Match, match
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing, Row, Timing, as_printed, is_turned, plain
from tieout.domain.fact import Fact, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind
from tieout.finance import programs
from tieout.finance.metrics import METRICS
from tieout.finance.vocabulary import load

_DERIVED = Note(NoteKind.DERIVED)


class Columns:
    """Each column is taken from one report, so that it foots."""

    def __init__(self, printings: Sequence[Printing], periods: Sequence[Period], reports: Reports) -> None:
        self._reports, self._printings = reports, printings
        self._ranked: dict[Period, list[Printing]] = {}
        spans = [span for period in reversed(periods) for span in self._spans(period)]
        own = [each[0] for span in spans if (each := self._printing(span))]
        others = [printing for span in spans for printing in self._printing(span)]
        self.lines = match(list(dict.fromkeys([*own, *others])))
        self._blanks = Blanks(self.lines, reports.shelf)

    def figure(self, line: Match, period: Period) -> Figure | None:
        span, timing = plain(to_date(period)), line.lead.timing
        if timing is Timing.AT or self._printing(span):
            span = span.at_end() if timing is Timing.AT else span
            return self._signed(self._printed(line, span), line, [span])
        if timing is Timing.CLOSING:
            return self._printed(line, to_date(span.at_end()))
        figure = self._opening(line, span) if timing is Timing.OPENING else self._derived(line, span)
        return figure and replace(figure, notes=(*figure.notes, _DERIVED))

    def _signed(self, figure: Figure | None, line: Match, periods: Sequence[Period]) -> Figure | None:
        """Costs were made positive as they were read. They get their printed sign back, so that the column foots."""
        rows = (row for period in periods for own in self._printing(period)[:1] if (row := line.rows.get(own)))
        turns = any(is_turned(fact) for row in islice(rows, 1) for fact in row.facts.values() if fact)
        return replace(figure, program=programs.call("negate", figure.program)) if figure and turns else figure

    def _spans(self, period: Period) -> list[Period]:
        span = plain(to_date(period))
        added, taken = ([span], []) if self._printing(span) else self._composition(span)
        return [*added, *taken, span.at_end()]

    def _composition(self, span: Period) -> tuple[list[Period], list[Period]]:
        return next((way for way in compositions(span) if all(map(self._printing, way[0] + way[1]))), ([], []))

    def _printing(self, period: Period) -> list[Printing]:
        """The reports that print the period, its own first."""
        if period not in self._ranked:
            found = [each for each in self._printings if period in each.periods]
            replaced, rank = {each.document.supersedes for each in found}, self._reports.authority.rank
            self._ranked[period] = sorted(found, key=lambda p: (p.document.id in replaced, rank(p.document, period)))
        return self._ranked[period]

    def _printed(self, line: Match, period: Period) -> Figure | None:
        found = [line.rows[each].facts.get(period) if each in line.rows else None for each in self._printing(period)]
        prints = [fact for fact in found if fact and self._reports.is_sound(fact)]
        if not prints or found[0] is None:
            return None
        # Reports differ in the sign that they give a cost, which is no restatement.
        prints = [prints[0], *(fact for fact in prints[1:] if fact.quantity.amount != -prints[0].quantity.amount)]
        prints += [fact for fact in self._corrections if self._corrects(fact, line, period)]
        try:
            fact, notes = self._reports.authority.current(prints[0], prints)
        except Unsettled:
            return None
        # The same row of a later report restates it, whether or not its table is a statement.
        later = {each.id for each in prints[1:] if self._is_later(each, fact)}
        notes = tuple(
            Note(NoteKind.RESTATED, note.facts) if note.kind is NoteKind.CONFLICT and later >= {*note.facts} else note
            for note in notes
        )
        return Figure(programs.fact(fact), (fact,), notes)

    def _is_later(self, one: Fact, other: Fact) -> bool:
        new, old = (self._reports.authority.of(fact).profile.period for fact in (one, other))
        return bool(new and old and new.closes > old.closes)

    @cached_property
    def _corrections(self) -> list[Fact]:
        reports = self._reports
        facts = (fact for each in reports.corrections for fact in reports.shelf.all_facts(each))
        return list(filter(reports.is_sound, reports.cells(facts)))

    def _corrects(self, fact: Fact, line: Match, period: Period) -> bool:
        """A notice of correction lists some rows out of their places, so it must name one that no other shares."""

        def is_named(each: Match) -> bool:
            own = each.lead.first
            if fact.metric and own.metric:
                return (fact.metric, fact.basis.segment) == (own.metric, own.basis.segment)
            return words(fact.label) == words(own.label) and fact.statement in (None, own.statement)

        if not (fact.period and plain(fact.period) == period and is_named(line)):
            return False
        is_alike = fact.quantity.unit == line.lead.first.quantity.unit
        return is_alike and bool(fact.metric or line.lead.first.statement) and sum(map(is_named, self.lines)) == 1

    def _opening(self, line: Match, span: Period) -> Figure | None:
        """A quarter opens with the balance that closed the year to date before it."""
        before = to_date(span.at_start())
        later = (each for each in self.lines[self.lines.index(line) :] if each.lead.column == line.lead.column)
        closing = [each for each in later if each.lead.timing is Timing.CLOSING and each.lead.table == line.lead.table]
        closing = [each for each in closing if each.lead.first.metric and line.lead.first.metric] or closing
        return self._printed(closing[0], before) if len(closing) == 1 else None

    def _derived(self, line: Match, span: Period) -> Figure | None:
        added, taken = self._composition(span)
        parts = [*added, *taken]
        if not parts or not self._adds_up(line) or not self._is_alike(line, [self._printing(p)[0] for p in parts]):
            return None
        found = [self._printed(line, part) for part in parts]
        if not any(found) or not (all(found) or self._are_nil(line, parts, found)):
            return None
        if self._crosses_restatement(line, parts):
            return None
        terms = [each or Figure(programs.constant(0)) for each in found]
        if len({fact.metric or fact.label for term in terms for fact in term.facts}) > 1:  # It was renamed.
            terms = [replace(term, program=programs.formula(line.lead.label, term.program)) for term in terms]
        figure = combine("add", *terms[: len(added)]) if len(added) > 1 else terms[0]
        figure = combine("subtract", figure, terms[-1]) if taken else figure
        return self._signed(figure, line, parts) if figure.value() else None

    def _are_nil(self, line: Match, parts: Sequence[Period], found: Sequence[Figure | None]) -> bool:
        """Whether the parts that have no figure are blank, and not in doubt, and a blank there is nil."""
        columns = {part: self._printing(part)[0] for part in parts}
        printed = (own in line.rows and part in line.rows[own].facts for part, own in columns.items())
        return list(printed) == list(map(bool, found)) and self._blanks.are_nil(line, columns)

    def _crosses_restatement(self, line: Match, parts: Sequence[Period]) -> bool:
        """A line that the dictionary does not know goes with the total below it."""
        below = (each for each in self.lines[self.lines.index(line) :] if each.lead.first.metric)
        judged = next((each for each in below if each is line or each.lead.is_total), line)
        found = (self._printed(judged, part) for part in parts)
        return cross_restatement([figure.facts[0] for figure in found if figure], self._library)

    @cached_property
    def _library(self) -> Library:
        cells = (fact for each in self._printings for row in each.rows for fact in row.facts.values() if fact)
        return self._reports.library(cells)

    def _adds_up(self, line: Match) -> bool:
        """Only flows of money add up over time. Below the closing cash, an unknown row may be a part of it."""
        fact, above = line.lead.first, self.lines[: self.lines.index(line)]
        if fact.metric in METRICS:
            return METRICS[fact.metric or ""].unit == "money" and not METRICS[fact.metric or ""].instant
        is_below_cash = any(each.lead.first.metric in ("net_change_in_cash", "closing_cash") for each in above)
        return fact.quantity.is_money and not fact.quantity.per and not is_below_cash

    def _is_alike(self, line: Match, printings: Sequence[Printing]) -> bool:
        """Whether the reports mean the same by the line. "Other" holds whatever a report does not list."""
        own = line.lead.first
        if len({_prints_costs_negative(each.rows) for each in printings} - {None}) > 1:
            return own.metric is not None and (line.lead.is_total or own.statement is Statement.INCOME)
        name = own.metric.replace("_", " ") if own.metric and not own.basis.segment else own.label
        if line.lead.is_total or not says(name, "catch_alls"):
            return True
        return all(
            self._blanks.lists(printing, other)
            for other in self._blanks.section(line)
            if any(_is_used(other.rows[each]) for each in printings if each in other.rows)
            for printing in printings
        )


def _is_used(row: Row) -> bool:
    latest = max((period.closes for period in row.facts), default=0)
    return any(fact and fact.quantity.amount for period, fact in row.facts.items() if period.closes == latest)


def _prints_costs_negative(rows: Sequence[Row]) -> bool | None:
    costs = [row.first for row in rows if row.first.metric in load("spreads")["plain_costs"]]
    total = sum(map(as_printed, costs))
    return total < 0 if total else None
