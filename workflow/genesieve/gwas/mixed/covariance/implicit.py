"""The kinship of a large cohort, as two passes over the genotypes: K v = X (X'v)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.mixed.covariance.background import Background
from genesieve.gwas.mixed.covariance.krylov import TOLERANCE, conjugate_gradients, lanczos_reml
from genesieve.gwas.mixed.covariance.linear import WHOLE_GENOME, LinearModel
from genesieve.gwas.mixed.covariance.reml import Variances
from genesieve.gwas.mixed.covariance.tagging import Tagging

# Random probes add 1 / probes to the variance of the heritability, which a biobank can spare.
PROBES, BIOBANK_PROBES, BIOBANK_SAMPLES = 15, 7, 50_000
CALIBRATION_SNPS = 12
LOOSE = 0.03  # enough for x'Px, whose error is the square of this


class ImplicitMatrix:
    """Solves by conjugate gradients, and takes x'Px to be proportional to x'x (Loh et al. 2015)."""

    def __init__(self, background: Background) -> None:
        self.background = background

    @cached_property
    def tagging(self) -> Tagging:
        return Tagging(self.background)

    def batches(self, parts: Sequence[int]) -> list[list[int]]:
        """Return the parts that can be left out in one batch, since they can share each pass."""
        batches = [[part for part in parts if (part == WHOLE_GENOME) == whole] for whole in (0, 1)]
        return [batch for batch in batches if batch]

    def times(self, vectors: np.ndarray, left_out: Sequence[int] = ()) -> np.ndarray:
        """Return the product of each row with the kinship that leaves out its part."""
        view = self.background.view
        loadings = scan(view, vectors) * self.background.weights.astype(np.float32)
        for row, part in zip(loadings, left_out, strict=False):
            if part != WHOLE_GENOME:
                members = self.background.members(part)
                row *= ~members / (1 - members.mean())
        return view.dot(loadings.T, exact=False).T

    def estimate(self, model: LinearModel) -> tuple[Variances, np.ndarray]:
        """Return the REML estimate, and P times the weighted response."""
        probes = PROBES if len(model.response) < BIOBANK_SAMPLES else BIOBANK_PROBES
        trace = self.background.weights @ least_squares_information(model, self.background.view)
        return lanczos_reml(self.times, model, probes, trace)

    def solve(
        self,
        models: Sequence[LinearModel],
        ratio: float,
        vectors: Sequence[np.ndarray],
        tolerance: float = TOLERANCE,
    ) -> list[np.ndarray]:
        """Return each model's P times its (rows, n) weighted vectors."""
        sizes = [len(rows) for rows in vectors]
        ends = np.cumsum(sizes)[:-1]
        left_out = np.repeat([model.left_out for model in models], sizes).tolist()
        roots = np.repeat([model.roots for model in models], sizes, axis=0)

        def project(blocks: Sequence[np.ndarray]) -> np.ndarray:
            return np.vstack(list(map(LinearModel.project, models, blocks)))

        def covariance_times(rows: np.ndarray) -> np.ndarray:
            genetic = roots * self.times(roots * rows, left_out)
            return rows + ratio * project(np.split(genetic, ends))

        right = project(vectors)
        solved = conjugate_gradients(covariance_times, right, tolerance) if ratio else right
        return np.split(solved, ends)

    def precisions(self, models: Sequence[LinearModel], ratio: float) -> list[ImplicitPrecision]:
        """Return each model's approximate P, calibrated together on a few common SNPs."""
        is_whole, shares = models[0].left_out == WHOLE_GENOME, self._calibration_snps(models)
        exact = np.concatenate(self.information(models, ratio, shares))
        precisions = [ImplicitPrecision(self, model, ratio, 1.0, 0.0) for model in models]
        for _ in range(4 if is_whole else 1):  # what neighbours absorb depends on the factor
            pairs = zip(precisions, shares, strict=True)
            guess = np.concatenate([each.information(snps) for each, snps in pairs if len(snps)])
            if len(errors := exact[guess > 0] / guess[guess > 0]):
                factor, spread = precisions[0].factor * errors.mean(), errors.std() / errors.mean()
                precisions = [replace(each, factor=factor, spread=spread) for each in precisions]
        return precisions

    def _calibration_snps(self, models: Sequence[LinearModel]) -> list[np.ndarray]:
        """Return each model's share of a few common SNPs, from the part that it leaves out."""
        parts, left_out = self.background.parts, [model.left_out for model in models]
        is_whole = left_out[0] == WHOLE_GENOME
        offered = np.flatnonzero(np.isin(parts, left_out) | is_whole)
        rarity = abs(self.background.genotypes.means[offered] - 1)
        common = offered[rarity <= np.median(rarity)]
        few = common[evenly_spaced(len(common), CALIBRATION_SNPS)]
        if is_whole:
            return np.array_split(few, len(models))
        return [few[parts[few] == part] for part in left_out]

    def information(
        self, models: Sequence[LinearModel], ratio: float, snps: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        """Return x'Px of a few SNPs under each model, without the approximation."""
        genotypes, pairs = self.background.genotypes, zip(models, snps, strict=True)
        weighted = [genotypes.columns(own).T * model.roots for model, own in pairs]
        return list(map(np.vecdot, weighted, self.solve(models, ratio, weighted, LOOSE)))


@dataclass(frozen=True)
class ImplicitPrecision:
    """P of one model, as least squares' projection times `factor`.

    `spread` is the relative error of `information` among the SNPs that gave the factor.
    """

    matrix: ImplicitMatrix
    model: LinearModel
    ratio: float
    factor: float
    spread: float

    def information(self, snps: np.ndarray) -> np.ndarray:
        """Return about x'Px of each SNP."""
        view = self.matrix.background.genotypes.subset(snps=snps)
        return self._factors(snps) * least_squares_information(self.model, view)

    def _factors(self, snps: np.ndarray) -> np.ndarray:
        if self.model.left_out != WHOLE_GENOME or not self.ratio:
            return np.full(len(snps), self.factor)
        total_weight = self.model.mean_weight * len(self.model.roots)
        strength = self.ratio * self.factor * total_weight / len(self.matrix.background.snps)
        return self.factor * self.matrix.tagging.shares_left(snps, strength)


def least_squares_information(model: LinearModel, genotypes: Genotypes) -> np.ndarray:
    """Return each SNP's x'Px if kinship explained nothing; 0 if the design explains the SNP."""
    weights = model.roots**2
    squares = genotypes.weighted_squares(weights) if model.is_weighted else genotypes.squares
    factor = np.linalg.cholesky(model.inverse[np.ix_(model.fixed, model.fixed)])
    explained = scan(genotypes, factor.T @ model.design[model.fixed] * weights)
    left = squares - np.vecdot(explained.T, explained.T)
    return left * (left > 1e-3 * squares)  # a scan has three digits
