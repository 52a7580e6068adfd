"""Fitting a `Scorer`: its trees with LightGBM and its network with Adam, on the same loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from tieout.agents.planner.ranker.model import sigmoid
from tieout.agents.planner.ranker.scorer import Scorer, squashed

_TREES = {"num_threads": 1, "verbose": -1, "deterministic": True, "force_row_wise": True, "seed": 0, "max_bin": 31}
_BATCH, _RATE, _DECAY, _WARM_UP = 32, 0.004, 0.4, 20


class Rows(NamedTuple):
    """Feature rows of many questions, each question's together."""

    table: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    question: np.ndarray
    start: np.ndarray
    """The score that the model's own is added to."""

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(*(column[kept] for column in self))


def pointwise(rows: Rows, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's chance, and what it should have been."""
    return sigmoid(scores + rows.start), rows.labels


def listwise(rows: Rows, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For -log P(any right candidate). "None of these" scores 0, and is right when nothing else is."""
    weights = np.exp(scores.astype(float))
    right = weights * rows.labels
    every, every_right = (np.bincount(rows.question, each)[rows.question] for each in (weights, right))
    return weights / (1 + every), right / (every_right + 1e-30)


@dataclass(frozen=True)
class Recipe:
    loss: Callable[[Rows, np.ndarray], tuple[np.ndarray, np.ndarray]]
    trees: dict[str, Any]
    """LightGBM's parameters."""
    units: int
    epochs: int
    dropout: float
    rising: Sequence[str] = ()
    falling: Sequence[str] = ()
    """Features with which the trees' score may only rise, or only fall."""


def fit(rows: Rows, names: Sequence[str], recipe: Recipe) -> Scorer:
    return Scorer(np.array(names), *_flatten(_boost(rows, names, recipe)), *_network(rows, recipe))


def _boost(rows: Rows, names: Sequence[str], recipe: Recipe) -> lightgbm.Booster:
    def objective(scores: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        chance, target = recipe.loss(rows, scores)
        return (chance - target) * rows.weights, (chance * (1 - chance) + 1e-6) * rows.weights

    monotone = [(name in recipe.rising) - (name in recipe.falling) for name in names]
    settings = _TREES | recipe.trees | {"objective": objective, "monotone_constraints": monotone}
    return lightgbm.train(settings, lightgbm.Dataset(rows.table, rows.labels))


def _flatten(booster: lightgbm.Booster) -> tuple[np.ndarray, ...]:
    nodes = [(tree["tree_structure"], 0) for tree in booster.dump_model()["tree_info"]]
    roots, children = range(len(nodes)), []
    for at, (node, depth) in enumerate(nodes):  # It grows as it is walked: breadth first.
        children.append(at if "leaf_value" in node else len(nodes))
        if "leaf_value" not in node:
            nodes += [(node["left_child"], depth + 1), (node["right_child"], depth + 1)]
    return (
        np.array(roots, np.int32),
        np.array([node.get("split_feature", 0) for node, _ in nodes], np.int32),
        np.array([node.get("threshold", np.inf) for node, _ in nodes], np.float32),
        np.array(children, np.int32),
        np.array([node.get("leaf_value", 0) for node, _ in nodes], np.float32),
        np.array(max(depth for _, depth in nodes), np.int32),
    )


def _network(rows: Rows, recipe: Recipe) -> tuple[np.ndarray, ...]:
    table = squashed(rows.table)
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.15
    rows = rows._replace(table=(table - mean) / spread)
    chance = np.random.default_rng(0)
    shapes = (table.shape[1], recipe.units), recipe.units, recipe.units, 1
    parameters = [chance.standard_normal(shape, np.float32) * 0.05 for shape in shapes]
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
    questions = np.split(np.arange(len(table)), np.flatnonzero(np.diff(rows.question)) + 1)
    order = np.concatenate([chance.permutation(len(questions)) for _ in range(recipe.epochs)])
    batches = np.array_split(order, len(order) // _BATCH + 1)
    for step, batch in enumerate(batches, 1):
        lengths = [len(questions[each]) for each in batch]
        some = rows.where(np.concatenate([questions[each] for each in batch]))
        # One mask for a whole question, so that its rows stay comparable.
        kept = chance.random((len(batch), table.shape[1])) > recipe.dropout
        masked = some.table * np.repeat(kept, lengths, axis=0) / np.float32(1 - recipe.dropout)
        some = some._replace(table=masked, question=np.repeat(np.arange(len(batch)), lengths))
        rate = _RATE * min(step / _WARM_UP, 1 - step / len(batches))
        for each, (first, second), slope in zip(parameters, moments, _slopes(some, parameters, recipe), strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            each -= rate * (first / (np.sqrt(second) + 1e-6) + _DECAY * each * (each.size > 1))
    hidden, hidden_bias, *output = parameters
    return hidden / spread[:, None], hidden_bias - mean / spread @ hidden, *output


def _slopes(rows: Rows, parameters: Sequence[np.ndarray], recipe: Recipe) -> tuple[np.ndarray, ...]:
    hidden, hidden_bias, output, output_bias = parameters
    active = np.maximum(rows.table @ hidden + hidden_bias, 0)
    chance, target = recipe.loss(rows, active @ output + output_bias)
    error = ((chance - target) * rows.weights).round(8).astype(np.float32)  # Subnormal numbers are slow.
    back = np.outer(error, output) * (active > 0)
    return rows.table.T @ back, back.sum(axis=0), active.T @ error, error.sum(keepdims=True)
