"""Which rows of several reports are one line."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

from tieout.agents.binder.authority import same_size
from tieout.agents.executor.spreads.labels import words
from tieout.agents.executor.spreads.rows import Printing, Row, Timing, digits
from tieout.finance.metrics import Words
from tieout.finance.words import fold

# Two rows with no word in common agree in this many digits only if they are one line.
_UNLIKELY_DIGITS = 3


@dataclass(eq=False)
class Match:
    """One line, and its row in each report that prints it."""

    rows: dict[Printing, Row] = field(default_factory=dict)

    @property
    def lead(self) -> Row:
        return next(iter(self.rows.values()))


def match(printings: Sequence[Printing]) -> list[Match]:
    """The first report sets the order and the labels. A row that only another has goes where it stood there."""
    lines: list[Match] = []
    for printing in printings:
        _Pairing(printing, lines).merge()
    return lines


class _Pairing:
    def __init__(self, printing: Printing, lines: list[Match]) -> None:
        self._printing, self._lines = printing, lines
        self._paired: dict[Row, Match] = {}
        self._tables: dict[Words, Words] = {}
        self._totals: dict[Row | Match, Match | None] = {}
        self._own = set(printing.rows)

    def merge(self) -> None:
        """The surest evidence first."""
        self._by(lambda row: words(row.label), lambda row, line: _agreed_digits(row, line) >= _UNLIKELY_DIGITS)
        self._tables = {words(row.table): words(line.lead.table) for row, line in reversed(self._paired.items())}
        for only_totals in (True, False):
            self._by_label(only_totals)
        self._by(lambda row: (self._table(row), _in_any_order(row.label)), self._is_in_place)
        self._by(self._table, lambda row, line: self._is_in_place(row, line) and _is_renamed(row, line))
        self._by(lambda row: (self._table(row), row.first.metric), self._is_same_metric)
        self._by(self._table, lambda row, line: _is_reworded(row, line) and self._are_neighbours(row, line))
        self._by(self._table, lambda row, _: row.timing in (Timing.OPENING, Timing.CLOSING))
        self._place()

    def _by_label(self, only_totals: bool) -> None:
        """Totals are paired first, since they say where the other rows stand."""

        def fits(row: Row, line: Match) -> bool:
            return row.is_total and line.lead.is_total if only_totals else self._is_in_place(row, line)

        self._by(lambda row: (self._table(row), fold(row.label), *map(words, row.parents)), fits)
        self._by(lambda row: (self._table(row), words(row.label), *map(words, row.parents)), fits)
        self._by(lambda row: (self._table(row), words(row.label)), fits)

    def _table(self, row: Row) -> Words:
        own = words(row.table)
        return self._tables.get(own, own) if row in self._own else own

    def _by(self, key: Callable[[Row], Hashable], fits: Callable[[Row, Match], bool] = lambda *_: True) -> None:
        """Rows that fit the same lines are paired in order, if there are as many of each."""
        taken, self._totals = set(self._paired.values()), self._next_totals()
        free: dict[Hashable, list[Match]] = defaultdict(list)
        for line in (line for line in self._lines if line not in taken):
            for each in {(row.kind, key(row)) for row in line.rows.values()}:
                free[each].append(line)
        rivals: dict[tuple[Match, ...], list[Row]] = defaultdict(list)
        for row in (row for row in self._printing.rows if row not in self._paired):
            rivals[tuple(line for line in free[row.kind, key(row)] if fits(row, line))].append(row)
        for lines, rows in rivals.items():
            is_contested = any(line in other for other in rivals if other is not lines for line in lines)
            if len(lines) == len(rows) and not is_contested:
                self._paired |= zip(rows, lines, strict=True)

    def _is_in_place(self, row: Row, line: Match) -> bool:
        """They come under the same total: deferred tax among the assets is not that among the liabilities."""
        return self._totals[row] is self._totals[line]

    def _are_neighbours(self, row: Row, line: Match) -> bool:
        """They stand next to the same line."""
        rows, at, place = self._printing.rows, self._printing.rows.index(row), self._lines.index(line)
        beside = {self._paired.get(each) for each in rows[max(at - 1, 0) : at + 2]}
        return self._is_in_place(row, line) and not beside.isdisjoint(self._lines[max(place - 1, 0) : place + 2])

    def _next_totals(self) -> dict[Row | Match, Match | None]:
        """Of those that both have, the total that each row and line comes before."""
        shared = {line for row, line in self._paired.items() if row.is_total}
        found: dict[Row | Match, Match | None] = {}
        orders: tuple[Sequence[Row | Match], ...] = (self._printing.rows, self._lines)
        for order in orders:
            total = None
            for each in reversed(order):
                line = self._paired.get(each) if isinstance(each, Row) else each
                found[each], total = total, line if line in shared else total
        return found

    def _is_same_metric(self, row: Row, line: Match) -> bool:
        is_whole = row.first.metric and not row.first.basis.segment and not line.lead.first.basis.segment
        return bool(is_whole) and row.is_total == line.lead.is_total and self._is_in_place(row, line)

    def _place(self) -> None:
        lines = self._lines
        for part, group in groupby(self._printing.rows, lambda row: (self._table(row), words(row.column))):
            rows = list(group)
            known = [at for at, line in enumerate(lines) if (words(line.lead.table), words(line.lead.column)) == part]
            at = known[0] if known else len(lines)
            for number, row in enumerate(rows):
                if (line := self._paired.get(row)) is None:
                    totals = (self._paired[each] for each in rows[number:] if each.is_total and each in self._paired)
                    lines.insert(min([at, *map(lines.index, islice(totals, 1))]), line := Match())
                line.rows[self._printing] = row
                at = lines.index(line) + 1


def _in_any_order(label: str) -> frozenset[str]:
    """ "(Gain) loss on disposal" is "Loss (gain) on disposal, net"."""
    return frozenset(words(label.replace("(", " ").replace(")", " "))) - {"net"}


def _agreed_digits(row: Row, line: Match) -> int:
    """Of the figures that both print for one period; none, if any of those differ."""
    best = 0
    for other in line.rows.values():
        pairs = [(own, its) for period, own in row.facts.items() if own and (its := other.facts.get(period))]
        if all(same_size(*pair) for pair in pairs):
            best = max(best, sum(min(map(digits, pair)) for pair in pairs))
    return best


def _is_renamed(row: Row, line: Match) -> bool:
    shares_word = not set(words(row.label)).isdisjoint(words(line.lead.label))
    return _agreed_digits(row, line) >= (1 if shares_word else _UNLIKELY_DIGITS)


def _is_reworded(row: Row, line: Match) -> bool:
    """Renamed and restated at once: a word is added or dropped. They share a period, so the change is marked."""
    own, its = set(words(row.label)), set(words(line.lead.label))
    is_near = len(own ^ its) == 1 and len(own & its) > 1
    return is_near and any(not row.facts.keys().isdisjoint(other.facts) for other in line.rows.values())
