"""Statistics of pairs of SNPs, or of pairs of samples, by counting bits.

A row of calls is held as three planes of bits: called, homozygous, and two copies. With calls
centred to -1, 0 and 1, every sum over the calls that two rows share is then a population count,
exact and 64 calls at a time.
"""

import numpy as np
from numpy.typing import NDArray

from genesieve.accelerate import kernel
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.packed import popcount
from genesieve.threads import spans, thread_map

Planes = NDArray[np.uint64]  # (rows, 3, words)
CALLED, HOMOZYGOUS, TWO_COPIES = range(3)


def snp_planes(genotypes: Genotypes, snps: NDArray[np.intp]) -> Planes:
    """One row per SNP in `snps`."""
    size = 1 + 2**20 // genotypes.n_samples

    def convert(block: slice) -> Planes:
        return _planes(_codes(genotypes, snps[block]))

    return np.concatenate(list(thread_map(convert, spans(len(snps), size))))


def sample_planes(genotypes: Genotypes, snps: NDArray[np.intp]) -> Planes:
    """One row per sample, over `snps`."""
    blocks = spans(len(snps), 64)
    planes = np.empty((genotypes.n_samples, 3, len(blocks)), np.uint64)
    for word, block in enumerate(blocks):
        planes[..., word] = _planes(_codes(genotypes, snps[block]).T)[..., 0]
    return planes


def evenly_spaced(length: int, limit: int) -> NDArray[np.intp]:
    """At most `limit` indices, spread over `range(length)`."""
    return np.arange(min(length, limit)) * length // min(length, limit)


def _codes(genotypes: Genotypes, snps: NDArray[np.intp]) -> NDArray[np.uint8]:
    """(snps, samples) codes of the .bed format, one per byte."""
    quads = genotypes.packed(snps).astype("<u4")
    spread = (quads | quads << 6 | quads << 12 | quads << 18) & 0x03030303
    return spread.view(np.uint8)[:, : genotypes.n_samples]


def _planes(codes: NDArray[np.uint8]) -> Planes:
    padded = np.ones((len(codes), -(-codes.shape[1] // 64) * 64), np.uint8)  # 1 is a missing call
    padded[:, : codes.shape[1]] = codes
    low, high = (np.packbits(padded & bit, axis=1).view(np.uint64) for bit in (1, 2))
    return np.stack([high | ~low, ~(low ^ high), low & high], axis=1)


@kernel
def _ones(word: np.uint64) -> np.int64:
    """Signed, since the sums are subtracted from one another."""
    return np.int64(popcount(word))


@kernel
def _sums(planes: Planes, a: int, b: int) -> tuple[int, int, int, int, int, int]:
    """The sums of 1, x², y², x, y and xy over the calls that rows `a` and `b` share."""
    n = xx = yy = x_up = y_up = both = opposite = 0
    for w in range(planes.shape[2]):
        homozygous = planes[a, HOMOZYGOUS, w] & planes[b, HOMOZYGOUS, w]
        n += _ones(planes[a, CALLED, w] & planes[b, CALLED, w])
        xx += _ones(planes[a, HOMOZYGOUS, w] & planes[b, CALLED, w])
        yy += _ones(planes[b, HOMOZYGOUS, w] & planes[a, CALLED, w])
        x_up += _ones(planes[a, TWO_COPIES, w] & planes[b, CALLED, w])
        y_up += _ones(planes[b, TWO_COPIES, w] & planes[a, CALLED, w])
        both += _ones(homozygous)
        opposite += _ones(homozygous & (planes[a, TWO_COPIES, w] ^ planes[b, TWO_COPIES, w]))
    return n, xx, yy, 2 * x_up - xx, 2 * y_up - yy, both - 2 * opposite


@kernel
def _correlation(planes: Planes, a: int, b: int) -> float:
    n, xx, yy, x, y, xy = _sums(planes, a, b)
    return (n * xy - x * y) / np.sqrt(float(n * xx - x * x) * float(n * yy - y * y))


@kernel
def correlate(planes: Planes, row: int, others: NDArray[np.intp], out: NDArray[np.float64]) -> None:
    """Correlate a row with some others over the calls each pair shares; NaN if one is constant."""
    for i in range(len(others)):
        out[i] = _correlation(planes, row, others[i])


@kernel
def prune(planes: Planes, max_r2: float, window: int, kept: NDArray[np.intp]) -> int:
    """Keep each row not correlated with any of the last `window` kept; returns how many."""
    n_kept = 0
    for row in range(len(planes)):
        independent = True
        for back in range(min(window, n_kept)):
            if _correlation(planes, row, kept[n_kept - 1 - back]) ** 2 > max_r2:
                independent = False
                break
        if independent:
            kept[n_kept] = row
            n_kept += 1
    return n_kept


@kernel
def count_opposites(first: Planes, second: NDArray[np.uint64], out: NDArray[np.int64]) -> None:
    """Add to `out` the SNPs at which each pair of samples are opposite homozygotes.

    `second` is transposed, to (words, 3, samples), so that one instruction serves several pairs.
    """
    for a in range(len(first)):
        for w in range(len(second)):
            homozygous, two_copies = first[a, HOMOZYGOUS, w], first[a, TWO_COPIES, w]
            for b in range(second.shape[2]):
                differ = two_copies ^ second[w, TWO_COPIES, b]
                out[a, b] += _ones(homozygous & second[w, HOMOZYGOUS, b] & differ)


@kernel
def kinships(
    planes: Planes, pairs: NDArray[np.intp], heterozygosity: float, out: NDArray[np.float64]
) -> None:
    """KING-robust kinship (Manichaikul et al. 2010) of (pairs, 2) samples.

    A positive `heterozygosity` replaces the samples' own, which inbred lines lack.
    """
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        n, xx, yy, _, _, xy = _sums(planes, a, b)
        scale = n * heterozygosity if heterozygosity > 0 else float(n - max(xx, yy))
        out[pair] = 0.5 - (xx + yy - 2 * xy) / (4 * scale)
