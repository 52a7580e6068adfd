"""What can be found in a question exactly: periods, numbers, companies, metrics and attributes. The rest are words."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from tieout.agents.understanding.companies import Directory
from tieout.agents.understanding.tokens import Atom, Match, find_metric, split
from tieout.domain.quantity import PERCENT
from tieout.finance import attributes, numbers, periods
from tieout.finance.chinese import whole_number
from tieout.finance.spelling import aligned, any_of, key

_SIGN = re.compile(r"[<>]=?|[≥≤]|(?<=n)'t|(?<=[a-z])'s\b")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)，(?=\d)")
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_IN_WORDS = {word: Decimal(value) for value, word in enumerate(f"zero {_SMALL}".split())} | {
    **{word: Decimal(10 * tens) for tens, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty"], 2)},
    **{word: Decimal(place) for place, word in enumerate(["second", "third", "fourth", "fifth"], 2)},
    "twice": Decimal(2),
    "dozen": Decimal(12),
    "decade": Decimal(10),
    "couple": Decimal(2),
    "half": Decimal("0.5"),
    "一半": Decimal("0.5"),
}
_DIGIT = "[一二两三四五六七八九]"
_UNDER_100 = f"(?:{_DIGIT}?十{_DIGIT}?|{_DIGIT})"
_SPACED = ("per cent", "percentage points", "percentage point", "basis points")
_POINTS = ("points", "point", "pc", "个点")
_SCALE, _CURRENCY = numbers.pattern("scales"), numbers.pattern("currencies")
_NUMBER = re.compile(
    rf"(?P<minus>(?<![a-z\d%年万亿元])-|负)?(?P<before>(?!元){_CURRENCY} ?|百分之|(?P<parts>[二三四五十])分之)?"
    rf"(?:(?P<digits>\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?)|(?P<words>{any_of(_IN_WORDS)})"
    rf"|(?P<hanzi>{_DIGIT}百(?![万亿分])(?:零{_DIGIT}|{_DIGIT}十{_DIGIT}?)?|{_UNDER_100}|零)|(?={_SCALE}))"
    rf"(?:(?:[ -]?|个)(?P<scale>{_SCALE}|{numbers.pattern('short_scales')}))?"
    rf"(?: ?(?P<after>{_CURRENCY}|{any_of(w for w, unit in numbers.UNITS.items() if unit == PERCENT)}"
    rf"|{any_of((*_POINTS, *_SPACED))}|成(?![本长])|毛(?!利)|[倍天块]|days\b|x\b))?"
)
_SHORT_YEAR = re.compile(r" ([12]\d)(?![\d%a-z.]| (?:per|billion|million))")
_YEAR_END = re.compile(r"(?:ye|cy) ?'?(?:20)?([12]\d)\b")
_EARLIEST_SHORT_YEAR = 2016  # 近10年 is a length of time.


class Token(NamedTuple):
    kind: str
    """ "period", "number", "company", "metric", "attribute" or "word"."""
    text: str
    start: int
    end: int
    value: Any = None
    """A `Clue`, a `Number`, the companies that it may mean, or an id."""
    is_exact: bool = True
    """False for a company's ticker or shortened name, which may as well be an ordinary word."""


class Number(NamedTuple):
    amount: Decimal
    """As printed, before its scale."""
    scale: int | None = None
    unit: str | None = None


def lex(text: str, directory: Directory) -> list[Token]:
    """The longest match wins at each place; of equally long ones, the first that `_matches` gives."""
    typed, text = text, _BETWEEN_NUMBERS.sub("、", text)
    folded = aligned(text)
    signs = [Atom(found[0], *found.span()) for found in _SIGN.finditer(folded)]
    atoms = sorted([*split(text), *signs], key=lambda atom: atom.start)
    dated = {each.start: each for each in periods.spellings(text) if _is_period(each, folded)}
    tokens: list[Token] = []
    for at, atom in enumerate(atoms):
        if not tokens or atom.start >= tokens[-1].end:
            found = max(_matches(folded, atoms, at, dated, directory), key=lambda token: token.end)
            tokens.append(found._replace(text=typed[found.start : found.end]))
    return tokens


