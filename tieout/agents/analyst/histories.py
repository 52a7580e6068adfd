"""Named, dated series, gathered from all the documents that a request may see."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import PurePath
from statistics import median_low

from cachetools import TTLCache, cached

from tieout.agents.analyst import names
from tieout.agents.analyst.tracks import LEVELS, Track, from_facts, from_sheet
from tieout.agents.risk.sheets import Sheet, sheets_of
from tieout.domain.analysis import Level
from tieout.domain.document import Document, Kind
from tieout.domain.fact import Source
from tieout.domain.series import Series
from tieout.finance.series import from_points, returns
from tieout.finance.series.payouts import reinvested
from tieout.store import Shelf

PERIODIC = (Kind.ANNUAL, Kind.INTERIM, Kind.QUARTERLY, Kind.SUMMARY, Kind.EARNINGS)
_KEPT_SECONDS = 600
_NEARLY_ALL = 0.98
_SPLIT_SIZED = Decimal("-0.3")
_WILD = Decimal("0.15")
"""Where the usual step is larger, no one step stands out."""
_SHOW_SPLITS = frozenset({"split", "previous", "change"})
_MOST_FACTS = 1500
"""A longer document is no weekly report."""


@dataclass(eq=False)
class History:
    """One subject over all its documents, the oldest first. On a day that several give, the newest holds."""

    tracks: list[tuple[Document, Track]] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    asked: str | None = None
    """The kind of level that a question names, in place of the best."""

    @property
    def name(self) -> str:
        return self.tracks[0][1].names[0]

    @cached_property
    def role(self) -> str:
        """The kind of level that covers the days best. Kinds are never mixed, as they differ by past payouts."""

        def days(role: str) -> int:
            return len({day for _, track in self.tracks for day, row in track.rows.items() if row.get(role)})

        enough = max(map(days, LEVELS))
        return self.asked or next(role for role in LEVELS if days(role) >= enough * _NEARLY_ALL)

    @property
    def column(self) -> str:
        return next(track.columns[self.role] for _, track in self.tracks if self.role in track.columns)

    @cached_property
    def _rows(self) -> dict[date, dict[str, Decimal]]:
        rows: dict[date, dict[str, Decimal]] = {}
        for _, track in self.tracks:
            if self.role == "adjusted" and not self.asked:
                _rebase(rows, track)
            for day, row in track.rows.items():
                if row.get(self.role) or day not in rows:
                    rows[day] = rows.get(day, {}) | row | {"level": row.get(self.role, Decimal(0))}
        return rows

    @cached_property
    def jumps(self) -> list[date]:
        """The days of moves as large as a split's, in files with no column that would show one."""
        steps = dict(zip(self.series.dates[1:], returns(self.series), strict=True))
        if self.role == "adjusted" or not steps or median_low(map(abs, steps.values())) > _WILD:
            return []
        large = (day for day, change in steps.items() if not _SPLIT_SIZED < change < 1)
        return [day for day in large if _SHOW_SPLITS.isdisjoint(self.origin(day)[1].columns)]

    @cached_property
    def levels(self) -> Series:
        """As printed."""
        return from_points(self.name, ((day, row["level"]) for day, row in self._rows.items()))

    @cached_property
    def _adjusted(self) -> tuple[Series, tuple[date, ...]]:
        return (self.levels, ()) if self.role in ("adjusted", "accumulated") else reinvested(self.levels, self._rows)

    @property
    def series(self) -> Series:
        """With dividends and splits allowed for: the one to calculate on."""
        return self._adjusted[0]

    @property
    def payouts(self) -> tuple[date, ...]:
        return self._adjusted[1]

    def origin(self, day: date) -> tuple[Document, Track]:
        return next(pair for pair in reversed(self.tracks) if pair[1].rows.get(day, {}).get(self.role))

    def source(self, day: date) -> Source:
        document, track = self.origin(day)
        return track.source(document, day, self.role)

    def level(self, day: date) -> Level:
        track = self.origin(day)[1]
        fact = track.facts.get((day, self.role))
        return Level(day, track.rows[day][self.role], self.source(day), fact.id if fact else None)


