"""Choose the SNPs: iterative hard thresholding under the mixed model, with k set by significance.

Each round estimates the heritability with the selected SNPs as fixed effects, scores all SNPs, and
runs IHT on the most promising. The j-th SNP must pay for itself with the chi-squared of
``p = fdr * j / SNPs``, which is Benjamini and Hochberg's step (Abramovich et al. 2006).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.cholesky import Cholesky
from genesieve.gwas.iht.sparsity import Grouped, Sparsity, largest
from genesieve.gwas.mixed.fitting import MixedFit, fit_mixed
from genesieve.gwas.mixed.implicit import LOOSE
from genesieve.gwas.mixed.joint import JointTests
from genesieve.gwas.mixed.kinship import Kinship, Precision
from genesieve.gwas.mixed.linkage import Linkage
from genesieve.gwas.mixed.quadratic import RANK_TOLERANCE, Quadratic
from genesieve.gwas.mixed.scores import score_tests
from genesieve.progress import tracked
from genesieve.threads import spans

MAX_ROUNDS = 12
SHORTLIST = 300  # SNPs with the highest scores, and as many again that lead their stretch
STRETCH = 32  # neighbouring SNPs
RIVALS = 8  # partners that may take a selected SNP's place
PATIENCE = 5  # sizes tried beyond the best
OVERSTATED = 1.1  # a normal deviate over its saddlepoint correction


@dataclass(frozen=True)
class Rules:
    """The model holds at most `sparsity`; exactly that, if there is no `fdr`."""

    sparsity: Sparsity
    fdr: float | None
    priorities: np.ndarray

    def thresholds(self, count: int) -> np.ndarray:
        """Return the chi-squared that each of the first SNPs must reach."""
        if self.fdr is None:
            return np.zeros(count)
        ranks = np.minimum(np.arange(1, count + 1) / len(self.priorities), 1)
        return special.chdtri(1, self.fdr * ranks)

    def allow(self, snps: np.ndarray) -> bool:
        return len(self.sparsity.project(np.ones(len(snps)), snps)) == len(snps)

    def prune(self, kept: np.ndarray, test: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return what is left of `kept` once the weakest are dropped until all pass."""
        while len(kept) and (statistics := test(kept)).min() < self.thresholds(len(kept))[-1]:
            kept = np.delete(kept, statistics.argmin())
        return kept


