"""Find close relatives among all pairs of samples, and keep them in one cross-validation fold."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import ndtri

from genesieve.gwas.cohort.structure import independent_snps
from genesieve.gwas.genotypes.arguments import as_packed, snp_indices
from genesieve.gwas.genotypes.bitplanes import (
    count_opposites,
    evenly_spaced,
    kinships,
    sample_planes,
)
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.progress import tracked
from genesieve.threads import spans, thread_map

SECOND_DEGREE, FIRST_DEGREE, DUPLICATE = 2**-3.5, 2**-2.5, 2**-1.5  # KING's lower bounds
MAX_SNPS, SCREENING_SNPS = 16_384, 2048
MAX_RELATIVES = 50  # listed per sample, so that a breeding population needs no n² rows
TILE = 256
# The standard deviation of unrelated pairs' kinship is about this over sqrt(SNPs).
KINSHIP_NOISE = 0.9


def kinship_threshold(n_samples: int, n_snps: int) -> float:
    """Second degree, or higher if so few SNPs would let an unrelated pair reach that by chance."""
    chance = -ndtri(0.5 / n_samples**2) * KINSHIP_NOISE / np.sqrt(max(n_snps, 1))
    return float(max(SECOND_DEGREE, chance))


def find_relatives(genotypes: Genotypes | ArrayLike, snps: ArrayLike | None = None) -> pd.DataFrame:
    """Pairs above `kinship_threshold` on `snps` (default: `independent_snps`), closest first.

    Returns the sample indices `first` and `second`, and their KING-robust `kinship`, which
    population structure does not inflate.
    """
    genotypes = as_packed(genotypes)
    snps = independent_snps(genotypes) if snps is None else snp_indices(snps, genotypes.n_snps)
    threshold = kinship_threshold(genotypes.n_samples, len(snps))
    pairs = [np.empty((0, 3))]
    if threshold < 0.5:
        search = _Search(genotypes, snps[evenly_spaced(len(snps), MAX_SNPS)], threshold)
        found = thread_map(search.relatives, range(len(search.strips)))
        pairs += tracked(found, "blocks of samples searched for relatives", len(search.strips))
    table = pd.DataFrame(np.concatenate(pairs), columns=["first", "second", "kinship"])
    table = table.astype({"first": np.intp, "second": np.intp})
    return table.sort_values("kinship", ascending=False, kind="stable", ignore_index=True)


def family_folds(
    relatives: NDArray[np.intp], strata: NDArray[np.float64], *, folds: int, seed: int
) -> NDArray[np.intp]:
    """A fold per sample, with relatives together and each stratum (cases, say) spread evenly.

    `relatives` is (pairs, 2), closest first. A relative in the training folds would reward SNPs
    that merely identify the family. Families stop growing at a quarter of a fold.
    """
    n_samples = len(strata)
    families = DisjointSet(np.unique(relatives).tolist())
    for first, second in relatives.tolist():
        if families.subset_size(first) + families.subset_size(second) <= n_samples / (4 * folds):
            families.merge(first, second)
    family = np.arange(n_samples)
    for members in families.subsets():
        family[list(members)] = min(members)

    family = np.unique(family, return_inverse=True)[1]
    sizes = np.bincount(family)
    shuffled = np.random.default_rng(seed).random(len(sizes))
    fold_of_family = np.empty(len(sizes), np.intp)
    filled = [0] * folds
    for next_family in np.lexsort((shuffled, np.bincount(family, strata), -sizes)):
        fold_of_family[next_family] = emptiest = filled.index(min(filled))
        filled[emptiest] += sizes[next_family]
    return fold_of_family[family]


class _Search:
    """Screens all pairs by their opposite homozygotes, which relatives lack, at the best SNPs."""

    def __init__(self, genotypes: Genotypes, snps: NDArray[np.intp], threshold: float) -> None:
        counts = genotypes.counts[snps, :3]
        shares = counts / counts.sum(axis=1, keepdims=True)
        # In inbred lines the calls' variance stands in for heterozygosity.
        variance = (shares @ (0, 1, 4) - (shares @ (0, 1, 2)) ** 2).mean()
        inbred = shares[:, 1].mean() < variance / 2
        self.heterozygosity, self.threshold = float(variance * inbred), threshold

        opposite = 2 * shares[:, 0] * shares[:, 2]
        # Heterozygosity favours the SNPs that vary within populations, not between them.
        order = np.argsort(-opposite * (shares[:, 1] + 0.01) ** 2, kind="stable")
        self.planes = sample_planes(genotypes, snps[order])
        screened = self.planes[..., : SCREENING_SNPS // 64]
        self.strips = spans(genotypes.n_samples, TILE)
        self.transposed = [np.ascontiguousarray(screened[strip].T) for strip in self.strips]
        expected = opposite[order[:SCREENING_SNPS]].sum() * (1 - (2 if inbred else 4) * threshold)
        self.most_opposites = max(expected, 0) + 3 * np.sqrt(max(expected, 1))

    def relatives(self, strip: int) -> NDArray[np.float64]:
        """(pairs, 3) earlier sample, later sample and kinship, for the later ones in a strip."""
        rows, found = self.strips[strip], []
        for columns, transposed in zip(self.strips[: strip + 1], self.transposed, strict=False):
            opposites = np.zeros((rows.stop - rows.start, transposed.shape[2]), np.int64)
            count_opposites(self.planes[rows], transposed, opposites)
            later, earlier = divmod(
                np.flatnonzero(opposites <= self.most_opposites), transposed.shape[2]
            )
            pairs = np.column_stack([earlier + columns.start, later + rows.start])
            pairs = pairs[pairs[:, 0] < pairs[:, 1]]
            kinship = np.empty(len(pairs))
            kinships(self.planes, pairs, self.heterozygosity, kinship)
            found.append(np.column_stack([pairs, kinship])[kinship > self.threshold])
        pairs = np.concatenate(found)
        pairs = pairs[np.lexsort((-pairs[:, 2], pairs[:, 1]))]
        rank = np.arange(len(pairs)) - np.searchsorted(pairs[:, 1], pairs[:, 1])
        return pairs[rank < MAX_RELATIVES]
