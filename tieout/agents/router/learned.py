"""The two trained layers: the nearest examples, then a linear classifier over the question's vector, cues and words."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tieout.agents.router.cues import Cues
from tieout.domain.question import Routing
from tieout.finance import vocabulary
from tieout.finance.words import HANZI, stem
from tieout.inference.encoder import Encoder, Vectors

WEIGHTS = Path(__file__).with_name("weights.npz")
_FLOOR = 0.85
_MARGIN = 0.1
_EVERYWHERE = {"filler", "doubt", "op_value", "qualified", "business"}
_TOKEN = re.compile(f"[{HANZI}]|[a-z]+|[0-9]+")


class Classifier(NamedTuple):
    labels: list[str]
    by_vector: Vectors
    by_sign: dict[str, Vectors]

    def chances(self, vector: Vectors, signs: Iterable[str]) -> dict[str, float]:
        scores = sum((self.by_sign[sign] for sign in sorted(signs) if sign in self.by_sign), vector @ self.by_vector)
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


def signs(text: str, cues: Cues, ruled: Routing | None) -> set[str]:
    """The cues alone (@) and in pairs (&), the rules' route, and the words or hanzi alone and in pairs."""
    tokens = ["#" * min(len(each), 4) if each.isdigit() else stem(each) for each in _TOKEN.findall(text)]
    return {
        f"@ruled {ruled.route if ruled else None}",
        *(f"@{cue}" for cue in cues),
        *(f"&{first} {second}" for first, second in combinations(sorted(cues - _EVERYWHERE), 2)),
        *tokens,
        *map(" ".join, pairwise(["^", *tokens, "$"])),
    }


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
        by_sign = dict(zip(saved["signs"].tolist(), saved["by_sign"].astype(np.float32), strict=True))
        return Classifier(saved["labels"].tolist(), saved["by_vector"], by_sign)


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
