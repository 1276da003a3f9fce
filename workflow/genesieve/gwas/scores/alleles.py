"""Find a model's SNPs in another cohort, whatever their order, allele order or strand."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from genesieve.gwas.genotypes.chromosomes import map_names
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.quality import allele_frequencies

SAME, SWAPPED, FLIPPED, FLIPPED_SWAPPED = "same", "swapped", "other_strand", "other_strand_swapped"
ABSENT, OTHER_ALLELES, UNRESOLVED = "absent", "other_alleles", "strand_unresolved"
USABLE = (SAME, SWAPPED, FLIPPED, FLIPPED_SWAPPED)
COUNTS_OTHER_ALLELE = (SWAPPED, FLIPPED_SWAPPED)
OUTCOMES = (*USABLE, UNRESOLVED, OTHER_ALLELES, ABSENT)  # best first

CERTAINTY = 0.95
MIN_CALLS_FOR_MEAN = 50  # PLINK 2's limit, too
MAX_INDEL_GAP = 0.3
MAX_STRAND_EVIDENCE, FIRST_GAP, EM_STEPS = 50, 0.1**2, 20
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
    kinds = pairs[alleles].drop_duplicates()
    pairs = pairs.merge(
        kinds.assign(outcome=[_compare(*map(str.upper, r)) for r in kinds.to_numpy()])
    )
    pairs.loc[_may_be_opposite_indel(pairs, genotypes), "outcome"] = OTHER_ALLELES
    pairs["rank"] = pd.Index(OUTCOMES).get_indexer(pairs["outcome"])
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
    left = wanted.assign(wanted=range(len(wanted)), chrom=map_names(wanted["chrom"]))
    right = offered.assign(column=range(len(offered)), chrom=map_names(offered["chrom"]))
    site = ["chrom", "pos"]
    # Placeholder positions, shared by many SNPs, identify none of them.
    unique = (right["pos"] > 0) & ~right.duplicated([*site, "effect_allele"], keep=False)
    by_id = left.merge(right, on="snp", suffixes=("", "_found"))
    by_position = left.merge(right[unique], on=site, suffixes=("", "_found"))
    return pd.concat([by_id.assign(by_position=False), by_position.assign(by_position=True)])


def _may_be_opposite_indel(pairs: pd.DataFrame, genotypes: Genotypes) -> NDArray[np.bool_]:
    """A>AT and AT>A at one position are two variants, and not one with its alleles swapped.

    So without a shared id, an indel must have its alleles in the order of the training file. A .bim
    may have any order, so its frequency must not be far from the training one either.
    """
    is_indel = pairs["effect_allele"].str.len() != pairs["other_allele"].str.len()
    doubtful = (is_indel & pairs["by_position"] & pairs["outcome"].isin(USABLE)).to_numpy(bool)
    indels = pairs[doubtful]
    swapped = (indels["outcome"] == SWAPPED).to_numpy()
    counts = genotypes.subset(snps=indels["column"].to_numpy(np.intp)).counts
    seen = np.where(swapped, 1 - allele_frequencies(counts), allele_frequencies(counts))
    is_far = abs(seen - indels["frequency"].to_numpy(float)) > MAX_INDEL_GAP
    is_far &= counts[:, :3].sum(axis=1) >= MIN_CALLS_FOR_MEAN
    doubtful[doubtful.copy()] = is_far | (swapped != indels.get("flipped", False))
    return doubtful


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
    expected, seen = wanted["frequency"].to_numpy(), allele_frequencies(counts)
    seen = np.where(np.isin(outcome, COUNTS_OTHER_ALLELE), 1 - seen, seen)
    flipped = _chance_of_flip(
        np.array([seen - expected, 1 - seen - expected]) ** 2,
        ambiguous,
        known_flips=np.isin(outcome[telling], (FLIPPED, FLIPPED_SWAPPED)),
        n_called=counts[:, :3].sum(axis=1),
    )
    opposite = np.where(outcome == SAME, FLIPPED_SWAPPED, FLIPPED)
    return np.select(
        [flipped < 1 - CERTAINTY, flipped > CERTAINTY], [outcome, opposite], UNRESOLVED
    )


def _chance_of_flip(
    gaps: NDArray[np.float64],
    ambiguous: NDArray[np.bool_],
    *,
    known_flips: NDArray[np.bool_],
    n_called: NDArray[np.int64],
) -> NDArray[np.float64]:
    """The chance that each SNP is on the other strand than its labels suggest.

    `gaps` (2, SNPs) are the squared differences from the training frequency, as labelled and if
    flipped. The share of flips and the usual gap are estimated along with the chances, by EM.
    """
    # Pipelines often mend the strands that they can see, so those are only a start for the rest.
    weight = min(1, MAX_STRAND_EVIDENCE / max(len(known_flips), 1))
    flips, trials = weight * known_flips.sum() + 0.5, weight * len(known_flips) + 1
    chance = ambiguous * flips / trials
    for _ in range(EM_STEPS):
        prior = (flips + chance.sum()) / (trials + ambiguous.sum())
        usual = np.append((gaps[0] + chance * (gaps[1] - gaps[0]))[n_called > 0], FIRST_GAP).mean()
        variance = np.maximum(usual, 0.125 / np.maximum(n_called, 1e-9))
        # Student's t with 4 degrees of freedom, since a few SNPs differ far more than most.
        as_labelled, if_flipped = -2.5 * np.log1p(gaps / (4 * variance))
        chance = ambiguous * expit(logit(prior) + if_flipped - as_labelled)
    return chance
