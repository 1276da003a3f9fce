"""The SNPs that are correlated with each selected one."""

from typing import NamedTuple

import numpy as np

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.iht.sparsity import largest
from genesieve.gwas.mixed.background import chromosome_numbers

LEAST_R2 = 0.1
MAX_PARTNERS = 1000
SNPS_AT_ONCE = 64


class Partners(NamedTuple):
    snps: np.ndarray  # the SNP itself among them
    r: np.ndarray


class Linkage:
    """Finds partners on a SNP's chromosome, or anywhere without a map, and remembers them."""

    def __init__(self, genotypes: Genotypes) -> None:
        self.genotypes, self.chromosomes = genotypes, chromosome_numbers(genotypes)
        self._partners: dict[int, Partners] = {}

    def __getitem__(self, snp: int) -> Partners:
        return self._partners[snp]

    def scores(self, residuals: np.ndarray, selected: np.ndarray) -> np.ndarray:
        """Return X' residuals, and find the partners of newly `selected` SNPs in the same pass."""
        scores = np.empty(self.genotypes.n_snps)
        new = np.setdiff1d(selected, list(self._partners))
        # Chromosomes without a new SNP are read together, as there may be thousands of scaffolds.
        groups = np.where(np.isin(self.chromosomes, self.chromosomes[new]), self.chromosomes, -1)
        for group in np.unique(groups):
            snps, own = np.flatnonzero(groups == group), new[self.chromosomes[new] == group]
            for start in range(0, max(len(own), 1), SNPS_AT_ONCE):
                some = own[start : start + SNPS_AT_ONCE]
                vectors = np.vstack([residuals, self.genotypes.columns(some).T])
                scores[snps], *products = scan(self.genotypes[:, snps], vectors)
                for snp, product in zip(some, products, strict=True):
                    self._partners[snp] = self._closest(snp, snps, product)
        return scores

    def _closest(self, snp: int, snps: np.ndarray, products: np.ndarray) -> Partners:
        squares = self.genotypes.squares
        r = np.clip(products / np.sqrt(np.maximum(squares[snps] * squares[snp], 1e-9)), -1, 1)
        closest = largest(r**2 * (r**2 >= LEAST_R2) + (snps == snp), MAX_PARTNERS)
        return Partners(snps[closest], r[closest])