class Selection:
    """The search, from the fit without SNPs. It ends with `support`, its `fit` and its `tests`."""

    def __init__(
        self, genotypes: Genotypes, kinship: Kinship, null: MixedFit, rules: Rules
    ) -> None:
        self.genotypes, self.kinship, self.rules, self.null = genotypes, kinship, rules, null
        self.linkage, self.barred = Linkage(genotypes), np.zeros(genotypes.n_snps, bool)
        self.support, self.fit = np.empty(0, np.intp), null
        self.precision = self._precision()
        everything, additive = np.arange(genotypes.n_snps), kinship.background.genotypes
        shares = self.precision.information(everything) / np.maximum(additive.squares, 1e-9)
        self._information = shares * genotypes.squares

        seen = {()}
        for _ in tracked(range(MAX_ROUNDS), "rounds of selection"):
            proposed = self._propose()
            if not null.trait.family.is_least_squares:
                proposed = self._with_current(proposed)
            if tuple(proposed) in seen:
                break
            seen.add(tuple(proposed))
            self._move(proposed)
            if not null.trait.family.is_least_squares:
                white = self.precision.whiten(genotypes, self.support)
                self._drop_weak(JointTests(self.fit, _gram(white)))
        else:
            self.linkage.scores(self.fit.residuals, self.support)
        self.tests = self._exact_tests()
        while self._drop_weak(self.tests):
            self.tests = self._exact_tests()

    def _precision(self) -> Precision:
        models, ratio = [self.fit.covariates_only], self.fit.variances.ratio
        return self.kinship.matrix.precisions(models, ratio)[0]

    def _move(self, support: np.ndarray) -> None:
        self.support, self.fit = support, self.null
        if len(support):
            self.fit = fit_mixed(self.kinship, self.null.trait, self.genotypes.columns(support))
        self.precision = self._precision()

    def _drop_weak(self, tests: JointTests) -> bool:
        """Drop and bar the SNPs that the tests do not confirm, and say whether there were any."""
        kept = self.rules.prune(np.arange(len(self.support)), tests.chi_squares)
        if len(kept) == len(self.support):
            return False
        self.barred[np.delete(self.support, kept)] = True
        self._move(self.support[kept])
        return True

    def _exact_tests(self) -> JointTests:
        fit = self.fit
        weighted = fit.model.design[len(fit.trait.basis) :] * fit.model.roots
        gram = np.empty((len(weighted),) * 2)
        for block in spans(len(weighted), 32):
            models, ratio = [fit.covariates_only], fit.variances.ratio
            (solved,) = self.kinship.matrix.solve(models, ratio, [weighted[block]], LOOSE / 10)
            gram[block] = solved @ weighted.T
        return JointTests(fit, (gram + gram.T) / 2)

    def _with_current(self, proposed: np.ndarray) -> np.ndarray:
        """Return both sets of SNPs, if the rules allow, for the exact likelihood to choose from."""
        both = np.concatenate([self.support, np.setdiff1d(proposed, self.support)])
        if not (len(both) and self.rules.allow(both)):
            return proposed
        adjusted = self.fit.covariates_only.project(
            self.genotypes.columns(both).T * self.fit.model.roots
        )
        return np.sort(both[Cholesky(_gram(adjusted)).independent])

    def _propose(self) -> np.ndarray:
        """Return the best model among the selected SNPs and a shortlist, at the fit's variances."""
        snps = np.concatenate([self.support, self._shortlist()])
        scores = self.genotypes[:, snps].transpose_dot(self.fit.residuals)
        scores[: len(self.support)] = 0
        gram = _gram(self.precision.whiten(self.genotypes, snps))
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
            if rules.fdr is None or (worth(model) > best_worth + 1e-3):
                best, best_worth, waited = model, worth(model), 0
            elif waited > PATIENCE and len(model) > len(best) + PATIENCE:
                break
        return np.sort(snps[rules.prune(best, quadratic.chi_squares)])

    def _shortlist(self) -> np.ndarray:
        """Return the SNPs most likely to enter, or to replace a selected one, the first first."""
        fit, rules = self.fit, self.rules
        scores = self.linkage.scores(fit.residuals, self.support)
        is_open = self._information > RANK_TOLERANCE * self._information.max()
        errors = np.sqrt(fit.dispersion * np.where(is_open, self._information, np.inf))
        z, unshared, rivals = scores / errors, np.ones(len(scores)), []
        for snp, effect in zip(self.support, fit.effects, strict=True):
            partners, r = self.linkage[snp]
            unshared[partners] = np.minimum(unshared[partners], np.maximum(1 - r**2, 0.01))
            instead = abs(z[partners] + r * effect * errors[snp] / fit.dispersion)
            rivals.append(partners[largest(instead * rules.priorities[partners], RIVALS + 1)])
        magnitudes = abs(z) / np.sqrt(unshared) * rules.priorities * ~self.barred
        count = max(SHORTLIST, 0 if rules.fdr else 2 * rules.sparsity.size)
        highest = rules.sparsity.shortlist(magnitudes, np.arange(len(z)), count)
        # Proxies of a few strong SNPs would otherwise fill the list, and hide the rest.
        stretches = np.pad(magnitudes, (0, -len(z) % STRETCH)).reshape(-1, STRETCH)
        leaders = STRETCH * np.arange(len(stretches)) + stretches.argmax(axis=1)
        notable = z[leaders] ** 2 > rules.thresholds(len(self.support) + 1)[-1] / 2
        leaders = leaders[largest(magnitudes[leaders] * notable, SHORTLIST)]
        snps = np.setdiff1d(np.concatenate([highest, leaders, *rivals]), self.support)
        snps = snps[is_open[snps] & ~self.barred[snps]]
        return snps[np.argsort(-rules.priorities[snps], kind="stable")]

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
            shared = np.vecdot(
                gram[:size], np.linalg.solve(gram[:size, :size], gram[:size]), axis=0
            )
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
