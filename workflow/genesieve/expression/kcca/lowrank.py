"""Kernel CCA at a given rank, in blocks of genes."""

from dataclasses import dataclass

import numpy as np

from genesieve.expression.blocks import gene_blocks
from genesieve.expression.kcca.canonical import CanonicalPair, Covariances, solve_cca
from genesieve.expression.kcca.cholesky import PivotedCholesky
from genesieve.expression.kcca.robust import GeneWeights, robust_weights
from genesieve.threads import OrderedMap


@dataclass(frozen=True)
class Solution:
    """The first canonical pair, and its centred variates at every gene."""

    pair: CanonicalPair
    u: np.ndarray
    v: np.ndarray

    @property
    def influence(self) -> np.ndarray:
        return self.pair.influence(self.u, self.v)


class FeatureMoments:
    """Means and covariances of two factored views; `weights` is set for a robust loss."""

    def __init__(
        self, x: PivotedCholesky, y: PivotedCholesky, *, loss: str, run: OrderedMap = map
    ) -> None:
        self.x, self.y = x, y
        self._genes = len(x.points)
        self.weights: GeneWeights | None = None
        if loss == "square":
            self._stream_moments(run)
        else:
            self._robust_moments(loss)

    def solve(self, *, kappa: float, n_correlations: int = 2, run: OrderedMap = map) -> Solution:
        pair = solve_cca(self.covariances, kappa=kappa, n_correlations=n_correlations)
        return Solution(pair, *self.variates(pair.f, pair.g, run))

    def variates(
        self, f: np.ndarray, g: np.ndarray, run: OrderedMap = map
    ) -> tuple[np.ndarray, np.ndarray]:
        """Evaluate functions, given as coefficients on the last axis, at every factored gene."""

        def evaluate(genes: slice) -> np.ndarray:
            return np.array([self.x.combine(f, genes), self.y.combine(g, genes)])

        u, v = np.concatenate(list(run(evaluate, gene_blocks(self._genes))), axis=-1)
        return u - (f @ self.x_mean)[..., None], v - (g @ self.y_mean)[..., None]

    def variates_at(self, pair: CanonicalPair, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Evaluate a canonical pair at other rows; the result has shape (2, rows)."""
        u = self.x.combine_at(pair.f, x) - pair.f @ self.x_mean
        return np.array([u, self.y.combine_at(pair.g, y) - pair.g @ self.y_mean])

    def _stream_moments(self, run: OrderedMap) -> None:
        def block_sums(genes: slice) -> list[np.ndarray]:
            x, y = self.x.features(genes), self.y.features(genes)
            return [x.sum(axis=1), y.sum(axis=1), x @ x.T, x @ y.T, y @ y.T]

        blocks = run(block_sums, gene_blocks(self._genes))
        totals = next(blocks)
        for block in blocks:
            for total, part in zip(totals, block, strict=True):
                total += part
        x, y, xx, xy, yy = (total / self._genes for total in totals)
        self.x_mean, self.y_mean = x, y
        self.covariances = Covariances(
            xx - np.outer(x, x), xy - np.outer(x, y), yy - np.outer(y, y)
        )

    def _robust_moments(self, loss: str) -> None:
        x, y = self.x.features(), self.y.features()
        self.weights = robust_weights(x, y, loss=loss)
        self.x_mean, self.y_mean = x @ self.weights.x, y @ self.weights.y
        root = np.sqrt(self.weights.joint)
        x, y = (x - self.x_mean[:, None]) * root, (y - self.y_mean[:, None]) * root
        self.covariances = Covariances(x @ x.T, x @ y.T, y @ y.T)
