"""The words that a fact is known by, in a form that a question's words can be sought in."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple

from tieout.domain.fact import Aspect, Fact, Statement
from tieout.finance import metrics, periods
from tieout.finance.numbers import find_numbers, pattern
from tieout.finance.spelling import aligned
from tieout.finance.synonyms import Atoms, atoms
from tieout.finance.vocabulary import load

_SECTIONS_READ = 2
_LONGEST_NEUTRAL = 6
_LONGEST_NAME = 80
# Each item of a list of figures is a clause: 押金16元、保证金30元.
_CLAUSE_END = re.compile(r"[，；;]|,(?!\d)(?! \d{4}\b)|(?<=[\d万亿][元股])[、及]")
# A row does not go by what it includes: 长期借款（含一年内到期的部分）.
_INCLUDING = re.compile(r"[(（](?:含(?!税)|包含|包括|including)[^()（）]*[)）]")
# What a header says of its unit: HK$'000, 千港元, "₹ in lakh".
_IN_UNITS = re.compile(
    rf"{pattern('currencies')} ?(?:in )?(?:{pattern('scales', 'short_scales')})(?!\d){pattern('currencies')}?"
    rf"|{pattern('scales')}{pattern('currencies')}|'000"
)
_SHORT_NAME = re.compile(r"""\([“"]?([A-Z][A-Za-z&]{0,6}[A-Z])[”"]?\)""")
_SUBSIDIARY = re.compile(r"(?<![及和与其])[子孙]公司([^，。；]{2,20}?)公司")


class Fields(NamedTuple):
    own: str
    """The words of a fact's row and column, or of its clause."""
    placed: str
    """With the rows above it."""
    everything: str
    """With its caption and section, and the earlier part of its sentence."""


def spaced(words: Iterable[str]) -> str:
    """Words between spaces, so that `in` finds a run of whole ones."""
    return f" {' '.join(words)} "


@lru_cache(maxsize=50_000)
def printed(text: str) -> str:
    return spaced(atoms(text))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(map(printed, load("matching")[name]))


@cache
def opposites() -> tuple[tuple[str, str], ...]:
    groups = load("matching")["opposites"]
    return tuple(pair for group in groups for pair in permutations(map(printed, group), 2))


def mentions(text: str, name: str) -> bool:
    """Whether spaced text holds any word of a list in matching.toml."""
    return any(map(text.__contains__, listed(name)))


@lru_cache(maxsize=50_000)
def telling(text: str) -> tuple[Atoms, tuple[int, ...]]:
    """A label's words, and the places of those that tell it from other labels."""
    for start, end, _ in reversed(periods.spellings(text)):
        text = f"{text[:start]} {text[end:]}"
    text = _IN_UNITS.sub(" ", aligned(metrics.bare(text)))
    for proviso in load("matching")["provisos"]:
        text = text.partition(proviso)[0]
    words = atoms(text)
    spans = ((start, start + length) for start in range(len(words)) for length in range(1, _LONGEST_NEUTRAL + 1))
    idle = {at for start, end in spans if spaced(words[start:end]) in listed("neutral") for at in range(start, end)}
    places = [at for at in range(len(words)) if at not in idle]
    while places and spaced(words[places[-1] : places[-1] + 1]) in listed("neutral_endings"):
        places.pop()
    return words, tuple(places)


def is_expense(fact: Fact) -> bool:
    """A line of the income statement that is nothing else: "Staff costs", but not "Other income and expenses"."""
    words = printed(metrics.bare(fact.label))
    is_cost = words.endswith(tuple(listed("expenses"))) and not mentions(words, "gains")
    return is_cost and fact.statement is Statement.INCOME and fact.aspect is Aspect.LEVEL


def row_name(fact: Fact) -> str:
    """Its label; or where that is only "Closing balance", the heading above it."""
    says_nothing = not telling(fact.label)[1] and not mentions(printed(fact.label), "totals")
    return fact.parents[-1] if says_nothing and fact.parents and not is_dated_row(fact) else fact.label


def full_name(fact: Fact) -> str:
    """As it is printed, with as much of its table's title, the row above and its column as says what it is."""
    if not is_cell(fact):
        return _shortened(clauses(fact)[-1] if len(telling(fact.label)[1]) < 2 else fact.label)
    titles = (each for each in (*fact.source.section[-2:], fact.caption) if len(each) <= _LONGEST_NAME)
    title = next((each for each in reversed(list(titles)) if metrics.identify(each)), None) or next(
        (each for each in headings(fact) if 0 < len(each) <= _LONGEST_NAME), ""
    )
    above = () if fact.statement and fact.metric else (title, *fact.parents[-1:])
    parts = (_shortened(text) for text in (*above, fact.label, *fact.headers) if text == fact.label or telling(text)[1])
    return " · ".join(dict.fromkeys(filter(None, parts)))


