"""The dated figures that one document holds, by subject: from its datasets, and from the facts of short tables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tieout.agents.analyst import names
from tieout.agents.risk.sheets import Sheet
from tieout.domain.document import Document
from tieout.domain.fact import Aspect, Fact, Passage, Source
from tieout.domain.quantity import PERCENT
from tieout.finance import frames
from tieout.finance.periods import find_periods
from tieout.finance.spelling import aligned, any_of
from tieout.finance.words import fold

LEVELS: list[str] = names.WORDS["levels"]
_NOTES = {
    role: re.compile(rf"(?:每(\d*)[份股])?\D{{0,6}}?{any_of(cues)}\D{{0,3}}(\d+(?:\.\d+)?)")
    for role, cues in names.WORDS["notes"].items()
}
_RATIO = re.compile(r"(\d+) ?(?::|/|-for-) ?([1-9]\d*)")
_WORKING_WEEK = range(4, 8)


@dataclass
class Track:
    """One subject in one document. With no names, it is whatever the document is about."""

    names: tuple[str, ...]
    columns: dict[str, str] = field(default_factory=dict)
    """The printed name of each role."""
    page: int | None = None
    unit: str | None = None
    passages: Mapping[str, Passage] = field(default_factory=dict)
    """Where each date is printed, for a citation to open."""
    facts: dict[tuple[date, str], Fact] = field(default_factory=dict)

    parts: list["_Part"] = field(default_factory=list)

    @cached_property
    def rows(self) -> dict[date, dict[str, Decimal]]:
        """Read from its `parts` when first needed, since a long table has many tracks that nobody asks about."""
        rows: dict[date, dict[str, Decimal]] = defaultdict(dict)
        for part in self.parts:
            is_number = part.sheet.dataset.columns[part.column].type == "number"
            for when, text in part.sheet.cells[part.rows, [part.when, part.column]].iter_rows():
                if day := _day(when):
                    _put(rows[day], *_figure(text, part.role, is_number))
        return rows

    def source(self, document: Document, day: date, role: str) -> Source:
        if fact := self.facts.get((day, role)):
            return fact.source
        for part in self.parts:
            if part.role == role and (long := part.sheet.long):
                cells = part.sheet.cells[part.rows]
                is_it = (cells[:, part.when] == str(day)) & cells[:, part.column].is_not_null()
                return long.source(part.rows.filter(is_it)[0])
        quote = f"{day} | {self.columns[role]} | {self.rows[day][role]:f}"
        if passage := self.passages.get(str(day)):
            return Source(document.id, quote, passage.page, passage.section, passage.box, passage.number)
        return Source(document.id, quote, self.page)


class _Part(NamedTuple):
    """Where a table has one role of a track."""

    sheet: Sheet
    rows: pl.Series
    when: int
    column: int
    role: str


def _put(row: dict[str, Decimal], role: str, value: Decimal | None) -> None:
    """Two different figures for one day leave a gap."""
    if value is not None:
        row[role] = value if row.get(role, value) == value else Decimal(0)


def date_column(sheet: Sheet) -> int | None:
    """Of several, the one that the vocabulary prefers; a launch date, the same in every row, comes last."""
    preferred, columns = names.WORDS["dates"], sheet.dataset.columns

    def rank(at: int) -> tuple[bool, int]:
        title = fold(columns[at].name).replace("_", " ")
        return sheet.cells[:, at].n_unique() < 2, preferred.index(title) if title in preferred else 99

    dates = [at for at, column in enumerate(columns) if column.type == "date"]
    return min(dates, key=rank) if dates[1:] else next(iter(dates), None)


def from_sheet(sheet: Sheet) -> list[Track]:
    if (when := date_column(sheet)) is None:
        return []
    roles, columns = list(_roles(sheet)), sheet.dataset.columns
    tracks: dict[tuple[str, ...], Track] = {}
    for subject, rows in _by_subject(sheet, when) if roles else ():
        for at, role, own in roles:
            called = (" ".join((*subject[:1], own)),) if own else subject
            track = tracks.setdefault(called, Track(called, page=sheet.dataset.page))
            if track.columns.setdefault(role, columns[at].name) == columns[at].name:
                track.unit = columns[at].unit if role in LEVELS else track.unit
                track.parts.append(_Part(sheet, rows, when, at, role))
    return [track for track in tracks.values() if any(role in LEVELS for role in track.columns)]


def _roles(sheet: Sheet) -> Iterator[tuple[int, str, str]]:
    """Each useful column, its role, and the subject that its header names."""
    for at, column in enumerate(sheet.dataset.columns):
        role, own = names.split_role(column.name)
        if column.type == "number" and role != "other" and not names.words("other_days").search(fold(own)):
            is_level = column.unit != PERCENT and not sheet.cells[:, at].str.starts_with("-").any()
            if is_level or role == "change":
                yield at, role or "plain", own
        elif column.type == "text" and role and role in _NOTES:
            yield at, role, own


def _figure(text: str | None, role: str, is_number: bool) -> tuple[str, Decimal | None]:
    if text is None or is_number:
        return role, None if text is None else Decimal(text)
    if role == "split" and (ratio := _RATIO.fullmatch(text)):
        return role, Decimal(ratio[1]) / Decimal(ratio[2])
    for noted, wording in _NOTES.items():
        if note := wording.match(fold(text)):
            return noted, Decimal(note[2]) / (int(note[1] or 1) or 1)
    return role, None


def _by_subject(sheet: Sheet, when: int) -> Iterator[tuple[tuple[str, ...], pl.Series]]:
    """The rows of each subject, and its names: the commonest value of each column that names it."""
    cells, columns = sheet.cells, sheet.dataset.columns
    texts = [at for at, column in enumerate(columns) if column.type == "text"]
    values = {at: cells[:, at].n_unique() for at in (when, *texts)}
    texts = [at for at in texts if not sheet.long or 2 * values[at] <= cells.height]  # Not each record's own number.
    titled = [at for at in texts if names.words("subjects").search(fold(columns[at].name).replace("_", " "))]
    records = {at: cells[:, [when, at]].n_unique() for at in titled or texts}
    by = min(records, key=lambda at: (-records[at], values[at]), default=None)
    if by is not None and not titled and records[by] == values[when]:
        by = None
    keys = pl.lit("") if by is None else frames.by_value(cells[:, by], names.name_key).fill_null("")
    groups = cells.with_row_index(frames.ROW).with_columns(key=keys).group_by("key", maintain_order=True)
    commonest = (pl.col(str(at)) for at in {*titled, by} - {None})
    found = groups.agg(
        frames.ROW, *(each.unique(maintain_order=True).get(each.unique_counts().arg_max()) for each in commonest)
    )
    # A column such as "基金类型" has one value for several subjects, and so names none of them.
    naming = [at for at in titled if at == by or values[at] >= found.height] or ([] if by is None else [by])
    for number, rows in enumerate(found[frames.ROW]):
        called = (found[number, str(at)] for at in naming)
        yield tuple(sorted(filter(None, called), key=lambda name: name[0].isdigit())), rows


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text or "")
    except ValueError:
        return None


def from_facts(facts: Sequence[Fact], headings: Sequence[str]) -> list[Track]:
    """`headings` date the figures that have no date of their own, as in a weekly report."""
    tracks: dict[str, Track] = {}
    reported = next(filter(None, map(_one_day, headings)), None)
    for fact in facts:
        own_day = fact.period.end if fact.period and fact.period.is_instant else None
        day = own_day or _one_day(fact.caption) or reported
        role, subject = _described(fact)
        if day and role and not fact.doubt and (role != "plain" or (own_day and subject)):
            track = tracks.setdefault(names.name_key(subject), Track((subject,) if subject else ()))
            track.columns.setdefault(role, (names.ROLE.findall(_wording(fact)) or [fact.label])[-1])
            _put(track.rows[day], role, fact.quantity.amount)
            track.facts[day, role] = fact
    return [track for track in tracks.values() if any(role in LEVELS for role in track.columns)]


def _described(fact: Fact) -> tuple[str | None, str]:
    """Its role and its subject; no role if any of its words is left over."""
    wording = _wording(fact)
    if fact.quantity.unit == PERCENT or fact.aspect is not Aspect.LEVEL or fact.metric or fact.quantity.scale:
        return None, ""
    parts = [names.split_role(names.without_dates(text)) for text in (fact.label, *fact.parents, *fact.headers)]
    roles = {role for role, _ in parts if role}
    subjects = [rest for _, rest in parts if not names.words("noise").fullmatch(fold(rest)) and rest]
    if len(roles) > 1 or "other" in roles or names.words("other_days").search(wording):
        return None, ""
    named = [subject for subject in subjects if not subject.isdigit()] or subjects
    if fact.source.column is None:  # A label may be cut short, so the sentence has the last word on the role.
        said = names.ROLE.findall(wording)
        return (names.role_of(said[-1]) if roles and said else None), "".join(named)
    return (next(iter(roles), "plain") if len(named) < 2 else None), "".join(named)


def _wording(fact: Fact) -> str:
    """The words that lead up to the figure."""
    if fact.source.column is None:
        return aligned(fact.source.quote).partition(f"{fact.quantity.amount:f}")[0]
    return fold(" ".join((fact.label, *fact.parents, *fact.headers))).replace("_", " ")


def _one_day(text: str) -> date | None:
    """The only day that a text names, or the last of the week that it spans."""
    text = re.sub(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)", r" \1-\2-\3 ", text)
    days = sorted({found.period.end for found in find_periods(text) if found.period.end and found.period.is_instant})
    return days[-1] if len(days) == 1 or (len(days) == 2 and (days[1] - days[0]).days in _WORKING_WEEK) else None
