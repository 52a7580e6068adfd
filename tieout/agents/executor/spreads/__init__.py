"""Every line of a statement, a note or a breakdown, over several periods. See docs/spreads.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.agents.binder.lookup import to_date
from tieout.agents.executor.figures import Figure
from tieout.agents.executor.spreads import naming, notes, segments, statements
from tieout.agents.executor.spreads.columns import Columns
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing
from tieout.domain.errors import NotFound
from tieout.domain.period import Period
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
    figures: tuple[Figure | None, ...]
    """One for each period, with the sign that the report prints."""
    section: str = ""
    """What the whole spread is called."""


def expand(measure: Measure, company: str, periods: Sequence[Period], shelf: Shelf, index: Index) -> list[Line]:
    """The lines of `rows(…)` or `segments(…)` that have a figure in any of the periods, which are oldest first."""
    reports = Reports(company, periods, shelf)
    printings = _printings(measure, company, reports, index)
    if max(len(each.rows) for each in printings) > _MOST_LINES:
        raise NotFound(f"“{measure.text}” heads more than {_MOST_LINES:,} lines, so it is no one note. Name one in it.")
    columns = Columns(printings, periods, reports)
    found = [(line.lead, [columns.figure(line, period) for period in periods]) for line in columns.lines]
    found = [(row, figures) for row, figures in found if any(figures)]
    if not found:
        raise NotFound(
            f"The reports of {company} on file give it for other periods only. Ask for {_latest(printings)}."
        )
    rows, language = [row for row, _ in found], printings[0].document.profile.language
    lines = []
    labels = naming.labels(rows, language, with_tables=measure.op == "rows")
    for (row, figures), label in zip(found, labels, strict=True):
        own = naming.measure(row, label, figures, rows)
        named = tuple(figure and replace(figure, measure=own) for figure in figures)
        lines.append(Line(label, naming.level(row), row.is_total, own, named, _section(measure, language)))
    return lines


def _printings(measure: Measure, company: str, reports: Reports, index: Index) -> list[Printing]:
    if measure.op == "segments":
        metric = measure.args[0].metric
        if metric in METRICS and (found := list(segments.printings(metric or "", reports))):
            return found
        raise NotFound(f"No report of {company} for those periods breaks that down. Ask for the note, with rows(…).")
    if statement := statements.named(measure.text):
        if found := list(statements.printings(statement, reports)):
            return found
        raise NotFound(f"No report of {company} for those periods has that statement. Upload the full report.")
    if found := list(notes.printings(measure.text, reports)):
        return found
    titles = ", ".join(f"“{title}”" for title in notes.nearest_titles(measure.text, reports, index))
    advice = f"Try {titles}." if titles else "Give its title as the report prints it."
    raise NotFound(f"No report of {company} for those periods has a note “{measure.text}” with a table. {advice}")


def _section(measure: Measure, language: str) -> str:
    statement = statements.named(measure.text) if measure.op == "rows" else None
    names = load("spreads")["sections"].get(statement or measure.op, {})
    return str(names.get(language) or names.get("en") or measure.text)


def _latest(printings: Sequence[Printing]) -> str:
    known = (to_date(period) for each in printings for period in each.periods)
    return spell_one(max(known, key=lambda period: (period.closes, period.months)))
