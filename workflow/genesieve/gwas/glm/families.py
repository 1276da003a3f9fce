"""The six response families and the nine links of the generalised linear models."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from genesieve.accelerate import kernel
from genesieve.errors import InputError

# Each link, from the mean to the linear predictor. Kernels know links and families by position.
LINKS = {
    "identity": lambda mean: mean,
    "log": np.log,
    "sqrt": np.sqrt,
    "inverse": lambda mean: 1 / mean,
    "inverse_square": lambda mean: mean**-2,
    "logit": special.logit,
    "probit": special.ndtri,
    "cloglog": lambda mean: np.log(-np.log1p(-mean)),
    "cauchit": lambda mean: np.tan(np.pi * (mean - 0.5)),
}
IDENTITY, LOG, SQRT, INVERSE, INVERSE_SQUARE, LOGIT, PROBIT, CLOGLOG, CAUCHIT = range(9)

# The links that each family takes, its default first.
_POSITIVE_LINKS = ("log", "identity", "sqrt", "inverse", "inverse_square")
FAMILIES = {
    "normal": ("identity", "log", "sqrt", "inverse", "inverse_square"),
    "bernoulli": ("logit", "probit", "cloglog", "cauchit"),
    "poisson": _POSITIVE_LINKS,
    "negative_binomial": _POSITIVE_LINKS,
    "gamma": _POSITIVE_LINKS,
    "inverse_gaussian": _POSITIVE_LINKS,
}
NORMAL, BERNOULLI, POISSON, NEGATIVE_BINOMIAL, GAMMA, INVERSE_GAUSSIAN = range(6)

SMALLEST_PROBABILITY = 1e-13
SMALLEST_POSITIVE = 1e-60  # its cube and its inverse's cube are still finite


@dataclass(frozen=True)
class Family:
    """A response distribution with its link. Build one with `Family.named`."""

    name: str
    link: str
    codes: tuple[int, int]

    @classmethod
    def named(cls, name: str, link: str | None = None) -> Family:
        if name not in FAMILIES:
            raise InputError(f"Unknown family {name!r}; choose from {', '.join(FAMILIES)}.")
        link = link or FAMILIES[name][0]
        if link not in FAMILIES[name]:
            choices = ", ".join(FAMILIES[name])
            raise InputError(f"The {name} family takes the links {choices}, not {link!r}.")
        return cls(name, link, (list(FAMILIES).index(name), list(LINKS).index(link)))

    @property
    def has_dispersion(self) -> bool:
        return self.name in ("normal", "gamma", "inverse_gaussian")

    @property
    def is_least_squares(self) -> bool:
        return self.codes == (NORMAL, IDENTITY)

    @property
    def needs_positive_predictor(self) -> bool:
        family, link = self.codes
        return link in (INVERSE, INVERSE_SQUARE) or (link == IDENTITY and family != NORMAL)

    @property
    def can_separate(self) -> bool:
        """Whether an effect can be infinite, as when all carriers are cases."""
        return self.name == "bernoulli" or (self.link == "log" and not self.has_dispersion)

    def check(self, y: np.ndarray) -> None:
        """Refuse a response that the family cannot have produced."""
        if self.name == "bernoulli":
            wrong, needed = ~np.isin(y, (0, 1)), "0 or 1"
        elif self.name in ("poisson", "negative_binomial"):
            wrong, needed = (y < 0) | (y != np.round(y)), "whole numbers from 0"
        else:
            wrong, needed = (y <= 0) & (self.name != "normal"), "positive"
        if wrong.any():
            raise InputError(f"A {self.name} trait must be {needed}, but holds {y[wrong][0]:g}.")
        if self.name == "bernoulli" and np.ptp(y) == 0:
            raise InputError(f"The trait holds one class only: it is {y.flat[0]:g} in all samples.")
        if self.link != "identity" and y.mean() <= 0:
            raise InputError(f"The {self.link} link needs a trait with a positive mean.")

    def linear_predictor(self, mean: float) -> float:
        return float(LINKS[self.link](mean))

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """The inverse link, kept inside the family's range."""
        means = np.empty(len(eta))
        _means(*self.codes, np.ascontiguousarray(eta, np.float64), means)
        return means

    def variance(self, means: np.ndarray, r: float) -> np.ndarray:
        """The variance at each mean, for a dispersion of 1."""
        variances = np.empty(len(means))
        _variances(self.codes[0], r, means, variances)
        return variances

    def evaluate(
        self, y: np.ndarray, eta: np.ndarray, training: np.ndarray, r: float
    ) -> tuple[np.ndarray, np.ndarray, float, float, float]:
        """Working residuals, information weights, the weights' sum, and two deviances.

        Residuals and weights are zero outside the boolean mask ``training``. The deviances are
        those of the training and the other samples; the first is infinite if ``eta`` leaves the
        link's domain. ``r`` is the negative binomial's size.
        """
        residuals, weights = np.empty(len(y)), np.empty(len(y))
        total_weight, deviance, held_out = _evaluate(
            *self.codes, r, y, eta, training, residuals, weights
        )
        if self.needs_positive_predictor and eta[training].min() <= 0:
            deviance = math.inf
        return residuals, weights, total_weight, deviance, held_out

    def saturated_loglik(
        self, values: np.ndarray, counts: np.ndarray, dispersion: float, r: float
    ) -> float:
        """The log-likelihood if every mean equalled its response: ``values``, ``counts`` times."""
        if self.name == "bernoulli":
            return 0.0
        if self.name == "normal":
            return -counts.sum() * math.log(2 * math.pi * dispersion) / 2
        if self.name == "inverse_gaussian":
            terms = -np.log(2 * math.pi * dispersion * values**3) / 2
        elif self.name == "gamma":
            shape = 1 / dispersion
            terms = shape * (math.log(shape) - 1) - math.lgamma(shape) - np.log(values)
        elif self.name == "poisson":
            terms = special.xlogy(values, values) - values - special.gammaln(values + 1)
        else:
            choose = -special.betaln(values + 1, r) - np.log(values + r)
            terms = choose - r * np.log1p(values / r) + special.xlogy(values, values / (values + r))
        return float(counts @ terms)


