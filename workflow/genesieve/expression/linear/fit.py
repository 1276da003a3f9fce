"""Least squares for every gene, with missing values, weights and correlated samples."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr

from genesieve.expression.design import Contrast, Design, indicators
from genesieve.expression.matrices import as_matrix
from genesieve.threads import one_blas_thread, spans

_BLOCK_VALUES = 2**20
_RIDGE = 1e-9


@dataclass(frozen=True)
class GroupFit:
    """One contrast of every gene. The variance of `difference` is ``leverage * variance``."""

    mean: np.ndarray
    difference: np.ndarray
    variance: np.ndarray
    leverage: np.ndarray
    df: np.ndarray

    @property
    def standard_error(self) -> np.ndarray:
        return np.sqrt(self.leverage * self.variance)


@dataclass(frozen=True)
class LinearFit:
    """Every contrast of every gene, with NaN where missing values leave no estimate.

    Attributes
    ----------
    mean, variance, df : (genes,)
    coefficients : (genes, columns of the design)
    estimates, leverages : (genes, contrasts)
    explained : (genes,)
        The sum of squares of all contrasts together, which has `explained_df` degrees of freedom.
    """

    mean: np.ndarray
    coefficients: np.ndarray
    estimates: np.ndarray
    leverages: np.ndarray
    explained: np.ndarray
    variance: np.ndarray
    df: np.ndarray
    explained_df: int

    def contrast(self, index: int) -> GroupFit:
        estimate, leverage = self.estimates[:, index], self.leverages[:, index]
        return GroupFit(self.mean, estimate, self.variance, leverage, self.df)


def fit_groups(values: ArrayLike, design: Design) -> GroupFit:
    """Return the design's first contrast in a (genes, samples) matrix, in which NaN is missing."""
    matrix = as_matrix(values, samples=len(design.matrix), allow_missing=True)
    return fit_linear(matrix, design).contrast(0)


@one_blas_thread()
def fit_linear(
    values: np.ndarray,
    design: Design,
    *,
    weights: np.ndarray | None = None,
    correlation: float = 0.0,
) -> LinearFit:
    """Return the generalised least-squares fit of each row, as limma's `lmFit` gives it.

    Parameters
    ----------
    values : (genes, samples)
        NaN is missing.
    weights : (samples,) or (genes, samples)
        Inverse variances, up to a factor.
    correlation
        Between the samples of one subject.
    """
    roots = np.ones(values.shape[1]) if weights is None else np.sqrt(weights)
    contrasts = np.array([contrast.weights for contrast in design.contrasts])
    tested = _independent_rows(contrasts)
    has_own_design = np.isnan(values).any(axis=1) | (roots.ndim == 2)
    shared, own = np.flatnonzero(~has_own_design), np.flatnonzero(has_own_design)

    def solve(rows: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, ...]:
        """Fit (designs, genes, samples) values, scaled by (designs, 1, samples)."""
        x, y = (whiten(part, scale, design, correlation) for part in (design.matrix.T, rows))
        return _solve(x, y, (scale > 0).sum(axis=2), contrasts, tested)

    parts = [
        solve(values[None, shared[span]], roots[None, None])
        for span in spans(len(shared), _BLOCK_VALUES // values.shape[1] + 1)
    ]
    for span in spans(len(own), _BLOCK_VALUES // design.matrix.size + 1):
        rows = values[own[span], None]
        scale = ~np.isnan(rows) * (roots if roots.ndim == 1 else roots[own[span], None])
        parts.append(solve(np.nan_to_num(rows), scale))
    order = np.argsort(np.concatenate([shared, own]))
    mean = values.mean(axis=1)
    mean[own] = np.nanmean(values[own], axis=1)
    coefficients, estimates, leverages, explained, variance, df = (
        np.concatenate(part)[order] for part in zip(*parts, strict=True)
    )
    return LinearFit(mean, coefficients, estimates, leverages, explained, variance, df, len(tested))


def residuals_of(
    values: np.ndarray, design: Design, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the (genes, samples) values less their fit, with NaN where they are missing."""
    return values - fit_linear(values, design, weights=weights).coefficients @ design.matrix.T


@one_blas_thread()
def without_covariates(values: np.ndarray, design: Design, contrast: Contrast) -> np.ndarray:
    """Return the values with all that the design fits removed, but for the level and a contrast."""
    fit = fit_linear(values, replace(design, contrasts=[contrast]))
    kept = fit.mean[:, None] + np.nan_to_num(fit.estimates) * contrast.side / 2
    return values - fit.coefficients @ design.matrix.T + kept


def whiten(rows: np.ndarray, roots: np.ndarray, design: Design, correlation: float) -> np.ndarray:
    """Return (..., samples) rows made independent and of equal variance across the samples.

    `roots` are the square roots of the weights, and 0 for a missing value.
    """
    scaled = rows * roots
    if not correlation:
        return scaled
    members, observed = indicators(design.subject), roots > 0
    sizes = np.maximum(observed @ members, 1)
    share = 1 - np.sqrt((1 - correlation) / (1 + (sizes - 1) * correlation))
    means = (scaled @ members * share / sizes)[..., design.subject]
    return (scaled - means * observed) / np.sqrt(1 - correlation)


def _independent_rows(contrasts: np.ndarray) -> np.ndarray:
    order = qr(contrasts.T, mode="r", pivoting=True)[1]
    return order[: np.linalg.matrix_rank(contrasts, rtol=1e-8)]


@np.errstate(divide="ignore", invalid="ignore")
def _solve(
    x: np.ndarray, y: np.ndarray, observed: np.ndarray, contrasts: np.ndarray, tested: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Regress (designs, genes, samples) on (designs, columns, samples); return rows for genes."""
    columns, gram = x.shape[1], x @ x.mT
    size = np.trace(gram, axis1=1, axis2=2)[:, None, None] / columns + _RIDGE
    # Missing values can leave some coefficients without data. `unknown` projects on those, which
    # gives a generalised inverse more cheaply than eigenvalues do.
    unknown = _RIDGE * np.linalg.inv(gram / size + _RIDGE * np.eye(columns))
    unknown = unknown @ unknown.mT
    inverse = np.linalg.inv(gram / size + unknown)
    rank = np.rint(columns - np.trace(unknown, axis1=1, axis2=2))[:, None]
    coefficients = y @ x.mT @ (inverse / size)
    residuals = y - coefficients @ x
    squares, df = np.einsum("dgs,dgs->dg", residuals, residuals), observed - rank

    covariance = contrasts @ inverse @ contrasts.T
    leverages = np.diagonal(covariance, axis1=1, axis2=2)[:, None]
    is_lost = (contrasts @ unknown * contrasts).sum(axis=2)[:, None] > _RIDGE * (contrasts**2).sum(
        1
    )
    estimates = np.where(is_lost, np.nan, coefficients @ contrasts.T)
    precision = np.linalg.inv(covariance[:, tested][:, :, tested] / size)
    explained = (estimates[..., tested] @ precision * estimates[..., tested]).sum(axis=2)
    results = (
        coefficients,
        estimates,
        np.broadcast_to(np.where(is_lost, np.nan, leverages / size), estimates.shape),
        explained,
        np.where(df > 0, squares / df, np.nan),
        np.broadcast_to(df, squares.shape),
    )
    return tuple(result.reshape(-1, *result.shape[2:]) for result in results)
