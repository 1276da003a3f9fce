"""The log-likelihood of one training set over a growing design, and its maximum on a support.

A *feature* is one coefficient: ``column * traits + trait``. Gradients and information are in
units of log-likelihood, so that no tolerance depends on the scale or the mean of the trait.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from genesieve.gwas.design import Design, Gram
from genesieve.gwas.families import Family
from genesieve.gwas.negative_binomial import SizeLikelihood

TOLERANCE = 1e-4  # log-likelihood left to gain, while models are being compared
MAX_NEWTON_STEPS = 50
MAX_HALVINGS = 30
COLLINEAR = 1e-9  # the share of a column's variance that earlier columns must leave unexplained
PERFECT_FIT = 1e-14  # the floor of the residual variance, as a share of the trait's
MAX_DRIFT = 0.1  # relative change of the information weights that renews the Gram matrix


@dataclass
class Model:
    """Coefficients on a support, and how well they fit."""

    features: np.ndarray
    coef: np.ndarray
    loglik: float
    held_out_loss: float
    dispersion: np.ndarray | float  # for several traits, the residual covariance
    r: float  # the negative binomial's size


@dataclass
class Fit:
    """A model with the per-sample quantities that a step from it needs."""

    model: Model
    residuals: np.ndarray  # (traits, n); the gradient is X' residuals
    weights: np.ndarray  # (n,) information weights, without the dispersion
    unit_errors: np.ndarray  # (traits,) standard error of a standardised, uncorrelated SNP
    gradient: np.ndarray | None = None  # of every feature, once it is needed


class Likelihood(ABC):
    """What the search needs from a response. ``training`` masks the samples that count."""

    traits: int

    def __init__(self, design: Design, training: np.ndarray) -> None:
        self.design, self.training = design, training
        self.n_training = int(training.sum())
        self.gram = Gram(design, training.astype(float))

    @abstractmethod
    def intercept_only(self) -> Model:
        """A valid start; column 0 of the design is the intercept."""

    @abstractmethod
    def evaluate(self, features: np.ndarray, coef: np.ndarray, r: float) -> Fit: ...

    @abstractmethod
    def score(self, fit: Fit, features: np.ndarray) -> np.ndarray:
        """Some entries of the gradient."""

    @abstractmethod
    def information(
        self, fit: Fit, features: np.ndarray, others: np.ndarray | None = None
    ) -> np.ndarray:
        """Rows of the expected information (all columns by default), from the Gram matrix."""

    @abstractmethod
    def information_diagonal(self, fit: Fit) -> np.ndarray: ...

    def exact_information(self, fit: Fit) -> np.ndarray:
        """The information of the model's own features, at its own weights."""
        return self.information(fit, fit.model.features, fit.model.features)

    def with_best_nuisance(self, fit: Fit) -> Fit:
        """The same coefficients, after estimating what `evaluate` takes as given."""
        return fit

    def approach(self, fit: Fit) -> None:  # noqa: B027
        """Prepare `information` for use near this fit."""

    def extend(self, columns: Design) -> None:
        self.design = self.design.extended(columns)
        self.gram.extend(self.design)

    def resume(self, model: Model) -> Fit:
        return self.evaluate(model.features, model.coef, model.r)

    def gradient(self, fit: Fit) -> np.ndarray:
        """The gradient in every feature of the design."""
        count = self.design.n_columns * self.traits
        if fit.gradient is None or len(fit.gradient) < count:
            fit.gradient = self.score(fit, np.arange(count))
        return fit.gradient

    def move(self, fit: Fit, staying: np.ndarray, entering: np.ndarray) -> Fit:
        """Change the support, and debias: maximise the likelihood on the new one.

        ``staying`` masks the model's features. Entering features that the others explain are left
        out, so duplicate SNPs never share an effect. A hopeless move is abandoned unfinished.
        """
        model, size = fit.model, np.count_nonzero(staying)
        features = np.concatenate([model.features[staying], entering])
        block = self.information(
            fit, features, np.concatenate([features, model.features[~staying]])
        )
        pull = self.gradient(fit)[features] + block[:, len(features) :] @ model.coef[~staying]
        solver = Cholesky(block[:, : len(features)])
        coef = solver.solve(pull)
        coef[:size] += model.coef[staying]
        if not solver.independent[size:].all():
            return self.move(fit, staying, entering[solver.independent[size:]])
        moved = self.evaluate(features, coef, model.r)
        if not moved.model.loglik > model.loglik - self.n_training:
            moved = self._restart(moved)
        return self.maximise(moved, solver, to_beat=model.loglik)

    def maximise(
        self,
        fit: Fit,
        solver: Cholesky | None = None,
        *,
        to_beat: float = -np.inf,
        tolerance: float = TOLERANCE,
    ) -> Fit:
        """Fisher scoring on the model's support, renewing the information only when it is slow."""
        last_promise = np.inf
        for _ in range(MAX_NEWTON_STEPS):
            score = self.score(fit, fit.model.features)
            if solver is None or (promise := score @ (step := solver.solve(score)) / 2) > max(
                last_promise / 16, tolerance
            ):
                solver = Cholesky(self.exact_information(fit))
                promise = score @ (step := solver.solve(score)) / 2
            if fit.model.loglik + 4 * promise < to_beat:
                break
            if promise > tolerance:
                better, last_promise = self._line_search(fit, step), promise
            else:
                better, last_promise = self.with_best_nuisance(fit), np.inf
            gain = better.model.loglik - fit.model.loglik
            if gain > 0:
                fit = better
            if not gain > tolerance / 16:
                break
        return fit

    def _line_search(self, fit: Fit, step: np.ndarray) -> Fit:
        model = fit.model
        for halvings in range(MAX_HALVINGS):
            trial = self.evaluate(model.features, model.coef + step / 2**halvings, model.r)
            if trial.model.loglik > model.loglik:
                return trial
        return fit

    def _restart(self, fit: Fit) -> Fit:
        """Start again from the intercept, after a jump overshot or left the link's domain."""
        coef = np.zeros(len(fit.model.coef))
        coef[: self.traits] = self.intercept_only().coef
        return self.evaluate(fit.model.features, coef, fit.model.r)


