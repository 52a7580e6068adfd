"""When a document was signed or filed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

from tieout.domain.document import Kind
from tieout.finance.periods import find_periods
from tieout.reading.interpreter.cues import Cues, plain
from tieout.reading.interpreter.layout.grid import Grid

_CUES = Cues("documents", "dates")
_DATELINE = re.compile(r"\s?[-–—(/]")
_LATEST = timedelta(days=550)
_CUE_LENGTH = 26


def find_signing_date(texts: Sequence[str], grids: Iterable[Grid], closed: date | None, kind: Kind) -> date | None:
    """`closed` is the last day of its period. The surest kind of mention decides, and of those the latest."""
    if kind is Kind.QA:
        return None
    # A signature block is often set as a table with no figures.
    lines = (line for grid in grids if not any(band.headers for band in grid.bands) for line in grid.lines.values())
    signatures = [" ".join(cell.text for cell in line) for line in lines if len(line) < 5]
    mentions = (
        _cued([*texts, *signatures]),
        _dateline(texts[:20]),
        _bare([*texts[-6:], *texts[:10]]),
        _bare(texts if closed else []),
    )
    fitting = ([day for day in days if _is_possible(day, closed, kind)] for days in mentions)
    return next((max(days) for days in fitting if days), None)


def _is_possible(day: date, closed: date | None, kind: Kind) -> bool:
    """A forecast or a correction may be out before its period ends, or long after. A report cannot."""
    if closed is None or kind in (Kind.EARNINGS, Kind.CORRECTION, Kind.ANNOUNCEMENT):
        return day != closed
    return closed < day <= closed + _LATEST


def _cued(texts: Sequence[str]) -> Iterator[date]:
    for text in texts:
        if len(text) < 600 and ("20" in text or "二" in text) and (cues := _CUES(text)):
            for start, _, day in _days(text):
                # Marked where it is cut, so that its start does not pass for the start of a line.
                before = text[:start] if start <= _CUE_LENGTH else f"_{text[start - _CUE_LENGTH : start]}"
                if "approved" in cues or _CUES(before):
                    yield day


def _dateline(texts: Sequence[str]) -> Iterator[date]:
    """As in "Reno, Nevada, February 8, 2023 – The company today…"."""
    for text in texts:
        if len(text) > 80:
            yield from (day for start, end, day in _days(text[:120]) if start < 70 and _DATELINE.match(text, end))


def _bare(texts: Sequence[str]) -> Iterator[date]:
    """A line that is a date, after at most the board's name or a place."""
    for text in texts:
        if len(text) < 60 and (days := _days(text)) and days[-1][1] >= len(text.rstrip(" .。")):
            before = plain(text[: days[-1][0]])
            if not before or before.endswith(("董事会", "监事会")) or (before.endswith(",") and len(before) < 16):
                yield days[-1][2]


def _days(text: str) -> list[tuple[int, int, date]]:
    return [(start, end, period.end) for start, end, period in find_periods(text) if period.end and period.is_instant]
