"""Which rows of a statement belong in a sum such as total debt, which do not, and which cannot be told."""

import re
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cache, lru_cache
from typing import Any

from tieout.domain.fact import Statement
from tieout.finance.metrics import METRICS, bare
from tieout.finance.vocabulary import load
from tieout.finance.words import fold


class Section(StrEnum):
    LIABILITIES = "liabilities"
    CURRENT_ASSETS = "current_assets"
    INCOME = "income"
    OPERATING = "operating"
    INVESTING = "investing"

    @property
    def statement(self) -> Statement:
        return METRICS[self.totals[0]].statement

    @property
    def totals(self) -> tuple[str, ...]:
        """The metrics that end it, by which its table is found."""
        return _TOTALS[self]


_TOTALS = {
    Section.LIABILITIES: ("total_liabilities", "current_liabilities", "liabilities_and_equity"),
    Section.CURRENT_ASSETS: ("current_assets",),
    Section.INCOME: ("operating_profit", "pretax_profit"),
    Section.OPERATING: ("operating_cash_flow",),
    Section.INVESTING: ("investing_cash_flow",),
}


class Place(Enum):
    IN = auto()
    OUT = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Sum:
    section: Section
    whole_in: frozenset[str]
    """The formulas for which it is added up even where one row has its name."""
    partial: re.Pattern[str]
    """Such a row may be only a part if its label has this."""
    metrics: tuple[str, ...]
    among: re.Pattern[str] | None
    never: re.Pattern[str]
    maybe: re.Pattern[str]
    words: re.Pattern[str]
    others: re.Pattern[str]
    unless: re.Pattern[str]
    """With this in its label, neither `others` nor a heading leaves a row out."""
    needs: re.Pattern[str] | None

    def may_be_part(self, label: str) -> bool:
        return bool(self.whole_in and self.partial.search(plain(label)))

    def place(self, label: str, metric: str | None = None, heading: str = "") -> Place:
        """`heading` is the one above the row, unless that only names the section."""
        text = plain(label)
        if (self.among and not self.among.search(text)) or self.never.search(text):
            return Place.OUT
        if metric in self.metrics:
            return Place.IN
        if self.maybe.search(text):
            return Place.UNKNOWN
        if self.words.search(text):
            return Place.IN
        above = self.place(heading) if heading and not metric else Place.UNKNOWN
        if above is not Place.IN and not metric and self.unless.search(text):
            return Place.UNKNOWN
        return Place.OUT if above is not Place.IN and (metric or self.others.search(text)) else above


@lru_cache(maxsize=50_000)
def plain(label: str) -> str:
    return " ".join(fold(bare(label)).split()).strip(" :,")


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in patterns) or "(?!)")


@cache
def row_pattern(name: str) -> re.Pattern[str]:
    return _any_of(load("sums")["rows"][name])


def _sum(key: str, entry: dict[str, Any]) -> Sum:
    others = entry.get("others", [])
    return Sum(
        Section(entry["section"]),
        frozenset(entry.get("whole_in", ())),
        _any_of(entry.get("partial", [""])),
        tuple(entry.get("metrics", (key,))),
        among=_any_of(entry["among"]) if "among" in entry else None,
        never=_any_of(entry.get("never", [])),
        maybe=_any_of(entry.get("maybe", [])),
        words=_any_of(entry.get("words", [])),
        others=_any_of(load("sums")["others"][others] if isinstance(others, str) else others),
        unless=_any_of(entry.get("unless", [])),
        needs=_any_of(entry["needs"]) if "needs" in entry else None,
    )


SUMS = {key: _sum(key, entry) for key, entry in load("sums")["sums"].items()}
HALVED = frozenset(load("sums")["halved"])
