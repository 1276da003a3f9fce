"""The SNPs that the kinship is made of, and the parts of the genome that can be left out of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.mixed.covariance.linear import WHOLE_GENOME

MAX_PARTS = 32  # beyond these, neighbouring chromosomes or scaffolds are left out together


@dataclass(frozen=True, eq=False)
class Background:
    """K = X diag(weights) X', for the columns `snps` of the additive `genotypes`.

    A SNP is scaled by its standard deviation in the sample, not by Hardy-Weinberg's, which would
    double K for inbred lines. The diagonal of K has a mean of 1.
    """

    genotypes: Genotypes
    snps: np.ndarray

    @cached_property
    def view(self) -> Genotypes:
        return self.genotypes.subset(snps=self.snps)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.genotypes.n_samples / self.genotypes.squares[self.snps] / len(self.snps)

    @cached_property
    def parts(self) -> np.ndarray:
        """(p,) the part of the genome that each SNP lies in, numbered from 0.

        It is `WHOLE_GENOME` on a chromosome without any of the kinship's SNPs, and everywhere if
        there is no second chromosome.
        """
        chromosomes = chromosome_numbers(self.genotypes)
        sizes = np.bincount(chromosomes[self.snps], minlength=chromosomes.max() + 1)
        held = sizes > 0
        parts = np.full(len(sizes), WHOLE_GENOME)
        if held.sum() > MAX_PARTS:
            parts[held] = (np.cumsum(sizes) - sizes / 2)[held] * MAX_PARTS // len(self.snps)
        elif held.sum() > 1:
            parts[held] = np.arange(held.sum())
        return parts[chromosomes]

    def members(self, part: int) -> np.ndarray:
        """Return a mask of the kinship's SNPs that leaving out `part` removes."""
        return (self.parts[self.snps] == part) & (part != WHOLE_GENOME)


def chromosome_numbers(genotypes: Genotypes) -> np.ndarray:
    """Return each SNP's chromosome, numbered from 0; all 0 without a map."""
    if "chrom" not in genotypes.snps:
        return np.zeros(genotypes.n_snps, np.intp)
    return pd.factorize(genotypes.snps["chrom"], use_na_sentinel=False)[0]
