"""Student's t, and limma's moderated t and F (Smyth 2004)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, fdtrc, polygamma, stdtr, stdtrit

from genesieve.expression.linear.fit import GroupFit, LinearFit


@dataclass(frozen=True)
class TTest:
    """A t statistic and its degrees of freedom, for each gene."""

    t: np.ndarray
    df: np.ndarray

    @cached_property
    def p(self) -> np.ndarray:
        return 2 * stdtr(self.df, -np.abs(self.t))

    @cached_property
    def q(self) -> np.ndarray:
        return q_values(self.p)


@dataclass(frozen=True)
class Moderated:
    """Each gene's variance, shrunk towards that of similar genes, and its degrees of freedom."""

    variance: np.ndarray
    df: np.ndarray
    prior_df: float

    def standard_error(self, fit: GroupFit) -> np.ndarray:
        return np.sqrt(fit.leverage * self.variance)

    def t_test(self, fit: GroupFit) -> TTest:
        return TTest(fit.difference / self.standard_error(fit), self.df)

    def margin(self, fit: GroupFit) -> np.ndarray:
        """Return half the width of each 95% confidence interval."""
        distinct, where = np.unique(self.df, return_inverse=True)
        return stdtrit(distinct, 0.975)[where] * self.standard_error(fit)

    def f_test(self, fit: LinearFit) -> tuple[np.ndarray, np.ndarray]:
        """Return F and p for all contrasts together."""
        f = fit.explained / fit.explained_df / self.variance
        return f, fdtrc(fit.explained_df, self.df, f)


def q_values(p: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's adjusted p-values, among those that are not NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


@np.errstate(divide="ignore", invalid="ignore")
def student_t(fit: GroupFit) -> TTest:
    """Return Student's t test, which is the paired test for a paired design."""
    return TTest(fit.difference / fit.standard_error, fit.df)


def moderated_t(fit: GroupFit, *, trend: bool = False) -> TTest:
    """Return limma's moderated t; `trend` lets the prior variance follow mean expression."""
    return moderate(fit, trend=trend).t_test(fit)


def moderate(fit: GroupFit | LinearFit, *, trend: bool) -> Moderated:
    """Return the variances of limma's `eBayes`."""
    return shrink(fit.variance, fit.df, spline_basis(fit.mean) if trend else None)


def shrink(
    variance: np.ndarray, df: np.ndarray, basis: np.ndarray | None, *, most_df: float = np.inf
) -> Moderated:
    """Return variances shrunk to a prior whose log follows the (genes, columns) `basis`."""
    usable = np.isfinite(variance)
    prior = np.full(len(variance), np.nan)
    prior_df, prior[usable] = _prior(
        variance[usable], df[usable], None if basis is None else basis[usable], most_df
    )
    posterior = prior + df / (df + prior_df) * (variance - prior)
    return Moderated(posterior, np.minimum(df + prior_df, df[usable].sum()), prior_df)


def _prior(
    variance: np.ndarray, df: np.ndarray, basis: np.ndarray | None, most_df: float
) -> tuple[float, np.ndarray]:
    """Fit a scaled F distribution by the moments of the log variances."""
    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    distinct, where, counts = np.unique(df / 2, return_inverse=True, return_counts=True)
    logs = np.log(variance) - (digamma(distinct) - np.log(distinct))[where]
    columns = np.ones((len(logs), 1)) if basis is None else basis
    centre = columns @ np.linalg.lstsq(columns, logs)[0]
    spread = np.sum((logs - centre) ** 2) / (len(logs) - columns.shape[1])
    excess = spread - np.average(polygamma(1, distinct), weights=counts)
    half = min(_inverse_trigamma(excess) if excess > 1e-12 else np.inf, most_df / 2)
    if np.isinf(half):
        return np.inf, variance.mean() if basis is None else np.exp(centre)
    return 2 * half, np.exp(centre + digamma(half) - np.log(half))


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1 / trigamma, which is nearly straight (Smyth 2004, appendix)."""
    x, step = 0.5 + 1 / value, np.inf
    while abs(step) > 1e-12 * x:
        trigamma = polygamma(1, x)
        step = trigamma * (1 - trigamma / value) / polygamma(2, x)
        x += step
    return float(x)


def spline_basis(level: np.ndarray) -> np.ndarray:
    """Return the natural cubic splines with knots at the level's extremes and thirds."""
    scaled = (level - level.min()) / (np.ptp(level) or 1)
    knots = np.unique(np.quantile(scaled, np.linspace(0, 1, 4)))
    cubes = np.maximum(scaled[:, None] - knots[:-1], 0) ** 3 / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(level)), scaled, cubes[:, :-1] - cubes[:, -1:]])
