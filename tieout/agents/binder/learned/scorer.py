"""Ranks a shortlist, and says how likely its first figure is to be the one meant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tieout.agents.binder.authority import same_size
from tieout.agents.binder.learned.features import Described, describe
from tieout.agents.binder.learned.forest import Forest
from tieout.agents.binder.learned.lexicon import Floats, Lexicon, Vocabulary, unpacked
from tieout.agents.binder.learned.sought import Sought
from tieout.domain.document import Document
from tieout.domain.fact import Fact
from tieout.domain.question import Question
from tieout.finance.metrics import label_words

VOCABULARY, WEIGHTS = Path(__file__).with_name("vocabulary.npz"), Path(__file__).with_name("weights.npz")


class Candidate(NamedTuple):
    """One figure, with every print of it in the shortlist, the best first."""

    prints: tuple[Fact, ...]
    chance: float
    place: int
    """Of its best print in the shortlist."""


class Ranking(NamedTuple):
    candidates: Sequence[Candidate] = ()
    confidence: float = 0.0
    """The calibrated chance that the first is right."""


def candidates(facts: Sequence[Fact], scores: Floats) -> list[Candidate]:
    """The likeliest first. What their chances lack of 1 is the chance that the report does not print the figure."""
    odds = np.exp(scores.astype(np.float64))
    chances, groups = odds / (1 + odds.sum()), list[list[int]]()
    for at in np.argsort(-scores, kind="stable").tolist():
        if alike := next((group for group in groups if same_size(facts[group[0]], facts[at])), None):
            alike.append(at)
        else:
            groups.append([at])
    found = [Candidate(tuple(facts[at] for at in each), float(chances[each].sum()), each[0]) for each in groups]
    return sorted(found, key=lambda each: -each.chance)


def evidence_for(ranked: Sequence[Candidate], table: Floats) -> Floats:
    """What confidence goes by: the chances of the first figure, the second and none, and the first's own features."""
    first, second = [*(each.chance for each in ranked), 0][:2]
    none = 1 - sum(each.chance for each in ranked)
    return np.array([first, second, none, first - second, *table[ranked[0].place]], np.float32)


@dataclass(frozen=True)
class Scorer:
    lexicon: Lexicon
    ranker: Forest
    calibrator: Forest

    def rank(self, sought: Sought, near: Sequence[tuple[float, Fact]], documents: Mapping[str, Document]) -> Ranking:
        if not near:
            return Ranking()
        table = self._checked(describe(sought, near, documents, self.lexicon))
        ranked = candidates([fact for _, fact in near], self.ranker.score(table))
        odds = self.calibrator.score(evidence_for(ranked, table)[None])[0]
        return Ranking(ranked, float(1 / (1 + np.exp(-odds))))

    def _checked(self, described: Described) -> Floats:
        if described.names != unpacked(self.lexicon.arrays["features"]):
            raise RuntimeError("The binder's weights are for other features. Run python -m eval.binder.")
        return described.table


def is_loose(question: Question) -> bool:
    return bool(question.unexplained or passed_over(question))


def passed_over(question: Question) -> set[str]:
    """Its words that often name a figure and are no part of a metric's name, as in "accrued R&D"."""
    sought = Sought.of(question)
    named = np.any([*sought.metric_words.values(), [False] * len(sought.words)], axis=0)
    naming = compress(sought.words, shipped().lexicon.may_name(sought.words) & ~named)
    return set(filter(label_words, naming))  # Labels are full of "the" and "for" too.


@cache
def shipped() -> Scorer:
    with np.load(VOCABULARY) as words, np.load(WEIGHTS) as weights:
        vocabulary, arrays = Vocabulary(words), dict(weights)
    return Scorer(Lexicon(vocabulary, arrays), Forest.of(arrays, "ranker"), Forest.of(arrays, "calibrator"))
