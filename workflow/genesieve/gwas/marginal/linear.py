"""Least squares for every SNP from one pass over the genotypes."""

import numpy as np
from numpy.typing import NDArray

from genesieve.accelerate import kernel
from genesieve.gwas.genotypes.dosages import nearest_calls
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.threads import spans, thread_map

COLLINEAR_BELOW = 1e-6  # the share of a SNP's variance that the covariates must leave
STRIPE_SNPS = 256


def linear_effects(
    genotypes: Genotypes, y: NDArray[np.float64], basis: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each SNP's slope and its standard error, given an orthonormal (n, c) `basis` of covariates.

    The covariates are projected out of the sums of squares and products. Missing calls are handled
    exactly, by taking their samples' share out of those sums.
    """
    residuals = y - y.mean()
    residuals -= basis @ (basis.T @ residuals)
    columns = np.column_stack([basis, residuals])
    products = genotypes.transpose_dot(columns)
    gg = genotypes.squares
    # Sums of products of SNP and trait, once the covariates are projected out of both.
    sums = np.empty((genotypes.n_snps, 2, 2))
    sums[:, 0, 0] = gg - (products[:, :-1] ** 2).sum(axis=1)
    sums[:, 0, 1] = products[:, -1]
    sums[:, 1, 1] = residuals @ residuals

    stored = np.ascontiguousarray(genotypes.scatter(columns.T).T)
    whole = columns.T @ columns + np.diag([1e-12] * basis.shape[1] + [0])

    def without_missing(snps: NDArray[np.intp]) -> None:
        lost = np.zeros((len(snps), *whole.shape))
        rows = genotypes.stored_rows(snps)
        _missing_products(nearest_calls(rows) if genotypes.has_dosages else rows, stored, lost)
        gram = whole - lost
        crossed = np.stack([products[snps, :-1], gram[:, :-1, -1]], axis=2)
        sums[snps, 0, 0], sums[snps, 1, 1] = gg[snps], gram[:, -1, -1]
        sums[snps] -= crossed.mT @ np.linalg.solve(gram[:, :-1, :-1], crossed)

    incomplete = np.flatnonzero(genotypes.counts[:, 3])
    list(thread_map(without_missing, [incomplete[s] for s in spans(len(incomplete), STRIPE_SNPS)]))

    df = genotypes.n_called - basis.shape[1] - 1
    spread = np.where((sums[:, 0, 0] > COLLINEAR_BELOW * gg) & (df > 0), sums[:, 0, 0], np.nan)
    slope = sums[:, 0, 1] / spread
    unexplained = np.maximum(sums[:, 1, 1] - slope * sums[:, 0, 1], 1e-15 * sums[:, 1, 1])
    return slope / genotypes.scales, np.sqrt(unexplained / df / spread) / genotypes.scales


@kernel
def _missing_products(
    packed: NDArray[np.uint8], columns: NDArray[np.float64], out: NDArray[np.float64]
) -> None:
    """Fill the zeroed `out[snp]` with the Gram matrix of `columns` in the samples it misses."""
    n_samples, width = columns.shape
    missing = np.empty(4 * packed.shape[1], np.int64)
    for snp in range(len(packed)):
        count = 0
        for index in range(packed.shape[1]):
            flags = packed[snp, index] & ~(packed[snp, index] >> 1) & 0b01010101
            if flags:
                for slot in range(4):
                    missing[count] = 4 * index + slot
                    count += (flags >> 2 * slot) & (4 * index + slot < n_samples)
        gathered = np.empty((count, width))
        for row in range(count):
            for column in range(width):
                gathered[row, column] = columns[missing[row], column]
        if count:
            np.dot(gathered.T, gathered, out[snp])
