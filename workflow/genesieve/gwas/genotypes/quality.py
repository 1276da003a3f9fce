"""Decide which SNPs and samples are fit for analysis, and count the others."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from genesieve.errors import InputError
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, MT, Y, inheritance
from genesieve.gwas.genotypes.formats.records import FEMALE, MALE, UNKNOWN_SEX
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.settings import Filters

MIN_SNPS_FOR_SEX = 50
SNPS_FOR_INBREEDING = 2000
INBRED_ABOVE = 0.5  # the median share of the expected heterozygotes that is lacking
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


def hardy_weinberg_p(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return each SNP's p-value for the genotype proportions that are usual in this cohort.

    It is a likelihood-ratio test against the median inbreeding coefficient, after genomic control,
    so that a mixture of populations or a cross loses no SNPs for that. Inbred lines all get 1.
    """
    calls, f = counts[:, :3], allele_frequencies(counts)
    n_called, varies = calls.sum(axis=1), (f > 0) & (f < 1)
    lacking = 1 - calls[varies, 1] / (2 * f * (1 - f) * n_called)[varies]
    if not varies.any() or (inbreeding := max(np.median(lacking), 0)) > INBRED_ABOVE:
        return np.ones(len(counts))
    half = f * (1 - f) * (1 - inbreeding)
    expected = n_called[:, None] * np.column_stack([1 - f - half, 2 * half, f - half])
    statistic = 2 * special.rel_entr(calls, expected).sum(axis=1).clip(min=0)
    inflation = np.median(statistic[varies]) / special.chdtri(1, 0.5)
    return special.erfc(np.sqrt(statistic / max(inflation, 1) / 2))


def filter_snps(
    genotypes: Genotypes,
    filters: Filters,
    *,
    kinds: NDArray[np.str_],
    sex: NDArray[np.int8],
    controls: NDArray[np.bool_] | None = None,
) -> tuple[NDArray[np.bool_], dict[str, int]]:
    """Which SNPs pass, and how many were left out for each reason (the first that applies).

    `kinds` is each SNP's inheritance. Y is judged in males alone, and is left out where it is
    called in the others too: there it would only stand for sex. A SNP that decides who is a case
    can upset the Hardy-Weinberg proportions in the whole sample or in the `controls`, so it must
    fail in both.
    """
    counts, max_missing = genotypes.counts.copy(), filters.max_snp_missing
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
        "rare": minor_allele_frequencies(counts) < filters.min_maf,
    }
    # Dosages say nothing of how alleles pair up.
    judged = (kinds == AUTOSOME) & ~np.any(list(reasons.values()), axis=0) & ~(counts % 1).any(1)
    unbalanced = reasons["hardy_weinberg"] = np.zeros(len(counts), bool)
    unbalanced[judged] = hardy_weinberg_p(counts[judged]) < filters.min_hwe_p
    if controls is not None and unbalanced.any():
        in_controls = genotypes.subset(samples=controls, snps=judged).counts
        unbalanced[judged] &= hardy_weinberg_p(in_controls) < filters.min_hwe_p
    kept = np.ones(len(counts), bool)
    left_out = {}
    for reason, failing in reasons.items():
        left_out[f"snps_left_out_{reason}"] = int((kept & failing).sum())
        kept &= ~failing
    return kept, left_out
