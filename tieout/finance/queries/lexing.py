"""Rewrites an expression's periods, amounts and texts as names, so that Python's parser can read the rest."""

import re
import unicodedata
from decimal import Decimal

from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure, Periods
from tieout.finance.queries import periods

Literal = Measure | Periods | str

_SCALES = {
    "k": 3,
    "thousand": 3,
    "m": 6,
    "mn": 6,
    "million": 6,
    "b": 9,
    "bn": 9,
    "billion": 9,
    "trillion": 12,
    "万": 4,
    "百万": 6,
    "千万": 7,
    "亿": 8,
    "万亿": 12,
    "lakh": 5,
    "crore": 7,
}
_UNITS = {"%": PERCENT, "元": "CNY", "RMB": "CNY", "€": "EUR", "£": "GBP", "$": "USD", "美元": "USD", "港元": "HKD"}
_CODE = r"(?!AND|NOT)[A-Z]{3}"
_QUOTED = r'"(?:[^"\\]|\\.)*"|\'(?:[^\'\\]|\\.)*\'|“[^”]*”'
_TEXTS = re.compile(f"({_QUOTED})", re.DOTALL)
_TOKEN = re.compile(
    rf"(?<![\w.])(?P<period>{periods.PATTERN})(?!\w)"
    rf"|(?<![\w.])(?:(?P<before>{_CODE}|[$€£]) ?)?(?P<digits>(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d\d?)?)"
    rf"(?: ?(?P<scale>(?i:{'|'.join(sorted(_SCALES, key=len, reverse=True))})))?"
    rf"(?: ?(?P<after>%|[美港]?元|days|{_CODE}))?(?![\w.])"
    r"|(?P<word>\b(?i:and|or|not|in)\b)|(?P<sign><>|[<>!=]=|[=≥≤≠×÷−])"
)
_SIGNS = {"=": "==", "<>": "!=", "≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "−": "-"}


def masked(text: str) -> tuple[str, dict[str, Literal]]:
    """Raises `ValueError` for a period that cannot be."""
    literals: dict[str, Literal] = {}

    def name(literal: Literal) -> str:
        literals[key := f"_{len(literals)}_"] = literal
        return f" {key} "

    def token(found: re.Match[str]) -> str:
        if found["period"]:
            return name(periods.parse(found["period"]))
        return name(_amount(found)) if found["digits"] else _SIGNS.get(found[0], found[0].lower())

    pieces = [
        name(_unquoted(piece)) if is_text % 2 else _TOKEN.sub(token, unicodedata.normalize("NFKC", piece))
        for is_text, piece in enumerate(_TEXTS.split(text))
    ]
    return " ".join("".join(pieces).split()), literals


def _amount(found: re.Match[str]) -> Measure:
    unit = found["before"] or found["after"]
    value = Decimal(found["digits"].replace("_", "")).scaleb(_SCALES.get((found["scale"] or "").lower(), 0))
    if value >= 10**18 or len(found["digits"]) > 40:
        raise ValueError("A number is too large or too long. Write one of at most 18 digits.")
    return Measure(op="constant", value=value, unit=_UNITS.get(unit, unit))


def _unquoted(text: str) -> str:
    return text[1:-1] if text[0] == "“" else re.sub(r"\\(.)", r"\1", text[1:-1], flags=re.DOTALL)


def quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
