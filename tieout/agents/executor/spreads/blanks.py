"""Whether a row that a report leaves blank is nil, or only not given."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from tieout.agents.executor.spreads.labels import words
from tieout.agents.executor.spreads.matching import Match
from tieout.agents.executor.spreads.rows import Printing, as_printed
from tieout.domain.period import Period
from tieout.finance.metrics import Words
from tieout.store.shelf import Shelf


class Blanks:
    def __init__(self, lines: Sequence[Match], shelf: Shelf) -> None:
        self._lines, self._shelf = lines, shelf
        self._labels: dict[Printing, set[Words]] = {}

    def are_nil(self, line: Match, columns: Mapping[Period, Printing]) -> bool:
        """Only a term of a sum that holds in every column is. A quarterly report leaves "of which" rows blank."""
        sums = (self._sums(line, printing, period) for period, printing in columns.items())
        is_listed = all(self.lists(printing, line) for printing in columns.values())
        return is_listed and any(map(all, zip(*sums, strict=True)))

    def lists(self, printing: Printing, line: Match) -> bool:
        """A row that is blank throughout gave no fact, and is only in the table's text."""
        if printing not in line.rows and printing not in self._labels:
            keys = {(printing.document.id, row.first.source.passage) for row in printing.rows}
            texts = (text for each in self._shelf.passages(keys) for text in each.text.splitlines())
            headings = {words(each) for row in printing.rows for each in row.parents}
            self._labels[printing] = {words(text) for text in texts if " | " not in text} - headings
        return printing in line.rows or words(line.lead.label) in self._labels[printing]

    def section(self, line: Match) -> Sequence[Match]:
        """The lines between the totals on either side of it."""
        at, totals = self._lines.index(line), [n for n, each in enumerate(self._lines) if each.lead.is_total]
        start = max((n + 1 for n in totals if n < at), default=0)
        return self._lines[start : min((n for n in totals if n > at), default=len(self._lines))]

    def _sums(self, line: Match, printing: Printing, period: Period) -> list[bool]:
        """For each way that the line and its siblings may add up, whether they do."""

        def amount(each: Match | None) -> Decimal:
            fact = each.rows[printing].facts.get(period) if each and printing in each.rows else None
            return as_printed(fact) if fact else Decimal(0)

        at = self._lines.index(line)
        above = [each for each in self._lines[:at] if each.lead.is_total]
        earlier, before = map(amount, [None, None, *above][-2:])
        after = amount(next((each for each in self._lines[at + 1 :] if each.lead.is_total), None))
        siblings = (each for each in self.section(line) if each.lead.parents == line.lead.parents)
        added = sum(map(amount, siblings))
        if line.lead.is_total:  # A blank subtotal is nil if all its rows are blank.
            return [sum(amount(each) for each in self.section(line) if self._lines.index(each) < at) == amount(line)]
        return [added == each for each in (after, before, after - before, after - (earlier - before))]
