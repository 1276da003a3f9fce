"""Fit IHT to a trait as a study's settings ask, and describe the SNPs that it selects."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.relatedness import family_folds
from genesieve.gwas.cohort.traits import SEX_COVARIATE, SNP_COLUMNS, TraitData, copies_per_dosage
from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.genotypes.chromosomes import X, Y
from genesieve.gwas.glm.families import Family
from genesieve.gwas.iht.estimators import IHT, IHTCV
from genesieve.gwas.iht.multivariate import MultivariateIHT, MultivariateIHTCV
from genesieve.gwas.scores.model import ScoreModel
from genesieve.gwas.study.linkage import ld_proxies
from genesieve.gwas.study.priors import frequency_weights, read_groups, read_weights

logger = logging.getLogger(__name__)

N_LANDMARKS = 500
MAX_NAMED = 5  # SNPs in a warning


@dataclass(frozen=True)
class Selection:
    """The tables of one fit. `cross_validation` is empty if k was given."""

    selected: pd.DataFrame
    proxies: pd.DataFrame
    covariates: pd.DataFrame
    cross_validation: pd.DataFrame
    model: ScoreModel
    summary: dict[str, Any]


def select_snps(
    data: TraitData, cohort: Cohort, settings: Mapping[str, Any], *, seed: int
) -> Selection:
    """Fit one trait, or several jointly. `settings` has the study's keys for the model."""
    has_sex_chromosomes = data.snps["kind"].isin([X, Y]).any()
    covariates = data.covariates_with_sex() if has_sex_chromosomes else data.covariates
    family = Family.named(cohort.families[data.traits.columns[0]], settings["link"])
    options, summary = _prior_knowledge(data, settings)
    options["competing"] = [
        cohort.sources.get(name) in settings["competing"] for name in covariates
    ]
    if settings["k"] is None:
        options["cv"] = _folds(data, cohort, family, folds=settings["cv"], seed=seed)
    genotypes = data.genotypes.recode(settings["coding"], flipped=data.snps["flipped"].to_numpy())
    fit = _estimator(data, family, settings, options)
    fit.fit(genotypes, data.traits.squeeze(axis=1).to_numpy(), covariates.to_numpy())
    if settings["k"] is None and fit.k_ == fit.path_[-1]:
        logger.warning(
            "%s: the largest size tried, k = %d, predicts best, so SNPs may be missing. Raise %s.",
            " + ".join(data.traits.columns),
            fit.k_,
            "the sizes in path" if settings["path"] else "max_k",
        )

    if separating := data.snps["snp"].iloc[_separating(fit)].tolist():
        logger.warning(
            "%s: no finite effect fits best for %s, as when all carriers are cases. All effects "
            "were estimated with Firth's penalty.",
            data.traits.columns[0],
            ", ".join(separating[:MAX_NAMED]) + (", ..." if len(separating) > MAX_NAMED else ""),
        )

    proxies = _proxies(data, fit.support_, settings["proxy_r2"], settings["proxy_window_kb"])
    effects = pd.DataFrame(
        np.atleast_2d(fit.covariate_coef_).T, covariates.columns, data.traits.columns
    )
    model = _score_model(data, cohort, fit, family, settings["coding"], covariates, effects)
    return Selection(
        _selected(data, fit, model, proxies),
        proxies.drop(columns="selected"),
        effects.rename_axis("covariate").reset_index().melt("covariate", None, "trait", "effect"),
        _cross_validation(fit),
        model,
        summary | _summary(fit, family) | {"sex_added_for_x_and_y": SEX_COVARIATE in covariates},
    )


