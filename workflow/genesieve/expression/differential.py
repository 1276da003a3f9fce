"""The t test, SAM and limma's moderated t, paired or not, with missing values left out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import digamma, polygamma, stdtr
from scipy.stats import false_discovery_control

from genesieve.expression.blocks import gene_blocks
from genesieve.expression.design import Design, centre_within
from genesieve.expression.matrices import as_matrix

_SAM_SEARCH_GENES = 500


class TTest(NamedTuple):
    """A t statistic and its degrees of freedom, per gene."""

    t: np.ndarray
    df: np.ndarray

    @property
    def p(self) -> np.ndarray:
        return 2 * stdtr(self.df, -np.abs(self.t))

    @property
    def q(self) -> np.ndarray:
        """Benjamini-Hochberg adjusted p-values, among the genes that could be tested."""
        adjusted = self.p
        tested = ~np.isnan(adjusted)
        adjusted[tested] = false_discovery_control(adjusted[tested])
        return adjusted


@dataclass(frozen=True)
class GroupFit:
    """Per gene, the least-squares fit of `value ~ block + group`.

    The variance of `difference` (second group minus first) is `leverage * variance`.
    """

    mean: np.ndarray
    difference: np.ndarray
    variance: np.ndarray
    leverage: np.ndarray
    df: np.ndarray

    @property
    def standard_error(self) -> np.ndarray:
        return np.sqrt(self.leverage * self.variance)


def fit_groups(values: ArrayLike, design: Design) -> GroupFit:
    """Fit every row of a (genes, samples) matrix, in which NaN is missing."""
    matrix = as_matrix(values, samples=len(design.second), allow_missing=True)
    parts = [_fit_block(matrix[genes], design) for genes in gene_blocks(len(matrix))]
    return GroupFit(*np.hstack(parts))


@np.errstate(divide="ignore", invalid="ignore")
def _fit_block(values: np.ndarray, design: Design) -> np.ndarray:
    observed = ~np.isnan(values)
    label = np.nan_to_num(centre_within(np.where(observed, design.second, np.nan), design.block))
    centred = np.nan_to_num(centre_within(values, design.block))
    information = np.einsum("ij,ij->i", label, label)
    difference = np.einsum("ij,ij->i", label, centred) / information
    residual = centred - difference[:, None] * label
    # Each block that was observed costs a degree of freedom, and so does the difference.
    order = np.argsort(design.block)
    starts = np.flatnonzero(np.diff(design.block[order], prepend=-1))
    blocks = np.logical_or.reduceat(observed[:, order], starts, axis=1).sum(axis=1)
    df = observed.sum(axis=1) - blocks - 1
    variance = np.where(df > 0, np.einsum("ij,ij->i", residual, residual) / df, np.nan)
    return np.array([np.nanmean(values, axis=1), difference, variance, 1 / information, df])


@np.errstate(divide="ignore", invalid="ignore")
def student_t(fit: GroupFit) -> TTest:
    """Student's t test, which is the paired test for a paired design."""
    return TTest(fit.difference / fit.standard_error, fit.df)


def moderated_t(fit: GroupFit, *, trend: bool = False) -> TTest:
    """limma's eBayes (Smyth 2004); `trend` lets the prior variance follow mean expression."""
    usable = np.isfinite(fit.variance)
    prior = np.full(len(usable), np.nan)
    level = fit.mean[usable] if trend else None
    prior_df, prior[usable] = _variance_prior(fit.variance[usable], fit.df[usable], level)
    shrinkage = fit.df / (fit.df + prior_df)
    posterior = prior + shrinkage * (fit.variance - prior)
    df = np.minimum(fit.df + prior_df, fit.df[usable].sum())
    return TTest(fit.difference / np.sqrt(fit.leverage * posterior), df)


def _variance_prior(
    variance: np.ndarray, df: np.ndarray, level: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """Fit a scaled F distribution by the moments of the log variances."""
    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    logs = np.log(variance) - digamma(df / 2) + np.log(df / 2)
    basis = np.ones((len(logs), 1)) if level is None else _spline_basis(level)
    centre = basis @ np.linalg.lstsq(basis, logs)[0]
    spread = np.sum((logs - centre) ** 2) / (len(logs) - basis.shape[1])
    distinct, counts = np.unique(df, return_counts=True)
    excess = spread - np.average(polygamma(1, distinct / 2), weights=counts)
    if excess <= 1e-12:
        return np.inf, variance.mean() if level is None else np.exp(centre)
    # 1/x < trigamma(x) < 1/x + 1/x², which brackets the root.
    half = brentq(lambda x: polygamma(1, x) - excess, 0.5 / excess, 2 / excess + 2, xtol=1e-14)
    return 2 * half, np.exp(centre + digamma(half) - np.log(half))


def _spline_basis(level: np.ndarray) -> np.ndarray:
    knots = np.unique(np.quantile(level, np.linspace(0, 1, 4)))
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(level)


def sam_d(fit: GroupFit) -> np.ndarray:
    """SAM's relative difference (Tusher, Tibshirani and Chu 2001), with samr's choice of s0."""
    error = fit.standard_error
    usable = np.isfinite(error)
    return fit.difference / (error + _sam_offset(fit.difference[usable], error[usable]))


@np.errstate(divide="ignore", invalid="ignore")
def _sam_offset(difference: np.ndarray, error: np.ndarray) -> float:
    """Choose the offset under which the spread of d depends least on the standard error."""
    if len(error) < _SAM_SEARCH_GENES:
        return float(np.quantile(error, 0.05))
    shares = np.linspace(0, 1, 21)
    offsets = np.quantile(error, shares) * (shares > 0)
    order = np.argsort(error)
    difference, error = difference[order], error[order]
    edges = np.quantile(error, np.arange(1, 101) * 0.01)
    ends = np.unique(np.searchsorted(error, edges, side="right"))
    sizes = np.diff(ends, prepend=0)
    spreads = []
    for size in np.unique(sizes):
        bins = ends[sizes == size, None] - size + np.arange(size)
        d = difference[bins] / (error[bins] + offsets[:, None, None])
        spreads.append(np.median(np.abs(d - np.median(d, axis=2, keepdims=True)), axis=2))
    spread = np.hstack(spreads)
    variation = np.nan_to_num(spread.std(axis=1) / spread.mean(axis=1), nan=np.inf)
    return float(
        np.quantile(error[error > 0] if error.any() else error, shares[variation.argmin()])
    )


@np.errstate(divide="ignore", invalid="ignore")
def welch_t(values: np.ndarray, second: np.ndarray) -> TTest:
    """Welch's test of complete values, which allows the groups different variances."""
    groups = values[:, ~second], values[:, second]
    x, y = (group.var(axis=1, ddof=1) / group.shape[1] for group in groups)
    df = (x + y) ** 2 / (x**2 / (groups[0].shape[1] - 1) + y**2 / (groups[1].shape[1] - 1))
    return TTest((groups[1].mean(axis=1) - groups[0].mean(axis=1)) / np.sqrt(x + y), df)
