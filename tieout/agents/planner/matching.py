"""How well a fact is the one that a phrase names.

Every qualifier must be accounted for by the fact's row, headings or sentence, and the row and column must say little
that the asker did not: 应收账款 is not 应收账款坏账准备.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from tieout.domain.fact import Aspect, Fact
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.finance import metrics, periods, synonyms
from tieout.finance.formulas import FORMULAS, stand_ins
from tieout.finance.synonyms import Atoms, atoms
from tieout.finance.vocabulary import load

_LEAST_OF_LABEL = 0.55
_LEAST_OF_SENTENCE_LABEL = 0.4
_SECTIONS_READ = 2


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
    def __init__(self, measure: Measure, unit: str | None, *, share: bool = False) -> None:
        self._metric, self._unit, self._share = measure.metric, unit, share
        self._names = _names(measure.metric) if measure.metric else ()
        words = atoms(measure.text)
        others = [(start, end, [_printed(other) for other in group]) for start, end, group in synonyms.find(words)]
        self._said = "|".join([spaced(words), *self._names, *(other for *_, group in others for other in group)])
        self._said += "|".join(map(_printed, load("matching")["units"][PERCENT])) if unit == "percent" or share else ""
        self._needed: list[list[str]] = []
        for qualifier in measure.qualifiers:
            own = atoms(qualifier)
            begins = next((at for at in range(len(words)) if words[at : at + len(own)] == own), None)
            key = metrics.identify(qualifier)
            for offset in range(len(own)):
                ways = _pairs(own, offset) + list(_names(key) if key else ())
                if begins is not None:
                    ways += _pairs(words, begins + offset)
                    ways += [other for start, end, group in others if start <= begins + offset < end for other in group]
                self._needed.append(ways)

    def score(self, fact: Fact) -> float | None:
        """None if it is not the figure named; otherwise higher is better."""
        is_sentence = fact.source.column is None
        own = "|".join(map(_printed, (fact.label, *fact.headers, fact.basis.segment or "")))
        own += _implied(fact.quantity.unit, fact.basis.adjusted)
        context = (*fact.parents, fact.caption, *fact.source.section[-_SECTIONS_READ:])
        everything = own + "|".join(map(_printed, (*context, fact.source.quote if is_sentence else "")))
        if not all(any(way in everything for way in ways) for ways in self._needed) or not self._fits_unit(fact):
            return None
        is_metric = fact.metric is not None and fact.metric in (self._metric, *stand_ins(self._metric or ""))
        if self._metric and not is_metric and not any(name in everything for name in self._names):
            return None

        label = self._said_of(fact.label)
        headers = min(map(self._said_of, fact.headers), default=1.0)
        if label < (_LEAST_OF_SENTENCE_LABEL if is_sentence else _LEAST_OF_LABEL) or headers < 0.5:
            return None
        in_own = [any(way in own for way in ways) for ways in self._needed]
        in_own += [is_metric or any(name in own for name in self._names)] * 2 if self._metric else []
        if not any(in_own) and not is_total(fact):
            return None
        parents = min(map(self._said_of, fact.parents), default=1.0)
        segment = self._said_of(fact.basis.segment or "")
        if segment < 0.5:
            return None
        return 2 * label + headers + sum(in_own) / max(len(in_own), 1) + 0.3 * parents - 0.5 * is_sentence

    def _said_of(self, text: str) -> float:
        """How much of a label the asker said."""
        words, places = telling(text)
        said = sum(any(pair in self._said for pair in _pairs(words, at)) for at in places)
        return said / len(places) if places else 1.0

    def _fits_unit(self, fact: Fact) -> bool:
        quantity = fact.quantity
        is_percent = quantity.unit == PERCENT
        if fact.aspect is Aspect.CHANGE:
            return False
        if self._share or self._unit == "percent":
            return is_percent
        metric = metrics.METRICS.get(self._metric or "")
        formula = FORMULAS.get(self._metric or "")
        if (metric and metric.unit == "percent") or (formula and formula.unit == PERCENT):
            return is_percent
        if is_percent:
            return self._unit is None and any(_printed(word) in self._said for word in load("matching")["rates"])
        if self._unit == "count" or (metric and metric.unit in ("people", "count")):
            return not quantity.is_money
        return quantity.is_money or quantity.unit is None or self._unit != "money"


@cache
def _implied(unit: str | None, adjusted: bool) -> str:
    return "|".join(map(_printed, (*load("matching")["units"].get(unit, ()), "adjusted" if adjusted else "")))
