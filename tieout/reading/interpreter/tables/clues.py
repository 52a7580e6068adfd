"""What a row's label, a column's headers and the text above a table each say of when."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from tieout.domain.fact import Aspect
from tieout.finance.periods import Clue, spellings
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load
from tieout.reading.interpreter.cues import COLUMN, ROW, plain, residue
from tieout.reading.interpreter.layout.grid import Band, Row
from tieout.reading.interpreter.outline import SHORT, caption

NOTHING = Clue()
_ORDINALS = frozenset(load("tables")["quarters"])
_AS_OF = re.compile(any_of(load("tables")["as_of"]))
_UNIT_AFTER_YEAR = re.compile(rf"(?<![\d$])((?:19|20)\d\d) ?(?={any_of(load('periods')['amounts'])})")
_OPEN_ENDED = re.compile(
    rf"{any_of(load('tables')['before_years'])} (?:fiscal )?20\d\d$|20\d\d年? ?{any_of(load('tables')['after_years'])}"
)
_TWO_YEARS = re.compile(r"(?<![\d/-])(20\d\d) ?[-–] ?(20\d\d)(?![\d/-])")
_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])/(\d\d)")
_MONTHS = {name: number for number, names in enumerate(load("periods")["months"], 1) for name in names}
_MONTH = rf"({any_of(_MONTHS)})\.?"
_THROUGH = re.compile(any_of(load("periods")["through"]))
_DAYS = re.compile(
    rf"{_MONTH} \d\d?(?:,? \d{{4}})? ?{any_of(load('periods')['through'])} ?(?:{_MONTH} )?(\d\d?)(?:,? (\d{{4}}))?"
)


def is_record(row: Row) -> bool:
    """Whether it is one day of a series, like a day's prices."""
    return len(row.label) <= 12 and row_clue(row).day is not None and not residue(row.label) and not ROW(row.label)


def row_clue(row: Row) -> Clue:
    return _row_clue(row.label, row.parents)


@lru_cache(maxsize=4096)
def _row_clue(label: str, parents: tuple[str, ...]) -> Clue:
    clue = label_clue(label)
    for parent in reversed(parents):
        if not clue.has_year and not residue(parent):
            clue = clue.over(label_clue(parent))
    return clue


@lru_cache(maxsize=50_000)
def label_clue(label: str) -> Clue:
    """What a label says of when. The year of "4.5% notes due 2031" and the "prior year" of a tax item say nothing."""
    if month := _month_of(plain(label)):
        return month
    cues, found = ROW(label), [spelling.clue for spelling in spellings(plain(label))]
    clue = found[0] if len(found) == 1 else next((each for each in found if each.edge), NOTHING)
    if found and not residue(label):
        return clue
    if clue.edge and "比" not in label:
        return clue
    if clue.day and "named_year" not in cues and ("balance" in cues or _AS_OF.search(plain(label)[-30:])):
        return clue
    if clue.day and not clue.year and plain(label)[: spellings(plain(label))[0].start].endswith(", "):
        return clue  # "Reserves, January 1"
    if "balance" in cues and cues & {"opening", "closing"}:
        return Clue(edge="start" if "opening" in cues else "end")
    return NOTHING


def _month_of(words: str) -> Clue | None:
    """ "October", "July 1-31, 2013", or a month of whole weeks: "October 29 to November 25"."""
    if words in _MONTHS:
        return Clue(month=_MONTHS[words])
    if days := _DAYS.fullmatch(words):
        first, last, day, year = days.groups()
        if (_MONTHS[last or first] - _MONTHS[first]) % 12 <= 1 and int(day) >= 20:
            return Clue(int(year) if year else None, _MONTHS[last or first], int(day), months=1)
    return None


def column_clues(band: Band, aspects: Mapping[int, Aspect]) -> dict[int, Clue]:
    """By column, with what only shows when they are read together."""
    clues = {column: column_clue(texts, aspects[column]) for column, texts in band.headers.items()}
    if any(clue.to_date for clue in clues.values()):  # Beside "year to date", this period is the quarter.
        return dict(_beside_year_to_date(clues))
    return clues | _years_of_an_index(band) | _split_years(band)


def _beside_year_to_date(clues: Mapping[int, Clue]) -> Iterator[tuple[int, Clue]]:
    """The same period a year earlier is as long as the one that it follows."""
    is_to_date = False
    for column, clue in clues.items():
        is_to_date = bool(clue.to_date) or (is_to_date and clue.back != 0)
        yield column, clue if is_to_date else _as_quarter(clue)


