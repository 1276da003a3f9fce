"""Kernel CCA between two groups of samples, and each gene's influence on it."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from genesieve.errors import InputError
from genesieve.expression.blocks import gene_blocks
from genesieve.expression.kcca.canonical import function_influence
from genesieve.expression.kcca.cholesky import PivotedCholesky
from genesieve.expression.kcca.kernels import Kernel
from genesieve.expression.kcca.lowrank import FeatureMoments, Solution
from genesieve.expression.kcca.robust import LOSSES
from genesieve.expression.matrices import as_views
from genesieve.threads import OrderedMap, ordered_map

MAX_ROBUST_GENES = 100_000
_EXACT_GENES = 512
_RANKS = (128, 256, 384, 512, 768, 1024, 1536, 2048, 3072)


class KernelCCA(BaseEstimator):
    """Regularised kernel CCA in which each gene is one observation.

    The method of Alam et al., "Gene shaving using influence function of a kernel method" (2018).
    It maximises Cov(f(x), g(y)) under Var f + kappa |f|² = Var g + kappa |g|² = 1. Up to 512 genes
    the solution is exact; beyond, it is of low rank, and time and memory are linear in the genes.

    Parameters
    ----------
    kappa
        The ridge. A smaller one needs a higher rank.
    kernel
        "gaussian" (bandwidth: each view's median distance), "linear" or "polynomial".
    degree
        Of the polynomial kernel.
    loss
        "square", or "huber" or "hampel" to downweight outlying genes. The robust influence holds
        the weights fixed.
    tolerance
        The rank grows until a step changes the influence by at most this share of its norm.
    max_rank
        Where growth stops regardless, with a ConvergenceWarning.
    n_correlations
        How many correlations to report.
    n_jobs
        Threads, which do not affect the result; None takes as many as BLAS may use.

    Attributes
    ----------
    correlations_ : (n_correlations,)
    influence_ : (genes,)
        The signed derivative of the first squared correlation as mass moves onto a gene, with the
        kernels held fixed. Genes on which the groups disagree are negative.
    x_scores_, y_scores_ : (genes,)
        The first pair of centred variates, u and v.
    weights_ : GeneWeights or None
    bandwidths_, ranks_ : one per view
    change_ : float
        The relative change of the influence in the last step of rank; 0 when exact.
    """

    def __init__(
        self,
        *,
        kappa: float = 1e-3,
        kernel: str = "gaussian",
        degree: int = 2,
        loss: str = "square",
        tolerance: float = 0.03,
        max_rank: int = 2048,
        n_correlations: int = 5,
        n_jobs: int | None = None,
    ) -> None:
        self.kappa = kappa
        self.kernel = kernel
        self.degree = degree
        self.loss = loss
        self.tolerance = tolerance
        self.max_rank = max_rank
        self.n_correlations = n_correlations
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, Y: ArrayLike) -> "KernelCCA":
        """Fit to the two groups' values, of shapes (genes, n1) and (genes, n2)."""
        views = as_views(X, Y)
        self._check_settings(len(views[0]))
        with ordered_map(self.n_jobs) as run:
            x, y = run(self._factor, views)
            self._moments, self.solution_, self.change_ = self._grow_until_stable(x, y, run)
        if self.change_ > self.tolerance:
            warnings.warn(
                f"The influence still changed by {self.change_:.1%} at max_rank={self.max_rank}.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.correlations_ = self.solution_.pair.correlations
        self.influence_ = self.solution_.influence
        self.x_scores_, self.y_scores_ = self.solution_.u, self.solution_.v
        self.weights_ = self._moments.weights
        self.bandwidths_ = (x.kernel.bandwidth, y.kernel.bandwidth)
        self.ranks_ = (x.rank, y.rank)
        return self

    def transform(self, X: ArrayLike, Y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the first variates, u and v, of other genes measured in the same samples."""
        check_is_fitted(self)
        x, y = as_views(X, Y)
        fitted = (len(self._moments.x.kernel.centre), len(self._moments.y.kernel.centre))
        if (x.shape[1], y.shape[1]) != fitted:
            raise InputError(f"The model was fitted to {fitted[0]} and {fitted[1]} samples.")
        pair = self.solution_.pair
        with ordered_map(self.n_jobs) as run:
            blocks = run(lambda b: self._moments.variates_at(pair, x[b], y[b]), gene_blocks(len(x)))
            u, v = np.hstack(list(blocks))
        return u, v

    def variate_influence(self, genes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the influence of some fitted genes on the canonical functions f and g.

        Each array has shape (len(genes), fitted genes): the derivative of the function, evaluated
        at every gene's centred features.
        """
        check_is_fitted(self)
        moments, pair, rows = self._moments, self.solution_.pair, np.asarray(genes)
        with ordered_map(self.n_jobs) as run:
            phi = moments.x.features(rows) - moments.x_mean[:, None]
            psi = moments.y.features(rows) - moments.y_mean[:, None]
            on_f = function_influence(moments.covariances, pair, phi, psi).T
            on_g = function_influence(moments.covariances.swapped(), pair.swapped(), psi, phi).T
            return moments.variates(on_f, on_g, run)

    def _check_settings(self, genes: int) -> None:
        if not self.kappa > 0:
            raise InputError(f"kappa must be positive, not {self.kappa}.")
        if genes < 3:
            raise InputError(f"Kernel CCA needs at least 3 genes (rows), not {genes}.")
        if self.loss != "square" and self.loss not in LOSSES:
            raise InputError(f"Unknown loss {self.loss!r}; choose square, {' or '.join(LOSSES)}.")
        if self.loss != "square" and genes > MAX_ROBUST_GENES:
            raise InputError(f"A robust loss takes at most {MAX_ROBUST_GENES:,} genes.")

    def _factor(self, view: np.ndarray) -> PivotedCholesky:
        return PivotedCholesky(view, Kernel.for_view(view, self.kernel, degree=self.degree))

    def _grow_until_stable(
        self, x: PivotedCholesky, y: PivotedCholesky, run: OrderedMap
    ) -> tuple[FeatureMoments, Solution, float]:
        steps = [rank for rank in _RANKS if rank < self.max_rank and len(x.points) > _EXACT_GENES]
        importance: Sequence[np.ndarray | None] = (None, None)
        previous = np.zeros(len(x.points))
        for rank in [*steps, self.max_rank]:
            growth = [(x, rank, importance[0]), (y, rank, importance[1])]
            list(run(lambda arguments: PivotedCholesky.grow(*arguments), growth))
            moments = FeatureMoments(x, y, loss=self.loss, run=run)
            solution = moments.solve(kappa=self.kappa, n_correlations=self.n_correlations, run=run)
            if x.is_exact and y.is_exact:
                return moments, solution, 0.0
            influence = solution.influence
            change = float(np.linalg.norm(influence - previous) / np.linalg.norm(influence))
            if change <= self.tolerance:
                break
            previous, importance = influence, _pivot_importance(solution)
        return moments, solution, change


def _pivot_importance(solution: Solution) -> list[np.ndarray]:
    """Favour the genes with large dual coefficients, where a kernel's error moves the variates.

    This reaches a given accuracy at about two thirds of the rank.
    """
    rho, u, v = solution.pair.correlations[0], solution.u, solution.v
    return [dual**2 + np.mean(dual**2) / 2 for dual in (v - rho * u, u - rho * v)]
