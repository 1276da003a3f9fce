"""How many SNPs a model may hold.

The j-th SNP must pay for itself with the chi-squared of ``p = fdr * j / SNPs``. Those are Benjamini
and Hochberg's steps, used as a penalty (Abramovich et al. 2006).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from genesieve.gwas.iht.sparsity import Sparsity


@dataclass(frozen=True)
class Rules:
    """The model holds at most `sparsity`; exactly that, if there is no `fdr`."""

    sparsity: Sparsity
    fdr: float | None
    priorities: np.ndarray

    def thresholds(self, count: int) -> np.ndarray:
        """Return the chi-squared that each of the first SNPs must reach."""
        if self.fdr is None:
            return np.zeros(count)
        ranks = np.minimum(np.arange(1, count + 1) / len(self.priorities), 1)
        return special.chdtri(1, self.fdr * ranks)

    def allow(self, snps: np.ndarray) -> bool:
        return len(self.sparsity.project(np.ones(len(snps)), snps)) == len(snps)

    def prune(self, kept: np.ndarray, test: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return what is left of `kept` once the weakest are dropped until all pass."""
        while len(kept) and (statistics := test(kept)).min() < self.thresholds(len(kept))[-1]:
            kept = np.delete(kept, statistics.argmin())
        return kept
