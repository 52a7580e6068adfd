"""The two trained layers: the nearest examples, then a linear classifier over the question's vector and cues."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tieout.agents.router.cues import Cues
from tieout.finance import vocabulary
from tieout.inference.encoder import Encoder, Vectors

WEIGHTS = Path(__file__).with_name("weights.npz")
_FLOOR = 0.85
_MARGIN = 0.1
_VECTOR_SCALE = 3  # Beside the cues, which are 0 or 1, a unit vector's parts would count for too little.


class Classifier(NamedTuple):
    labels: list[str]
    cues: list[str]
    weights: Vectors

    def chances(self, vector: Vectors, cues: Cues) -> dict[str, float]:
        scores = features(vector, cues, self.cues) @ self.weights
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


def features(vector: Vectors, cues: Collection[str], known: Sequence[str]) -> Vectors:
    return np.concatenate([_VECTOR_SCALE * vector, [cue in cues for cue in known], [1]], dtype=np.float32)


def examples() -> dict[str, str]:
    """Each example's label."""
    return {text: label for label, texts in vocabulary.load("routing_examples")["examples"].items() for text in texts}


def nearest(vector: Vectors, encoder: Encoder) -> str | None:
    """The label of the closest example, if it is close, and clearly closer than any of another label."""
    labels, vectors = _embedded_examples(encoder)
    similarity = vectors @ vector
    best = int(similarity.argmax())
    rival = similarity[labels != labels[best]].max()
    return str(labels[best]) if similarity[best] >= max(_FLOOR, rival + _MARGIN) else None


@cache
def classifier() -> Classifier:
    with np.load(WEIGHTS) as saved:
        return Classifier(saved["labels"].tolist(), saved["cues"].tolist(), saved["weights"])


@cache
def _embedded_examples(encoder: Encoder) -> tuple[np.ndarray, Vectors]:
    """Our examples ship embedded, so only those that an operator added are encoded here."""
    with np.load(WEIGHTS) as saved:
        shipped = dict(zip(saved["examples"].tolist(), saved["vectors"], strict=True))
    labelled = examples()
    vectors = np.array(
        [shipped[text] if text in shipped else encoder.encode([text])[0] for text in labelled], np.float32
    )
    return np.array(list(labelled.values())), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
