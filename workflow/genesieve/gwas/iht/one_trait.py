"""The likelihood of one trait under a generalised linear model."""

import numpy as np

from genesieve.gwas.glm.families import Family
from genesieve.gwas.glm.negative_binomial import SizeLikelihood
from genesieve.gwas.iht.design import Design
from genesieve.gwas.iht.gram import Gram
from genesieve.gwas.iht.likelihood import PERFECT_FIT, Fit, Likelihood, Model

MAX_DRIFT = 0.25  # relative change of the information weights that renews the Gram matrix


class GlmLikelihood(Likelihood):
    """The dispersion is the mean deviance, as in MendelIHT.

    The negative binomial's size is ``r``, or if that is None, it is estimated from the training
    samples by ``r_method``.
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
        self.is_least_squares = family.is_least_squares
        self._histogram = np.unique(y[training], return_counts=True)
        self._estimates_r = family.name == "negative_binomial" and r is None
        if self._estimates_r:
            self._held_out_histogram = np.unique(y[~training], return_counts=True)
            self._held_out_poisson_peak = Family.named("poisson").saturated_loglik(
                *self._held_out_histogram, 1.0, np.inf
            )
        self._intercept = np.array([family.linear_predictor(y[training].mean())])
        self._least_dispersion = 0.0
        self._least_dispersion = PERFECT_FIT * float(self.intercept_only().model.dispersion)

    def intercept_only(self) -> Fit:
        return self.evaluate(np.arange(1), self._intercept, float(self.r or 1))

    def evaluate(self, features: np.ndarray, coef: np.ndarray, r: float) -> Fit:
        residuals, weights, total_weight, deviance, held_out = self.family.evaluate(
            self.y, self.design.dot(features, coef), self.training, r
        )
        dispersion = 1.0
        if self.family.has_dispersion and deviance < np.inf:
            dispersion = max(deviance / self.n_training, self._least_dispersion)
        saturated = self.family.saturated_loglik(*self._histogram, dispersion, r)
        loglik = saturated - deviance / (2 * dispersion)
        if self._estimates_r:
            # Deviances under different r do not compare, so all are measured from Poisson's peak.
            peak = self.family.saturated_loglik(*self._held_out_histogram, dispersion, r)
            held_out += 2 * (self._held_out_poisson_peak - peak)
        model = Model(features, coef, loglik, held_out, dispersion, r)
        unit_errors = np.array([(dispersion / total_weight) ** 0.5])
        return Fit(model, residuals[None], 1 / dispersion, weights, unit_errors)

    def score(self, fit: Fit, features: np.ndarray) -> np.ndarray:
        return self.design.transpose_dot(features, fit.residuals[0]) * fit.residual_unit

    def information(
        self, fit: Fit, features: np.ndarray, others: np.ndarray | None = None
    ) -> np.ndarray:
        return self.gram.block(features, others, self._gram_unit(fit))

    def information_diagonal(self, fit: Fit) -> np.ndarray:
        return self.gram.diagonal * self._gram_unit(fit)

    def exact_information(self, fit: Fit) -> np.ndarray:
        if self.is_least_squares:
            return super().exact_information(fit)
        features = fit.model.features
        return self.design.gram(features, features, fit.weights) * fit.residual_unit

    def approach(self, fit: Fit) -> None:
        if not self.is_least_squares and self.gram.drift(fit.weights) > MAX_DRIFT:
            self.gram = Gram(self.design, fit.weights)

    def with_best_nuisance(self, fit: Fit) -> Fit:
        if not self._estimates_r:
            return fit
        model = fit.model
        means = self.family.mean(self.design.dot(model.features, model.coef)[self.training])
        sizes = SizeLikelihood(self.y[self.training], means, *self._histogram)
        return self.evaluate(model.features, model.coef, sizes.maximise(model.r, self.r_method))

    def _gram_unit(self, fit: Fit) -> float:
        """Scales the Gram matrix, whose weights are an earlier fit's, to this fit's intercept."""
        return 1 / (fit.unit_errors[0] ** 2 * self.gram.diagonal[0])
