"""limma as its authors run it: plain, with a trend, or with voom's weights."""

from dataclasses import dataclass

import numpy as np

from genesieve.expression.design import Design
from genesieve.expression.linear.fit import LinearFit, fit_linear
from genesieve.expression.linear.lowess import lowess
from genesieve.expression.linear.moderation import Moderated, TTest, moderate
from genesieve.expression.linear.subjects import subject_correlation


@dataclass(frozen=True)
class Limma:
    """A fit, its moderated variances, and the correlation between a subject's samples."""

    fit: LinearFit
    moderated: Moderated
    correlation: float

    def t_test(self, contrast: int) -> TTest:
        return self.moderated.t_test(self.fit.contrast(contrast))


def limma(logs: np.ndarray, design: Design, *, trend: bool) -> Limma:
    """Return `eBayes(lmFit(...))` of (genes, samples) logs, with subjects as blocks."""
    correlation = subject_correlation(logs, design)
    fit = fit_linear(logs, design, correlation=correlation)
    return Limma(fit, moderate(fit, trend=trend), correlation)


def limma_voom(counts: np.ndarray, library_sizes: np.ndarray, design: Design) -> Limma:
    """Return limma with voom's weights (Law, Chen, Shi and Smyth 2014).

    With subjects, the weights and the correlation are estimated in turn, twice each.
    """
    offsets = np.log2((library_sizes + 1) / 1e6)
    logs, correlation = np.log2(counts + 0.5) - offsets, 0.0
    for _ in range(2 if design.has_repeats else 1):
        weights = _voom_weights(fit_linear(logs, design, correlation=correlation), design, offsets)
        correlation = subject_correlation(logs, design, weights)
    fit = fit_linear(logs, design, weights=weights, correlation=correlation)
    return Limma(fit, moderate(fit, trend=False), correlation)


def _voom_weights(fit: LinearFit, design: Design, offsets: np.ndarray) -> np.ndarray:
    """Return the inverse of the variance that genes have at each value's fitted count."""
    curve = lowess(fit.mean + offsets.mean(), fit.variance**0.25, span=0.5)
    return np.interp(fit.coefficients @ design.matrix.T + offsets, *curve) ** -4.0
