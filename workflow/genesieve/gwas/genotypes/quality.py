"""Decide which SNPs and samples are fit for analysis, and count the others."""

import numpy as np
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, MT, Y, inheritance
from genesieve.gwas.genotypes.formats.records import FEMALE, MALE, UNKNOWN_SEX
from genesieve.gwas.genotypes.matrix import Genotypes

MIN_SNPS_FOR_SEX = 50
SNPS_FOR_INBREEDING = 2000
MAX_MT_LENGTH = 100_000  # base pairs; the human one has 16,569


def allele_frequencies(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Frequency of the counted allele, from `Genotypes.counts`; 0 without any call."""
    return counts[:, :3] @ (0, 1, 2) / np.maximum(2 * counts[:, :3].sum(axis=1), 1)


def minor_allele_frequencies(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    # Counting the other allele, rather than 1 - f, keeps a frequency of exactly 0.01 at 0.01.
    return np.minimum(allele_frequencies(counts), allele_frequencies(counts[:, 2::-1]))


def missing_rates(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    return counts[:, 3] / np.maximum(counts.sum(axis=1), 1)


def sample_missing_rates(genotypes: Genotypes) -> NDArray[np.float64]:
    """Each sample's share of missing calls; reads only the SNPs that have any."""
    incomplete = (genotypes.counts[:, 3] > 0).astype(np.float32)
    n_missing = genotypes.dot(incomplete, values=np.array([0, 0, 0, 1]))
    return n_missing.astype(np.float64) / max(genotypes.n_snps, 1)


def infer_sex(on_x: Genotypes) -> NDArray[np.int8]:
    """Male where X is next to never heterozygous, female where it often is, or else unknown."""
    frequencies = minor_allele_frequencies(on_x.counts)
    common = (frequencies >= 0.1).astype(np.float32)
    if common.sum() < MIN_SNPS_FOR_SEX:
        return np.full(on_x.n_samples, UNKNOWN_SEX, np.int8)
    observed = on_x.dot(common, values=np.array([0, 1, 0, 0]))
    expected = on_x.dot(common * 2 * frequencies * (1 - frequencies), values=np.array([1, 1, 1, 0]))
    clear = [observed < 0.2 * expected, observed > 0.4 * expected]
    return np.select(clear, [MALE, FEMALE], UNKNOWN_SEX).astype(np.int8)


def check_human_numbering(genotypes: Genotypes) -> None:
    """Refuse to take chromosomes 24 and 26 for Y and MT in sheep, zebrafish or cotton."""
    snps = genotypes.snps
    kinds = inheritance(snps["chrom"])
    for kind in (Y, MT):
        labels = [label for label in snps["chrom"][kinds == kind].unique() if label[-1].isdecimal()]
        if not labels:
            continue
        numbered = genotypes.subset(snps=snps["chrom"].isin(labels).to_numpy())
        if kind == MT:
            length = numbered.snps["pos"].max()
            disproved, proved = length > MAX_MT_LENGTH, length > 0
        else:
            disproved, proved = False, _is_uncalled_in_females(numbered)
        # A lack of heterozygotes proves nothing in inbred lines, which have none anywhere.
        autosomal = np.flatnonzero(kinds == AUTOSOME)
        others = genotypes.subset(snps=autosomal[:: 1 + len(autosomal) // SNPS_FOR_INBREEDING])
        if disproved or _is_diploid(numbered.counts) or not (proved or _is_diploid(others.counts)):
            raise InputError(
                f"Chromosome {labels[0]} is {kind} in PLINK's numbering for humans, but may be an "
                "autosome here. Set autosomes to the species' number of them, or to 22 if it is "
                f"{kind}."
            )


def _is_uncalled_in_females(genotypes: Genotypes) -> bool:
    female = genotypes.samples["sex"].to_numpy() == FEMALE
    return bool(missing_rates(genotypes.subset(samples=female).counts).mean() > 0.5)


def _is_diploid(counts: NDArray[np.int64]) -> bool:
    """Whether the SNPs have over half the heterozygotes that their frequencies lead to expect."""
    frequencies = allele_frequencies(counts)
    expected = counts[:, :3].sum(axis=1) @ (2 * frequencies * (1 - frequencies))
    return bool(counts[:, 1].sum() > expected / 2)


def filter_snps(
    genotypes: Genotypes,
    *,
    kinds: NDArray[np.str_],
    sex: NDArray[np.int8],
    min_maf: float,
    max_missing: float,
) -> tuple[NDArray[np.bool_], dict[str, int]]:
    """Which SNPs pass, and how many were left out for each reason (the first that applies).

    `kinds` is each SNP's inheritance. Y is judged in males alone, and is left out where it is
    called in the others too: there it would only stand for sex.
    """
    counts = genotypes.counts.copy()
    on_y, male = kinds == Y, sex == MALE
    called_in_others = np.zeros(len(counts), bool)
    if on_y.any():
        in_males = genotypes.subset(samples=male, snps=on_y).counts
        in_others = counts[on_y] - in_males
        called_in_others[on_y] = in_others[:, :3].sum(axis=1) > max_missing * (~male).sum()
        counts[on_y] = in_males
    reasons = {
        "y_outside_known_males": on_y & (called_in_others | ~male.any()),
        "missing_calls": missing_rates(counts) > max_missing,
        "constant": (counts[:, :3] > 0).sum(axis=1) < 2,  # all heterozygous, too
        "rare": minor_allele_frequencies(counts) < min_maf,
    }
    kept = np.ones(len(counts), bool)
    left_out = {}
    for reason, failing in reasons.items():
        left_out[f"snps_left_out_{reason}"] = int((kept & failing).sum())
        kept &= ~failing
    return kept, left_out
