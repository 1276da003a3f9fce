"""A kernel's low-rank features, by blocked pivoted Cholesky.

Pivots are proposed in proportion to the residual diagonal and filtered a block at a time, so the
work is in matrix products (Chen, Epperly, Tropp and Webber's randomly pivoted Cholesky, with a
systematic sample in place of the random one).
"""

import numpy as np
from scipy.linalg.lapack import dpstrf, dtrtri

from genesieve.expression.kcca.kernels import Kernel, spread_by_level

STORED_GENES = 25_000
_BLOCK = 64
_ROUNDING = 1e-12
# A pivot far smaller than its block's first is nearly a copy of another, and amplifies rounding.
_WEAKEST_PIVOT = 1e-2


def _invert_lower(matrix: np.ndarray) -> np.ndarray:
    return dtrtri(np.tril(matrix), lower=True)[0]


class PivotedCholesky:
    """Features F, of shape (rank, genes), with F'F close to the Gram matrix; `grow` adds rows.

    Up to `stored_genes` genes F is kept. Beyond that, the pivots come from so many genes, and
    features are recomputed from the pivots when asked for, so memory does not grow with the rank.
    """

    def __init__(self, view: np.ndarray, kernel: Kernel, *, stored_genes: int = STORED_GENES):
        self.kernel = kernel
        self.points = kernel.standardise(view)
        self._is_stored = len(view) <= stored_genes
        self._candidates = spread_by_level(view, stored_genes)
        if self._is_stored:
            self._pool, self._by_level = self.points, self._candidates
        else:
            self._pool, self._by_level = self.points[self._candidates], np.arange(stored_genes)
        self._residual = kernel.diagonal(self._pool)
        self._floor = _ROUNDING * self._residual.max()
        self._factor = np.empty((0, len(self._pool)))
        self._pivots: list[int] = []
        self._cached_inverse = np.empty((0, 0))

    @property
    def rank(self) -> int:
        return len(self._pivots)

    @property
    def is_exact(self) -> bool:
        """Whether only rounding error is left."""
        return not self._residual.any()

    @property
    def _inverse(self) -> np.ndarray:
        """The lower triangular map from kernel values at the pivots to features."""
        if len(self._cached_inverse) != self.rank:
            self._cached_inverse = _invert_lower(self._factor[:, self._pivots].T)
        return self._cached_inverse

    def grow(self, rank: int, importance: np.ndarray | None = None) -> None:
        """Add pivots up to `rank`, favouring genes of high (and always positive) `importance`."""
        preference = 1.0 if importance is None else importance[self._candidates]
        factor = np.empty((min(rank, len(self._pool)), len(self._pool)))
        factor[: self.rank] = self._factor
        while self.rank < len(factor) and not self.is_exact:
            self._add_block(factor, self._propose(preference))
        self._factor = factor[: self.rank]

    def features(self, genes: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Return the (rank, genes) features."""
        if self._is_stored:
            return self._factor[:, genes]
        values = self._against_pivots(self.points[genes])
        # Band by band from the bottom, in place, which skips the triangle's zeros.
        for stop in range(self.rank, 0, -_BLOCK):
            band = slice(max(stop - _BLOCK, 0), stop)
            values[band] = self._inverse[band, :stop] @ values[:stop]
        return values

    def combine(self, coefficients: np.ndarray, genes: slice = slice(None)) -> np.ndarray:
        """Return `coefficients @ features(genes)` without forming the features."""
        if self._is_stored:
            return coefficients @ self._factor[:, genes]
        return (coefficients @ self._inverse) @ self._against_pivots(self.points[genes])

    def combine_at(self, coefficients: np.ndarray, view: np.ndarray) -> np.ndarray:
        """As `combine`, for the rows of another view of the same samples."""
        return (coefficients @ self._inverse) @ self._against_pivots(self.kernel.standardise(view))

    def _against_pivots(self, points: np.ndarray) -> np.ndarray:
        return self.kernel(self._pool[self._pivots], points)

    def _propose(self, preference: np.ndarray | float) -> np.ndarray:
        cumulative = np.cumsum(self._residual[self._by_level] * preference)
        marks = (np.arange(_BLOCK) + 0.5) * cumulative[-1] / _BLOCK
        return self._by_level[np.unique(np.searchsorted(cumulative, marks))]

    def _add_block(self, factor: np.ndarray, proposed: np.ndarray) -> None:
        known = factor[: self.rank]
        points, explained = self._pool[proposed], known[:, proposed]
        schur = self.kernel(points, points) - explained.T @ explained
        np.fill_diagonal(schur, self._residual[proposed])
        weakest = max(_WEAKEST_PIVOT * schur.diagonal().max(), self._floor)
        lower, order, accepted, _ = dpstrf(schur, tol=weakest, lower=True)
        accepted = min(accepted, len(factor) - self.rank)
        chosen = order[:accepted] - 1

        rows = self.kernel(points[chosen], self._pool)
        if self.rank:
            rows -= explained[:, chosen].T @ known
        added = factor[self.rank : self.rank + accepted]
        np.matmul(_invert_lower(lower[:accepted, :accepted]), rows, out=added)
        self._pivots += proposed[chosen].tolist()
        self._residual -= np.einsum("ij,ij->j", added, added)
        self._residual[proposed[chosen]] = 0
        self._residual[self._residual <= self._floor] = 0
