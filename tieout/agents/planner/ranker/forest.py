"""Boosted trees as flat arrays, so that answering needs NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]


def matrix(rows: Sequence[Features], names: Sequence[str]) -> NDArray[np.float32]:
    return np.array(list(map(itemgetter(*names), rows)), np.float32).reshape(len(rows), len(names))


@dataclass(frozen=True)
class Forest:
    """A node's children are at `child` and `child + 1`. A leaf is its own child, behind an infinite threshold."""

    names: NDArray[np.str_]
    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    child: NDArray[np.int32]
    value: NDArray[np.float32]
    depth: NDArray[np.int32]

    def score(self, rows: Sequence[Features]) -> NDArray[np.float64]:
        table = matrix(rows, self.names.tolist())
        starts = np.arange(len(rows))[:, None] * len(self.names)
        nodes = np.tile(self.roots, (len(rows), 1))
        for _ in range(int(self.depth)):
            nodes = self.child.take(nodes) + (
                table.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            )
        return np.asarray(self.value.take(nodes).sum(axis=1, dtype=np.float64))
