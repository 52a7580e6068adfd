"""How well a fact is the one that a phrase names.

Every qualifier must be accounted for by the fact's row, headings or sentence, and the row and column must say little
that the asker did not: 应收账款 is not 应收账款坏账准备.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tieout.agents.planner.authority import table_of
from tieout.domain.fact import Aspect, Fact
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.finance import metrics, periods, synonyms
from tieout.finance.formulas import FORMULAS, stand_ins
from tieout.finance.numbers import find_numbers
from tieout.finance.synonyms import Atoms, atoms
from tieout.finance.vocabulary import load

_LEAST_OF_LABEL = 0.55
_LEAST_OF_SENTENCE_LABEL = 0.3
_LEAST_OF_HEADER = 0.5
_SECTIONS_READ = 2
_OR = re.compile("[、或]")
_CLAUSE_END = re.compile(r"[，；;]|,(?!\d)(?! \d{4}\b)")


def spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(spaced(atoms(word)) for word in load("matching")[name])


@lru_cache(maxsize=50_000)
def _printed(text: str) -> str:
    return spaced(atoms(text))


@lru_cache(maxsize=50_000)
def telling(text: str) -> tuple[Atoms, tuple[int, ...]]:
    """A label's words, and the places of those that tell it from other labels."""
    for start, end, _ in reversed(periods.spellings(text)):
        text = f"{text[:start]} {text[end:]}"
    words = atoms(metrics.bare(text))
    idle = {
        at
        for length in (1, 2, 3)
        for start in range(len(words) - length + 1)
        if spaced(words[start : start + length]) in listed("neutral")
        for at in range(start, start + length)
    }
    return words, tuple(at for at in range(len(words)) if at not in idle)


def is_total(fact: Fact) -> bool:
    return any(word in _printed(fact.label) for word in listed("totals"))


def _pairs(words: Atoms, at: int) -> list[str]:
    """What must be found for a word to count as found: itself, or for a hanzi, a pair that it is in."""
    if words[at].isascii() or len(words) == 1:
        return [spaced(words[at : at + 1])]
    return [spaced(words[start : start + 2]) for start in (at - 1, at) if 0 <= start < len(words) - 1]


@cache
def _names(key: str) -> tuple[str, ...]:
    found: list[str] = []
    for each in (key, *stand_ins(key)):
        if metric := metrics.METRICS.get(each):
            found += [*metric.labels, *metric.within, *metric.asked]
        found += FORMULAS[each].names if each in FORMULAS else ()
    return tuple(_printed(name) for name in found if "*" not in name)


class Phrase:
    def __init__(self, measure: Measure, unit: str | None, aspect: Aspect = Aspect.LEVEL) -> None:
        """`aspect` asks for a printed share or rate of change of what is named."""
        self._metrics = (measure.metric, *stand_ins(measure.metric)) if measure.metric else ()
        self._names = _names(measure.metric) if measure.metric else ()
        self._aspect = aspect
        self._unit = "percent" if aspect is not Aspect.LEVEL else _unit_of(measure) or unit or _unit_by_ending(measure)
        words = atoms(measure.text)
        others = [(start, end, [_printed(other) for other in group]) for start, end, group in synonyms.find(words)]
        implied = (
            [*listed("rates")]
            if self._unit == "percent"
            else [*listed("per_share")]
            if self._unit == "per_share"
            else []
        )
        implied += listed("changes") if aspect is Aspect.CHANGE else ()
        self._said = "|".join(
            [spaced(words), *self._names, *implied, *(other for *_, group in others for other in group)]
        )
        self._needed = [list(_ways(qualifier, words, others)) for qualifier in measure.qualifiers]

    def rank(self, facts: Sequence[Fact]) -> list[tuple[float, Fact]]:
        """The facts that may be the one named, the likeliest first."""
        scored = [(score, fact) for fact in facts if (score := self.score(fact))]
        tables = {table_of(fact) for _, fact in scored if fact.source.column is not None}
        cells = [fact for fact in facts if table_of(fact) in tables]
        # A caption that lists a table's rows or columns does not make every cell each of them.
        for qualifier in self._needed:
            naming = [fact for fact in cells if _holds(_fields(fact).placed, qualifier)]
            named, ids = {table_of(fact) for fact in naming}, {fact.id for fact in naming}
            scored = [(score, fact) for score, fact in scored if fact.id in ids or table_of(fact) not in named]
        return sorted(scored, key=lambda each: -each[0])

    def score(self, fact: Fact) -> float | None:
        """None if it is not the figure named; otherwise higher is better."""
        if not self._fits_unit(fact):
            return None
        own, _, everything = _fields(fact)
        if not all(_holds(everything, qualifier) for qualifier in self._needed):
            return None
        is_headed = fact.metric in self._metrics or any(name in own for name in self._names)
        if fact.source.column is None and not is_headed:  # "Dividends of $1.36 per share" are dividends per share.
            is_headed = any(name.isascii() and all(f" {word} " in own for word in name.split()) for name in self._names)
        if self._names and not is_headed and not any(name in everything for name in self._names):
            return None
        if any(word in own and word not in self._said for word in listed("decisive")):
            return None
        in_own = [any(way in own for way in ways) for qualifier in self._needed for ways in qualifier]
        is_qualified = all(in_own)
        in_own += [is_headed] * 2 if self._names else []
        recall = sum(in_own) / max(len(in_own), 1)
        if fact.source.column is None:
            is_named = (
                is_headed
                if self._names and not self._needed
                else any(_holds(own, each) for each in self._needed) or is_headed
            )
            precision = self._of_sentence(fact, recall) if is_named else None
        else:
            precision = self._of_cell(fact, recall, is_part=is_qualified and bool(self._names) and not is_headed)
        return precision and precision + recall

    def _of_cell(self, fact: Fact, recall: float, *, is_part: bool) -> float | None:
        """`is_part` says that the row is one of those that the table's metric is broken into."""
        label = self._said_of(fact.label)
        headers = min(map(self._said_of, fact.headers), default=1.0)
        parents = [self._said_of(parent) for parent in fact.parents]
        if headers < _LEAST_OF_HEADER or (not recall and not is_total(fact)):
            return None
        # A segment or a holder is often called by part of its name, and its row may be labelled with a mere attribute.
        is_told = any(telling(header)[1] and self._said_of(header) == 1 for header in fact.headers)
        is_named_in_part = label > 0 and (is_part or is_told or fact.label == fact.basis.segment)
        is_named_above = is_told and bool(parents) and parents[-1] >= _LEAST_OF_LABEL
        if label < _LEAST_OF_LABEL and not (self._needed and (is_named_in_part or is_named_above)):
            return None
        if fact.basis.segment not in (None, fact.label) and not (
            self._needed and self._said_of(fact.basis.segment or "")
        ):
            return None
        return 2 * label + headers + 0.3 * min(parents, default=1.0)

    def _of_sentence(self, fact: Fact, recall: float) -> float | None:
        """The words next to the figure must be the asker's, unless its clause holds all that the asker said."""
        words, places = telling(fact.label)
        has_label = sum(len(words[at]) for at in places) > 1
        label = self._said_of(fact.label) if has_label else 0.5
        least = _LEAST_OF_SENTENCE_LABEL if recall == 1 else _LEAST_OF_LABEL
        return 2 * label + 0.8 if label >= least and (self._needed or not fact.basis.segment) else None

    def _said_of(self, text: str) -> float:
        """How much of a label the asker said; of "质押、标记或冻结", one is enough."""
        if len(options := _OR.split(text)) > 1 and "或" in text:
            return max(map(self._said_of, filter(None, options)), default=1.0)
        words, places = telling(text)
        said = sum(any(pair in self._said for pair in _pairs(words, at)) for at in places)
        return said / len(places) if places else 1.0

    def _fits_unit(self, fact: Fact) -> bool:
        quantity = fact.quantity
        if (fact.aspect is Aspect.CHANGE) != (self._aspect is Aspect.CHANGE):
            return False
        if quantity.unit == PERCENT:
            return self._unit == "percent" or (not self._unit and any(word in self._said for word in listed("rates")))
        match self._unit:
            case "percent":
                return False
            case "money":
                return quantity.is_money or quantity.unit is None
            case "per_share":
                return quantity.per is not None
            case "people" | "shares":
                return quantity.unit == self._unit or (quantity.unit is None and fact.source.column is not None)
        return self._unit != "count" or not quantity.is_money


