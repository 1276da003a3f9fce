"""What a study keeps of a fit, whichever model made it, and what both models are given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.relatedness import family_folds
from genesieve.gwas.cohort.traits import TraitData
from genesieve.gwas.genotypes.chromosomes import X, Y
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.settings import Fitting
from genesieve.gwas.study.priors import frequency_weights, read_groups, read_weights


@dataclass(frozen=True)
class Effect:
    """One selected SNP's effect on one trait, given the other SNPs. SNPs are indices."""

    trait: str
    snp: int
    beta: float  # per standard deviation
    per_unit: float  # of the coded genotype
    se: float  # of `per_unit`
    neg_log10_p: float
    pip: float
    credible_set: NDArray[np.intp]
    credible_pips: NDArray[np.float64]
    purity: float
    folds_selected: float = np.nan
    separates: bool = False


@dataclass(frozen=True)
class Fit:
    """The selected effects, and the predictor.

    That is `intercepts` (traits,), plus the coded genotypes less their `means` (p,) times `weights`
    (p, traits), plus the `covariates` times `covariate_effects` (covariates, traits).
    """

    effects: list[Effect]
    weights: NDArray[np.float64]
    means: NDArray[np.float64]
    intercepts: NDArray[np.float64]
    covariates: pd.DataFrame
    covariate_effects: NDArray[np.float64]
    cross_validation: pd.DataFrame
    summary: dict[str, Any]


def coded_genotypes(data: TraitData, settings: Fitting) -> Genotypes:
    """Return the genotypes as they enter the model: in the minor allele, under the coding."""
    return data.genotypes.recode(settings.coding, flipped=data.snps["flipped"].to_numpy())


def model_covariates(data: TraitData) -> pd.DataFrame:
    """Return the covariates, with sex if SNPs on X or Y could otherwise stand for it."""
    return data.covariates_with_sex() if data.snps["kind"].isin([X, Y]).any() else data.covariates


def family_options(data: TraitData, r: float | None) -> dict[str, Any]:
    """Return the arguments that tell any estimator or test the trait's distribution."""
    size = r if data.family.name == "negative_binomial" else None
    return {"family": data.family.name, "link": data.family.link, "r": size}


def prior_knowledge(data: TraitData, settings: Fitting) -> tuple[dict[str, Any], dict[str, int]]:
    """Return an estimator's options for weights and groups, and how many SNPs their files lack."""
    options: dict[str, Any] = {}
    summary = {}
    if settings.weights:
        weights = read_weights(settings.weights, data.snps["snp"])
        summary["snps_without_weight"] = int(np.isnan(weights).sum())
        options["weights"] = np.nan_to_num(weights, nan=1)
    if settings.max_frequency_weight:
        rarity = frequency_weights(data.snps["frequency"].to_numpy(), settings.max_frequency_weight)
        options["weights"] = options.get("weights", 1) * rarity
    if settings.groups:
        groups = read_groups(
            settings.groups, data.snps["snp"], sizes_allowed=settings.k is not None
        )
        numbers = pd.factorize(groups["group"])[0]
        alone = numbers < 0  # each of these is a group of its own
        numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
        summary["snps_without_group"] = int(alone.sum())
        options |= {"groups": numbers, "max_groups": settings.max_groups}
        if "k" in groups:
            options["k"] = groups["k"].fillna(settings.k).groupby(numbers).first().to_numpy(int)
    return options, summary


def related_pairs(data: TraitData, cohort: Cohort) -> NDArray[np.intp]:
    """Return (pairs, 2) close relatives among the trait's samples, the closest first."""
    pairs = pd.Index(data.samples).get_indexer(np.ravel(cohort.relatives).astype(np.intp))
    pairs = pairs.reshape(-1, 2)
    return pairs[(pairs >= 0).all(axis=1)]


def assign_folds(
    data: TraitData, together: NDArray[np.intp], *, count: int, seed: int
) -> NDArray[np.intp]:
    """Return each sample's fold, with these pairs of samples together and cases spread evenly."""
    strata = data.traits.iloc[:, 0].to_numpy() * (data.family.name == "bernoulli")
    return family_folds(together, strata, folds=count, seed=seed)
