"""The recommended list: the adjusted test's, unless adjustment has removed a real difference."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import chdtri

from genesieve.expression.design import ConfoundedError, Design, indicators
from genesieve.expression.linear.adjusted import MAX_SAMPLES, AdjustedTest
from genesieve.expression.linear.fit import fit_linear, residuals_of
from genesieve.expression.linear.moderation import moderate, q_values
from genesieve.expression.linear.subjects import lies_between_subjects, subject_means
from genesieve.threads import one_blas_thread

# The lists are compared at one rate, so that q-values do not depend on where a user cuts them.
_SWITCH_RATE = 0.05
_CHANCE_GENES = 5
# By the share of their differences that the lost genes keep: how much longer limma's list may be.
_ACCEPTED_LOSSES = ((0.3, 3), (0.8, 1.5), (np.inf, 1.1))
_WIDESPREAD = 0.25
_LEAST_UNCHANGED = 0.5
_WEAK_CORRELATION = 0.1


class Method(StrEnum):
    ADJUSTED = "adjusted"
    TREND = "limma-trend"


@dataclass(frozen=True)
class Recommended:
    """One contrast's p- and q-values by the chosen `method`, and the q-values of both methods."""

    method: Method
    p: np.ndarray
    q: np.ndarray
    adjusted_q: np.ndarray
    trend_q: np.ndarray


def recommend(values: np.ndarray, design: Design, *, correlation: float) -> list[Recommended]:
    """Return the recommended test of each contrast in (genes, samples) normalised logs.

    `correlation` is that between a subject's samples.
    """
    weights = np.ones(values.shape[1])
    if correlation > _WEAK_CORRELATION and lies_between_subjects(design):
        # One correlation for all genes overrates those whose own is higher; means need none.
        try:
            means, averaged = subject_means(values, design)
        except ConfoundedError:
            averaged = design
        if averaged is not design and averaged.residual_df:
            weights = 1 / (correlation + (1 - correlation) / np.bincount(design.subject))
            values, design, correlation = means, averaged, 0.0
    weights = weights * group_weights(values, design)
    fit = fit_linear(values, design, weights=weights, correlation=correlation)
    moderated = moderate(fit, trend=True)
    trend = [moderated.t_test(fit.contrast(index)) for index in range(len(design.contrasts))]
    if len(weights) > MAX_SAMPLES:
        untested = np.full(len(values), np.nan)
        return [Recommended(Method.TREND, t.p, _two_stage(t.q), untested, t.q) for t in trend]
    adjusted_test = AdjustedTest(values, design, fit, weights=weights, correlation=correlation)

    def choose(contrast: int) -> Recommended:
        adjusted = adjusted_test.test(contrast)
        trend_p = adjusted_test.with_real_tails(trend[contrast].p)
        adjusted_q, trend_q = q_values(adjusted.p), q_values(trend_p)
        if _loses_genes(adjusted_q <= _SWITCH_RATE, trend_q <= _SWITCH_RATE, adjusted.share_left):
            return Recommended(Method.TREND, trend_p, _two_stage(trend_q), adjusted_q, trend_q)
        return Recommended(Method.ADJUSTED, adjusted.p, adjusted_q, adjusted_q, trend_q)

    return [choose(contrast) for contrast in range(len(design.contrasts))]


def _two_stage(q: np.ndarray) -> np.ndarray:
    """Return q-values that do not count the genes already found among those that could be false.

    After Benjamini, Krieger and Yekutieli (2006). It matters only where many genes change.
    """
    return q * max(1 - np.mean(q <= _SWITCH_RATE), _LEAST_UNCHANGED)


def _loses_genes(adjusted: np.ndarray, trend: np.ndarray, share_left: np.ndarray) -> bool:
    """Return whether the adjusted list is the shorter one for no good reason.

    A real difference often lies along the directions in which samples vary anyway, and adjustment
    then removes it. A hidden batch looks the same, but is explained more fully. So the more of
    the lost genes' differences the shared noise explains, the larger a loss is accepted.
    """
    ours, theirs = adjusted.sum(), trend.sum()
    if theirs <= ours:
        return False
    left = np.median(share_left[trend & ~adjusted])
    accepted = next(ratio for most_left, ratio in _ACCEPTED_LOSSES if left <= most_left)
    return bool(theirs > min(accepted * ours + _CHANCE_GENES, _WIDESPREAD * len(trend)))


@one_blas_thread()
def group_weights(values: np.ndarray, design: Design) -> np.ndarray:
    """Return for each sample the inverse of its group's variance, as the median gene has it.

    Pooling the variances of two groups of one size does no harm, so their weights are 1.
    """
    members = indicators(design.group)
    df = (1 - (design.matrix**2).sum(axis=1)) @ members
    if len(df) == 1 or (len(df) == 2 and len(set(design.sizes)) == 1) or df.min() < 0.9:
        return np.ones(len(members))
    residuals = residuals_of(values, design)
    observed = ~np.isnan(residuals) @ members / members.sum(axis=0)
    squares = np.nan_to_num(residuals) ** 2 @ members
    usable = (squares > 1e-20).all(axis=1)
    if not usable.any():
        return np.ones(len(members))
    variances = np.median(squares[usable] / observed[usable], axis=0) / chdtri(df, 0.5)
    return (variances.mean() / variances)[design.group]
