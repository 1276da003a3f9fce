"""The kinship as an n x n matrix, with everything computed exactly."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import linalg

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.mixed.covariance.background import Background
from genesieve.gwas.mixed.covariance.krylov import lanczos_reml
from genesieve.gwas.mixed.covariance.linear import WHOLE_GENOME, LinearModel
from genesieve.gwas.mixed.covariance.reml import Variances, maximise
from genesieve.threads import spans, thread_map

BLOCK_SNPS = 2048
PROBES = 31


class ExactMatrix:
    """Has the methods of `ImplicitMatrix`."""

    def __init__(self, background: Background) -> None:
        self.background = background
        self.whole = self._sum_over(np.arange(len(background.snps)))
        self._reduced = WHOLE_GENOME, self.whole
        self._latest: ExactPrecision | None = None

    def batches(self, parts: Sequence[int]) -> list[list[int]]:
        """Return the parts of the genome one by one, since each has a matrix of its own."""
        return [[part] for part in parts]

    def times(self, vectors: np.ndarray, left_out: Sequence[int]) -> np.ndarray:
        """Return the rows times the kinship; a batch has but one part to leave out."""
        (part,) = set(left_out)
        return vectors @ self._without(part)

    def estimate(self, model: LinearModel) -> tuple[Variances, np.ndarray]:
        """Return the REML estimate, and P times the weighted response."""
        if model.is_weighted:  # new weights at each step would need new eigenvectors
            single = self.whole.astype(np.float32)
            weighted = model.design * model.roots**2
            explained = np.sum(model.inverse @ weighted * (weighted @ self.whole))
            trace = model.roots**2 @ self.whole.diagonal() - explained
            return lanczos_reml(lambda rows: rows.astype(np.float32) @ single, model, PROBES, trace)
        values, vectors = self._decomposition
        rotated = np.vstack([model.design[model.fixed], model.adjusted]) @ vectors

        def profile(ratio: float) -> tuple[float, float]:
            variances = 1 + ratio * values
            pivots = np.linalg.cholesky(rotated / variances @ rotated.T).diagonal()
            return pivots[-1] ** 2, np.log(variances).sum() + 2 * np.log(pivots[:-1]).sum()

        variances = maximise(profile, model)
        weighted = rotated / (1 + variances.ratio * values)
        gram = weighted[:-1] @ rotated.T
        coef = np.linalg.solve(gram[:, :-1], gram[:, -1])
        return variances, vectors @ (weighted[-1] - coef @ weighted[:-1])

    def solve(
        self,
        models: Sequence[LinearModel],
        ratio: float,
        vectors: Sequence[np.ndarray],
        tolerance: float = 0,
    ) -> list[np.ndarray]:
        """Return each model's P times its (rows, n) weighted vectors."""
        pairs = zip(models, vectors, strict=True)
        return [self.precision(model, ratio).solve(rows) for model, rows in pairs]

    def precisions(self, models: Sequence[LinearModel], ratio: float) -> list[ExactPrecision]:
        return [self.precision(model, ratio) for model in models]

    def precision(self, model: LinearModel, ratio: float) -> ExactPrecision:
        """Return the model's P, from the latest factor if that has the same covariance."""
        latest, key = self._latest, (model.left_out, ratio)
        if latest and latest.key == key and np.array_equal(latest.roots, model.roots):
            factor = latest.factor
        else:
            covariance = self._without(model.left_out) * (ratio * model.roots)
            if model.is_weighted:
                covariance *= model.roots[:, None]
            covariance.flat[:: len(covariance) + 1] += 1
            factor = linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        self._latest = ExactPrecision(self.background.genotypes, model, ratio, factor)
        return self._latest

    @cached_property
    def _decomposition(self) -> tuple[np.ndarray, np.ndarray]:
        values, vectors = linalg.eigh(self.whole, driver="evd", check_finite=False)
        return values * (values > 1e-6 * values[-1]), vectors  # K was summed in single precision

    def _without(self, part: int) -> np.ndarray:
        if part == WHOLE_GENOME:
            return self.whole
        if self._reduced[0] != part:
            members = self.background.members(part)
            reduced = self.whole - self._sum_over(np.flatnonzero(members))
            reduced /= 1 - members.mean()
            self._reduced = part, reduced
        return self._reduced[1]

    def _sum_over(self, snps: np.ndarray) -> np.ndarray:
        view, roots = self.background.view, np.sqrt(self.background.weights, dtype=np.float32)

        def product(block: slice) -> np.ndarray:
            columns = view.columns(snps[block], dtype=np.float32) * roots[snps[block]]
            return columns @ columns.T

        total = np.zeros((view.n_samples,) * 2)
        for part in thread_map(product, spans(len(snps), BLOCK_SNPS)):
            total += part
        return total


class ExactPrecision:
    """P of one model, through the Cholesky factor of its covariance."""

    spread = 0.0  # the relative error of `information`

    def __init__(
        self, genotypes: Genotypes, model: LinearModel, ratio: float, factor: np.ndarray
    ) -> None:
        self.genotypes, self.roots, self.factor = genotypes, model.roots, factor
        self.key = model.left_out, ratio
        self._basis = np.linalg.qr(_forward(factor, model.design[model.fixed] * self.roots).T).Q

    def solve(self, weighted: np.ndarray) -> np.ndarray:
        """Return P times (rows, n) weighted vectors."""
        white = self._whiten(weighted, self.factor)
        return linalg.solve_triangular(self.factor, white.T, "T", True, check_finite=False).T

    def whiten(self, genotypes: Genotypes, snps: np.ndarray) -> np.ndarray:
        """Return a row for each SNP, such that the product of two rows is x'Px."""
        return self._whiten(genotypes.columns(snps).T * self.roots, self.factor)

    def information(self, snps: np.ndarray) -> np.ndarray:
        """Return x'Px of each SNP."""
        factor, roots = self.factor.astype(np.float32), self.roots.astype(np.float32)

        def squares(block: slice) -> np.ndarray:
            weighted = self.genotypes.columns(snps[block], dtype=np.float32).T * roots
            white = self._whiten(weighted, factor)
            return np.vecdot(white, white)

        return np.concatenate(list(thread_map(squares, spans(len(snps), BLOCK_SNPS))), dtype=float)

    def _whiten(self, weighted: np.ndarray, factor: np.ndarray) -> np.ndarray:
        white, basis = _forward(factor, weighted), self._basis.astype(factor.dtype)
        white -= white @ basis @ basis.T
        return white


def _forward(factor: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(factor, rows.T, lower=True, check_finite=False).T
