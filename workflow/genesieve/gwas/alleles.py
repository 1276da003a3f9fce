"""Find a model's SNPs in another cohort, whatever their order, allele order or strand."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from genesieve.gwas.chromosomes import chromosome_names
from genesieve.gwas.genotypes import Genotypes
from genesieve.gwas.quality import allele_frequencies

SAME, SWAPPED, FLIPPED, FLIPPED_SWAPPED = "same", "swapped", "other_strand", "other_strand_swapped"
ABSENT, OTHER_ALLELES, UNRESOLVED = "absent", "other_alleles", "strand_unresolved"
USABLE = (SAME, SWAPPED, FLIPPED, FLIPPED_SWAPPED)
COUNTS_OTHER_ALLELE = (SWAPPED, FLIPPED_SWAPPED)
OUTCOMES = (*USABLE, UNRESOLVED, OTHER_ALLELES, ABSENT)  # best first

CERTAINTY = 0.95
_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}
_UNSEEN = ("0", ".")  # the second allele of a SNP that is constant in its file


def match_alleles(wanted: pd.DataFrame, genotypes: Genotypes) -> pd.DataFrame:
    """For each wanted SNP, its `column` in `genotypes` (-1 if none) and the `outcome`.

    `wanted` has `snp chrom pos effect_allele other_allele frequency`. SNPs are found by id or else
    by position. The strand of an A/T or C/G SNP cannot be read from its alleles. It is inferred
    from how many of the other wanted SNPs changed strand and from the SNP's frequency in both
    cohorts, and left unresolved unless that makes it 95% certain.
    """
    pairs = _candidates(wanted, genotypes.snps)
    alleles = ["effect_allele", "other_allele", "effect_allele_found", "other_allele_found"]
    pairs["outcome"] = [_compare(*map(str.upper, row)) for row in pairs[alleles].to_numpy()]
    pairs["rank"] = pairs["outcome"].map(OUTCOMES.index)
    pairs["unusable"] = ~pairs["outcome"].isin(USABLE)
    best = pairs.sort_values(["unusable", "by_position", "rank", "column"]).drop_duplicates(
        "wanted"
    )
    best = best.set_index("wanted").reindex(range(len(wanted)))
    outcome = best["outcome"].fillna(ABSENT).to_numpy(object)
    column = best["column"].fillna(-1).to_numpy(np.intp)

    found = np.flatnonzero(np.isin(outcome, USABLE))
    counts = genotypes.subset(snps=column[found]).counts
    outcome[found] = _resolve_strands(wanted.iloc[found], outcome[found], counts)
    return pd.DataFrame(
        {"column": np.where(np.isin(outcome, USABLE), column, -1), "outcome": outcome}
    )


def _candidates(wanted: pd.DataFrame, offered: pd.DataFrame) -> pd.DataFrame:
    left = wanted.assign(wanted=range(len(wanted)), chrom=chromosome_names(wanted["chrom"]))
    right = offered.assign(column=range(len(offered)), chrom=chromosome_names(offered["chrom"]))
    site = ["chrom", "pos"]
    # Placeholder positions, shared by many SNPs, identify none of them.
    unique = (right["pos"] > 0) & ~right.duplicated([*site, "effect_allele"], keep=False)
    by_id = left.merge(right, on="snp", suffixes=("", "_found"))
    by_position = left.merge(right[unique], on=site, suffixes=("", "_found"))
    return pd.concat([by_id.assign(by_position=False), by_position.assign(by_position=True)])


def _compare(effect: str, other: str, counted: str, uncounted: str) -> str:
    readings = {SAME: (effect, other), SWAPPED: (other, effect)}
    if effect in _COMPLEMENT and other in _COMPLEMENT:
        first, second = _COMPLEMENT[effect], _COMPLEMENT[other]
        readings |= {FLIPPED: (first, second), FLIPPED_SWAPPED: (second, first)}
    for outcome, (first, second) in readings.items():
        if counted in (first, *_UNSEEN) and uncounted in (second, *_UNSEEN):
            return outcome
    return OTHER_ALLELES


def _resolve_strands(
    wanted: pd.DataFrame, outcome: NDArray[np.object_], counts: NDArray[np.int64]
) -> NDArray[np.object_]:
    effect, other = (wanted[name].str.upper() for name in ("effect_allele", "other_allele"))
    ambiguous = (effect.map(_COMPLEMENT) == other).to_numpy()
    telling = (effect.isin(_COMPLEMENT) & other.isin(_COMPLEMENT)).to_numpy() & ~ambiguous
    prior = (np.isin(outcome[telling], (FLIPPED, FLIPPED_SWAPPED)).sum() + 0.5) / (
        telling.sum() + 1
    )

    expected, seen = wanted["frequency"].to_numpy(), allele_frequencies(counts)
    seen = np.where(np.isin(outcome, COUNTS_OTHER_ALLELE), 1 - seen, seen)
    n_called = counts[:, :3].sum(axis=1)
    # How far frequencies differ between these cohorts, starting from a guess of 0.1.
    differences = np.append((seen - expected)[~ambiguous & (n_called > 0)], 0.1)
    variance = np.maximum(np.mean(differences**2), 0.125 / np.maximum(n_called, 1e-9))
    # Student's t with 4 degrees of freedom, since a few SNPs differ far more than most.
    as_labelled, if_flipped = (
        -2.5 * np.log1p((frequency - expected) ** 2 / (4 * variance))
        for frequency in (seen, 1 - seen)
    )
    flipped = expit(logit(prior) + if_flipped - as_labelled)
    opposite = np.where(outcome == SAME, FLIPPED_SWAPPED, FLIPPED)
    return np.select(
        [~ambiguous | (flipped < 1 - CERTAINTY), flipped > CERTAINTY],
        [outcome, opposite],
        UNRESOLVED,
    )
