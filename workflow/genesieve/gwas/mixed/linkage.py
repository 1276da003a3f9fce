"""The SNPs that are correlated with each selected one."""

from typing import NamedTuple

import numpy as np

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.iht.sparsity import largest
from genesieve.gwas.mixed.covariance.background import chromosome_numbers
from genesieve.threads import spans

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

    def __getitem__(self, snp: int | np.integer) -> Partners:
        return self._partners[int(snp)]

    def find(self, selected: np.ndarray) -> None:
        """Find the partners of those `selected` SNPs that are new, reading their chromosomes."""
        new = np.setdiff1d(selected, list(self._partners))
        for chromosome in np.unique(self.chromosomes[new]):
            self._scan(chromosome, new, np.empty((0, self.genotypes.n_samples)))

    def scores(self, residuals: np.ndarray, selected: np.ndarray) -> np.ndarray:
        """Return X' residuals, and `find` the partners of the `selected` SNPs in the same pass."""
        scores = np.empty(self.genotypes.n_snps)
        new = np.setdiff1d(selected, list(self._partners))
        for chromosome in np.unique(self.chromosomes[new]):
            scores[self.chromosomes == chromosome] = self._scan(chromosome, new, residuals[None])[0]
        if (others := ~np.isin(self.chromosomes, self.chromosomes[new])).any():
            scores[others] = scan(self.genotypes[:, others], residuals[None])[0]
        return scores

    def _scan(self, chromosome: int, new: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Return the chromosome's products with `vectors`, after finding its new SNPs' partners."""
        snps = np.flatnonzero(self.chromosomes == chromosome)
        own = new[self.chromosomes[new] == chromosome]
        for block in spans(len(own), SNPS_AT_ONCE):
            columns = self.genotypes.columns(own[block]).T
            products = scan(self.genotypes[:, snps], np.vstack([columns, vectors]))
            for snp, product in zip(own[block], products, strict=False):
                self._partners[snp] = self._closest(snp, snps, product)
        return products[len(columns) :]

    def _closest(self, snp: int, snps: np.ndarray, products: np.ndarray) -> Partners:
        squares = self.genotypes.squares
        r = np.clip(products / np.sqrt(np.maximum(squares[snps] * squares[snp], 1e-9)), -1, 1)
        closest = largest(r**2 * (r**2 >= LEAST_R2) + (snps == snp), MAX_PARTNERS)
        return Partners(snps[closest], r[closest])
