"""The kinship of a cohort, as a matrix or without one, whichever its size calls for."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import as_packed, snp_indices
from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.genotypes.matrix import Genotypes, Index
from genesieve.gwas.mixed.covariance.background import Background
from genesieve.gwas.mixed.covariance.exact import ExactMatrix, ExactPrecision
from genesieve.gwas.mixed.covariance.implicit import ImplicitMatrix, ImplicitPrecision

MAX_EXACT_SAMPLES = 3000
MAX_IMPLICIT_SNPS = 60_000
COMMON = 0.01  # minor allele frequency
CONSTANT = 1e-9  # a standardised SNP's variance

Matrix = ExactMatrix | ImplicitMatrix
Precision = ExactPrecision | ImplicitPrecision


class Kinship:
    """How alike the samples' genomes are. Make one with `Kinship.of`.

    It keeps its decomposition and its latest model without SNPs, so tests and selection that are
    given the same `Kinship` share that work.
    """

    def __init__(self, background: Background, *, is_exact: bool) -> None:
        self.background, self.is_exact = background, is_exact
        self.latest_null: Any = None

    @classmethod
    def of(
        cls,
        genotypes: Genotypes | ArrayLike,
        *,
        snps: ArrayLike | None = None,
        exact: bool | None = None,
    ) -> Kinship:
        """Return the kinship of the samples in `genotypes`.

        Parameters
        ----------
        snps
            Indices or a mask of the SNPs to measure it on, such as the autosomes'. Default: all.
        exact
            Whether to form the n x n matrix; by default, up to 3,000 samples. Without it, at most
            60,000 evenly spaced SNPs are used, and rare ones only if most SNPs are rare.
        """
        packed = as_packed(genotypes)
        _ = packed.counts  # counted on the caller's object, so that its other views inherit them
        additive = packed.recode("additive")
        offered = np.arange(additive.n_snps) if snps is None else snp_indices(snps, additive.n_snps)
        chosen = np.unique(offered[additive.squares[offered] > CONSTANT * additive.n_samples])
        if len(chosen) == 0:
            raise InputError("The mixed model needs SNPs that vary, to measure kinship on.")
        if exact is None:
            exact = additive.n_samples <= MAX_EXACT_SAMPLES
        if not exact:
            common = chosen[abs(additive.means[chosen] - 1) <= 1 - 2 * COMMON]
            chosen = common if len(common) >= min(len(chosen) / 2, MAX_IMPLICIT_SNPS) else chosen
            chosen = chosen[evenly_spaced(len(chosen), MAX_IMPLICIT_SNPS)]
        return cls(Background(additive, chosen), is_exact=exact)

    @cached_property
    def matrix(self) -> Matrix:
        return (ExactMatrix if self.is_exact else ImplicitMatrix)(self.background)

    def subset(self, samples: Index) -> Kinship:
        """Return the kinship of some of the samples, on the same SNPs and by the same method."""
        genotypes = self.background.genotypes.subset(samples=samples)
        return Kinship.of(genotypes, snps=self.background.snps, exact=self.is_exact)