def _shortened(text: str) -> str:
    name = " ".join(metrics.bare(text).split()).strip(" /:,")
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"


def part_name(fact: Fact) -> Atoms:
    """Its segment, which one table calls "Consumer" and another "Consumer Business"."""
    words, places = telling(fact.basis.segment or "")
    kinds = set(map(atoms, load("matching")["kinds"]["segment"]))
    return tuple(words[at] for at in places if words[at : at + 1] not in kinds)


def is_total(fact: Fact) -> bool:
    return mentions(printed(fact.label), "totals")


def is_dated_row(fact: Fact) -> bool:
    """A row of a series, such as prices, whose label is its day."""
    return bool(fact.period and fact.period.end and periods.spellings(fact.label) and not telling(fact.label)[1])


@lru_cache(maxsize=50_000)
def initials(name: str) -> tuple[str, ...]:
    """Reports and askers shorten "Corporate & Investment Bank" to CIB."""
    capitals = "".join(filter(str.isupper, name.title() if name.isupper() else name))
    return (printed(capitals),) if len(capitals) == len(atoms(name)) > 2 else ()


def short_name(label: str) -> str | None:
    """The abbreviation that a label gives itself: the ADR of "Average Daily Rate (ADR)"."""
    found = _SHORT_NAME.search(label)
    return found[1] if found and label[0].lower() == found[1][0].lower() else None


def is_cell(fact: Fact) -> bool:
    return fact.source.column is not None


def subsidiary_of(fact: Fact) -> str | None:
    """The subsidiary that a sentence is about, if it names one and not the company itself."""
    found = None if is_cell(fact) else _SUBSIDIARY.search("".join(clauses(fact)))
    return found[1] if found else None


def note_on(fact: Fact) -> str | None:
    """The name of the statement's line that the fact's section breaks down, if it does."""
    return next((heading for heading in headings(fact)[1:] if metrics.identify(heading)), None)


def headings(fact: Fact) -> tuple[str, ...]:
    """What its table is called, the nearest first."""
    return (fact.caption, *reversed(fact.source.section[-_SECTIONS_READ:]))


@lru_cache(maxsize=20_000)
def fields(fact: Fact) -> Fields:
    *earlier, clause = [""] if is_cell(fact) else clauses(fact)
    earlier = [each for each in earlier if not _is_of_several(printed(each))]
    units = load("matching")["units"]
    implied = (*units.get(fact.quantity.unit, ()), *units.get(fact.quantity.per, ()), "adjusted" * fact.basis.adjusted)
    across = " ".join((fact.label, *fact.headers[-1:]))  # Row 其他业务 under column 成本 is 其他业务成本.
    own = "|".join(
        printed(_INCLUDING.sub("", text))
        for text in (fact.label, row_name(fact), *fact.headers, across, fact.basis.segment or "", clause, *implied)
    )
    own = "|".join((own, *initials(fact.basis.segment or "")))
    above = " ".join((*fact.parents[-1:], *fact.headers[-1:]))
    placed = "|".join((own, *map(printed, (*fact.parents, above))))
    shortened = (short for heading in headings(fact) for short in initials(heading))
    return Fields(own, placed, "|".join((placed, *map(printed, (*headings(fact), *earlier)), *shortened)))


def of_other_figures(fact: Fact) -> list[str]:
    """The earlier clauses of its sentence that have an amount of their own."""
    earlier = clauses(fact)[:-1]
    return [printed(each) for each in earlier if any(found.quantity.unit for found in find_numbers(each))]


def _is_of_several(clause: str) -> bool:
    return mentions(clause, "conjunctions") and not mentions(clause, "dealings")


def clauses(fact: Fact) -> list[str]:
    """Its sentence, as far as the clause that holds the figure."""
    parts = _CLAUSE_END.split(fact.source.quote)
    for at, clause in enumerate(parts):
        if any(abs(mention.quantity.amount) == abs(fact.quantity.amount) for mention in find_numbers(clause)):
            return parts[: at + 1]
    return [*parts, ""]
