"""Boosted trees and a one-layer network, as plain arrays, so that answering needs NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]
Floats = NDArray[np.float32]
Integers = NDArray[np.int32]


def matrix(rows: Sequence[Features], names: Sequence[str]) -> Floats:
    return np.array(list(map(itemgetter(*names), rows)), np.float32).reshape(len(rows), len(names))


def squashed(table: Floats) -> Floats:
    """Counts and ratios have long tails, which a network takes badly."""
    return np.asarray(np.sign(table) * np.log1p(np.abs(table)), np.float32)


@dataclass(frozen=True)
class Scorer:
    """The mean of the two. They err differently, and together beat either."""

    names: NDArray[np.str_]
    roots: Integers
    feature: Integers
    threshold: Floats
    child: Integers
    """A node's children are at `child` and `child + 1`. A leaf is its own child, behind an infinite threshold."""
    value: Floats
    depth: Integers
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def score(self, rows: Sequence[Features]) -> NDArray[np.float64]:
        return self.score_table(matrix(rows, self.names.tolist()))

    def score_table(self, table: Floats) -> NDArray[np.float64]:
        starts = np.arange(len(table))[:, None] * len(self.names)
        nodes = np.tile(self.roots, (len(table), 1))
        for _ in range(int(self.depth)):
            goes_right = table.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.child.take(nodes) + goes_right
        network = np.maximum(squashed(table) @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return np.asarray((self.value.take(nodes).sum(axis=1, dtype=np.float64) + network) / 2)