def _matches(
    text: str, atoms: Sequence[Atom], at: int, dated: dict[int, periods.Spelling], directory: Directory
) -> Iterator[Token]:
    start = atoms[at].start
    if start in dated:
        _, end, clue = dated[start]
        if clue.closes and not clue.has_year and (short := _SHORT_YEAR.match(text, end)):
            end, clue = short.end(), clue._replace(year=2000 + int(short[1]))
        yield Token("period", "", start, end, clue)
    elif year_end := _YEAR_END.match(text, start):
        yield Token("period", "", start, year_end.end(), periods.Clue(2000 + int(year_end[1])))
    if metric := _metric(atoms, at):
        yield Token("metric", "", start, atoms[at + metric.length - 1].end, metric.value)
    if (company := directory.find(atoms, at)) and "company" in company.kinds:
        meant, end = tuple(sorted(company.value)), atoms[at + company.length - 1].end
        yield Token("company", "", start, end, meant, "named" in company.kinds)
    if (number := _NUMBER.match(text, start)) and number.end() > start:
        yield Token("number", "", start, number.end(), _number(number))
    if attribute := _attributes().match(text, start):
        yield Token("attribute", "", start, attribute.end(), attribute.lastgroup)
    yield Token("word", "", start, atoms[at].end)


def _metric(atoms: Sequence[Atom], at: int) -> Match | None:
    """Chinese has no spaces within a name, and two hanzi that cut into a longer name (当中收入) are none."""
    found = find_metric(atoms, at)
    if found is None or atoms[at].text.isascii():
        return None if atoms[at].text == "ratio" else found  # "The ratio of R&D to sales" is not "R&D ratio to sales".
    for inner in range(at + 1, at + found.length):
        if atoms[inner].start > atoms[inner - 1].end and not atoms[inner].text.isascii():
            return find_metric(atoms[:inner], at)
    is_counted = at > 0 and atoms[at].text == "年" and _NUMBER.fullmatch(atoms[at - 1].text)
    is_cut = found.length == 2 and (inside := find_metric(atoms, at + 1)) and inside.length > 1
    return None if is_counted or is_cut else found


def _is_period(spelling: periods.Spelling, text: str) -> bool:
    """A mere length, such as "three quarters", is left as a number and a word."""
    clue = spelling.clue
    if clue.year and clue.year < _EARLIEST_SHORT_YEAR and re.match(r"\d\d ?年", text[spelling.start :]):
        return False
    return bool(clue.has_year or clue.steps or clue.closes or clue.month)


def _number(found: re.Match[str]) -> Number:
    if found["digits"]:
        amount = Decimal(found["digits"].replace(",", ""))
    else:
        amount = Decimal(whole_number(found["hanzi"])) if found["hanzi"] else _IN_WORDS.get(found["words"], Decimal(1))
    name, scale = key(found["after"] or found["before"] or ""), numbers.SCALES.get(key(found["scale"] or ""))
    amount = -amount if found["minus"] else amount
    if found["parts"]:
        return Number(round(100 * amount / whole_number(found["parts"]), 4), None, PERCENT)
    if name in ("块", "毛"):
        return Number(amount / (10 if name == "毛" else 1), scale, "CNY")
    if name == "成":
        return Number(amount * 10, None, PERCENT)
    if name in (*_POINTS, "百分之"):
        return Number(amount, None, PERCENT)
    return Number(amount.scaleb(-2) if name in numbers.HUNDREDTHS else amount, scale, numbers.UNITS.get(name))


@cache
def _attributes() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{each}>{attributes.asked_as(each).pattern})" for each in attributes.IDS))