def _prior_knowledge(
    data: TraitData, settings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The estimator's options for weights and groups, and how many SNPs their files leave out."""
    options: dict[str, Any] = {"weights": np.ones(len(data.snps))}
    summary = {}
    if settings["weights"]:
        weights = read_weights(settings["weights"], data.snps["snp"])
        summary["snps_without_weight"] = int(np.isnan(weights).sum())
        options["weights"] = np.nan_to_num(weights, nan=1)
    if settings["max_frequency_weight"]:
        frequencies = data.snps["frequency"].to_numpy()
        options["weights"] *= frequency_weights(frequencies, settings["max_frequency_weight"])
    if settings["groups"]:
        groups = read_groups(
            settings["groups"], data.snps["snp"], sizes_allowed=settings["k"] is not None
        )
        numbers = pd.factorize(groups["group"])[0]
        alone = numbers < 0  # each of these is a group of its own
        numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
        summary["snps_without_group"] = int(alone.sum())
        options |= {"groups": numbers, "max_groups": settings["max_groups"]}
        if "k" in groups:
            options["k"] = groups["k"].fillna(settings["k"]).groupby(numbers).first().to_numpy(int)
    return options, summary


def _folds(data: TraitData, cohort: Cohort, family: Family, *, folds: int, seed: int) -> np.ndarray:
    pairs = pd.Index(data.samples).get_indexer(np.ravel(cohort.relatives).astype(np.intp))
    pairs = pairs.reshape(-1, 2)
    strata = data.traits.iloc[:, 0].to_numpy() * (family.name == "bernoulli")
    return family_folds(pairs[(pairs >= 0).all(axis=1)], strata, folds=folds, seed=seed)


def _estimator(
    data: TraitData, family: Family, settings: Mapping[str, Any], options: dict[str, Any]
) -> Any:
    jointly = data.traits.shape[1] > 1
    options = {"progress": True, **options}
    if not jointly:
        options |= {"family": family.name, "link": family.link, "r_method": settings["r_method"]}
        options["r"] = settings["r"] if family.name == "negative_binomial" else None
    if settings["k"] is None:
        validated = MultivariateIHTCV if jointly else IHTCV
        return validated(settings["max_k"], path=settings["path"], **options)
    return (MultivariateIHT if jointly else IHT)(**{"k": settings["k"], **options})


def _score_model(
    data: TraitData,
    cohort: Cohort,
    fit: Any,
    family: Family,
    coding: str,
    covariates: pd.DataFrame,
    covariate_effects: pd.DataFrame,
) -> ScoreModel:
    snps = data.snps.iloc[fit.support_]
    copies = copies_per_dosage(snps) if coding == "additive" else 1.0
    per_allele = np.atleast_2d(fit.coef_)[:, fit.support_] / fit.scales_[fit.support_] / copies
    described = [*SNP_COLUMNS, "frequency", "kind"]
    others = np.setdiff1d(evenly_spaced(len(data.snps), N_LANDMARKS), fit.support_)
    means = covariates.mean()
    return ScoreModel(
        family=family.name,
        link=family.link,
        coding=coding,
        snps=snps[described].assign(mean=fit.means_[fit.support_] * copies).reset_index(drop=True),
        effects=pd.DataFrame(per_allele.T, columns=data.traits.columns),
        baselines=(fit.intercept_ + means @ covariate_effects).to_dict(),
        covariate_means=means.to_dict(),
        covariate_effects=covariate_effects.to_dict(),
        levels=cohort.levels,
        landmarks=data.snps[described].iloc[others].reset_index(drop=True),
    )


def _selected(data: TraitData, fit: Any, model: ScoreModel, proxies: pd.DataFrame) -> pd.DataFrame:
    coef = np.atleast_2d(fit.coef_)[:, fit.support_]
    trait, position = np.nonzero(coef)
    snps = fit.support_[position]
    chosen = data.snps.iloc[snps]
    table = chosen[SNP_COLUMNS].assign(
        beta=coef[trait, position], beta_per_allele=model.effects.to_numpy()[position, trait]
    )
    table.insert(0, "trait", data.traits.columns[trait])
    folds = [np.isin(snps, support) for support in getattr(fit, "fold_supports_", [])]
    return table.assign(
        frequency=chosen["frequency"],
        folds_selected=np.sum(folds, axis=0) if folds else np.nan,
        proxies=proxies["selected"].value_counts().reindex(snps, fill_value=0).to_numpy(),
        row=chosen["row"],
        separates=np.isin(snps, _separating(fit)),
    ).reset_index(drop=True)


def _separating(fit: Any) -> np.ndarray:
    return getattr(fit, "separating_", fit.support_[:0])  # normal traits, fitted jointly, have none


def _proxies(data: TraitData, support: np.ndarray, min_r2: float, window_kb: float) -> pd.DataFrame:
    pairs = ld_proxies(data.genotypes, support, min_r2=min_r2, window=int(1000 * window_kb))
    selected, proxy = (data.snps.iloc[pairs[side]].reset_index() for side in ("selected", "proxy"))
    together = (pairs["r"] > 0) == (selected["flipped"] == proxy["flipped"])
    return pd.DataFrame(
        {
            "selected": pairs["selected"],
            "snp": selected["snp"],
            "effect_allele": selected["effect_allele"],
            "proxy": proxy["snp"],
            "chrom": proxy["chrom"],
            "pos": proxy["pos"],
            "proxy_allele": proxy["effect_allele"].where(together, proxy["other_allele"]),
            "r2": pairs["r"] ** 2,
        }
    )


def _cross_validation(fit: Any) -> pd.DataFrame:
    if not hasattr(fit, "k_"):
        return pd.DataFrame(columns=["k", "loss", "se", "chosen"])
    return pd.DataFrame(
        {"k": fit.path_, "loss": fit.cv_mean_, "se": fit.cv_se_, "chosen": fit.path_ == fit.k_}
    )


def _summary(fit: Any, family: Family) -> dict[str, Any]:
    summary = {
        "family": family.name,
        "link": family.link,
        "snps_selected": len(fit.support_),
        "log_likelihood": f"{fit.loglik_:.4f}",
        "variance_explained_by_snps": np.atleast_1d(fit.pve_).tolist(),
    }
    if hasattr(fit, "k_"):
        summary |= {"k": fit.k_, "k_is_largest_tried": fit.k_ == fit.path_[-1]}
    if family.name == "negative_binomial":
        summary["r"] = fit.r_
    if hasattr(fit, "covariance_"):
        summary["residual_covariance_by_row"] = fit.covariance_.ravel().tolist()
    return summary
