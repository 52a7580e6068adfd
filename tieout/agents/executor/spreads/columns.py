"""A line's figure for a period: from the period's own report, or worked out from the year to date."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from tieout.agents.binder.authority import Unsettled, same_size
from tieout.agents.binder.lookup import Library, to_date
from tieout.agents.executor.figures import Figure, combine
from tieout.agents.executor.quarters import compositions, cross_restatement
from tieout.agents.executor.spreads.blanks import Blanks
from tieout.agents.executor.spreads.gaps import Gaps
from tieout.agents.executor.spreads.labels import says, words
from tieout.agents.executor.spreads.matching import Match, match
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing, Row, Timing, as_printed, digits, is_turned, plain
from tieout.domain.fact import Fact, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Note, NoteKind, Reason
from tieout.finance import programs
from tieout.finance.metrics import METRICS
from tieout.finance.queries.periods import spell_one
from tieout.finance.vocabulary import load

_DERIVED = Note(NoteKind.DERIVED)
_BORROWED = Note(NoteKind.BORROWED)
_RECLASSIFIED = Note(NoteKind.RECLASSIFIED)
_EITHER_SIGN = (*load("signs")["charges"], "minority_profit")


class Columns:
    """Each column is taken from one report, so that it foots."""

    def __init__(self, printings: Sequence[Printing], periods: Sequence[Period], reports: Reports, gaps: Gaps) -> None:
        self._reports, self._printings, self._gaps = reports, printings, gaps
        self._ranked: dict[Period, list[Printing]] = {}
        spans = [span for period in reversed(periods) for span in self._spans(period)]
        own = [each[0] for span in spans if (each := self._printing(span))]
        others = [printing for span in spans for printing in self._printing(span)]
        self.lines = match(list(dict.fromkeys([*own, *others])))
        self._blanks = Blanks(self.lines, reports.shelf)

    def figure(self, line: Match, period: Period) -> Figure | Gap:
        span, timing = plain(to_date(period)), line.lead.timing
        if timing is Timing.AT or self._printing(span):
            return self._stated(line, span.at_end() if timing is Timing.AT else span)
        if timing is Timing.CLOSING:
            return self._printed(line, to_date(span.at_end())) or self._why_none(line, to_date(span.at_end()))
        if timing is Timing.OPENING:
            figure = self._opening(line, span) or self._gaps.of_cell("no_table")
        elif any(self._composition(span)):
            figure = self._derived(line, span)
        else:
            return self._summarised(line, span)
        return _noted(figure, _DERIVED) if isinstance(figure, Figure) else figure

    def _stated(self, line: Match, span: Period) -> Figure | Gap:
        if not self._printing(span):
            return self._summarised(line, span)
        if figure := self._signed(self._printed(line, span), line, [span]):
            return _noted(figure, _RECLASSIFIED) if self._has_moved(figure.facts[0], line, span) else figure
        return self._compared(line, span) or self._why_none(line, span)

    def _why_none(self, line: Match, span: Period) -> Gap:
        if not self._printing(span):
            return self._gaps.of_cell("no_table")
        own, *others = self._printing(span)
        if own in line.rows and span in line.rows[own].facts:
            fact = line.rows[own].facts[span]
            return self._gaps.of_unsound(fact) if fact and not self._reports.is_sound(fact) else Gap(Reason.DISAGREE)
        later = next((each.document.profile.period for each in others if _cell(line, each, span)), None)
        return self._gaps.of_cell("only_later", period=spell_one(later)) if later else self._gaps.of_cell("blank")

    def _compared(self, line: Match, span: Period) -> Figure | None:
        """From a later report whose column repeats every figure of the period's own, and so still foots."""
        own, *others = self._printing(span)
        if own in line.rows and span in line.rows[own].facts:
            return None
        for other in others:
            pairs = ((_cell(each, own, span), _cell(each, other, span)) for each in self.lines)
            is_repeated = all(new and as_printed(new) == as_printed(old) for old, new in pairs if old and digits(old))
            if is_repeated and (fact := _cell(line, other, span)) and self._reports.is_sound(fact):
                figure = Figure(programs.fact(fact), (fact,), (_BORROWED,))
                return combine("negate", figure) if is_turned(fact) else figure
        return None

    def _summarised(self, line: Match, span: Period) -> Figure | Gap:
        """Only a line that is a metric, and has the same sign wherever it is printed."""
        own = line.lead.first
        metric = METRICS.get(own.metric or "")
        is_plain = metric and metric.statement is own.statement and not (metric.cost or metric.id in _EITHER_SIGN)
        is_first = line is next(each for each in self.lines if each.lead.first.metric == own.metric)
        try:
            is_whole = is_plain and is_first and not own.basis.segment
            found = self._reports.summarised(own.metric or "", span) if is_whole else None
        except Unsettled:
            return Gap(Reason.DISAGREE)
        if found is None or found.fact.quantity.unit != own.quantity.unit:
            return self._gaps.of_cell("no_table")
        return Figure(programs.fact(found.fact), (found.fact,), (*found.notes, _BORROWED))

    def _has_moved(self, fact: Fact, line: Match, span: Period) -> bool:
        """The last report of the same kind to print the period has it under no new name. Other kinds are condensed."""
        own, *others = self._printing(span)
        alike = [each for each in others if each.document.profile.kind is own.document.profile.kind]
        if not (alike and fact.statement and fact.quantity.is_money and digits(fact)) or line.lead.is_total:
            return False
        last = alike[-1]
        cells = (cell for each in self.lines if own not in each.rows and (cell := _cell(each, last, span)))
        is_listed = last in line.rows and span in line.rows[last].facts
        is_later = self._is_later(last.rows[0].first, fact)
        return is_later and not is_listed and not any(same_size(cell, fact) for cell in cells)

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
        found = [_cell(line, each, period) for each in self._printing(period)]
        prints = [fact for fact in found if fact and self._reports.is_sound(fact)]
        if not prints or found[0] is None:
            return None
        # Reports differ in the sign that they give a cost, which is no restatement. The last word comes first.
        prints = [prints[0], *(fact for fact in prints[:0:-1] if fact.quantity.amount != -prints[0].quantity.amount)]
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

    def _derived(self, line: Match, span: Period) -> Figure | Gap:
        added, taken = self._composition(span)
        parts = [*added, *taken]
        if not self._adds_up(line):
            return self._gaps.of_cell("no_sum")
        found = [self._printed(line, part) for part in parts]
        if not any(found):
            return self._why_none(line, parts[0])
        if not self._is_alike(line, [self._printing(part)[0] for part in parts]):
            return self._gaps.of_cell("unlike")
        if not (all(found) or self._are_nil(line, parts, found)):
            lacking = parts[found.index(None)]
            is_printed = _cell(line, self._printing(lacking)[0], lacking)
            return self._why_none(line, lacking) if is_printed else self._gaps.of_cell("unlike")
        if self._crosses_restatement(line, parts):
            return self._gaps.of_cell("restated")
        terms = [each or Figure(programs.constant(0)) for each in found]
        if len({fact.metric or fact.label for term in terms for fact in term.facts}) > 1:  # It was renamed.
            terms = [replace(term, program=programs.formula(line.lead.label, term.program)) for term in terms]
        figure = combine("add", *terms[: len(added)]) if len(added) > 1 else terms[0]
        figure = combine("subtract", figure, terms[-1]) if taken else figure
        return (figure.value() and self._signed(figure, line, parts)) or self._gaps.of_cell("unlike")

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


def _cell(line: Match, printing: Printing, period: Period) -> Fact | None:
    return line.rows[printing].facts.get(period) if printing in line.rows else None


def _noted(figure: Figure, note: Note) -> Figure:
    return replace(figure, notes=(*figure.notes, note))


def _is_used(row: Row) -> bool:
    latest = max((period.closes for period in row.facts), default=0)
    return any(fact and fact.quantity.amount for period, fact in row.facts.items() if period.closes == latest)


def _prints_costs_negative(rows: Sequence[Row]) -> bool | None:
    costs = [row.first for row in rows if row.first.metric in load("spreads")["plain_costs"]]
    total = sum(map(as_printed, costs))
    return total < 0 if total else None
