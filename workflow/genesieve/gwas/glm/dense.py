"""Small dense generalised linear models: the one without SNPs, and awkward ones with SNPs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.glm.families import Family
from genesieve.gwas.glm.negative_binomial import SizeLikelihood

Doubles = NDArray[np.float64]

MAX_STEPS, MAX_HALVINGS = 50, 30
SEPARATED = 1e4  # a variance that grew this much belongs to an estimate on its way to infinity


class Fit(NamedTuple):
    coef: Doubles
    covariance: Doubles
    converged: bool


@dataclass(frozen=True)
class NullModel:
    """The fit without SNPs. `basis` (n, c) is orthonormal under its `weights`."""

    family: Family
    r: float
    y: Doubles
    eta: Doubles
    residuals: Doubles
    weights: Doubles
    basis: Doubles


def fit_null(y: Doubles, basis: Doubles, family: Family, r: float | None) -> NullModel:
    """Fit the covariates alone, and the negative binomial's size unless `r` gives it."""
    estimate_r = family.name == "negative_binomial" and r is None
    size = float(r or 1)
    eta = np.full(len(y), family.linear_predictor(y.mean()))
    for _ in range(MAX_STEPS):
        # Converged or not: a category without cases drifts for ever, and does no harm.
        eta = eta + basis @ fit_exactly(family, size, y, basis, eta).coef
        if not estimate_r:
            break
        sizes = SizeLikelihood(y, family.mean(eta), *np.unique(y, return_counts=True))
        previous, size = size, sizes.maximise(size, "newton")
        if abs(size / previous - 1) < 1e-6:
            break
    residuals, weights, *_ = family.evaluate(y, eta, np.ones(len(y), bool), size)
    if family.name == "bernoulli" and abs(y - family.mean(eta)).max() < 1e-3:
        raise InputError("The covariates separate cases from controls entirely")
    information, directions = np.linalg.eigh(basis.T * weights @ basis)
    informed = information > 1e-9 * information[-1]
    whitened = basis @ (directions[:, informed] / np.sqrt(information[informed]))
    return NullModel(family, size, y, eta, residuals, weights, whitened)


def fit_snp(null: NullModel, snp: Doubles) -> tuple[float, float, bool]:
    """The effect of (n,) `snp`, NaN where missing; its variance; and whether it is Firth's."""
    called = ~np.isnan(snp)
    basis, weights = null.basis[called], null.weights[called]
    x = snp[called] - basis @ (basis.T @ (weights * snp[called]))
    unit = 1 / np.sqrt(x * x @ weights)
    problem = (
        null.family,
        null.r,
        null.y[called],
        np.column_stack([basis, x * unit]),
        null.eta[called],
    )
    fit = fit_exactly(*problem)
    firth = not fit.converged and null.family.link == "logit"
    if firth:
        fit = fit_exactly(*problem, firth=True)
    if not fit.converged:
        return np.nan, np.nan, False
    return fit.coef[-1] * unit, fit.covariance[-1, -1] * unit**2, firth


def fit_exactly(
    family: Family, r: float, y: Doubles, design: Doubles, offset: Doubles, *, firth: bool = False
) -> Fit:
    """Fisher scoring from zero; `converged` concerns the last column, of unit information at zero.

    With `firth`, the likelihood is penalised by Jeffreys's prior (Firth 1993).
    """
    everyone = np.ones(len(y), bool)
    coef = np.zeros(design.shape[1])
    residuals, weights, _, deviance, _ = family.evaluate(y, offset, everyone, r)
    for _ in range(MAX_STEPS):
        covariance = curvature = ridged_inverse(design.T * weights @ design)
        if firth:
            leverages = weights * np.vecdot(design @ covariance, design)
            residuals = residuals + firth_residuals(family, r, y, offset + design @ coef, leverages)
            curvature = ridged_inverse(design.T * (weights * (1 + leverages)) @ design)
        score = design.T @ residuals
        step = curvature @ score
        if step @ score < 1e-12 * deviance / len(y):
            return Fit(coef + step, covariance, covariance[-1, -1] < SEPARATED)
        for _ in range(MAX_HALVINGS):
            residuals, weights, _, trial, _ = family.evaluate(
                y, offset + design @ (coef + step), everyone, r
            )
            if trial <= deviance * (1 + 1e-12) or (firth and abs(design @ step).max() < 5):
                break
            step /= 2
        coef, deviance = coef + step, trial
    return Fit(coef, covariance, False)


def firth_residuals(
    family: Family, r: float, y: Doubles, eta: Doubles, leverages: Doubles
) -> Doubles:
    """What Firth's penalty adds to the working residuals."""
    # d log(weight) / d eta, by central differences so as to serve every link.
    everyone, step = np.ones(len(y), bool), 1e-5 * abs(eta) + 1e-8
    above, below = (family.evaluate(y, eta + shift, everyone, r)[1] for shift in (step, -step))
    return leverages * (np.log(above / below) / (2 * step)) / 2


def ridged_inverse(information: Doubles) -> Doubles:
    """The ridge lets a category vanish with the samples that miss a SNP."""
    ridge = 1e-13 * information.diagonal().max()
    return np.linalg.inv(information + ridge * np.eye(len(information)))
