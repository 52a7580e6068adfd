"""The names of portfolios, securities and columns, as tables and questions spell them."""

import re
from functools import cache, lru_cache

from tieout.finance.companies import split_name
from tieout.finance.numbers import UNITS
from tieout.finance.spelling import any_of, key
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

WORDS = load("portfolios")
_PORTFOLIO = any_of(WORDS["portfolio"])
TAG = re.compile(rf"{_PORTFOLIO}[ \"“「#-]{{0,2}}([a-z]\d{{0,3}}|\d{{1,3}})(?![a-z\d])|(?<![a-z\d])([a-z]) ?组合")
_STAMP = re.compile(r"(?:19|20)\d\d[\d年月日 .-]*|(?<![a-z])v\d+|(?<=sheet)\d+|(?<=工作表)\d+|\(\d+\)")
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]|%| (?:usd|cny|rmb|hkd|eur|gbp)$")
_LISTING = re.compile(r"^(?:sh|sz|bj)\.?(?=\d{6})|\.(?:sh|sz|ss|bj|hk|us|o|n)$| \w\w equity$")


def plain(text: str) -> str:
    return fold(text).replace("_", " ").strip()


@cache
def words(*path: str) -> re.Pattern[str]:
    """For a list of the vocabulary, by its table and name."""
    found = WORDS
    for name in path:
        found = found[name]
    return re.compile(any_of(found))


def tag_in(text: str) -> str:
    """The "b" of "Portfolio B", "组合 B" and "B 组合"."""
    found = TAG.search(plain(text))
    return found[1] or found[2] if found else ""


def owner_key(text: str) -> str:
    """What a cell or a file's name says of whose it is. Empty for "positions 2025-06-30"."""
    rest = words("noise").sub(" ", _STAMP.sub(" ", plain(text)))
    return tag_in(text) or re.sub(r"[\W_]+", "", rest)


@lru_cache(maxsize=10_000)
def security_key(name: str) -> str:
    """The same for "609218.SH" and "609218", and for "Norvale Energy, Inc." and "norvale energy"."""
    return split_name(_LISTING.sub("", plain(name)))[0].replace(" ", "")


def column_key(title: str) -> str:
    return " ".join(_UNIT.sub(" ", plain(title)).replace(".", " ").split())


def is_about_limits(title: str, stem: str) -> bool:
    """By a table's own title, or by its file's name where that title is like "Sheet1"."""
    about = next((text for text in map(plain, (title, stem)) if words("subjects").search(text)), "")
    return words("limits", "marks").search(about) is not None


def currency(name: str) -> str:
    return str(UNITS.get(key(plain(name)), name))


def listed_in(code: str) -> str | None:
    """The currency of the exchange that a code ends in."""
    return WORDS["exchanges"].get(plain(code).partition(".")[2]) or None


def is_cash(name: str) -> bool:
    return column_key(name) in WORDS["cash"]
