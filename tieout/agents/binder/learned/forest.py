"""Boosted decision trees as plain arrays, so that answering needs NumPy alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tieout.agents.binder.learned.lexicon import Arrays, Floats


class Forest(NamedTuple):
    """The nodes of all trees in one row. A leaf leads to itself."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: Floats
    children: NDArray[np.int32]
    """Where to go at or under the threshold, and where over it."""
    value: Floats

    @classmethod
    def of(cls, arrays: Arrays, name: str) -> "Forest":
        return cls(*(arrays[f"{name}_{field}"] for field in cls._fields))

    def arrays(self, name: str) -> Arrays:
        return {f"{name}_{field}": getattr(self, field) for field in self._fields}

    def score(self, table: Floats) -> Floats:
        rows, at = np.arange(len(table))[:, None], np.tile(self.roots, (len(table), 1))
        while True:
            further = self.children[at, (table[rows, self.feature[at]] > self.threshold[at]).astype(np.intp)]
            if np.array_equal(further, at):
                return np.asarray(self.value[at].sum(1), np.float32)
            at = further