class GlmLikelihood(Likelihood):
    """One trait from a generalised linear model.

    The dispersion is the mean deviance, as in MendelIHT. The negative binomial's size is ``r``,
    or is estimated from the training samples by ``r_method`` if that is None.
    """

    traits = 1

    def __init__(
        self,
        design: Design,
        training: np.ndarray,
        y: np.ndarray,
        family: Family,
        *,
        r: float | None = None,
        r_method: str = "newton",
    ) -> None:
        super().__init__(design, training)
        self.y, self.family, self.r, self.r_method = y, family, r, r_method
        self._histogram = np.unique(y[training], return_counts=True)
        self._intercept = np.array([family.linear_predictor(y[training].mean())])
        self._least_dispersion = 0.0
        self._least_dispersion = PERFECT_FIT * float(self.intercept_only().dispersion)

    def intercept_only(self) -> Model:
        return self.evaluate(np.arange(1), self._intercept, float(self.r or 1)).model

    def evaluate(self, features: np.ndarray, coef: np.ndarray, r: float) -> Fit:
        eta = self.design.dot(features, coef)
        residuals, weights, total_weight, deviance, held_out = self.family.evaluate(
            self.y, eta, self.training, r
        )
        dispersion = 1.0
        if self.family.has_dispersion and deviance < np.inf:
            dispersion = max(deviance / self.n_training, self._least_dispersion)
            residuals /= dispersion
        saturated = self.family.saturated_loglik(*self._histogram, dispersion, r)
        loglik = saturated - deviance / (2 * dispersion)
        model = Model(features, coef, loglik, held_out, dispersion, r)
        return Fit(model, residuals[None], weights, np.sqrt([dispersion / total_weight]))

    def score(self, fit: Fit, features: np.ndarray) -> np.ndarray:
        return self.design.transpose_dot(features, fit.residuals[0])

    def information(
        self, fit: Fit, features: np.ndarray, others: np.ndarray | None = None
    ) -> np.ndarray:
        rows = self.gram.rows(features)
        return (rows if others is None else rows.take(others, axis=1)) / fit.model.dispersion

    def information_diagonal(self, fit: Fit) -> np.ndarray:
        return self.gram.diagonal / fit.model.dispersion

    def exact_information(self, fit: Fit) -> np.ndarray:
        if self.family.is_least_squares:
            return super().exact_information(fit)
        features = fit.model.features
        return self.design.gram(features, features, fit.weights) / fit.model.dispersion

    def approach(self, fit: Fit) -> None:
        if self.family.is_least_squares:
            return
        if np.abs(fit.weights - self.gram.weights).sum() > MAX_DRIFT * fit.weights.sum():
            self.gram = Gram(self.design, fit.weights)

    def with_best_nuisance(self, fit: Fit) -> Fit:
        if self.family.name != "negative_binomial" or self.r is not None:
            return fit
        model = fit.model
        means = self.family.mean(self.design.dot(model.features, model.coef)[self.training])
        sizes = SizeLikelihood(self.y[self.training], means, *self._histogram)
        return self.evaluate(model.features, model.coef, sizes.maximise(model.r, self.r_method))


class Cholesky:
    """Solves with a semi-definite matrix, ignoring each column that earlier ones explain."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.independent = matrix.diagonal() > 0
        while True:
            block = matrix[self.independent][:, self.independent]
            diagonal = block.diagonal().copy()
            # The ridge carries the factorisation past dependent columns, so all show at once.
            block.flat[:: len(block) + 1] *= 1 + COLLINEAR / 1000
            self._factor, failed = lapack.dpotrf(block, overwrite_a=True)
            dependent = self._factor.diagonal() ** 2 < COLLINEAR * diagonal
            if failed:
                dependent[failed - 1 :] = np.arange(len(block) - failed + 1) == 0
            if not dependent.any():
                return
            self.independent[self.independent] = ~dependent

    def solve(self, right: np.ndarray) -> np.ndarray:
        solution = np.zeros(right.shape)
        solution[self.independent] = lapack.dpotrs(self._factor, right[self.independent])[0]
        return solution
