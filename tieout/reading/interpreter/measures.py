"""Statements of scale and unit: "(in millions, except per share)", 单位：万元, "£'000"."""

import re
from functools import lru_cache
from typing import NamedTuple

from tieout.finance import numbers
from tieout.finance.spelling import any_of, key
from tieout.finance.vocabulary import load
from tieout.reading.interpreter.cues import plain


class Measure(NamedTuple):
    unit: str | None = None
    scale: int | None = None
    per: str | None = None
    share_scale: int | None = None
    """The scale of share counts, where the statement covers them."""

    @property
    def is_money(self) -> bool:
        return self.unit is not None and self.unit.isupper()

    def over(self, other: "Measure") -> "Measure":
        if other is NONE or self is NONE:
            return other if self is NONE else self
        return Measure._make(theirs if ours is None else ours for ours, theirs in zip(self, other, strict=True))


NONE = Measure()
_WORDS = load("units")["statements"]
_SCALE, _SHORT, _CURRENCY = (numbers.pattern(table) for table in ("scales", "short_scales", "currencies"))
_UNIT = numbers.pattern("currencies", "hundredths", "units")
_TOKEN = re.compile(
    rf"(?:/|per\s|每)\s?(?P<per>{numbers.pattern('per')})|(?P<kilo>{any_of(w for w in numbers.UNITS if w[0] == '千')})"
    rf"|(?P<scale>{_SCALE})|(?P<unit>{_UNIT})|(?P<short>(?<!\d){_SHORT}(?!\d))"
)
_FILLERS = re.compile(rf"{any_of(_WORDS['fillers'])}|[\s:,;.'-]")
_EXCEPT = re.compile(any_of(_WORDS["exceptions"]))
_SHARES = re.compile(r"(?<!per )(?<!per-)(?<!per common )\bshares?\b(?! price)")
_BRACKETED = re.compile(r"\(([^()]{1,240})\)")
# The words of a unit that follow 单位：, up to whatever else shares the line. 编制单位 is who prepared the table.
_DECLARED = re.compile(
    rf"(?<!编制)(?<!填报){any_of(_WORDS['declarations'])}"
    rf"((?:{_UNIT}|{_SCALE}|{any_of(_WORDS['fillers'])}|/{numbers.pattern('per')}|'000|[\s:]){{1,16}})"
)
_IN_SCALE = re.compile(
    rf"(?:(?:{_CURRENCY}|shares)(?: amounts| and shares)?(?: are)?(?: presented| stated| expressed)? )?"
    rf"\bin (?:{_CURRENCY} ?)?{_SCALE}"
    rf"(?! of (?!{_UNIT}))(?:[^().]|(?<=u)\.|(?<=u\.s)\.){{0,200}}"
)
_TRAILING = re.compile(rf"(?:{_CURRENCY} ?(?:{_SCALE}|{_SHORT})|(?<![a-z\d])(?:{_SCALE}|'000s?|[$£€%]))$")
_FUSED = re.compile(rf"\b({'|'.join(load('units')['currencies']).lower()}|in)(?=(?:m|bn|k|thousands|millions)\b)")
_UNLESS = re.compile("除[^,()]{1,16}外,?")
_CENTS = re.compile(r"(?<!\d )(?<!\d)\b(?:cents|pence)\b|港仙")
_HINT = re.compile(r"[(:$£€%']|cents|pence|illion|thousand|crore|lakh|000|元|单位|^.{1,12}$")


@lru_cache(maxsize=20_000)
def stated(text: str) -> Measure:
    """What a caption, header or label declares. A figure in prose ("a $3 billion market") declares nothing."""
    words = _FUSED.sub(r"\1 ", _UNLESS.sub("", plain(text)).replace("‘", "'").replace("(1,000)", "(000)"))
    if not _HINT.search(words):
        return NONE
    found = NONE
    for phrase in reversed(_IN_SCALE.findall(words)):
        found = found.over(_read(phrase))
    for phrase in (*reversed(_BRACKETED.findall(words)), *_DECLARED.findall(words), words[:160]):
        if _is_only_units(_EXCEPT.split(phrase)[0]):
            found = found.over(_read(phrase))
    if found == NONE and len(words) < 80 and (cents := _CENTS.search(words)):
        return _read(cents[0])
    if found == NONE and (trailing := _TRAILING.search(words[-30:])) and not _follows_figure(words, trailing[0]):
        return _read(trailing[0])
    return found


@lru_cache(maxsize=20_000)
def is_unit(text: str) -> bool:
    """Whether it declares a unit and says nothing else."""
    return len(text) < 100 and _is_only_units(_EXCEPT.split(plain(text).replace("(", " ").replace(")", " "))[0])


def dollar_of(unit: str | None, declared: str | None) -> str | None:
    """A bare "$" is whichever dollar is declared."""
    return declared if unit == "USD" and declared and declared.endswith("D") else unit


def _follows_figure(words: str, ending: str) -> bool:
    return re.search(r"(?<!\d)\d{1,3}\s?$", words.removesuffix(ending)[-6:]) is not None


def _is_only_units(phrase: str) -> bool:
    tokens = list(_TOKEN.finditer(phrase[:160]))
    if not tokens or all(token["short"] and "000" not in token["short"] for token in tokens):
        return False
    return not _FILLERS.sub("", _TOKEN.sub("", phrase))


def _read(phrase: str) -> Measure:
    head, *rest = _EXCEPT.split(phrase, maxsplit=1)
    clauses = [(_tokens(clause), bool(_SHARES.search(clause))) for clause in re.split("[,;]", head)]
    main = NONE
    for measure, _ in sorted(clauses, key=lambda clause: clause[0].unit == "shares"):
        main = main.over(measure)
    share_scale = next((measure.scale for measure, of_shares in clauses if of_shares and measure.scale), None)
    if share_scale is None and rest and _SHARES.search(rest[0]):
        share_scale = _tokens(rest[0]).scale or 0
    elif share_scale is None and head.isascii() and (main.unit in (None, "shares") or "$" in head):
        share_scale = main.scale
    if main.scale is None and main.unit and not any(word in head for word in _WORDS["names_only"]):
        main = main._replace(scale=0)
    return main._replace(share_scale=0 if main.scale == 0 else share_scale)


def _tokens(clause: str) -> Measure:
    units, scale, per = [], None, None
    for token in _TOKEN.finditer(clause):
        word = key(token[token.lastgroup or 0])
        if token["per"]:
            per = numbers.DENOMINATORS[word]
        elif token["scale"] or token["short"]:
            scale = numbers.SCALES[word] if scale is None else scale
        else:
            units.append(numbers.UNITS[word])
            if scale is None and (word in numbers.HUNDREDTHS or word.endswith("元")):
                scale = -2 if word in numbers.HUNDREDTHS else 0
    # 单位：元 币种：美元 is in dollars, and "dollars and shares in millions" is about money first.
    currencies = sorted((unit for unit in units if unit.isupper()), key=lambda unit: unit == "CNY")
    return Measure(next(iter(currencies or units), None), scale, per)
