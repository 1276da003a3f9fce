"""The adjusted test: take out of each gene's difference the noise that its residuals predict.

Real noise is correlated across genes. Whatever makes samples of one group differ also adds to the
difference between groups, and most to the genes whose residuals show it most. So the differences
are regressed on the residuals across genes, and what is left is tested. No number of factors is
chosen and no degree of freedom is spent. The idea is that of RUV-inverse (Gagnon-Bartsch, Jacob and
Speed 2013) and CATE (Wang, Zhao, Hastie and Owen 2017).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from genesieve.expression.design import Design
from genesieve.expression.linear.fit import LinearFit, whiten
from genesieve.expression.linear.moderation import Moderated, shrink
from genesieve.threads import one_blas_thread

MAX_SAMPLES = 2500  # its time grows with their cube
_MOST_PRIOR_DF = 100
_WHITENING_STEPS = 3
_GENES_PER_DIRECTION = 20
_MOST_DIRECTIONS = 100
# The errors of unchanged, changed and much changed genes, and their shares at the start.
_SCALES = np.array([[1.0], [2.5], [6.0]])
_SHARES = np.array([[0.9], [0.07], [0.03]])
_EM_STEPS = 12
_SIGN_FLIPS = 40
_TAIL_GRID = np.geomspace(0.05, 1e4, 400)


@dataclass(frozen=True)
class Adjusted:
    """For each gene: the p-value, and the share of its plain difference that adjustment leaves."""

    p: np.ndarray
    share_left: np.ndarray


class AdjustedTest:
    """The residuals of one fit, whitened once for all of its contrasts.

    Parameters
    ----------
    values : (genes, samples)
        Normalised logs, in which NaN is missing.
    fit, weights, correlation
        The result and the arguments of `fit_linear`, with one weight for each sample.
    """

    @one_blas_thread()
    def __init__(
        self,
        values: np.ndarray,
        design: Design,
        fit: LinearFit,
        *,
        weights: np.ndarray,
        correlation: float,
    ) -> None:
        self._fit, self._usable = fit, np.isfinite(fit.variance)
        roots = np.sqrt(weights)
        matrix = whiten(design.matrix.T, roots, design, correlation).T
        contrasts = np.array([contrast.weights for contrast in design.contrasts])
        self._estimators = contrasts @ np.linalg.pinv(matrix)
        axes = np.linalg.qr(matrix, mode="complete")[0][:, matrix.shape[1] :]

        # A missing value takes its fitted value, so it adds nothing to the residuals.
        deviations = np.nan_to_num(values - fit.coefficients @ design.matrix.T, copy=False)
        residuals = whiten(deviations[self._usable], roots, design, correlation) @ axes
        self._trend = _cubic_in_rank(fit.mean[self._usable])
        self._directions = min(
            design.residual_df, len(residuals) // _GENES_PER_DIRECTION, _MOST_DIRECTIONS
        )
        transform, self._moderated = self._whitening(residuals, fit.df[self._usable])
        self._spread = np.sqrt(self._moderated.variance)
        self._whitened = residuals @ transform / self._spread[:, None]
        self._samples = axes @ transform
        self._own_variance = _own_variances(self._samples)
        self._null = self._null_statistics()

    @one_blas_thread()
    def test(self, contrast: int) -> Adjusted:
        """Return the test of one contrast, with NaN for genes that have no estimate."""
        fit = self._fit.contrast(contrast)
        plain = (fit.difference / np.sqrt(fit.leverage))[self._usable] / self._spread
        known = np.isfinite(plain)
        trend = self._trend * (np.median(self._spread) / self._spread[:, None])
        predictors = np.hstack([self._whitened[:, : self._directions], trend])
        df = self._moderated.df[known]
        errors, slopes, scale = _robust_regression(predictors[known], plain[known], df)
        t = np.abs(errors) / self._bounded(scale, contrast, slopes[: self._directions])

        genes = np.flatnonzero(self._usable)[known]
        p, share_left = np.full((2, len(self._usable)), np.nan)
        p[genes] = self.with_real_tails(2 * stdtr(df, -t))
        share_left[genes] = errors / np.where(plain[known] == 0, np.inf, plain[known])
        return Adjusted(p, share_left)

    def _whitening(self, residuals: np.ndarray, df: np.ndarray) -> tuple[np.ndarray, Moderated]:
        """Return the map that decorrelates the residuals, and the genes' variances after it.

        Its columns are in order of variance. Those that too few genes would have to determine
        share one variance.
        """

        def variances(rows: np.ndarray) -> Moderated:
            squares = np.einsum("ij,ij->i", rows, rows)
            return shrink(squares / df, df, self._trend, most_df=_MOST_PRIOR_DF)

        moderated = variances(residuals)
        for _ in range(_WHITENING_STEPS):
            scaled = residuals / np.sqrt(moderated.variance)[:, None]
            sizes, axes = np.linalg.eigh(scaled.T @ scaled)
            sizes, axes = np.maximum(sizes[::-1], 1e-4 * sizes.mean()), axes[:, ::-1]
            if self._directions < len(sizes):
                sizes[self._directions :] = sizes[self._directions :].mean()
            transform = axes / np.sqrt(sizes / np.exp(np.log(sizes).mean()))
            moderated = variances(residuals @ transform)
        return transform, moderated

    def _bounded(self, scale: float, contrast: int, slopes: np.ndarray) -> float:
        """Keep the errors' scale near what the samples' own variances imply.

        Many changed genes inflate the scale, but not those variances.
        """
        estimator = self._estimators[contrast] / np.linalg.norm(self._estimators[contrast])
        adjusted = estimator - self._samples[:, : len(slopes)] @ slopes
        expected, df = np.sqrt(adjusted**2 @ self._own_variance), self._samples.shape[1]
        return float(np.clip(scale, expected / (1 + 1 / df), expected * (1 + 2 / df)))

    def _null_statistics(self) -> np.ndarray:
        """Return the sorted t² of random contrasts among the residuals, where nothing differs."""
        signs = np.random.default_rng(0).choice([-1, 1], (len(self._samples), _SIGN_FLIPS))
        directions = self._samples.T @ signs
        lengths = np.linalg.norm(directions, axis=0)
        is_real = lengths > 1e-6  # signs that repeat a column of the design leave nothing
        squares = (self._whitened @ (directions[:, is_real] / lengths[is_real])) ** 2
        df = self._moderated.df[:, None]
        return np.sort(squares * (df - 1) / np.maximum(df - squares, 1e-12), axis=None)

    def with_real_tails(self, p: np.ndarray) -> np.ndarray:
        """Return each p-value, raised to the share of the null statistics that do as well."""
        nominal = 2 * stdtr(np.median(self._moderated.df) - 1, -_TAIL_GRID)
        found = 1 - self._null.searchsorted(_TAIL_GRID**2) / len(self._null)
        return np.maximum(p, np.interp(p, nominal[::-1], found[::-1]))


def _cubic_in_rank(level: np.ndarray) -> np.ndarray:
    rank = np.sort(level).searchsorted(level)
    return np.polynomial.legendre.legvander(2 * rank / len(level) - 1, 3)


def _own_variances(samples: np.ndarray) -> np.ndarray:
    """Return the variance that each sample shares with no other, given the whitening map's rows."""
    precision = samples @ samples.T
    # The ridge shares one variance between two samples that the design ties, such as a pair.
    ridge = 1e-8 * np.mean(np.diag(precision) ** 2) * np.eye(len(precision))
    variances = np.linalg.solve(precision**2 + ridge, np.diag(precision))
    return np.maximum(variances, np.median(variances) / 4)


