"""Choose the SNPs: iterative hard thresholding under the mixed model, with k set by significance.

Each round estimates the heritability with the selected SNPs as fixed effects, scores all SNPs, and
runs IHT on the most promising, until the selection stays the same.
"""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from scipy import special

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.cholesky import Cholesky
from genesieve.gwas.iht.sparsity import Grouped
from genesieve.gwas.mixed.covariance.exact import ExactMatrix
from genesieve.gwas.mixed.dominance import is_panel
from genesieve.gwas.mixed.fitting import MixedFit, fit_mixed, without_kinship
from genesieve.gwas.mixed.joint import JointTests
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.mixed.quadratic import RANK_TOLERANCE, Quadratic
from genesieve.gwas.mixed.rules import Rules
from genesieve.gwas.mixed.scores import score_tests, variance_factor
from genesieve.gwas.mixed.shortlist import Screen
from genesieve.gwas.mixed.sketch import Sketch, Whiten
from genesieve.progress import tracked

MAX_ROUNDS = 12
PATIENCE = 5  # sizes tried beyond the best
LEAST_GAIN = 0.01  # of chi-squared, for one model to count as better than another
OVERSTATED = 1.1  # a normal deviate over its saddlepoint correction


class Selection:
    """The search, from the fit without SNPs.

    Attributes
    ----------
    support, fit, tests
        The selected SNPs, the fit with them as fixed effects, and the evidence for each.
    linkage
        Their partners.
    whiten
        Turns SNPs into rows whose products are x'Px under that fit.
    """

    def __init__(
        self, genotypes: Genotypes, kinship: Kinship, null: MixedFit, rules: Rules
    ) -> None:
        self.genotypes, self.kinship, self.rules, self.null = genotypes, kinship, rules, null
        self._screen = Screen(genotypes, kinship, null, rules)
        self.linkage = self._screen.linkage
        matrix = kinship.matrix
        self._sketch = None if isinstance(matrix, ExactMatrix) else Sketch(matrix, genotypes)
        self.support, self.fit = np.empty(0, np.intp), null
        self._leaders = self.support
        if is_panel(kinship):  # whose kinship would pass for its SNPs' effects
            self.fit = without_kinship(kinship, null)
            opening, self.fit = self._propose(), null
            self._move(opening)

        seen = {self._state()}
        for _ in tracked(range(MAX_ROUNDS), "rounds of selection"):
            proposed = self._propose()
            if null.trait.family.is_least_squares:
                self._move(proposed)
            else:
                self._move(self._with_current(proposed))
                self._confirm()
            if self._state() in seen:
                break
            seen.add(self._state())
        self._confirm()
        self.linkage.find(self.support)

    def _state(self) -> tuple[bytes, int]:
        return self.support.tobytes(), int(self._screen.barred.sum())

    def _move(self, support: np.ndarray) -> None:
        if not np.array_equal(support, self.support):
            self.support, self.fit = support, self.null
            if len(support):
                self.fit = fit_mixed(self.kinship, self.null.trait, self.genotypes.columns(support))

    def _whitening(self) -> Whiten:
        if self._sketch:
            return self._sketch.whitening(self.fit, np.union1d(self.support, self._leaders))
        matrix = cast(ExactMatrix, self.kinship.matrix)
        precision = matrix.precision(self.fit.covariates_only, self.fit.variances.ratio)
        return partial(precision.whiten, self.genotypes)

    def _confirm(self) -> None:
        """Drop and bar the SNPs that the joint tests do not bear out."""
        while True:
            self.whiten = self._whitening()
            factor = variance_factor(self.kinship, self.fit)
            self.tests = JointTests(self.fit, _gram(self.whiten(self.support)), factor)
            kept = self.rules.prune(np.arange(len(self.support)), self.tests.chi_squares)
            if len(kept) == len(self.support):
                return
            self._screen.barred[np.delete(self.support, kept)] = True
            self._move(self.support[kept])

    def _with_current(self, proposed: np.ndarray) -> np.ndarray:
        """Return both sets of SNPs, if the rules allow, for the exact likelihood to choose from."""
        both = np.concatenate([self.support, np.setdiff1d(proposed, self.support)])
        if not (len(both) and self.rules.allow(both)):
            return proposed
        weighted = self.genotypes.columns(both).T * self.fit.model.roots
        gram = _gram(self.fit.covariates_only.project(weighted))
        return np.sort(both[Cholesky(gram).independent])

    def _propose(self) -> np.ndarray:
        """Return the best model among the selected SNPs and a shortlist, at the fit's variances."""
        others, self._leaders = self._screen.shortlist(self.fit, self.support)
        snps = np.concatenate([self.support, others])
        scores = self.genotypes[:, snps].transpose_dot(self.fit.residuals)
        scores[: len(self.support)] = 0
        gram = _gram(self._whitening()(snps))
        usable = self._usable(snps, gram, scores)
        if not len(usable):
            return self.support
        snps, quadratic = snps[usable], Quadratic.around(self.fit, gram, scores).subset(usable)
        rules, sparsity = self.rules, self.rules.sparsity
        if isinstance(sparsity, Grouped):
            sparsity = replace(sparsity, groups=sparsity.groups[snps])

        def worth(model: np.ndarray) -> float:
            return quadratic.gain(model) - rules.thresholds(len(model)).sum()

        best = np.arange(len(self.support))
        best_worth, waited = worth(best), 0
        for model in quadratic.path(sparsity.capped(len(snps)), rules.priorities[snps]):
            waited += 1
            if rules.fdr is None or (worth(model) > best_worth + LEAST_GAIN):
                best, best_worth, waited = model, worth(model), 0
            elif waited > PATIENCE and len(model) > len(best) + PATIENCE:
                break
        return np.sort(snps[rules.prune(best, quadratic.chi_squares)])

    def _usable(self, snps: np.ndarray, gram: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Return the positions of the selected SNPs, and of the others that are worth trying.

        Those are not copies of an earlier one, nor significant only by the normal approximation.
        """
        size, information = len(self.support), gram.diagonal()
        usable = information > RANK_TOLERANCE * information.max(initial=0)
        if not isinstance(self.rules.sparsity, Grouped):
            is_copy = gram**2 > (1 - RANK_TOLERANCE) * np.outer(information, information)
            usable &= ~np.triu(is_copy & usable[:, None], 1).any(axis=0)
        if self.rules.fdr and not self.fit.trait.family.is_least_squares:
            shared = (np.linalg.solve(gram[:size, :size], gram[:size]) * gram[:size]).sum(axis=0)
            left = np.maximum(information - shared, RANK_TOLERANCE * information)
            tried = np.flatnonzero(usable)
            view = self.genotypes[:, snps[tried]]
            log_p = score_tests(self.fit, view, scores[tried], left[tried])[:, 2]
            corrected = special.ndtri_exp(log_p - np.log(2)) ** 2
            claimed = scores[tried] ** 2 / left[tried] / self.fit.dispersion
            is_weak = corrected < self.rules.thresholds(size + 1)[-1]
            usable[tried[is_weak & (claimed > OVERSTATED**2 * corrected)]] = False
        usable[:size] = True
        return np.flatnonzero(usable)


def _gram(rows: np.ndarray) -> np.ndarray:
    return (rows @ rows.T).astype(float)
