"""Turn each SNP's score and information into an effect, its standard error and a p-value."""

import numpy as np
from scipy import special

from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.dense import fit_exactly
from genesieve.gwas.marginal.tests import log_two_sided_t
from genesieve.gwas.mixed.covariance.implicit import LOOSE
from genesieve.gwas.mixed.covariance.krylov import random_signs
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.mixed.saddlepoint import upper_tail
from genesieve.threads import thread_map

LARGE_EFFECT, CLEAR = 2.0, 1e-7  # between two samples' log odds or log means; a p-value
NORMAL_BELOW = 2.0  # standard deviations, within which the normal approximation holds
PROBES, LEAST_FACTOR = 12, 0.75
HARMLESS = 0.005  # relative error of a normal deviate
LEAST_EXCESS = 1e-7  # Poisson's, to spare its formula a case of its own
WITHIN_REACH = 1 - 1e-3  # of the highest score possible, which has no saddlepoint


def variance_factor(kinship: Kinship, fit: MixedFit, *, loco: bool = False) -> float:
    """Return the variance of a score over what the model gives for it.

    Quasi-likelihood overstates the noise of cases and controls by about a tenth, and can understate
    that of high counts. The factor compares the residuals' sum of squares with the expected tr(P),
    and applies that to the share of a SNP's variance that is noise. Unless `loco` it is at least 1:
    REML has then made up for overstated noise, in the tests of the kinship's own SNPs.
    """
    family, model, ratio = fit.trait.family, fit.model, fit.variances.ratio
    if family.is_least_squares or (family.name == "bernoulli" and not (ratio and loco)):
        return 1.0
    view = kinship.background.view
    columns = view.columns(evenly_spaced(view.n_snps, PROBES)).T
    weighted = np.vstack([random_signs(PROBES, len(model.roots)), columns]) * model.roots
    (solved,) = kinship.matrix.solve([model], ratio, [weighted], LOOSE)
    traces, information = np.split(np.vecdot(weighted, solved), [PROBES])
    observed = fit.residuals @ fit.residuals / (traces.mean() * fit.dispersion)
    noise_share = np.sum(solved[PROBES:] ** 2) / max(information.sum(), 1e-30)
    return max(float(1 + (observed - 1) * noise_share), LEAST_FACTOR if loco else 1.0)


def score_tests(
    fit: MixedFit,
    genotypes: Genotypes,
    scores: np.ndarray,
    information: np.ndarray,
    factor: float = 1.0,
) -> np.ndarray:
    """Return (p, 4) effects, standard errors, log p-values and 1 where the effect is Firth's.

    `scores` are x'Py, `information` is x'Px, and `factor` is from `variance_factor`.
    """
    effects, firth = scores / information, np.zeros(len(scores))
    if fit.trait.family.is_least_squares:
        df = np.full(len(scores), fit.model.degrees_of_freedom - 1)
        unexplained = np.maximum(fit.sum_of_squares - effects * scores, 1e-12 * fit.sum_of_squares)
        errors = np.sqrt(unexplained / df / information)
        return np.column_stack([effects, errors, log_two_sided_t(effects / errors, df), firth])

    errors = np.sqrt(factor * fit.dispersion / information)
    z = effects / errors
    log_p = np.log(2) + special.log_ndtr(-abs(z))
    if fit.trait.family.name != "normal":
        tails = _Tails(fit)
        skewed = np.flatnonzero((abs(z) > NORMAL_BELOW) & (tails.error(genotypes, z) > HARMLESS))

        def correct(snp: np.intp) -> tuple[float, float]:
            return tails.test(genotypes.columns([int(snp)])[:, 0], z[snp])

        for snp, (log_p[snp], shortening) in zip(skewed, thread_map(correct, skewed), strict=True):
            effects[snp] *= shortening
        errors[skewed] = abs(effects[skewed] / special.ndtri_exp(log_p[skewed] - np.log(2)))
    tests = np.column_stack([effects, errors, log_p, firth])
    if fit.trait.family.can_separate:
        is_large = abs(effects) * np.ptp(genotypes.values, axis=1) > LARGE_EFFECT
        strong = np.flatnonzero(is_large & (log_p < np.log(CLEAR)))

        def refit(snp: np.intp) -> list[float]:
            return _likelihood_ratio(fit, genotypes.columns([int(snp)]).T, information[snp], factor)

        tests[strong] = np.reshape(list(thread_map(refit, strong)), (-1, 4))
    return tests