def _robust_regression(
    x: np.ndarray, y: np.ndarray, df: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the errors, each freed of its own pull on the fit, the slopes, and the errors' scale.

    The errors are a mixture of t distributions, whose wide parts take the changed genes.
    """
    weights, shares = np.ones(len(y)), _SHARES
    # The columns are nearly orthogonal, so single precision serves for their products.
    single = np.asfortranarray(x, np.float32)
    for step in range(_EM_STEPS):
        weighted = single * np.sqrt(weights, dtype=np.float32)[:, None]
        inverse = np.linalg.pinv((weighted.T @ weighted).astype(float), 1e-7, hermitian=True)
        slopes = inverse @ (y * weights @ x)
        errors = y - x @ slopes
        if step == 0:
            scale = 1.4826 * np.median(np.abs(errors))
        if step == _EM_STEPS - 1:
            break
        squares = (errors / (scale * _SCALES)) ** 2
        logs = np.log(shares / _SCALES) - (df + 1) / 2 * np.log1p(squares / df)
        parts = np.exp(logs - logs.max(axis=0))
        parts /= parts.sum(axis=0)
        shares = np.maximum(parts.mean(axis=1, keepdims=True), 1e-6)
        weights = (parts * (df + 1) / (df + squares) / _SCALES**2).sum(axis=0)
        scale = np.sqrt(weights @ errors**2 / (len(y) - x.shape[1]))
    leverage = np.einsum("ij,ij->i", weighted @ inverse.astype(np.float32), weighted)
    return errors / np.sqrt(1 - leverage), slopes, float(scale)
