"""LD proxies: the SNPs that the data can hardly tell from a selected one."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.gwas.genotypes.bitplanes import correlate, evenly_spaced, snp_planes
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.threads import spans

MAX_SAMPLES = 20_000
SNPS_AT_ONCE = 8192
REGION_SAMPLES, FEWEST_IN_REGION, MOST_IN_REGION = 4000, 40, 2000


def ld_proxies(
    genotypes: Genotypes,
    selected: NDArray[np.intp],
    *,
    min_r2: float = 0.8,
    window: int = 1_000_000,
) -> pd.DataFrame:
    """`selected`, `proxy` (SNP indices) and their correlation `r`, strongest first within each SNP.

    Proxies lie within `window` base pairs. A SNP without a position is compared with its whole
    chromosome. At most 20,000 evenly spaced samples are used.
    """
    chrom = pd.factorize(genotypes.snps["chrom"])[0]
    position = genotypes.snps["pos"].to_numpy()
    some = genotypes.subset(samples=evenly_spaced(genotypes.n_samples, MAX_SAMPLES))
    found = [np.empty((0, 3))]
    for number in np.unique(chrom[selected]):
        targets, members = selected[chrom[selected] == number], np.flatnonzero(chrom == number)
        for block in spans(len(members), SNPS_AT_ONCE):
            here, there = position[targets, None], position[members[block]]
            near = (abs(here - there) <= window) | (here <= 0) | (there <= 0)
            near &= targets[:, None] != members[block]
            found += _correlated(some, targets, members[block], near, min_r2)
    table = pd.DataFrame(np.concatenate(found), columns=["selected", "proxy", "r"])
    table = table.astype({"selected": np.intp, "proxy": np.intp})
    return table.iloc[np.lexsort((-abs(table["r"]), table["selected"]))].reset_index(drop=True)


def regions_around(genotypes: Genotypes, selected: NDArray[np.intp], window: int) -> pd.DataFrame:
    """Return `selected`, `neighbour` (SNP indices, the SNP itself first) and their `r2`.

    A region holds the SNPs within `window` base pairs, but at least the nearest 40 of the
    chromosome and at most the nearest 2,000. Without a position, the file's order decides.
    """
    chrom = pd.factorize(genotypes.snps["chrom"])[0]
    position = genotypes.snps["pos"].to_numpy()
    samples = evenly_spaced(genotypes.n_samples, REGION_SAMPLES)
    regions = [pd.DataFrame({"selected": selected[:0], "neighbour": selected[:0], "r2": 0.0})]
    for snp in selected:
        members = np.flatnonzero((chrom == chrom[snp]) & ((position > 0) | (position[snp] <= 0)))
        distance = abs(position[members] - position[snp]) * (position[snp] > 0)
        size = np.clip((distance <= window).sum(), FEWEST_IN_REGION, MOST_IN_REGION)
        near = members[np.lexsort((abs(members - snp), distance))[:size]]
        columns = genotypes.subset(samples=samples, snps=near).columns(dtype=np.float32)
        products = np.einsum("ij,i->j", columns, columns[:, 0])
        squares = np.einsum("ij,ij->j", columns, columns)
        r2 = products**2 / np.maximum(squares * squares[0], 1e-9)
        regions.append(pd.DataFrame({"selected": snp, "neighbour": near, "r2": r2.astype(float)}))
    return pd.concat(regions, ignore_index=True)


def _correlated(
    genotypes: Genotypes,
    targets: NDArray[np.intp],
    candidates: NDArray[np.intp],
    near: NDArray[np.bool_],
    min_r2: float,
) -> list[NDArray[np.float64]]:
    """Rows of (target, candidate, r) among the pairs that `near` (targets, candidates) marks."""
    rows, columns = near.any(axis=1), near.any(axis=0)
    if not rows.any():
        return []
    snps = np.concatenate([targets[rows], candidates[columns]])
    planes = snp_planes(genotypes, snps)
    found = []
    for row, marked in enumerate(near[rows][:, columns]):
        others = np.flatnonzero(marked) + rows.sum()
        r = np.empty(len(others))
        correlate(planes, row, others, r)
        found.append(np.column_stack([np.full(len(r), snps[row]), snps[others], r])[r**2 >= min_r2])
    return found
