"""Generalised least squares on a few SNPs, from their sums of squares and products alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from genesieve.gwas.glm.families import Family
from genesieve.gwas.iht.one_trait import GlmLikelihood
from genesieve.gwas.iht.problem import Inputs
from genesieve.gwas.iht.search import WorkingSet
from genesieve.gwas.iht.sparsity import Sparsity, spaced_sizes
from genesieve.gwas.mixed.fitting import MixedFit

RANK_TOLERANCE = 1e-5  # of a SNP's information, which may have been summed in single precision
SEARCHED_HARDER_TO = 40  # SNPs in a model


@dataclass(frozen=True)
class Quadratic:
    """X'PX, X'Py and y'Py, where P adjusts for the covariates and the kinship.

    If `is_profiled`, each model has its own dispersion, as in linear regression.
    """

    gram: np.ndarray
    cross: np.ndarray
    total: float
    degrees_of_freedom: int
    dispersion: float
    is_profiled: bool

    @classmethod
    def around(cls, fit: MixedFit, gram: np.ndarray, scores: np.ndarray | float = 0.0) -> Quadratic:
        """Return the model whose first SNPs are the fit's; `scores` are given those."""
        effects, size = fit.effects, len(fit.effects)
        cross = scores + gram[:, :size] @ effects
        total = fit.sum_of_squares + cross[:size] @ effects
        df, is_linear = fit.model.degrees_of_freedom + size, fit.trait.family.is_least_squares
        return cls(gram, cross, total, df, fit.dispersion, is_linear)

    def subset(self, snps: np.ndarray) -> Quadratic:
        return replace(self, gram=self.gram[np.ix_(snps, snps)], cross=self.cross[snps])

    def gain(self, snps: np.ndarray) -> float:
        """Return the likelihood-ratio statistic of these SNPs together."""
        own = self.subset(snps)
        explained = own.cross @ np.linalg.solve(own.gram, own.cross)
        return float(self.chi_square(explained, self.total - explained, len(snps)))

    def chi_squares(self, snps: np.ndarray) -> np.ndarray:
        """Return each SNP's likelihood-ratio statistic, given the others."""
        own = self.subset(snps)
        inverse = np.linalg.inv(own.gram)
        effects = inverse @ own.cross
        left = self.total - effects @ own.cross
        return self.chi_square(effects**2 / inverse.diagonal(), left, len(snps))

    def chi_square(self, explained: np.ndarray, left: np.ndarray | float, size: int) -> np.ndarray:
        """Return the statistic of explaining a sum of squares, in a model that leaves `left`."""
        if not self.is_profiled:
            return explained / self.dispersion
        ratio = explained / np.maximum(left, 1e-12 * self.total)
        return (self.degrees_of_freedom - size) * np.log1p(ratio)

    def path(self, sparsity: Sparsity, priorities: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the SNPs that iterative hard thresholding selects, for rising k."""
        columns, y = self._as_samples()
        inputs = Inputs.checked(columns, y, None, weights=priorities, competing=None)
        everyone = np.ones(len(y), bool)
        likelihood = GlmLikelihood(inputs.covariates, everyone, y, Family.named("normal"))
        working = WorkingSet(inputs.source, likelihood, inputs.kept, inputs.priorities)
        working.admit(np.arange(len(self.gram)))
        fit = working.null_fit()
        for k in spaced_sizes(sparsity.k, dense_to=SEARCHED_HARDER_TO, ratio=1.05)[1:]:
            fit = working.improve(fit, sparsity.capped(k))
            if k <= SEARCHED_HARDER_TO:
                fit = working.escape(fit, sparsity.capped(k))
            yield np.sort(working.snp_of[fit.model.features[1:]])

    def _as_samples(self) -> tuple[np.ndarray, np.ndarray]:
        """Return made-up samples, about two for each SNP, with these sums of products."""
        scales = np.sqrt(self.gram.diagonal())
        correlations = self.gram / scales / scales[:, None]
        factor, pivots, rank, _ = linalg.lapack.dpstrf(correlations, tol=RANK_TOLERANCE)
        root, order = np.triu(factor[:rank]), pivots - 1
        rows = np.zeros((rank + 1, len(scales) + 1))
        rows[:-1, order] = root
        rows[:-1, -1] = linalg.solve_triangular(
            root[:, :rank], (self.cross / scales)[order[:rank]], "T"
        )
        rows[-1, -1] = np.sqrt(len(rows) * self.dispersion)  # noise, for the solver's tolerances
        mirrored = np.vstack([rows, -rows])  # so that the solver's intercept is 0
        return mirrored[:, :-1], mirrored[:, -1]
