"""Trains the router's classifier and embeds its examples: `python -m eval.train_router DATA`.

DATA holds the `tatqa` and `finqa` sets. Questions on their training documents teach it how varied real questions are.
"""

import sys
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path
from scipy.sparse import csr_matrix

from eval.accuracy.cases import read_lines
from eval.splits import is_test
from tieout.agents.router import cues, learned, rules
from tieout.agents.understanding import understand
from tieout.domain.document import Document, Profile, State
from tieout.domain.period import Period
from tieout.domain.question import Question
from tieout.inference.encoder import Encoder

NOW = datetime(2025, 9, 1, tzinfo=UTC)
COMPANIES = ("Harlowe Freight", "Tamsin Tools", "Norvale Energy", "Norvale Foods", "澄川医疗", "澄川科技", "青岚股份")
DOCUMENTS = [Document(name, name, State.EFFECTIVE, NOW, NOW, Profile(name, period=Period(2024))) for name in COMPANIES]
SETS = Path(__file__).with_name("sets")
TUNING_SETS = ("samples", "zh_dev", "en_dev")
PUBLIC_WEIGHT = 0.15
PENALTY = 2e-4
STEPS = 150
LEAST_COUNT = 2
# The larger a feature, the less its weight is penalised.
VECTOR_SCALE = 4
SIGN_SCALES = {"@": 1.0, "&": 0.35}
WORD_SCALE = 0.7


class Row(NamedTuple):
    text: str
    asked: str
    signs: set[str]
    routes: list[str]
    importance: float


def parse(text: str, documents: list[Document]) -> Question:
    return replace(understand(text, documents, {}, NOW, None), choices=())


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


def own_questions() -> dict[str, list[str]]:
    """From the tuning sets. Whether a figure is printed or computed depends on the report, so either will do."""
    rows = [row for name in TUNING_SETS for row in read_lines(SETS / name / "questions.jsonl") if not row["history"]]
    figures = ["fact", "calculation"]
    return {
        row["question"]: figures if row["route"] in figures else [row["route"]]
        for row in rows
        if row["route"] not in ("refuse", "chat", "clarify")
    }


def fit(dense: np.ndarray, sparse: csr_matrix, allowed: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Softmax regression, by gradient descent with momentum, on the chance of any of each row's allowed labels."""
    width = dense.shape[1]
    weights = np.zeros((width + sparse.shape[1], allowed.shape[1]), np.float32)
    velocity = np.zeros_like(weights)
    share = (importance / importance.sum())[:, None].astype(np.float32)
    for _ in range(STEPS):
        scores = dense @ weights[:width] + sparse @ weights[width:]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        wanted = odds * allowed
        error = share * (odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True))
        velocity = 0.93 * velocity - 2 * (np.vstack([dense.T @ error, sparse.T @ error]) + PENALTY * weights)
        weights += velocity
    return weights


def read(text: str, routes: list[str], importance: float) -> list[Row]:
    """Once with its company known and once without, as it would be asked in an empty workspace."""
    rows = []
    for found, asked in dict.fromkeys(cues.read(parse(text, documents)) for documents in (DOCUMENTS, [])):
        rows.append(Row(text, asked, learned.signs(asked, found, rules.decide(found)[0]), routes, importance))
    # The cues were written with the examples in view, and will miss more in new questions: so learn to do without.
    rows.append(rows[-1]._replace(signs={sign for sign in rows[-1].signs if sign[0] not in SIGN_SCALES}))
    return [row._replace(importance=importance / len(rows)) for row in rows]


def read_all(examples: dict[str, str], public: dict[str, list[str]]) -> list[Row]:
    labelled = own_questions() | {text: [label] for text, label in examples.items()}
    ours = [row for text, routes in labelled.items() for row in read(text, routes, 1)]
    return ours + [row for text, routes in public.items() for row in read(text, routes, PUBLIC_WEIGHT)]


def train(rows: list[Row], examples: dict[str, str], encoder: Encoder, target: Path) -> None:
    labels = sorted(set(examples.values()))
    counts = Counter(sign for sign, _ in {(sign, row.text) for row in rows for sign in row.signs})
    known = {sign: at for at, sign in enumerate(sorted(sign for sign in counts if counts[sign] >= LEAST_COUNT))}
    scales = np.array([SIGN_SCALES.get(sign[0], WORD_SCALE) for sign in known], np.float32)
    at, column = np.array([(at, known[sign]) for at, row in enumerate(rows) for sign in row.signs if sign in known]).T
    vectors = encoder.encode([row.asked for row in rows])
    weights = fit(
        VECTOR_SCALE * vectors,
        csr_matrix((scales[column], (at, column)), shape=(len(rows), len(known))),
        np.array([[label in row.routes for label in labels] for row in rows], np.float32),
        np.array([row.importance for row in rows]),
    )
    by_vector, by_sign = np.split(weights, [vectors.shape[1]])
    shipped = {row.text: vector for row, vector in zip(rows, vectors, strict=True) if row.text in examples}
    np.savez_compressed(
        target,
        labels=labels,
        signs=list(known),
        by_vector=VECTOR_SCALE * by_vector,
        by_sign=(np.rint(128 * by_sign * scales[:, None]) / 128).astype(np.float16),  # Coarse numbers compress well.
        examples=list(shipped),
        vectors=np.array([np.rint(7 * each / np.abs(each).max()) for each in shipped.values()], np.int8),
    )


if __name__ == "__main__":
    examples, models = learned.examples(), user_cache_path("tieout") / "models"
    train(read_all(examples, public_questions(Path(sys.argv[1]))), examples, Encoder(models), learned.WEIGHTS)
