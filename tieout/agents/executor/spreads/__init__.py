"""Every line of a statement, a note or a breakdown, over several periods. See docs/spreads.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.agents.binder.lookup import to_date
from tieout.agents.executor.figures import Figure
from tieout.agents.executor.spreads import naming, notes, segments, statements
from tieout.agents.executor.spreads.columns import Columns
from tieout.agents.executor.spreads.gaps import Gaps
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing
from tieout.domain.period import Period
from tieout.domain.plan import Gap
from tieout.domain.query import Measure
from tieout.finance.metrics import METRICS
from tieout.finance.queries.periods import spell_one
from tieout.finance.vocabulary import load
from tieout.search import Index
from tieout.store.shelf import Shelf

__all__ = ["Line", "expand"]

_MOST_LINES = 1000


@dataclass(frozen=True, slots=True)
class Line:
    label: str
    """No two lines of a spread have the same."""
    level: int
    is_total: bool
    measure: Measure
    """How the line is asked for alone."""
    figures: tuple[Figure | Gap, ...]
    """For each period, its figure with the sign that the report prints, or why it has none."""
    section: str = ""
    """What the whole spread is called."""


def expand(
    measure: Measure, company: str, periods: Sequence[Period], shelf: Shelf, index: Index, language: str = "en"
) -> list[Line]:
    """The lines of `rows(…)` or `segments(…)` that have a figure in any of the periods, which are oldest first."""
    reports, gaps = Reports(company, periods, shelf), Gaps(language)
    printings = _printings(measure, company, reports, index, gaps)
    if max(len(each.rows) for each in printings) > _MOST_LINES:
        raise gaps.of_spread("too_long", title=measure.text, most=_MOST_LINES)
    columns = Columns(printings, periods, reports, gaps)
    found = [(line.lead, [columns.figure(line, period) for period in periods]) for line in columns.lines]
    found = [(row, cells) for row, cells in found if any(isinstance(cell, Figure) for cell in cells)]
    if not found:
        raise gaps.of_spread("other_periods", company=company, period=_latest(printings))
    rows, printed_in = [row for row, _ in found], printings[0].document.profile.language
    lines = []
    labels = naming.labels(rows, printed_in, with_tables=measure.op == "rows")
    for (row, cells), label in zip(found, labels, strict=True):
        own = naming.measure(row, label, [cell for cell in cells if isinstance(cell, Figure)], rows)
        named = tuple(replace(cell, measure=own) if isinstance(cell, Figure) else cell for cell in cells)
        lines.append(Line(label, naming.level(row), row.is_total, own, named, _section(measure, printed_in)))
    return lines


def _printings(measure: Measure, company: str, reports: Reports, index: Index, gaps: Gaps) -> list[Printing]:
    if measure.op == "segments":
        metric = measure.args[0].metric
        if metric in METRICS and (found := list(segments.printings(metric or "", reports))):
            return found
        raise gaps.of_spread("no_breakdown", company=company)
    if statement := statements.named(measure.text):
        if found := list(statements.printings(statement, reports)):
            return found
        raise gaps.of_spread("no_statement", company=company)
    if found := list(notes.printings(measure.text, reports)):
        return found
    titles = ", ".join(f"“{title}”" for title in notes.nearest_titles(measure.text, reports, index))
    raise gaps.of_spread("near_notes" if titles else "no_note", company=company, title=measure.text, titles=titles)


def _section(measure: Measure, language: str) -> str:
    statement = statements.named(measure.text) if measure.op == "rows" else None
    names = load("spreads")["sections"].get(statement or measure.op, {})
    return str(names.get(language) or names.get("en") or measure.text)


def _latest(printings: Sequence[Printing]) -> str:
    known = (to_date(period) for each in printings for period in each.periods)
    return spell_one(max(known, key=lambda period: (period.closes, period.months)))
