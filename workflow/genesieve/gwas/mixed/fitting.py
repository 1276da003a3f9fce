"""Fit a mixed model whose fixed effects are given.

A normal trait takes one step. Any other is fitted by penalised quasi-likelihood (Breslow and
Clayton 1993): as a weighted linear mixed model of its working response, again until that settles.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import covariate_matrix, finite_rows
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.basis import check_unexplained, orthonormal_basis
from genesieve.gwas.glm.dense import firth_residuals, fit_exactly, fit_null
from genesieve.gwas.glm.families import Family
from genesieve.gwas.mixed.covariance.linear import WHOLE_GENOME, LinearModel
from genesieve.gwas.mixed.covariance.reml import NO_KINSHIP, Variances
from genesieve.gwas.mixed.kinship import Kinship

MAX_STEPS = 30
SETTLED = 5e-3  # a step's root mean square change of the linear predictor, in standard deviations
LONGEST_STEP = 2.0  # of a sample's log mean or log odds
PERFECT_FIT = 1e-12  # the share of a trait's variance that is left of it
LEAST_SPARE_SAMPLES = 5
DISPERSIONS = {"bernoulli": (1.0, 1.0), "poisson": (1.0, np.inf)}


@dataclass(frozen=True, eq=False)
class Trait:
    """A checked trait. `basis` (m, n) spans the intercept and the covariates.

    `r` is the negative binomial's size, and `start` the linear predictor of the covariates alone.
    """

    y: np.ndarray
    family: Family
    r: float
    basis: np.ndarray
    start: np.ndarray

    @classmethod
    def checked(
        cls, y: ArrayLike, covariates: ArrayLike | None, n: int, family: Family, r: float | None
    ) -> Trait:
        y = finite_rows(y, "The trait", n, "samples").copy()  # a kinship will remember it
        family.check(y)
        if y.ndim != 1 or not np.ptp(y):
            raise InputError("The trait must be one column, and not the same in all samples.")
        if r is not None and not (family.name == "negative_binomial" and 0 < r < np.inf):
            raise InputError("r must be positive, and is for the negative_binomial family only.")
        basis, _ = orthonormal_basis(covariate_matrix(covariates, n))
        if n < (least := basis.shape[1] + LEAST_SPARE_SAMPLES):
            raise InputError(f"The mixed model needs {least} samples here, but there are {n}.")
        check_unexplained("The trait", y, basis)
        if family.is_least_squares:
            return cls(y, family, 1.0, basis.T, y)
        null = fit_null(y, basis, family, r)
        return cls(y, family, null.r, basis.T, null.eta)

    def evaluate(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the working residuals, the weights and the deviance at a linear predictor."""
        residuals, weights, _, deviance, _ = self.family.evaluate(
            self.y, eta, np.ones(len(eta), bool), self.r
        )
        return residuals, weights, deviance

    def fit_glm(self, design: np.ndarray, offset: np.ndarray | float, *, firth: bool) -> np.ndarray:
        """Return the linear predictor of an (m, n) design and an offset, without the kinship."""
        eta = self.start + offset
        if not np.isfinite(self.evaluate(eta)[2]):
            eta = self.start
        fit = fit_exactly(self.family, self.r, self.y, design.T, eta, firth=firth)
        return eta + fit.coef @ design

    def equals(self, other: Trait) -> bool:
        arrays = np.array_equal(self.y, other.y) and np.array_equal(self.basis, other.basis)
        return arrays and (self.family, self.r) == (other.family, other.r)


@dataclass(frozen=True, eq=False)
class MixedFit:
    """A fitted model: ``eta = offset + coef @ model.design + genetic``.

    `solved` is P times the weighted response, and `genetic` the predicted polygenic values.
    """

    trait: Trait
    model: LinearModel
    variances: Variances
    solved: np.ndarray
    genetic: np.ndarray
    offset: np.ndarray | float = 0.0

    @cached_property
    def coef(self) -> np.ndarray:
        return self.model.regress(self.model.roots * (self.model.response - self.genetic))

    @cached_property
    def eta(self) -> np.ndarray:
        return self.offset + self.coef @ self.model.design + self.genetic

    @cached_property
    def covariates_only(self) -> LinearModel:
        """The linear model without the SNPs of its design."""
        return self.model.with_first(len(self.trait.basis))

    @property
    def residuals(self) -> np.ndarray:
        """(n,) whose product with a SNP is its score x'Py."""
        return self.model.roots * self.solved

    @property
    def sum_of_squares(self) -> float:
        return float(self.model.adjusted @ self.solved)

    @property
    def dispersion(self) -> float:
        return self.model.dispersion(self.sum_of_squares)

    @property
    def effects(self) -> np.ndarray:
        """The coefficients of the SNPs in the design."""
        return self.coef[len(self.trait.basis) :]


def matching_kinship(genotypes: Genotypes, kinship: Kinship | None) -> Kinship:
    """Return the given kinship, after checking it, or else that of all SNPs."""
    if kinship is None:
        return Kinship.of(genotypes)
    if not np.array_equal(kinship.background.genotypes.counts, genotypes.counts):
        raise InputError("The kinship is of other samples or SNPs than these genotypes.")
    return kinship


def fit_without_snps(kinship: Kinship, trait: Trait) -> MixedFit:
    """Return the fit of the covariates and the kinship, which the kinship remembers."""
    if kinship.latest_null is None or not trait.equals(kinship.latest_null.trait):
        kinship.latest_null = fit_mixed(kinship, trait)
    return kinship.latest_null


