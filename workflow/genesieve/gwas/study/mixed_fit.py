"""Fit IHT under the mixed model, and measure how well it predicts."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import TraitData
from genesieve.gwas.mixed.estimator import MixedIHT
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.scores.polygenic import cross_validate
from genesieve.gwas.settings import Fitting
from genesieve.gwas.study import fit as shared
from genesieve.gwas.study.fit import Effect, Fit

logger = logging.getLogger(__name__)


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

    folds = shared.folds_by_family(data, cohort, folds=settings.cv, seed=seed)
    accuracy = cross_validate(model, genotypes, y, covariates.to_numpy(), folds=folds, **related)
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


def _summary(model: MixedIHT, accuracy: pd.DataFrame) -> dict[str, Any]:
    summary = {
        "model": "mixed",
        "k": len(model.support_),
        "heritability": model.heritability_,
        "heritability_se": model.heritability_se_,
        "heritability_beside_selected_snps": model.residual_heritability_,
        "variance_explained_by_snps": model.pve_,
        "r": model.r_,
        "cross_validated_r2": accuracy["r2"].mean(),
        "cross_validated_r2_se": accuracy["r2"].sem(),
        "cross_validated_auc": accuracy["auc"].mean(),
    }
    return {item: value for item, value in summary.items() if pd.notna(value)}
