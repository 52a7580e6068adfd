"""The dictionary of facts in words: a company's auditor or address, a broker's rating."""

import re
from functools import cache

from tieout.finance.spelling import any_of, key
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

RATING, TARGET_PRICE = "rating", "target_price"
VIEWS = (RATING, TARGET_PRICE)
_ATTRIBUTES = {name: entry for name, entry in load("attributes").items() if isinstance(entry, dict)}
IDS = tuple(name for name in _ATTRIBUTES if name not in VIEWS)
"""Those that a company has, and a query may name."""


def name(attribute: str, language: str) -> str:
    return str(_ATTRIBUTES[attribute][language])


def identify(label: str) -> str | None:
    """The attribute that a report's label is exactly the name of."""
    return _by_label().get(key(fold(label).strip(" :")))


def value_of(attribute: str | None, text: str) -> str | None:
    """As much of a cell or line as has the attribute's shape."""
    shape = _ATTRIBUTES[attribute].get("shape", ".+") if attribute else ".+"
    return found[0].strip(" ,") if (found := re.search(shape, text.strip())) else None


@cache
def asked_as(attribute: str) -> re.Pattern[str]:
    entry = _ATTRIBUTES[attribute]
    return re.compile(any_of((entry["en"], entry["zh"], *entry.get("printed", ()), *entry.get("asked", ()))))


@cache
def _by_label() -> dict[str, str]:
    printed = {attribute: entry for attribute, entry in _ATTRIBUTES.items() if "printed" in entry}
    return {key(fold(label)): each for each, it in printed.items() for label in (it["en"], it["zh"], *it["printed"])}