def _likelihood_ratio(
    fit: MixedFit, column: np.ndarray, information: float, factor: float
) -> list[float]:
    """Return a row of `score_tests` from the exact likelihood, at the fit's polygenic values.

    Those have taken up part of the effect, as much as in the linear model, and that is put back.
    """
    trait, model = fit.trait, fit.model
    adjusted = model.project(model.roots * column[0])
    restored = adjusted @ adjusted / information
    design = np.vstack([model.design[model.fixed], column])
    problem = trait.family, trait.r, trait.y, design.T, fit.eta
    best, firth = fit_exactly(*problem), fit_exactly(*problem, firth=True)
    gain = trait.evaluate(fit.eta)[2] - trait.evaluate(fit.eta + best.coef @ design)[2]
    z = np.sqrt(max(gain, 0) * restored / fit.dispersion / factor)
    error = np.sqrt(firth.covariance[-1, -1] * restored * fit.dispersion * factor)
    return [firth.coef[-1] * restored, error, np.log(2) + special.log_ndtr(-z), 1]


class _Tails:
    """The distribution of scores, given the fitted means."""

    def __init__(self, fit: MixedFit) -> None:
        trait, family = fit.trait, fit.trait.family
        self.model = fit.model
        self.means = family.mean(fit.eta)
        unit_variances = family.variance(self.means, trait.r)
        self.is_discrete = not family.has_dispersion
        self.excesses = fit.dispersion * unit_variances / self.means - self.is_discrete
        if family.name != "bernoulli":
            self.excesses = np.maximum(self.excesses, LEAST_EXCESS)
        self.variances = self.means * (self.excesses + self.is_discrete)
        # A weighted SNP's score is its product with these multiples of y - mean.
        falls = family.link.startswith("inverse")
        self.multiples = (-1 if falls else 1) / np.sqrt(unit_variances)

    def error(self, genotypes: Genotypes, z: np.ndarray) -> np.ndarray:
        """Return a rough bound of each normal deviate's relative error, from its cumulants."""
        third, fourth = (np.vecdot(genotypes.counts, genotypes.values**k) for k in (3, 4))
        skew = np.mean((1 + 2 * np.maximum(self.excesses, 0)) ** 2 / self.variances) ** 0.5
        squares = genotypes.squares
        return abs(z * third) * skew / squares**1.5 / 6 + z**2 * fourth * skew**2 / squares**2 / 24

    def test(self, column: np.ndarray, z: float) -> tuple[float, float]:
        """Return the two-sided log p-value, and the effect over its one-step estimate."""
        x = np.sign(z) * self.multiples * self.model.project(self.model.roots * column)
        variance = x**2 @ self.variances
        score = abs(z) * np.sqrt(variance)
        if self.excesses[0] < 0:
            score = min(score, WITHIN_REACH * (np.maximum(x, 0).sum() - x @ self.means))
        elif x.max() <= 0:
            score = min(score, -WITHIN_REACH * x @ self.means)
        (seen, tilt), (opposite, _) = (
            upper_tail(score, side, self.means, self.excesses, self.is_discrete) for side in (x, -x)
        )
        log_p = np.logaddexp(special.log_ndtr(-seen), special.log_ndtr(-opposite))
        return float(min(log_p, np.log(0.5))), tilt * variance / score
