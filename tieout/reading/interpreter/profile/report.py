"""A document's profile: company, kind, period, signing date, language and currency."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from tieout.domain.blocks import Block, Text
from tieout.domain.document import Kind, Profile
from tieout.domain.fact import Aspect
from tieout.domain.period import FiscalCalendar, Period
from tieout.finance.periods import Clue, find_periods, resolve
from tieout.finance.vocabulary import load
from tieout.finance.words import HANZI
from tieout.reading.interpreter.cues import KIND, Cues, plain
from tieout.reading.interpreter.layout.grid import Grid
from tieout.reading.interpreter.measures import stated
from tieout.reading.interpreter.outline import Setting
from tieout.reading.interpreter.passages import is_question
from tieout.reading.interpreter.profile.company import find_company
from tieout.reading.interpreter.profile.fiscal import find_calendar
from tieout.reading.interpreter.profile.front import Front, file_title, read_front
from tieout.reading.interpreter.tables.dating import column_clue

_WORDS = load("documents")
_DATES = Cues("documents", "dates")
_HANZI = re.compile(f"[{HANZI}]")
_DATELINE = re.compile(r"\s?[-–—(/]")
_LONGEST_TITLE = 160
_EARLIEST_YEAR = 1990
_LATEST_SIGNING = timedelta(days=550)


def read_profile(
    blocks: Sequence[Block], grids: Mapping[int, Grid], settings: Sequence[Setting], filename: str, given: str | None
) -> Profile:
    front = read_front(blocks)
    texts = [block.text for block in blocks if isinstance(block, Text)]
    headers = [
        column_clue((band.stub, *stack), Aspect.LEVEL)
        for grid in grids.values()
        for band in grid.bands
        for stack in band.headers.values()
    ]
    sample = "".join([*front.lines, *texts[:: len(texts) // 50 + 1]])
    language = "zh" if 8 * len(_HANZI.findall(sample)) > sum(map(str.isalpha, sample)) else "en"
    company, aliases = find_company(front, texts, filename, given)
    calendar = find_calendar(front.lines, texts, headers)
    kind, title = _kind(front, texts, filename)
    period = _period(kind, title, front, headers, calendar, language)
    # A signature block is often set as a small table.
    signatures = [
        " ".join(cell.text for cell in line)
        for grid in grids.values()
        if not any(band.headers for band in grid.bands)
        for line in grid.lines.values()
        if len(line) < 5
    ]
    signed = _signed(texts, signatures, calendar.end_of(period) if period else None, kind)
    title = title or next((text for text in texts[:1] if len(text) <= _LONGEST_TITLE), None)
    return Profile(company, aliases, title, kind, period, calendar, signed, language, _currency(grids, settings))


def _kind(front: Front, texts: Sequence[str], filename: str) -> tuple[Kind, str | None]:
    """By the first line that reads as a title."""
    if 2 * sum(map(is_question, texts[:20])) > len(texts[:20]):
        return Kind.QA, None
    titles = [line for line in front.lines[:14] if len(line) <= _LONGEST_TITLE and not line.endswith((".", "。", ":"))]
    for line in (*front.fields["form"], *titles, file_title(filename)):
        cues = KIND(line)
        if kind := next((name for name in _WORDS["kinds"] if name in cues), None):
            if kind == "announcement" and line.isascii() and any("earnings" in KIND(text) for text in titles):
                continue
            return Kind(kind), line.strip("☒☑ ")
    return Kind.OTHER, None


def _period(
    kind: Kind, title: str | None, front: Front, headers: Sequence[Clue], calendar: FiscalCalendar, language: str
) -> Period | None:
    if kind is Kind.QA or (kind is Kind.ANNOUNCEMENT and language == "en"):
        return None
    reported = [period for clue in headers if clue.day and (period := resolve(clue, calendar)) and period.months >= 3]
    # One column of a forecast, or of a cover's share count, does not make a period reported.
    counts = Counter(period.closes for period in reported)
    reported = [period for period in reported if 5 * counts[period.closes] >= max(counts.values())]
    cover = [] if kind is Kind.OTHER else [each for line in front.lines[:20] for each in _periods(line, calendar)]
    titled = [each for each in (*_periods(title or "", calendar), *cover[:3]) if each.months >= 3]
    dated = [each for each in cover if each.end and each.months >= 3]
    # A cover may print its date apart from the words "quarter ended".
    matched = [each for each in reported if each.end in {named.end for named in cover}]
    if language == "zh":
        found = titled or dated
    elif kind is Kind.EARNINGS:
        found = _latest(reported) or dated or titled
    else:
        found = dated or _latest(matched) or titled or _latest(reported)
    if not found:
        return None
    period = found[0]
    if kind is Kind.INTERIM and period.months == 12:
        return Period(period.year, 6, 6)
    # A Chinese quarterly report's statements run from the start of the year.
    return replace(period, months=period.month) if language == "zh" and kind is Kind.QUARTERLY else period


def _periods(line: str, calendar: FiscalCalendar) -> list[Period]:
    """The year of a law ("Act of 1934") is none of them."""
    return [period for _, _, period in find_periods(line[:400], calendar) if period.year >= _EARLIEST_YEAR]


def _latest(periods: Sequence[Period]) -> list[Period]:
    """The last to close: the whole year if it ends one, else the quarter."""
    return sorted(periods, key=lambda each: (each.closes, each.months == each.month == 12, -each.months))[-1:]


def _signed(texts: Sequence[str], signatures: Sequence[str], closed: date | None, kind: Kind) -> date | None:
    if kind is Kind.QA:
        return None
    for candidates in (
        _cued_dates([*texts, *signatures]),
        _dateline(texts[:20]),
        _bare_dates([*texts[-6:], *texts[:10]]),
        _bare_dates(texts if closed else []),
    ):
        # A forecast or a correction may be out before or long after its period ends; a report cannot.
        free = closed is None or kind in (Kind.EARNINGS, Kind.CORRECTION, Kind.ANNOUNCEMENT)
        fitting = [
            day
            for day in candidates
            if day != closed and (free or (closed and closed < day <= closed + _LATEST_SIGNING))
        ]
        if fitting:
            return max(fitting)
    return None


def _cued_dates(texts: Sequence[str]) -> Iterator[date]:
    for text in texts:
        if len(text) < 600 and ("20" in text or "二" in text) and (cues := _DATES(text)):
            for start, _, day in _days(text):
                if "approved" in cues or _DATES(f"{'…' * (start > 26)}{text[max(start - 26, 0) : start]}_"):
                    yield day


def _dateline(texts: Sequence[str]) -> Iterator[date]:
    """ "Reno, Nevada, February 8, 2023 – …"."""
    for line in texts:
        yield from (
            day for start, end, day in _days(line[:120]) if start < 70 and len(line) > 80 and _DATELINE.match(line, end)
        )


def _bare_dates(texts: Sequence[str]) -> Iterator[date]:
    for text in texts:
        if len(text) < 60 and (days := _days(text)) and days[-1][1] >= len(text.rstrip(" .。")):
            before = plain(text[: days[-1][0]])
            if not before or before.endswith(("董事会", "监事会")) or (before.endswith(",") and len(before) < 16):
                yield days[-1][2]


def _days(text: str) -> list[tuple[int, int, date]]:
    return [(start, end, period.end) for start, end, period in find_periods(text) if period.end and period.is_instant]


def _currency(grids: Mapping[int, Grid], settings: Sequence[Setting]) -> str | None:
    """What most tables are in. A bare "$" is outvoted by any other dollar that as many tables name."""
    votes: Counter[str] = Counter()
    for at, grid in grids.items():
        for band in grid.bands[:1]:
            texts = (band.stub, *next(iter(band.headers.values()), ()), *(row.label for row in band.rows[:1]))
            named = [settings[at].measure.unit, *(stated(text).unit for text in texts)]
            signs = [quantity.unit for row in band.rows[:4] for _, quantity in row.values]
            votes.update([unit for unit in (*named, *signs) if unit and unit.isupper()][:1])
    return votes.most_common(1)[0][0] if votes else None