def _split_years(band: Band) -> dict[int, Clue]:
    """ "2024-2025" beside "2023-2024" are fiscal years. The terms of a schedule do not overlap."""
    pairs = {
        column: (int(each[1]), int(each[2]))
        for column, texts in band.headers.items()
        if (each := _TWO_YEARS.search(plain(" ".join(texts)))) and not COLUMN(" ".join(texts))
    }
    years = sorted({last for _, last in pairs.values()})
    overlap = len(years) > 1 and years[-1] - years[0] == len(years) - 1
    if not overlap or any(first + 1 != last for first, last in pairs.values()):
        return {}
    return {column: Clue(last) for column, (_, last) in pairs.items()}


def _years_of_an_index(band: Band) -> dict[int, Clue]:
    """ "12/08" and "12/09" could be days. Over series that all start at 100 they are the ends of years."""
    short = {
        column: each
        for column, texts in band.headers.items()
        if texts and (each := _MONTH_AND_YEAR.fullmatch(texts[-1]))
    }
    is_yearly = len(short) > 2 and len({each[1] for each in short.values()}) == 1
    if not is_yearly or any(row.values[0][1].amount != 100 for row in band.rows if row.values):
        return {}
    return {
        column: Clue(2000 + int(each[2]) - 100 * (each[2] > "69"), int(each[1]), edge="end")
        for column, each in short.items()
    }


def balance_clue(headers: tuple[str, ...]) -> Clue | None:
    """That of the balances, where a column has one period for them and one for flows: 期初余额/上期发生额."""
    for text in headers:
        clues = [spelling.clue for spelling in spellings(plain(text))] if "/" in text or "／" in text else []
        if len(clues) == 2 and bool(clues[0].edge) != bool(clues[1].edge):
            return clues[0] if clues[0].edge else clues[1]
    return None


def _as_quarter(clue: Clue) -> Clue:
    return clue._replace(months=3) if clue.back is not None and clue == Clue(back=clue.back) else clue


@lru_cache(maxsize=20_000)
def column_clue(headers: tuple[str, ...], aspect: Aspect) -> Clue:
    if any(_OPEN_ENDED.search(plain(text)) or _is_stub(plain(text)) for text in headers):
        return NOTHING
    headers = tuple(f"{text} quarter" if plain(text) in _ORDINALS else text for text in headers)
    found = [spelling.clue for spelling in spellings(_UNIT_AFTER_YEAR.sub(r"\1; ", plain(" ".join(headers))))]
    if balance_clue(headers):
        found = [clue for clue in found if not clue.edge]
    if aspect is Aspect.CHANGE:  # It names two periods, and is of the later.
        found = sorted((clue for clue in found if not clue.back), key=lambda clue: clue.year or 0)
    elif len({clue.year for clue in found if clue.year}) > 1:
        lowest = next(own for header in reversed(headers) if (own := spellings(plain(header))))
        if len({each.clue.year for each in lowest}) > 1:
            return NOTHING
    merged = NOTHING
    for clue in reversed(found):
        if merged.has_year and merged.closes and clue.has_year:
            continue  # A quarter under the date of a forecast.
        merged = merged.over(clue._replace(year=None, back=None, whole=None) if merged.has_year else clue)
    return merged


def _is_stub(words: str) -> bool:
    """From one day to another, and no whole number of months: a first period that must not pass for the year."""
    days = [each for each in spellings(words) if each.clue.day and not each.clue.months]
    return len(days) == 2 and _THROUGH.search(words, days[0].end, days[1].start) is not None


def context_clues(texts: Sequence[str]) -> list[Clue]:
    """The clues of the nearest text that has any. Prose that does not introduce the table is passed over."""
    for text in texts[:6]:
        words = plain(caption((text,)) if len(text) > SHORT or text.endswith((".", "。")) else text)
        found = [clue for start, _, clue in spellings(words) if _is_of_accounts(clue, words[:start])]
        if len(found) == 2 and not residue(text) and "change" in COLUMN(text):  # "2024 vs. 2023"
            return [max(found, key=lambda clue: clue.year or 0)]
        if found:
            return found
    return []


def _is_of_accounts(clue: Clue, before: str) -> bool:
    """The day on which a file was exported or a meeting held is not the day of its figures."""
    if clue.day is None or clue.months or _AS_OF.search(before[-40:]):
        return True
    return (clue.day >= 25 or clue.day <= 3) and not (before.rstrip().endswith(":") and residue(before[-20:]))