@kernel
def _inverse_link(link: int, eta: float) -> tuple[float, float]:
    """The mean and its derivative."""
    if link == IDENTITY:
        return eta, 1.0
    if link == LOG:
        mean = min(max(math.exp(eta), SMALLEST_POSITIVE), 1 / SMALLEST_POSITIVE)
        return mean, mean
    if link == SQRT:
        return eta * eta, 2 * eta
    if link == INVERSE:
        mean = 1 / max(eta, SMALLEST_POSITIVE)
        return mean, -mean * mean
    if link == INVERSE_SQUARE:
        mean = 1 / math.sqrt(max(eta, SMALLEST_POSITIVE))
        return mean, -mean * mean * mean / 2
    if link == LOGIT:
        mean = 1 / (1 + math.exp(-eta))
        slope = mean * (1 - mean)
    elif link == PROBIT:
        mean = math.erfc(-eta / math.sqrt(2)) / 2
        slope = math.exp(-eta * eta / 2) / math.sqrt(2 * math.pi)
    elif link == CLOGLOG:
        mean = -math.expm1(-math.exp(eta))
        slope = math.exp(eta - math.exp(eta))
    else:
        mean = 0.5 + math.atan(eta) / math.pi
        slope = 1 / (math.pi * (1 + eta * eta))
    return mean, max(slope, SMALLEST_PROBABILITY)


@kernel
def _clip(family: int, mean: float) -> float:
    if family == BERNOULLI:
        return min(max(mean, SMALLEST_PROBABILITY), 1 - SMALLEST_PROBABILITY)
    return mean if family == NORMAL else max(mean, SMALLEST_POSITIVE)


@kernel
def _variance_and_deviance(family: int, r: float, y: float, mean: float) -> tuple[float, float]:
    error = y - mean
    if family == NORMAL:
        return 1.0, error * error
    if family == BERNOULLI:
        return mean * (1 - mean), -2 * math.log(1 - abs(error))
    if family == GAMMA:
        return mean * mean, 2 * (error / mean - math.log(y / mean))
    if family == INVERSE_GAUSSIAN:
        return mean * mean * mean, error * error / (y * mean * mean)
    surprise = y * math.log(y / mean) if y > 0 else 0.0
    if family == POISSON:
        return mean, 2 * (surprise - error)
    return mean + mean * mean / r, 2 * (surprise - (y + r) * math.log((y + r) / (mean + r)))


@kernel
def _means(family: int, link: int, eta: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(eta)):
        out[i] = _clip(family, _inverse_link(link, eta[i])[0])


@kernel
def _variances(family: int, r: float, means: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(means)):
        out[i] = _variance_and_deviance(family, r, means[i], means[i])[0]


@kernel
def _evaluate(
    family: int,
    link: int,
    r: float,
    y: np.ndarray,
    eta: np.ndarray,
    training: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, float, float]:
    total_weight = deviance = held_out = 0.0
    for i in range(len(y)):
        mean, slope = _inverse_link(link, eta[i])
        mean = _clip(family, mean)
        variance, unit_deviance = _variance_and_deviance(family, r, y[i], mean)
        factor = training[i] * slope / variance
        residuals[i], weights[i] = factor * (y[i] - mean), factor * slope
        total_weight += weights[i]
        deviance += training[i] * unit_deviance
        held_out += (not training[i]) * unit_deviance
    return total_weight, deviance, held_out
