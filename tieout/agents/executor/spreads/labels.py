"""What a label or a header says, less what changes from one report to the next."""

import re
from functools import lru_cache

from tieout.agents.binder.labels import printed, telling
from tieout.finance import periods
from tieout.finance.metrics import Words, bare, label_words
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load
from tieout.finance.words import HANZI, fold

_WORDS = load("spreads")
_AMOUNT = re.compile(r"(?:\d[\d,]*\.\d+|\d+(?:,\d{3})+)(?![\d.]*\s?%)")
_DATE = re.compile(r"[\d〇零]")
_GAP = re.compile(f"(?<=[{HANZI}]) (?=[{HANZI}])")
_FILLER = re.compile(any_of(_WORDS["column_fillers"]))
_LEAD_IN = re.compile(any_of(_WORDS["lead_ins"]))
_TOTAL = re.compile(rf"^(?:{any_of(_WORDS['totals'])})|(?:{any_of(_WORDS['totals'])})$")
_LONGEST_TITLE = 60


def says(text: str, name: str) -> bool:
    """Whether it holds any word of a list in spreads.toml."""
    return any(printed(word) in printed(text) for word in _WORDS[name])


def says_total(label: str) -> bool:
    return bool(_TOTAL.search(fold(bare(label)).strip(" :")))


def has_date(text: str) -> bool:
    return any(_DATE.search(text[start:end]) for start, end, _ in periods.spellings(text))


def is_period(text: str) -> bool:
    """Such as "Fiscal 2024" or "Balance at 1 January 2024", but not "Notes due 2028"."""
    return bool(periods.spellings(text)) and not telling(_FILLER.sub(" ", fold(undated(text))))[1]


@lru_cache(maxsize=20_000)
def undated(text: str) -> str:
    for start, end, _ in reversed(periods.spellings(text)):
        text = f"{text[:start]} {text[end:]}"
    return _GAP.sub("", " ".join(text.split())).strip(" ,:：")


@lru_cache(maxsize=20_000)
def words(text: str) -> Words:
    return label_words(_AMOUNT.sub(" ", text))


@lru_cache(maxsize=20_000)
def column_names(headers: tuple[str, ...]) -> tuple[str, ...]:
    """The headers that say more than a period and a unit."""
    names = (undated(header) for header in headers)
    return tuple(name for name in names if telling(_FILLER.sub(" ", fold(name)))[1] or says(name, "column_names"))


def table_title(caption: str) -> str:
    """A sentence that introduces a table is cut down to its subject."""
    text = _AMOUNT.sub(" ", undated(caption) if has_date(caption) else caption)
    text = next((text[a:b] for a, b in _between(text) if label_words(text[a:b])), "")
    text = " ".join(text.split()).strip(" ,.:：")
    return text if len(text) <= _LONGEST_TITLE else f"{text[:_LONGEST_TITLE].rpartition(' ')[0] or text[:30]}…"


def _between(text: str) -> list[tuple[int, int]]:
    edges = [0, *(edge for found in _LEAD_IN.finditer(text.lower()) for edge in found.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))