def _rebase(rows: Mapping[date, dict[str, Decimal]], newer: Track) -> None:
    """Each export of adjusted prices has a base of its own."""
    shared = [day for day, row in newer.rows.items() if row.get("adjusted") and rows.get(day, {}).get("level")]
    if len(shared) > 1:
        ratio = newer.rows[min(shared)]["adjusted"] / rows[min(shared)]["level"]
        for row in rows.values():
            row["level"] *= ratio


def holders(shelf: Shelf) -> list[Document]:
    """The documents that may hold series, the oldest first. The tables of periodic reports are the planner's."""
    return list(shelf.documents.by(_by_periodicity).get(False, ()))


def _by_periodicity(document: Document) -> list[bool]:
    return [document.profile.kind in PERIODIC]


def gather(shelf: Shelf) -> list[History]:
    return _gather(shelf, holders(shelf))


@cached(
    TTLCache(32, _KEPT_SECONDS),
    key=lambda shelf, documents: (shelf.version, *(document.id for document in documents)),
    lock=threading.Lock(),
)
def _gather(shelf: Shelf, documents: Sequence[Document]) -> list[History]:
    histories: list[History] = []
    known: dict[str, History] = {}
    same = {names.name_key(alias): names.name_key(name) for alias, name in shelf.aliases.items()}
    for document in documents:
        for track in _tracks(shelf, document):
            keys = {names.name_key(name) for name in track.names}
            keys |= {same[key] for key in keys if key in same}
            history = next((known[key] for key in sorted(keys) if key in known), None)
            if history is None:
                histories.append(history := History())
            history.tracks.append((document, track))
            history.keys |= keys
            known |= dict.fromkeys(keys - known.keys(), history)
    return histories


def by_spelling(histories: Sequence[History], aliases: Mapping[str, str]) -> dict[str, list[History]]:
    """What each key may mean. A whole name outranks the short form of another."""
    meanings: dict[str, list[History]] = {}
    for history in histories:
        for spelling in {spelling for key in history.keys for spelling in names.spellings(key)}:
            meanings.setdefault(spelling, []).append(history)
    meanings = {key: [each for each in meant if key in each.keys] or meant for key, meant in meanings.items()}
    known = {names.name_key(alias): meanings.get(names.name_key(name)) for alias, name in aliases.items()}
    return {alias: meant for alias, meant in known.items() if meant and len(alias) > 1} | meanings


def find(name: str, histories: Sequence[History], aliases: Mapping[str, str]) -> History | None:
    """None if no series, or more than one, goes by this name."""
    key = names.name_key(name)
    meant = [each for each in histories if key in each.keys] or by_spelling(histories, aliases).get(key, [])
    return meant[0] if len(meant) == 1 else None


def datasets(shelf: Shelf, document: Document) -> list[Sheet]:
    return [sheet for sheet in sheets_of(document, shelf) if sheet.is_stored]


@cached(TTLCache(4096, _KEPT_SECONDS), key=lambda _, document: document, lock=threading.Lock())
def _tracks(shelf: Shelf, document: Document) -> list[Track]:
    tracks = [track for sheet in datasets(shelf, document) for track in from_sheet(sheet)]
    if tracks:
        tables = (passage for passage in reversed(shelf.all_passages(document)) if passage.is_table)
        passages = {day: passage for passage in tables for day in re.findall(r"\d{4}-\d\d-\d\d", passage.text)}
        for track in tracks:
            track.passages = passages
    if 0 < shelf.size(document) <= _MOST_FACTS:
        short = (track for track in tracks if not track.parts[0].sheet.long)
        taken = {(day, value) for track in short for day, row in track.rows.items() for value in row.values()}
        facts = [f for f in shelf.all_facts(document) if (f.period and f.period.end, f.quantity.amount) not in taken]
        opening = [passage.text for passage in shelf.passages([(document.id, 0)]) if not passage.is_table]
        tracks += from_facts(facts, [document.profile.title or "", *opening, document.filename])
    for track in tracks:
        track.names = track.names or _own_names(document)
    return tracks


def _own_names(document: Document) -> tuple[str, ...]:
    """A manager's name is on the files of all its funds, so a title goes before it."""
    profile, stem = document.profile, PurePath(document.filename).stem
    titles = [names.subject_of(title) for title in (profile.title, stem) if title]
    company = [profile.company, *profile.aliases] if profile.company else []
    return tuple(filter(None, titles[:1] if profile.title else company or titles)) or (stem,)
