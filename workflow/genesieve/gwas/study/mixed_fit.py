"""Fit IHT under the mixed model, and measure how well it predicts."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import TraitData
from genesieve.gwas.mixed.estimator import MixedIHT
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.scores.polygenic import cross_validate
from genesieve.gwas.settings import Fitting
from genesieve.gwas.study import fit as shared
from genesieve.gwas.study.fit import Effect, Fit

logger = logging.getLogger(__name__)

PEDIGREE_ABOVE = 0.1  # the share of the samples that have a close relative


def fit_mixed(
    data: TraitData, cohort: Cohort, settings: Fitting, kinship: Kinship, *, seed: int
) -> Fit:
    """Return the fit of one trait. Components adjust the selection, but not the predictor."""
    genotypes, y = shared.coded_genotypes(data, settings), data.traits.squeeze(axis=1).to_numpy()
    covariates = shared.model_covariates(data).drop(columns=data.component_names)
    related = {"components": data.covariates[data.component_names].to_numpy(), "kinship": kinship}
    options, summary = shared.prior_knowledge(data, settings)
    options = {"k": settings.k, "max_k": settings.max_k, **options}
    model = MixedIHT(**options, **shared.family_options(data, settings.r))
    model.fit(genotypes, y, covariates.to_numpy(), **related)
    if settings.k is None and not settings.groups and len(model.support_) == settings.max_k:
        logger.warning("%s: max_k was reached, so SNPs may be missing. Remove it.", data.title)

    accuracy = pd.concat(
        cross_validate(model, genotypes, y, covariates.to_numpy(), folds=folds, **related).assign(
            held_out=held_out
        )
        for held_out, folds in _folds(data, cohort, kinship, count=settings.cv, seed=seed).items()
    )
    spreads = np.sqrt(genotypes.squares / genotypes.n_samples)  # not 1 in inbred lines
    effects = [
        Effect(
            data.title,
            snp,
            beta=model.coef_[snp] * spreads[snp],
            per_unit=model.coef_[snp] / model.scales_[snp],
            se=model.se_[place] / model.scales_[snp],
            neg_log10_p=model.neg_log10_p_[place],
            pip=model.pip_[place],
            credible_set=model.credible_sets_[place],
            credible_pips=model.credible_pips_[place],
            purity=model.purity_[place],
        )
        for place, snp in enumerate(model.support_.tolist())
    ]
    return Fit(
        effects,
        (model.score_coef_ / model.scales_)[:, None],
        model.means_,
        np.array([model.intercept_]),
        covariates,
        model.covariate_coef_[:, None],
        accuracy,
        summary | _summary(model, accuracy),
    )


def _folds(
    data: TraitData, cohort: Cohort, kinship: Kinship, *, count: int, seed: int
) -> dict[str, NDArray[np.intp]]:
    """Each sample's fold by what is held out: samples and, in a small pedigree, whole families."""
    relatives = shared.related_pairs(data, cohort)
    folds = {"samples": shared.assign_folds(data, relatives[:0], count=count, seed=seed)}
    if kinship.is_exact and len(np.unique(relatives)) > PEDIGREE_ABOVE * len(data.samples):
        folds["families"] = shared.assign_folds(data, relatives, count=count, seed=seed)
    return folds


def _summary(model: MixedIHT, accuracy: pd.DataFrame) -> dict[str, Any]:
    samples, families = (accuracy[accuracy["held_out"] == kind] for kind in ("samples", "families"))
    summary = {
        "model": "mixed",
        "k": len(model.support_),
        "heritability": model.heritability_,
        "heritability_se": model.heritability_se_,
        "heritability_beside_selected_snps": model.residual_heritability_,
        "variance_explained_by_snps": model.pve_,
        "r": model.r_,
        "cross_validated_r2": samples["r2"].mean(),
        "cross_validated_r2_se": samples["r2"].sem(),
        "cross_validated_auc": samples["auc"].mean(),
        "r2_in_new_families": families["r2"].mean(),
        "auc_in_new_families": families["auc"].mean(),
    }
    return {item: value for item, value in summary.items() if pd.notna(value)}
