"""What a question names, and how closely a fact accounts for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.agents.binder.labels import fields, is_cell, listed, printed, telling
from tieout.agents.binder.wording import pairs
from tieout.domain.fact import Fact
from tieout.domain.query import Measure
from tieout.finance import metrics, synonyms
from tieout.finance.formulas import FORMULAS
from tieout.finance.synonyms import atoms

# How much of a label the asker must have said. Rows around a dictionary metric look more alike, so more is asked there.
_HALF, _THIRD = 0.5, 1 / 3


class Need(NamedTuple):
    """A word or a metric, and its spellings."""

    spellings: tuple[str, ...]
    metric: str | None = None

    def is_met(self, fact: Fact, text: str) -> bool:
        return bool(self.metric and fact.metric == self.metric) or any(each in text for each in self.spellings)


class Needs:
    def __init__(self, measures: Sequence[Measure], question: str) -> None:
        self._is_plain = not any(measure.qualifiers for measure in measures)
        self.all = [_metric(measure.metric) for measure in measures if measure.metric]
        self.all += [need for measure in measures for qualifier in measure.qualifiers for need in _words(qualifier)]
        spellings = (spelling for need in self.all for spelling in need.spellings)
        self._said = "|".join((printed(question), *spellings))

    def met_by(self, fact: Fact) -> set[Need]:
        return {need for need in self.all if need.is_met(fact, fields(fact).everything)}

    def named_by(self, fact: Fact) -> int:
        """How many its own row, column or clause meets."""
        return sum(need.is_met(fact, fields(fact).own) for need in self.all)

    def says_more(self, fact: Fact) -> bool:
        """Whether its words make it another figure: 应收账款坏账准备 for 应收账款, a segment's for the company's."""
        if any(word in fields(fact).own and word not in self._said for word in listed("decisive")):
            return True
        if fact.basis.segment and self._share_said(fact.basis.segment) < _HALF:
            return True
        if self._is_plain:
            return all(need.metric != fact.metric for need in self.all) and self._share_said(fact.label) < 1
        least = _HALF if any(need.metric for need in self.all) else _THIRD
        return is_cell(fact) and min(map(self._share_said, (fact.label, *fact.headers))) < least

    def closeness(self, fact: Fact) -> tuple[int, float]:
        return self.named_by(fact), sum(map(self._share_said, (fact.label, " ".join(fact.headers))))

    def _share_said(self, text: str) -> float:
        words, places = telling(text)
        said = sum(any(way in self._said for way in pairs(words, at)) for at in places)
        return said / len(places) if places else 1.0


def _metric(key: str) -> Need:
    names = [metrics.name(key, "en"), metrics.name(key, "zh"), *(FORMULAS[key].names if key in FORMULAS else ())]
    names += metrics.METRICS[key].labels if key in metrics.METRICS else ()
    return Need(tuple(printed(name) for name in names if "*" not in name), key)


def _words(qualifier: str) -> Iterator[Need]:
    words = atoms(qualifier)
    alike = list(synonyms.find(words))
    for at in range(len(words)):
        others = (printed(other) for start, end, group in alike if start <= at < end for other in group)
        yield Need((*pairs(words, at), *others))