def fit_mixed(
    kinship: Kinship,
    trait: Trait,
    columns: np.ndarray | None = None,
    *,
    offset: np.ndarray | float = 0.0,
) -> MixedFit:
    """Return the fit with the (n, k) SNP `columns` as further fixed effects."""
    design = trait.basis if columns is None else np.vstack([trait.basis, columns.T])
    dispersions = DISPERSIONS.get(trait.family.name, (0.0, np.inf))
    if trait.family.is_least_squares:
        dispersions = PERFECT_FIT * trait.y.var(), np.inf
    used = np.ones(len(design), bool)
    model = LinearModel(trait.y - offset, np.ones(len(trait.y)), design, used, dispersions)
    walk = _Walk(_start(trait, model, offset), SETTLED)
    for _ in range(MAX_STEPS):
        model = _linearise(trait, model, walk.eta, offset)
        variances, solved = _estimate(kinship, model)
        genetic = variances.ratio * kinship.matrix.times(model.roots * solved[None], [WHOLE_GENOME])
        fit = MixedFit(trait, model, variances, solved, genetic[0], offset)
        if walk.arrives(fit):
            break
    return fit


def refit_parts(
    kinship: Kinship, whole: MixedFit, parts: Sequence[int], used: Sequence[np.ndarray]
) -> list[MixedFit]:
    """Return a fit without each part of the genome, at the variances of the `whole` fit.

    `used` masks, for each part, the rows of the design that stay.
    """
    trait, ratio, matrix = whole.trait, whole.variances.ratio, kinship.matrix
    pairs = zip(parts, used, strict=True)
    models = [replace(whole.model, left_out=part, used=rows) for part, rows in pairs]
    starts = [
        whole.eta if model.used.all() else _start(trait, model, whole.genetic) for model in models
    ]
    # From so near a start, the error that a step leaves is far smaller than the step.
    walks = [_Walk(eta, 10 * SETTLED) for eta in starts]
    for _ in range(MAX_STEPS):
        models = [
            _linearise(trait, m, walk.eta, 0.0) for m, walk in zip(models, walks, strict=True)
        ]
        solved = np.vstack(matrix.solve(models, ratio, [model.adjusted[None] for model in models]))
        genetic = ratio * matrix.times(solved * [model.roots for model in models], parts)
        fits = [
            MixedFit(trait, model, whole.variances, *vectors)
            for model, *vectors in zip(models, solved, genetic, strict=True)
        ]
        arrived = [walk.arrives(fit) for walk, fit in zip(walks, fits, strict=True)]
        if all(arrived):
            break
    return fits


def without_kinship(kinship: Kinship, fit: MixedFit) -> MixedFit:
    """Return the fit of the same fixed effects with no polygenic variance."""
    plain = replace(fit, variances=fit.variances._replace(ratio=0.0))
    return refit_parts(kinship, plain, [WHOLE_GENOME], [fit.model.used])[0]


def _estimate(kinship: Kinship, model: LinearModel) -> tuple[Variances, np.ndarray]:
    if model.adjusted.var() < PERFECT_FIT * np.var(model.roots * model.response):
        return NO_KINSHIP, model.adjusted
    return kinship.matrix.estimate(model)


def _start(trait: Trait, model: LinearModel, offset: np.ndarray | float) -> np.ndarray:
    """Return the linear predictor of the fixed effects, fitted without the kinship."""
    has_snps = bool(model.used[len(trait.basis) :].any())
    if trait.family.is_least_squares or not (has_snps or np.any(offset)):
        return trait.start
    firth = has_snps and trait.family.can_separate
    return trait.fit_glm(model.design[model.fixed], offset, firth=firth)


def _linearise(
    trait: Trait, model: LinearModel, eta: np.ndarray, offset: np.ndarray | float
) -> LinearModel:
    """Return the linear model that stands for the trait's near `eta`.

    With SNPs among the fixed effects, Firth's penalty keeps these finite.
    """
    if trait.family.is_least_squares:
        return model
    residuals, weights, _ = trait.evaluate(eta)
    model = replace(model, roots=np.sqrt(weights))
    if trait.family.can_separate and model.used[len(trait.basis) :].any():
        leverages = weights * (model.inverse @ model.design * model.design).sum(axis=0)
        residuals = residuals + firth_residuals(trait.family, trait.r, trait.y, eta, leverages)
    return replace(model, response=eta - offset + residuals / weights)


@dataclass
class _Walk:
    """The linear predictor on its way from fit to fit, until a step is shorter than `limit`."""

    eta: np.ndarray
    limit: float
    step: np.ndarray | float = 0.0
    damping: float = 1.0

    def arrives(self, fit: MixedFit) -> bool:
        """Say whether the fit is close enough, after a step towards it that is safe."""
        family = fit.trait.family
        if family.is_least_squares:
            return True
        step = fit.eta - self.eta
        distance = np.mean((fit.model.roots * step) ** 2) / fit.dispersion
        if np.sum(step * self.step) < -0.5 * np.sum(np.square(self.step)):  # it swings to and fro
            self.damping /= 2
        self.step = step
        if family.needs_positive_predictor:
            step = np.maximum(step, -0.75 * self.eta)
        elif family.link == "log" or family.name == "bernoulli":
            step = np.clip(step, -LONGEST_STEP, LONGEST_STEP)
        self.eta = self.eta + self.damping * step
        return bool(distance < self.limit**2)
