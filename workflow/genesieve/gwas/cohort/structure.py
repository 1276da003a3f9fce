"""Principal components that describe ancestry, and not one stretch of linkage disequilibrium."""

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genesieve.gwas.genotypes.arguments import as_packed, snp_indices, whole_number
from genesieve.gwas.genotypes.bitplanes import evenly_spaced, prune, snp_planes
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.quality import minor_allele_frequencies
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)

MIN_MAF = 0.05  # rare alleles make components of single families
MAX_CANDIDATES, PRUNING_SAMPLES = 60_000, 2048
MAX_R2, PRUNING_WINDOW = 0.2, 200
SNPS_PER_COMPONENT, SAMPLES_PER_COMPONENT = 20, 10
KRYLOV_STEPS, EXTRA_DIRECTIONS = 8, 6
# A component is local if this share of the SNPs, side by side, holds this share of its loadings.
LOCAL_WIDTH, LOCAL_LOADING = 0.02, 0.25
MAX_ROUNDS = 3


@dataclass(frozen=True)
class Components:
    """`scores` is (samples, components), each with variance 1; `snps` are those behind them."""

    scores: NDArray[np.float64]
    variance_explained: NDArray[np.float64]
    snps: NDArray[np.intp]
    n_long_range_ld: int


def independent_snps(genotypes: Genotypes) -> NDArray[np.intp]:
    """Common SNPs, pruned so that none has an r² above 0.2 with the 200 kept before it."""
    common = np.flatnonzero(minor_allele_frequencies(genotypes.counts) >= MIN_MAF)
    if not len(common):
        return common
    candidates = common[evenly_spaced(len(common), MAX_CANDIDATES)]
    some = genotypes.subset(samples=evenly_spaced(genotypes.n_samples, PRUNING_SAMPLES))
    kept = np.empty(len(candidates), np.intp)
    n_kept = prune(snp_planes(some, candidates), MAX_R2, PRUNING_WINDOW, kept)
    return candidates[kept[:n_kept]]


def principal_components(
    genotypes: Genotypes | ArrayLike,
    count: int = 10,
    *,
    snps: ArrayLike | None = None,
    seed: int = 0,
) -> Components:
    """The leading components of `snps` (default: `independent_snps`), which are in genome order.

    Pruning leaves enough of an inversion or of the MHC to form a component, and adjusting for that
    would hide the region's true signals. Such regions are left out and the components computed
    again, in the manner of Privé et al. (2020). There are fewer components than `count` if the
    data has under 20 SNPs or 10 samples for each: they would only echo single SNPs or samples.
    """
    genotypes, count = as_packed(genotypes), whole_number(count, "count")
    snps = independent_snps(genotypes) if snps is None else snp_indices(snps, genotypes.n_snps)
    n_start = len(snps)
    for _ in range(MAX_ROUNDS):
        supported = min(
            len(snps) // SNPS_PER_COMPONENT, genotypes.n_samples // SAMPLES_PER_COMPONENT, count
        )
        if not supported:
            return Components(np.empty((genotypes.n_samples, 0)), np.empty(0), snps, 0)
        logger.info("%d principal components of %d SNPs", supported, len(snps))
        view = genotypes.subset(snps=snps)
        loadings = _leading_loadings(view, supported, np.random.default_rng(seed))
        local = _local_regions(loadings)
        snps = snps[~local]
        loadings[local] = 0  # all that the last round can do about them
        if not local.any():
            break
    scores = view.dot(loadings).astype(np.float64)
    total = view.squares.sum()
    explained = (scores**2).sum(axis=0) / total
    return Components(scores / scores.std(axis=0), explained, snps, n_start - len(snps))


def _leading_loadings(
    genotypes: Genotypes, count: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """(SNPs, count) eigenvectors of X'X, by block Krylov iteration (Musco and Musco 2015)."""
    width = count + EXTRA_DIRECTIONS
    n_steps = min(KRYLOV_STEPS, genotypes.n_snps // width)
    basis = np.zeros((genotypes.n_snps, n_steps * width))
    images = np.empty_like(basis)
    block = random.standard_normal((genotypes.n_snps, width))
    with one_blas_thread():  # for the same digits on any number of threads
        for step in range(n_steps):
            for _ in range(2):  # the second pass restores orthogonality lost to rounding
                block = np.linalg.qr(block - basis @ (basis.T @ block))[0]
            columns = slice(step * width, (step + 1) * width)
            basis[:, columns] = block
            images[:, columns] = genotypes.transpose_dot(genotypes.dot(block.astype(np.float32)))
            block = images[:, columns]
        loadings = basis @ np.linalg.eigh(basis.T @ images)[1][:, : -count - 1 : -1]
    largest = loadings[abs(loadings).argmax(axis=0), np.arange(count)]
    return (loadings * np.sign(largest)).astype(np.float32)


def _local_regions(loadings: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The SNPs of each stretch that dominates a component."""
    local = np.zeros(len(loadings), bool)
    width = int(LOCAL_WIDTH * len(loadings))
    if width < 4:
        return local
    cumulative = np.cumsum(np.pad(loadings.astype(np.float64) ** 2, ((1, 0), (0, 0))), axis=0)
    shares = cumulative[width:] - cumulative[:-width]
    for start in shares.argmax(axis=0)[shares.max(axis=0) > LOCAL_LOADING]:
        local[start : start + width] = True
    return local
