"""What a column's name says of its cells."""

import re
from functools import cache, lru_cache

from tieout.finance import vocabulary
from tieout.finance.words import fold

_LONGEST = 40


def is_one_of(kind: str, text: str) -> bool:
    return len(text) <= _LONGEST and fold(text).strip(" :") in listed(kind)


def is_date(text: str) -> bool:
    return ends_with("dates", text)


def is_identifier(text: str) -> bool:
    return ends_with("identifiers", text) or is_one_of("references", text)


def is_gap(text: str) -> bool:
    """Like "n/a", or an error value like "#DIV/0!"."""
    return is_one_of("gaps", text) or (text.startswith("#") and text[1:2].isalpha())


@lru_cache(maxsize=10_000)
def ends_with(kind: str, text: str) -> bool:
    return len(text) <= _LONGEST and _ending(kind).search(fold(text).strip(" :.")) is not None


@cache
def listed(kind: str) -> frozenset[str]:
    return frozenset(vocabulary.load("formats")[kind])


@cache
def _ending(kind: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, listed(kind)))})$")
