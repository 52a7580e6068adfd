"""Fits the weights that turn a reading's odds into a confidence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_STEPS, _FOLDS = 30, 10


def fitted(signs: NDArray[np.float64], is_right: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A logistic regression with a ridge, by Newton's method."""
    weights = np.zeros(signs.shape[1])
    for _ in range(_STEPS):
        chances = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * (chances * (1 - chances))) @ signs + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, signs.T @ (chances - is_right) + weights)
    return weights


def cross_validated(signs: NDArray[np.float64], is_right: NDArray[np.bool_]) -> Sequence[float]:
    """Each row's confidence, by weights that were fitted without it."""
    folds, scores = np.arange(len(signs)) % _FOLDS, np.zeros(len(signs))
    for fold in range(_FOLDS):
        scores[folds == fold] = signs[folds == fold] @ fitted(signs[folds != fold], is_right[folds != fold])
    return list(1 / (1 + np.exp(-scores)))
