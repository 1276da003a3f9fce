"""The log-likelihood of one training set over a growing design, and its maximum on a support.

A *feature* is one coefficient: ``column * traits + trait``. Gradients and information are in
units of log-likelihood, so that no tolerance depends on the scale or the mean of the trait.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from genesieve.gwas.glm.cholesky import Cholesky
from genesieve.gwas.iht.design import Design
from genesieve.gwas.iht.gram import Gram

TOLERANCE = 1e-4  # log-likelihood left to gain, while models are being compared
LEAST_GAIN = 10 * TOLERANCE  # for one model to count as better than another
ROUNDING = 1e-13  # of log-likelihood, per sample
MAX_NEWTON_STEPS = 50
MAX_HALVINGS = 30
PERFECT_FIT = 1e-14  # the floor of the residual variance, as a share of the trait's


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
    residuals: np.ndarray  # (traits, n); the gradient is X' residuals, times residual_unit
    residual_unit: float
    weights: np.ndarray  # (n,) information weights, without the dispersion
    unit_errors: np.ndarray  # (traits,) standard error of a standardised, uncorrelated SNP
    gradient: np.ndarray | None = None  # of every feature, once it is needed


class Likelihood(ABC):
    """What the search needs from a response. ``training`` masks the samples that count."""

    traits: int
    is_least_squares: bool  # then one Newton step reaches the maximum on a support

    def __init__(self, design: Design, training: np.ndarray) -> None:
        self.design, self.training = design, training
        self.n_training = np.count_nonzero(training)
        self.gram = Gram(design, training.astype(float))

    @abstractmethod
    def intercept_only(self) -> Fit:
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
        model, gradient = fit.model, self.gradient(fit)
        kept, leaving = model.coef[staying], ~staying
        features = np.concatenate([model.features[staying], entering])
        block = self.information(fit, features, np.concatenate([features, model.features[leaving]]))
        solver = Cholesky(block[:, : len(features)])
        if not (solver.is_full_rank or (usable := solver.independent[len(kept) :]).all()):
            return self.move(fit, staying, entering[usable])
        coef = solver.solve(gradient[features] + block[:, len(features) :].dot(model.coef[leaving]))
        coef[: len(kept)] += kept
        moved = self.evaluate(features, coef, model.r)
        if self.is_least_squares:
            return moved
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
        expected = np.inf
        for _ in range(MAX_NEWTON_STEPS):
            score = self.score(fit, fit.model.features)
            if solver is None or score.dot(step := solver.solve(score)) / 2 > expected:
                solver = Cholesky(self.exact_information(fit))
                step = solver.solve(score)
            promise = score.dot(step) / 2
            if fit.model.loglik + 4 * promise < to_beat:
                break
            better = self._line_search(fit, step) if promise > tolerance else fit
            expected = max(promise / 16, tolerance)
            if better.model.loglik < fit.model.loglik + tolerance / 16:
                better, expected = self.with_best_nuisance(better), np.inf
                if better.model.loglik < fit.model.loglik + tolerance:
                    return better
            fit = better
        return fit

    def _line_search(self, fit: Fit, step: np.ndarray) -> Fit:
        model = fit.model
        for halvings in range(MAX_HALVINGS):
            trial = self.evaluate(model.features, model.coef + step / 2**halvings, model.r)
            # The last steps gain less than rounding hides, and halving them would not help.
            if trial.model.loglik > model.loglik - ROUNDING * self.n_training:
                return trial
        return fit

    def _restart(self, fit: Fit) -> Fit:
        """Start again from the intercept, after a jump overshot or left the link's domain."""
        coef = np.zeros(len(fit.model.coef))
        coef[: self.traits] = self.intercept_only().model.coef
        return self.evaluate(fit.model.features, coef, fit.model.r)
