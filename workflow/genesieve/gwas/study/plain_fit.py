"""Fit MendelIHT's model, which takes the samples to be unrelated."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import TraitData
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht.estimators import IHT, IHTCV
from genesieve.gwas.iht.multivariate import MultivariateIHT, MultivariateIHTCV
from genesieve.gwas.marginal.tests import marginal_tests
from genesieve.gwas.mixed.finemap import credible_set
from genesieve.gwas.settings import PLAIN_MAX_K, Fitting
from genesieve.gwas.study import fit as shared
from genesieve.gwas.study.fit import Effect, Fit
from genesieve.gwas.study.linkage import regions_around

logger = logging.getLogger(__name__)

MAX_NAMED = 5  # SNPs in a warning
MAX_FINE_MAPPED = 100  # effects; each takes a regression on all the others
MAX_RIVALS, MIN_RIVAL_R2 = 100, 0.1

Estimator = IHT | IHTCV | MultivariateIHT | MultivariateIHTCV


def fit_plain(data: TraitData, cohort: Cohort, settings: Fitting, *, seed: int) -> Fit:
    """Return the fit of one trait, or of several jointly."""
    genotypes, covariates = shared.coded_genotypes(data, settings), shared.model_covariates(data)
    options, summary = shared.prior_knowledge(data, settings)
    options["competing"] = [cohort.sources.get(name) in settings.competing for name in covariates]
    if settings.k is None:
        relatives = shared.related_pairs(data, cohort)
        options["cv"] = shared.assign_folds(data, relatives, count=settings.cv, seed=seed)
    model = _estimator(data, settings, options)
    model.fit(genotypes, data.traits.squeeze(axis=1).to_numpy(), covariates.to_numpy())

    effects = list(_effects(data, model))
    if len(effects) <= MAX_FINE_MAPPED:
        effects = [_fine_mapped(effect, effects, data, genotypes, settings) for effect in effects]
    if separating := [data.snps["snp"][effect.snp] for effect in effects if effect.separates]:
        logger.warning(
            "%s: no finite effect fits best for %s, as when all carriers are cases. All effects "
            "were estimated with Firth's penalty.",
            data.title,
            ", ".join(separating[:MAX_NAMED]) + (", ..." if len(separating) > MAX_NAMED else ""),
        )
    summary |= _summary(model)
    if summary.get("k_is_largest_tried"):
        logger.warning(
            "%s: the largest size tried, k = %d, predicts best, so SNPs may be missing. Raise %s.",
            *(data.title, summary["k"], "the sizes in path" if settings.path else "max_k"),
        )
    return Fit(
        effects,
        (np.atleast_2d(model.coef_) / model.scales_).T,
        model.means_,
        np.atleast_1d(model.intercept_),
        covariates,
        np.atleast_2d(model.covariate_coef_).T,
        _loss_curve(model),
        summary,
    )


def _estimator(data: TraitData, settings: Fitting, options: dict[str, Any]) -> Estimator:
    options = {"progress": True, **options}
    if not settings.multivariate:
        options |= shared.family_options(data, settings.r) | {"r_method": settings.r_method}
    if settings.k is not None:
        return (MultivariateIHT if settings.multivariate else IHT)(**{"k": settings.k, **options})
    validated = MultivariateIHTCV if settings.multivariate else IHTCV
    max_k = settings.max_k or min(PLAIN_MAX_K, len(data.snps))
    return validated(max_k, path=settings.path, **options)


def _effects(data: TraitData, model: Estimator) -> Iterator[Effect]:
    folds = model.fold_supports_ if isinstance(model, IHTCV | MultivariateIHTCV) else []
    separating = set(model.separating_) if isinstance(model, IHT | IHTCV) else set()
    for trait, coef in zip(data.traits, np.atleast_2d(model.coef_), strict=True):
        for snp in np.flatnonzero(coef).tolist():
            yield Effect(
                trait,
                snp,
                beta=coef[snp],
                per_unit=coef[snp] / model.scales_[snp],
                **dict.fromkeys(("se", "neg_log10_p", "pip", "purity"), np.nan),
                credible_set=np.empty(0, np.intp),
                credible_pips=np.empty(0),
                folds_selected=sum(snp in fold for fold in folds) if folds else np.nan,
                separates=snp in separating,
            )


def _fine_mapped(
    effect: Effect, effects: list[Effect], data: TraitData, genotypes: Genotypes, settings: Fitting
) -> Effect:
    """Test the SNP and its rivals in LD, each in its place beside the trait's other SNPs."""
    others = [e.snp for e in effects if e.trait == effect.trait and e.snp != effect.snp]
    region = regions_around(genotypes, np.array([effect.snp]), int(1000 * settings.proxy_window_kb))
    region = region[(region["r2"] >= MIN_RIVAL_R2) | (region["neighbour"] == effect.snp)]
    region = pd.concat([region[:1], region[1:].nlargest(MAX_RIVALS, "r2")])
    rivals = region["neighbour"].to_numpy()
    tests = marginal_tests(
        _as_additive(genotypes, rivals),
        data.traits[effect.trait],
        np.column_stack([shared.model_covariates(data), genotypes.columns(others)]),
        **shared.family_options(data, settings.r),
    )
    if np.isnan(tests["se"][0]):
        return effect
    z = special.ndtri_exp(-np.log(10) * tests["neg_log10_p"] - np.log(2))
    statistics, information = np.nan_to_num([z**2, tests["se"] ** -2])
    order, pips, size = credible_set(statistics, information, np.arange(len(rivals)) == 0)
    return replace(
        effect,
        se=tests["se"][0],
        neg_log10_p=tests["neg_log10_p"][0],
        pip=pips[order == 0].item(),
        credible_set=rivals[order[:size]],
        credible_pips=pips[:size],
        purity=np.sqrt(region["r2"].to_numpy()[order[:size]].min()),
    )


def _as_additive(genotypes: Genotypes, snps: NDArray[np.intp]) -> Genotypes:
    """Marginal tests are additive, so the coded values are handed to them as copies."""
    if genotypes.coding == "additive":
        return genotypes.subset(snps=snps)
    coded = genotypes.columns(snps) * genotypes.scales[snps] + genotypes.means[snps]
    return Genotypes.from_dosages(coded.round(6).clip(0, 1))


def _loss_curve(model: Estimator) -> pd.DataFrame:
    if not isinstance(model, IHTCV | MultivariateIHTCV):
        return pd.DataFrame(columns=["k", "loss", "se", "chosen"])
    curve = pd.DataFrame({"k": model.path_, "loss": model.cv_mean_, "se": model.cv_se_})
    return curve.assign(chosen=model.path_ == model.k_)


def _summary(model: Estimator) -> dict[str, Any]:
    summary = {
        "model": "plain",
        "log_likelihood": f"{model.loglik_:.4f}",
        "variance_explained_by_snps": np.atleast_1d(model.pve_).tolist(),
    }
    if isinstance(model, IHTCV | MultivariateIHTCV):
        summary |= {"k": model.k_, "k_is_largest_tried": model.k_ == model.path_[-1]}
    if isinstance(model, MultivariateIHT | MultivariateIHTCV):
        summary["residual_covariance_by_row"] = np.ravel(model.covariance_).tolist()
    elif model.r_ is not None:
        summary["r"] = model.r_
    return summary
