"""The trained network, in NumPy: two layers of LSTM that read the tokens both ways. eval/parser trains it."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tieout.agents.parser.features import Seen
from tieout.domain.errors import TieoutError
from tieout.finance.words import stem
from tieout.inference.encoder import Encoder, Vectors

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS = 2
_MOST_NEW_WORDS = 8


class Chances(NamedTuple):
    kinds: Vectors
    roles: Vectors
    """A row for each token."""
    opens: Vectors
    """For each token, that it opens a clause."""

    def flattened(self, power: float) -> "Chances":
        """Less sure of everything, for a power under 1."""
        kinds, roles, opens, stays = (each**power for each in (*self, 1 - self.opens))
        return Chances(kinds / kinds.sum(), roles / roles.sum(axis=1, keepdims=True), opens / (opens + stays))


class Network:
    def __init__(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self._features = {name: row for row, name in enumerate(saved["features"].tolist())}
        self._words = {word: row for row, word in enumerate(saved["words"].tolist())}
        self._uses = frozenset((_root(word), role) for word, role in map(str.split, saved["uses"].tolist()))
        self._weights = {name: each.astype(np.float32) for name, each in saved.items() if each.dtype.kind == "f"}

    def chances(self, tokens: Sequence[Seen], encoder: Encoder | None) -> Chances:
        states = self._embedded(tokens, encoder)
        for layer in range(LAYERS):
            states = self._both_ways(states, layer)
        kinds, roles = _softmax(self._dense(states.max(axis=0), "kind")), _softmax(self._dense(states, "role"))
        return Chances(kinds, roles, _softmax(self._dense(states, "opens"))[:, 1])

    def has_new_words(self, tokens: Sequence[Seen]) -> bool:
        return any(each.word and each.word not in self._words for each in tokens)

    def has_seen(self, word: str, role: str) -> bool:
        return not word or (_root(word), role) in self._uses

    def _embedded(self, tokens: Sequence[Seen], encoder: Encoder | None) -> Vectors:
        """The meanings of the words seen in training ship with the weights. The encoder gives those of others."""
        rows = [[self._features[name] for name in token.features if name in self._features] for token in tokens]
        starts = np.cumsum([0, *map(len, rows[:-1])])
        states: Vectors = np.add.reduceat(self._weights["by_feature"][np.concatenate(rows)], starts)
        new = list(dict.fromkeys(each.word for each in tokens if each.word and each.word not in self._words))
        for state, token in zip(states, tokens, strict=True):
            if token.word in self._words:
                state += self._weights["by_word"][self._words[token.word]]
            elif encoder and token.word in new[:_MOST_NEW_WORDS] and (meaning := _meaning(token.word, encoder)).any():
                state += self._dense(meaning, "meaning")
        return states

    def _both_ways(self, inputs: Vectors, layer: int) -> Vectors:
        """Both directions advance in one loop. The gates are in the order input, forget, output, then the cell."""
        recurrent = self._weights[f"recurrent{layer}"]
        width = recurrent.shape[1]
        forward, backward = np.split(self._dense(inputs, f"lstm{layer}"), 2, axis=1)
        steps = np.stack([forward, backward[::-1]], axis=1)[:, :, None]
        state = cell = np.zeros((2, 1, width), np.float32)
        states = np.empty((len(inputs), 2, 1, width), np.float32)
        for at, step in enumerate(steps):
            squashed = np.tanh(step + state @ recurrent)
            gates = squashed[..., : 3 * width] * 0.5 + 0.5  # A sigmoid, since these weights are stored halved.
            cell = gates[..., width : 2 * width] * cell + gates[..., :width] * squashed[..., 3 * width :]
            states[at] = state = gates[..., 2 * width :] * np.tanh(cell)
        return np.concatenate([states[:, 0, 0], states[::-1, 1, 0]], axis=1)

    def _dense(self, values: Vectors, name: str) -> Vectors:
        result: Vectors = values @ self._weights[name] + self._weights[f"{name}_bias"]
        return result


@cache
def shipped() -> Network:
    with np.load(WEIGHTS) as saved:
        return Network(saved)


def _root(word: str) -> str:
    return stem(word) if word.isascii() else word


def _meaning(word: str, encoder: Encoder) -> Vectors:
    try:
        return _encoded(word, encoder)
    except TieoutError:  # With no encoder, its spelling and its neighbours still say something.
        return np.zeros(1, np.float32)


@lru_cache(maxsize=4096)
def _encoded(word: str, encoder: Encoder) -> Vectors:
    vector: Vectors = encoder.encode([word])[0]
    return vector


def _softmax(scores: Vectors) -> Vectors:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Vectors = odds / odds.sum(axis=-1, keepdims=True)
    return chances
