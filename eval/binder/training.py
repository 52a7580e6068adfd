"""Cross-validation by company, and the weights that ship."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from eval.binder import examples, trees, words
from eval.binder.cases import Listed, Reader
from eval.binder.corpus import Corpus
from tieout.agents.binder.learned.lexicon import Arrays, Vocabulary, packed
from tieout.agents.binder.learned.scorer import Candidate, candidates, evidence_for

FOLDS = 4


@dataclass
class Tried:
    """A question worded by hand, as answered by a model that never saw its company."""

    listed: Listed
    ranked: list[Candidate]
    evidence: np.ndarray
    confidence: float = 0.0

    @property
    def rights(self) -> list[bool]:
        return [any(map(self.listed.read.example.is_gold, each.prints)) for each in self.ranked[:3]]


class Training:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, count: int) -> None:
        random, self._vocabulary, self._reader = Random(0), vocabulary, Reader(corpus, vocabulary)
        self._repeats = list(examples.repeats(corpus))
        made = [*examples.of_sets(corpus), *examples.written(corpus, random)]
        self.folds = _folds(corpus, made)
        made += [
            *examples.of_common_lines(corpus, self.folds, random),
            *examples.generated(corpus, count, random),
            *examples.repeated(corpus, self._repeats, count // 10, random),
        ]
        self.reads = list(filter(None, map(self._reader.read, made)))
        # Words are fitted without the fold too, or the trees would trust them as if they knew every question.
        self.lexicons = [self._lexicon(fold) for fold in range(FOLDS)]
        self.lists = [
            each
            for read in self.reads
            for each in self._reader.listed(read, self.lexicons[self.folds[read.company]], random)
        ]

    def _lexicon(self, fold: int | None) -> words.Lexicon:
        reads = [read for read in self.reads if self.folds[read.company] != fold]
        repeats = [pair for pair in self._repeats if self.folds.get(pair[0].entity, -1) != fold]
        return words.fit(self._vocabulary, reads, repeats, fold)

    def _fold(self, listed: Listed) -> int:
        return self.folds[listed.read.company]

    def cross_validate(self, lists: Sequence[Listed]) -> list[Tried]:
        """Trains on `lists` alone, and tries all that were worded by hand."""
        tried, self.rankers, self.calibrators = [], [], []
        for fold in range(FOLDS):
            ranker = trees.ranker([each for each in lists if self._fold(each) != fold])
            self.rankers.append(ranker)
            for each in self.lists:
                if self._fold(each) == fold and each.read.example.is_natural:
                    ranked = candidates(each.facts, ranker.score(each.table))
                    tried.append(Tried(each, ranked, evidence_for(ranked, each.table)))
        for fold in range(FOLDS):
            calibrator = _calibrator([each for each in tried if self._fold(each.listed) != fold])
            self.calibrators.append(calibrator)
            own = [each for each in tried if self._fold(each.listed) == fold]
            for each, odds in zip(own, calibrator.score(np.array([each.evidence for each in own])), strict=True):
                each.confidence = float(1 / (1 + np.exp(-odds)))
        return tried

    def weights(self, tried: Sequence[Tried]) -> Arrays:
        forests = trees.ranker(self.lists).arrays("ranker") | _calibrator(tried).arrays("calibrator")
        return {**self._lexicon(None).arrays, **forests, "features": packed(self._reader.names)}

    def weights_without(self, fold: int) -> Arrays:
        """After `cross_validate`, those that never saw the fold's companies."""
        forests = self.rankers[fold].arrays("ranker") | self.calibrators[fold].arrays("calibrator")
        return {**self.lexicons[fold].arrays, **forests, "features": packed(self._reader.names)}


def _calibrator(tried: Sequence[Tried]) -> trees.Forest:
    return trees.calibrator(np.array([each.evidence for each in tried]), np.array([each.rights[0] for each in tried]))


def _folds(corpus: Corpus, made: Sequence[examples.Example]) -> dict[str, int]:
    """Each company goes to the fold that has least of its language so far."""
    natural, loads, folds = Counter(each.document.profile.company for each in made), Counter(), {}
    for company in sorted(corpus.of_company, key=lambda each: (-natural[each], each)):
        folds[company] = min(range(FOLDS), key=lambda fold: loads[company.isascii(), fold])
        loads[company.isascii(), folds[company]] += natural[company] + 1
    return folds
