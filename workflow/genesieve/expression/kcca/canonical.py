"""Ridge CCA of covariance blocks, and its influence functions.

Notation: f and g are the canonical functions, u and v their centred values at a gene, rho their
covariance, under Var f + kappa |f|² = Var g + kappa |g|² = 1. The published influence functions
(Romanazzi 1992; Alam, Fukumizu and Wang 2018) hold at kappa = 0; those here hold for any kappa.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cholesky, eigh, solve, solve_triangular


@dataclass(frozen=True)
class Covariances:
    """Second moments of two views' features, with no ridge."""

    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray

    def swapped(self) -> "Covariances":
        return Covariances(self.yy, self.xy.T, self.xx)


@dataclass(frozen=True)
class CanonicalPair:
    """The leading correlations, and the first pair of functions as feature coefficients."""

    correlations: np.ndarray
    f: np.ndarray
    g: np.ndarray
    kappa: float

    def swapped(self) -> "CanonicalPair":
        return CanonicalPair(self.correlations, self.g, self.f, self.kappa)

    def published_influence(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return each gene's influence on rho², as if kappa were 0."""
        rho = self.correlations[0]
        return 2 * rho * u * v - rho**2 * (u**2 + v**2)

    def influence(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return each gene's exact influence on rho²."""
        penalty = self.kappa * (self.f @ self.f + self.g @ self.g)
        return self.published_influence(u, v) - self.correlations[0] ** 2 * penalty


def _with_ridge(covariance: np.ndarray, kappa: float) -> np.ndarray:
    ridged = covariance.copy()
    ridged[np.diag_indices_from(ridged)] += kappa
    return ridged


def solve_cca(covariances: Covariances, *, kappa: float, n_correlations: int = 2) -> CanonicalPair:
    """Return the first canonical pair, with at most `n_correlations` correlations."""
    x_root, y_root = (
        cholesky(_with_ridge(block, kappa).T, overwrite_a=True, check_finite=False)
        for block in (covariances.xx, covariances.yy)
    )
    divide = partial(solve_triangular, check_finite=False)
    coherence = divide(x_root, divide(y_root, covariances.xy.T, trans="T").T, trans="T")
    size, count = len(coherence), min(n_correlations, *coherence.shape)
    squared, vectors = eigh(
        coherence @ coherence.T, subset_by_index=(size - count, size - 1), check_finite=False
    )
    correlations = np.sqrt(np.maximum(squared[::-1], 0))
    left = vectors[:, -1]
    right = left @ coherence / correlations[0]
    return CanonicalPair(correlations, divide(x_root, left), divide(y_root, right), kappa)


def function_influence(
    covariances: Covariances, pair: CanonicalPair, phi: np.ndarray, psi: np.ndarray
) -> np.ndarray:
    """Return the exact influence on f's coefficients, of shape (x features, genes).

    `phi` and `psi` hold the genes' centred features in columns. Swap everything to get g's.
    """
    f, g, kappa, rho = pair.f, pair.g, pair.kappa, pair.correlations[0]
    u, v = f @ phi, g @ psi
    xx = _with_ridge(covariances.xx, kappa)
    regression = solve(_with_ridge(covariances.yy, kappa), covariances.xy.T, assume_a="pos").T
    squared, functions = eigh(regression @ covariances.xy.T, xx)
    others = functions[:, :-1]
    resolvent = (others / (squared[:-1] - rho**2)) @ others.T
    push = (
        kappa * (rho * regression @ g + rho**2 * f)[:, None]
        - rho * (v - rho * u) * phi
        - (u - rho * v) * (regression @ psi)
    )
    return resolvent @ push + np.outer(f, 1 - u**2 - kappa * f @ f) / 2
