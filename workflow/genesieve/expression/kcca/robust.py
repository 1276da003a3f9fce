"""Weights for robust kernel CCA, by kernelised reweighted least squares (Alam et al. 2018)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_MAX_PASSES = 100
_TOLERANCE = 1e-8


class GeneWeights(NamedTuple):
    """Weights, each summing to 1, for the two views' means and for the covariances."""

    x: np.ndarray
    y: np.ndarray
    joint: np.ndarray


def _huber(distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    a = np.median(distance)
    loss = np.where(distance <= a, distance**2 / 2, a * distance - a**2 / 2)
    return np.minimum(1, a / distance), loss


def _hampel(distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    a, b, c = np.quantile(distance, [0.5, 0.75, 0.85])
    weight, loss = _huber(distance)
    descent = np.interp(distance, [b, c], [1, 0])
    tail = a * (b + c - a) / 2 - a * (c - b) * descent**2 / 2
    return weight * descent, np.where(distance <= b, loss, tail)


LOSSES = {"huber": _huber, "hampel": _hampel}


def _reweight(
    diagonal: np.ndarray, gram_times: Callable[[np.ndarray], np.ndarray], loss: str
) -> np.ndarray:
    """Return the weights of the robust mean in the feature space of a Gram matrix."""
    weights = np.full(len(diagonal), 1 / len(diagonal))
    previous = np.inf
    for _ in range(_MAX_PASSES):
        towards_mean = gram_times(weights)
        squared = diagonal - 2 * towards_mean + weights @ towards_mean
        weights, losses = LOSSES[loss](np.sqrt(np.maximum(squared, np.finfo(float).tiny)))
        weights /= weights.sum()
        if abs(previous - losses.mean()) < _TOLERANCE * losses.mean():
            break
        previous = losses.mean()
    return weights


def _robust_centre(features: np.ndarray, loss: str) -> tuple[np.ndarray, np.ndarray]:
    diagonal = np.einsum("ij,ij->j", features, features)
    weights = _reweight(diagonal, lambda w: features @ w @ features, loss)
    return weights, features - (features @ weights)[:, None]


def robust_weights(x_features: np.ndarray, y_features: np.ndarray, *, loss: str) -> GeneWeights:
    """Weigh genes, given each view's (rank, genes) features."""
    (x_weights, x), (y_weights, y) = (_robust_centre(f, loss) for f in (x_features, y_features))

    def product_gram_times(weights: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", x, ((x * weights) @ y.T) @ y)

    diagonal = np.einsum("ij,ij->j", x, x) * np.einsum("ij,ij->j", y, y)
    return GeneWeights(x_weights, y_weights, _reweight(diagonal, product_gram_times, loss))
