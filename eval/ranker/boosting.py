"""Fitting boosted trees with LightGBM, and turning them into the arrays that the product reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from tieout.agents.planner.ranker.forest import Forest

_COMMON = {
    "num_threads": 1,
    "verbose": -1,
    "deterministic": True,
    "force_row_wise": True,
    "seed": 0,
    "max_bin": 31,
    "use_missing": False,
}


@dataclass(frozen=True)
class Rows:
    """Feature rows of many questions, each question's together."""

    names: Sequence[str]
    table: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    question: np.ndarray

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(self.names, self.table[kept], self.labels[kept], self.weights[kept], self.question[kept])


def listwise(rows: Rows) -> Callable[[np.ndarray, Any], tuple[np.ndarray, np.ndarray]]:
    """The gradient of -log P(any right candidate). "None of these" scores 0, and is right when nothing else is."""
    _, question = np.unique(rows.question, return_inverse=True)

    def objective(scores: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        weights = np.exp(scores)
        chance = weights / (1 + np.bincount(question, weights))[question]
        right = weights * rows.labels
        target = right / (np.bincount(question, right) + 1e-30)[question]
        return (chance - target) * rows.weights, (chance * (1 - chance) + 1e-6) * rows.weights

    return objective


def fit(rows: Rows, settings: dict[str, Any], start: np.ndarray | None = None) -> lightgbm.Booster:
    settings = _COMMON | settings
    rising, falling = settings.pop("rising", ()), settings.pop("falling", ())
    settings["monotone_constraints"] = [(name in rising) - (name in falling) for name in rows.names]
    ranks = settings["objective"] == "listwise"
    if ranks:
        settings["objective"] = listwise(rows)
    data = lightgbm.Dataset(rows.table, rows.labels, weight=None if ranks else rows.weights, init_score=start)
    return lightgbm.train(settings, data)


def export(booster: lightgbm.Booster, names: Sequence[str]) -> Forest:
    nodes = [(tree["tree_structure"], 0) for tree in booster.dump_model()["tree_info"]]
    roots, children = range(len(nodes)), []
    for at, (node, depth) in enumerate(nodes):  # Grows as it goes: breadth first.
        children.append(at if "leaf_value" in node else len(nodes))
        if "leaf_value" not in node:
            nodes += [(node["left_child"], depth + 1), (node["right_child"], depth + 1)]
    return Forest(
        names=np.array(names),
        roots=np.array(roots, np.int32),
        feature=np.array([node.get("split_feature", 0) for node, _ in nodes], np.int32),
        threshold=np.array([node.get("threshold", np.inf) for node, _ in nodes], np.float32),
        child=np.array(children, np.int32),
        value=np.array([node.get("leaf_value", 0) for node, _ in nodes], np.float32),
        depth=np.array(max(depth for _, depth in nodes), np.int32),
    )
