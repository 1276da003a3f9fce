"""Finite effects for a model whose likelihood has no maximum.

If all carriers of an allele are cases, or none is, or all have a count of zero, the likelihood
rises for ever with that SNP's effect, and the search stops wherever its tolerance happens to lie.
"""

from dataclasses import replace

import numpy as np

from genesieve.gwas.glm.dense import SEPARATED, fit_exactly, ridged_inverse
from genesieve.gwas.iht.likelihood import Model
from genesieve.gwas.iht.one_trait import GlmLikelihood


def unbounded(likelihood: GlmLikelihood, model: Model) -> np.ndarray:
    """A mask of the model's features whose estimates are on their way to infinity."""
    family, features = likelihood.family, model.features
    weights = likelihood.resume(model).weights
    usual = likelihood.evaluate(
        features[:1], likelihood.intercept_only().model.coef, model.r
    ).weights
    if not family.can_separate or (SEPARATED * weights >= usual).all():
        return np.zeros(len(features), bool)
    variances, usual_variances = (
        ridged_inverse(likelihood.design.gram(features, features, w)).diagonal()
        for w in (weights, usual)
    )
    return variances > SEPARATED * usual_variances


def with_firth_effects(likelihood: GlmLikelihood, model: Model) -> Model:
    """Penalised effects on the same support, in all samples. `loglik` stays the upper bound."""
    design = likelihood.design
    columns = np.column_stack(
        [design.dot(column, np.ones(1)) for column in model.features[:, None]]
    )
    (intercept,) = likelihood.intercept_only().model.coef
    start = np.full(design.n_samples, intercept)
    coef = fit_exactly(likelihood.family, model.r, likelihood.y, columns, start, firth=True).coef
    coef[0] += intercept
    return replace(model, coef=coef)
