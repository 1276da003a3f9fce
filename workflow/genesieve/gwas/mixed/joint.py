"""The evidence for each SNP of a fitted model, given the others."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from genesieve.gwas.marginal.tests import log_two_sided_t
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.quadratic import Quadratic

# Up to this difference of log odds, or log means, between two samples, Wald's test is as good.
SMALL_EFFECT = 0.4


class JointTests:
    """Likelihood-ratio tests at the fit's variances. `gram` is X'PX of the fit's SNPs, and
    `factor` is from `variance_factor`.

    For a large effect on cases or counts, the quadratic model misleads: it gives least weight to
    the SNP that separates best. Its statistic is then that of the exact likelihood with the
    polygenic values held fixed, times the share of the SNP's information that they leave.
    """

    def __init__(self, fit: MixedFit, gram: np.ndarray, factor: float) -> None:
        self.fit = fit
        self.quadratic = replace(Quadratic.around(fit, gram), dispersion=factor * fit.dispersion)
        self.columns = fit.model.design[len(fit.trait.basis) :]
        spans = abs(fit.effects) * np.ptp(self.columns, axis=1)
        self.is_large = (spans > SMALL_EFFECT) & fit.trait.family.can_separate

    def chi_squares(self, kept: np.ndarray) -> np.ndarray:
        """Return the statistics in the model of the SNPs at the positions `kept`."""
        statistics = self.quadratic.chi_squares(kept)
        if self.is_large[kept].any():
            deviance, shares = self.deviance(self.columns[kept]), self.shares(kept)
            for place in np.flatnonzero(self.is_large[kept]):
                without = self.deviance(self.columns[np.delete(kept, place)])
                statistics[place] = max(without - deviance, 0) * shares[place]
        return statistics

    def errors_and_log_p(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the standard errors and log p-values of all the fit's SNPs."""
        fit, everything = self.fit, np.arange(len(self.columns))
        errors = np.sqrt(self.quadratic.dispersion * np.linalg.inv(self.quadratic.gram).diagonal())
        if self.quadratic.is_profiled:
            df = np.full(len(errors), fit.model.degrees_of_freedom)
            with np.errstate(divide="ignore"):
                return errors, log_two_sided_t(fit.effects / errors, df)
        return errors, np.log(2) + special.log_ndtr(-np.sqrt(self.chi_squares(everything)))

    def deviance(self, columns: np.ndarray) -> float:
        """Return the least scaled deviance of these (k, n) SNPs and the fit's polygenic values."""
        trait = self.fit.trait
        eta = trait.fit_glm(np.vstack([trait.basis, columns]), self.fit.genetic, firth=False)
        return trait.evaluate(eta)[2] / self.quadratic.dispersion

    def shares(self, kept: np.ndarray) -> np.ndarray:
        """Return each SNP's information over what it would be without the kinship."""
        mixed, plain = (
            np.linalg.inv(gram[np.ix_(kept, kept)]).diagonal()
            for gram in (self.quadratic.gram, self._plain_gram)
        )
        return np.minimum(plain / mixed, 1)

    @cached_property
    def _plain_gram(self) -> np.ndarray:
        adjusted = self.fit.covariates_only.project(self.columns * self.fit.model.roots)
        return adjusted @ adjusted.T
