"""Products x'Px among a shortlist of SNPs, without solving the mixed model for each.

Only a few *anchors* are solved for, giving U = PX. The kinship is then replaced by its Nyström
approximation ``KU inv(U'KU) U'K``, which is exact for the anchors, and for any SNP as far as it is
correlated with them. An error in U matters only by its square, so a rough solution serves, and one
from an earlier round too. Directions that the anchors do not reach are shrunk as noise is.
"""

from collections.abc import Callable

import numpy as np

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.mixed.covariance.implicit import LOOSE, ImplicitMatrix
from genesieve.gwas.mixed.covariance.linear import LinearModel
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.threads import spans, thread_each

SOLVED_AT_ONCE, ROWS_AT_ONCE = 64, 16
NEGLIGIBLE = 1e-4  # an eigenvalue of a correlation matrix, whose entries have four digits

Whiten = Callable[[np.ndarray], np.ndarray]


class Sketch:
    """Remembers the solutions for the latest anchors."""

    def __init__(self, matrix: ImplicitMatrix, genotypes: Genotypes) -> None:
        self.matrix, self.genotypes = matrix, genotypes
        self._solutions: dict[int, np.ndarray] = {}  # (2, n): u and Ku

    def whitening(self, fit: MixedFit, anchors: np.ndarray) -> Whiten:
        """Return a function from SNPs to rows whose products are about x'Px."""
        model, ratio = fit.covariates_only, fit.variances.ratio
        # The mean of P's eigenvalues, by the equation that REML solves.
        rest = np.float32(np.sqrt(fit.solved @ fit.solved / fit.sum_of_squares) if ratio else 1)
        basis, correction = (
            np.empty((0, len(model.roots)), np.float32),
            np.empty((0, 0), np.float32),
        )
        if ratio and len(anchors):
            basis, kinship = self._approximate(model, ratio, anchors)
            values, vectors = np.linalg.eigh(kinship)
            factors = (1 + ratio * np.maximum(values, 0)) ** -0.5 - rest
            correction = (vectors * factors @ vectors.T).astype(np.float32)

        def whiten(snps: np.ndarray) -> np.ndarray:
            white = _adjusted(model, len(snps), lambda block: self.genotypes.columns(snps[block]).T)

            def shrink(block: slice) -> None:
                along = white[block] @ basis.T @ correction
                white[block] *= rest
                white[block] += along @ basis

            thread_each(shrink, spans(len(snps), SOLVED_AT_ONCE))
            return white

        return whiten

    def _approximate(
        self, model: LinearModel, ratio: float, anchors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return orthonormal rows that span the anchors and KU, and the kinship in their terms."""
        self._solve(model, ratio, anchors)
        solved, images = (
            np.array([self._solutions[snp][side] for snp in anchors]) for side in (0, 1)
        )
        root = _inverse_root(solved @ images.T)
        del solved
        images = _adjusted(model, len(anchors), images.__getitem__)
        own = _adjusted(model, len(anchors), lambda block: self.genotypes.columns(anchors[block]).T)
        spanning = np.vstack([own, images])
        del own
        basis = _inverse_root(spanning @ spanning.T).astype(np.float32) @ spanning
        loadings = root @ (images @ basis.T)
        return basis, loadings.T @ loadings

    def _solve(self, model: LinearModel, ratio: float, anchors: np.ndarray) -> None:
        self._solutions = {snp: self._solutions[snp] for snp in anchors if snp in self._solutions}
        new = np.setdiff1d(anchors, list(self._solutions))
        for block in spans(len(new), SOLVED_AT_ONCE):
            weighted = self.genotypes.columns(new[block]).T * model.roots
            solved = self.matrix.solve([model], ratio, [weighted], 2 * LOOSE)[0] * model.roots
            for snp, *pair in zip(new[block], solved, self.matrix.times(solved), strict=True):
                self._solutions[snp] = np.array(pair, np.float32)


def _adjusted(model: LinearModel, count: int, rows_of: Callable[[slice], np.ndarray]) -> np.ndarray:
    """Return rows in single precision, weighted and less the covariates, made a few at a time."""
    adjusted = np.empty((count, len(model.roots)), np.float32)

    def fill(block: slice) -> None:
        adjusted[block] = model.project(rows_of(block) * model.roots)

    thread_each(fill, spans(count, ROWS_AT_ONCE))
    return adjusted


def _inverse_root(gram: np.ndarray) -> np.ndarray:
    """Return R with ``R @ gram @ R.T`` the identity, leaving out the negligible directions."""
    scales = np.sqrt(np.maximum(gram.diagonal(), 1e-12 * gram.max()), dtype=float)
    values, vectors = np.linalg.eigh((gram + gram.T) / 2 / scales / scales[:, None])
    kept = values > NEGLIGIBLE * values[-1] ** 0.5
    return (vectors[:, kept] / np.sqrt(values[kept])).T / scales