def _unit_of(measure: Measure) -> str | None:
    """What the metric is measured in. Qualifiers can change that, as in 收入的比例, but not for a ratio or a count."""
    if measure.metric in metrics.METRICS:
        unit = metrics.METRICS[measure.metric].unit
        is_rate = any(word in _printed(measure.text) for word in listed("rates"))
        return None if measure.qualifiers and (unit == "money" or is_rate) and unit != "percent" else unit
    return "percent" if measure.metric in FORMULAS and FORMULAS[measure.metric].unit == PERCENT else None


def _unit_by_ending(measure: Measure) -> str | None:
    last = _printed(measure.qualifiers[-1]) if measure.qualifiers else ""
    return "money" if any(last.endswith(ending) for ending in listed("money")) else None


def _ways(qualifier: str, words: Atoms, others: list[tuple[int, int, list[str]]]) -> Iterator[list[str]]:
    """For each of a qualifier's words, the spellings of which one must be found."""
    own, key = atoms(qualifier), metrics.identify(qualifier)
    begins = next((at for at in range(len(words)) if words[at : at + len(own)] == own), None)
    for offset in range(len(own)):
        ways = _pairs(own, offset) + list(_names(key) if key else ())
        if begins is not None:
            ways += _pairs(words, begins + offset)
            ways += [other for start, end, group in others if start <= begins + offset < end for other in group]
        yield ways


class _Fields(NamedTuple):
    own: str
    """The words of a fact's row and column, or of its clause."""
    placed: str
    """With the rows above it."""
    everything: str
    """With its caption and section, and the earlier part of its sentence."""


@lru_cache(maxsize=20_000)
def _fields(fact: Fact) -> _Fields:
    *earlier, clause = _clauses(fact) if fact.source.column is None else [""]
    units = load("matching")["units"]
    implied = (*units.get(fact.quantity.unit, ()), *units.get(fact.quantity.per, ()), "adjusted" * fact.basis.adjusted)
    own = "|".join(map(_printed, (fact.label, *fact.headers, fact.basis.segment or "", clause, *implied)))
    placed = "|".join((own, *map(_printed, fact.parents)))
    around = (fact.caption, *fact.source.section[-_SECTIONS_READ:], *earlier)
    return _Fields(own, placed, "|".join((placed, *map(_printed, around))))


def _clauses(fact: Fact) -> list[str]:
    """Its sentence, as far as the clause that holds the figure."""
    clauses = _CLAUSE_END.split(fact.source.quote)
    for at, clause in enumerate(clauses):
        if any(abs(mention.quantity.amount) == abs(fact.quantity.amount) for mention in find_numbers(clause)):
            return clauses[: at + 1]
    return [*clauses, ""]


def _holds(text: str, qualifier: list[list[str]]) -> bool:
    return all(any(way in text for way in ways) for ways in qualifier)
