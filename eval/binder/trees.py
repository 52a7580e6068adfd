"""Fits the ranker and its calibration with LightGBM, and turns the trees into arrays."""

from collections.abc import Sequence

import lightgbm
import numpy as np

from eval.binder.cases import Listed
from tieout.agents.binder.learned.forest import Forest

_COMMON = {"verbosity": -1, "num_threads": 1, "seed": 0, "deterministic": True, "force_col_wise": True, "max_bin": 63}
_RANKER = {
    "learning_rate": 0.1,
    "num_leaves": 31,
    "feature_fraction": 0.3,
    "lambda_l2": 20,
    "min_sum_hessian_in_leaf": 3,
}
_CALIBRATOR = {"learning_rate": 0.03, "num_leaves": 6, "feature_fraction": 0.4, "lambda_l2": 10, "min_data_in_leaf": 40}
_RANKER_TREES, _CALIBRATOR_TREES = 250, 250
_WEIGHTS = {"sets": 3, "written": 3, "lines": 1.5}


def ranker(lists: Sequence[Listed]) -> Forest:
    """A softmax over each shortlist and "none of these", whose score is 0. Any print of the gold figure will do."""
    sizes = [len(each.facts) for each in lists]
    starts, gold = np.cumsum([0, *sizes[:-1]]), np.concatenate([each.is_gold for each in lists])
    weights = np.repeat([_WEIGHTS.get(each.read.example.source, 1) for each in lists], sizes)

    def objective(scores: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(scores)
        chances = odds / np.repeat(1 + np.add.reduceat(odds, starts), sizes)
        wanted = odds * gold / np.repeat(np.add.reduceat(odds * gold, starts) + 1e-30, sizes)
        return weights * (chances - wanted), weights * chances * (1 - chances)

    data = lightgbm.Dataset(np.vstack([each.table for each in lists]), gold, params=_COMMON)
    return _as_arrays(lightgbm.train(_COMMON | _RANKER | {"objective": objective}, data, _RANKER_TREES))


def calibrator(table: np.ndarray, is_right: np.ndarray) -> Forest:
    """It may only grow surer with the first figure's chance and lead, and less sure with that of the second or none."""
    rising = [1, -1, -1, 1, *[0] * (table.shape[1] - 4)]
    settings = _COMMON | _CALIBRATOR | {"objective": "binary", "monotone_constraints": rising}
    return _as_arrays(lightgbm.train(settings, lightgbm.Dataset(table, is_right, params=_COMMON), _CALIBRATOR_TREES))


def _as_arrays(booster: lightgbm.Booster) -> Forest:
    nodes: list[tuple] = []

    def add(node: dict) -> int:
        at = len(nodes)
        nodes.append((0, 0, (at, at), node.get("leaf_value", 0)))
        if "split_feature" in node:
            nodes[at] = node["split_feature"], node["threshold"], (add(node["left_child"]), add(node["right_child"])), 0
        return at

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    kinds = np.int16, np.float32, np.int32, np.float32
    return Forest(np.array(roots, np.int32), *map(np.array, zip(*nodes, strict=True), kinds))
