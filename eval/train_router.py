"""Trains the router's classifier and embeds its examples: `python -m eval.train_router DATA`.

DATA holds the `tatqa` and `finqa` sets. Questions on their training documents teach it how varied real questions are.
"""

import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from eval.accuracy.cases import read_lines
from eval.splits import is_test
from tieout.agents.router import cues, learned
from tieout.agents.understanding import understand
from tieout.domain.document import Document, Profile, State
from tieout.domain.period import Period
from tieout.domain.query import Query
from tieout.inference.encoder import Encoder

NOW = datetime(2025, 9, 1, tzinfo=UTC)
COMPANIES = ("Harlowe Freight", "Tamsin Tools", "Norvale Energy", "Norvale Foods", "澄川医疗", "澄川科技", "青岚股份")
DOCUMENTS = [Document(name, name, State.EFFECTIVE, NOW, NOW, Profile(name, period=Period(2024))) for name in COMPANIES]
PUBLIC_WEIGHT = 0.15
PENALTY = 8e-4
STEPS = 400


def parse(text: str) -> Query:
    return replace(understand(text, DOCUMENTS, {}, NOW, None), choices=())


def public_questions(data: Path) -> dict[str, list[str]]:
    """Each with the routes it may have. The sets do not label routes, but the kind of answer narrows them."""
    questions = {}
    for row in (*read_lines(data / "tatqa/questions.jsonl"), *read_lines(data / "finqa/questions.jsonl")):
        if is_test(row["documents"][0], row["company"]):
            continue
        if row["kind"] == "number":
            routes = ["calculation"] if row["derivation"] or row["company"] else ["fact"]
        else:
            routes = ["passage"] if row["answer_from"] == "text" else ["fact", "comparison", "trend", "passage"]
        questions[row["question"]] = routes
    return questions


def fit(features: np.ndarray, allowed: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Softmax regression, by gradient descent with momentum, on the chance of any of each row's allowed labels."""
    weights = np.zeros((features.shape[1], allowed.shape[1]), np.float32)
    velocity = np.zeros_like(weights)
    share = (importance / importance.sum())[:, None].astype(np.float32)
    for _ in range(STEPS):
        scores = features @ weights
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        wanted = odds * allowed
        error = odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True)
        velocity = 0.95 * velocity - (features.T @ (error * share) + PENALTY * weights)
        weights += velocity
    return weights


def train(examples: dict[str, str], public: dict[str, list[str]], encoder: Encoder, target: Path) -> None:
    routes = {**public, **{text: [label] for text, label in examples.items()}}
    labels = sorted(set(examples.values()))
    found, asked = zip(*(cues.read(parse(text)) for text in routes), strict=True)
    known = sorted(set().union(*found))
    vectors = encoder.encode(asked)
    features = np.array([learned.features(*row, known) for row in zip(vectors, found, strict=True)])
    allowed = np.array([[label in each for label in labels] for each in routes.values()], np.float32)
    is_example = np.array([text in examples for text in routes])
    np.savez_compressed(
        target,
        labels=labels,
        cues=known,
        weights=fit(features, allowed, np.where(is_example, 1, PUBLIC_WEIGHT)),
        examples=[text for text in routes if text in examples],
        vectors=np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)[is_example],
    )


if __name__ == "__main__":
    models = user_cache_path("tieout") / "models"
    train(learned.examples(), public_questions(Path(sys.argv[1])), Encoder(models), learned.WEIGHTS)
