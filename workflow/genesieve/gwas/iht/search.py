"""Iterative hard thresholding on a working set, with debiasing and exchanges.

Chu et al. (2020), GigaScience 9:giaa044, alternate a gradient step with a projection. Here each
step is followed by the maximum-likelihood fit on its support, and is taken only if the likelihood
rises. Where thresholding stalls, as it does early among correlated SNPs, SNPs are exchanged.
"""

from collections.abc import Iterator

import numpy as np

from genesieve.gwas.glm.cholesky import Cholesky
from genesieve.gwas.iht.design import Snps
from genesieve.gwas.iht.exchanges import LARGE_MODEL, batches, best_exchanges
from genesieve.gwas.iht.likelihood import LEAST_GAIN, Fit, Likelihood
from genesieve.gwas.iht.sparsity import Sparsity

LEAST_Z = (2 * LEAST_GAIN) ** 0.5
STEP_HALVINGS = 3
MAX_EXCHANGE_PAIRS = 50_000_000  # beyond these, in 1 GB, only thresholding is left
DETOURS, DEEPEST_DETOUR = 6, 5.0  # their number, and the log-likelihood they may give up
BANNED = 1e-100  # the priority of a feature during a detour around it

Move = tuple[np.ndarray, np.ndarray]  # a mask of the features that stay, and those that enter


class WorkingSet:
    """The covariates and the SNPs admitted so far, with the search over them.

    ``kept`` masks the covariates that are in every model; the others compete with the SNPs.
    ``priorities`` (p,) multiply each SNP's effect wherever effects are ranked.
    """

    def __init__(
        self, source: Snps, likelihood: Likelihood, kept: np.ndarray, priorities: np.ndarray
    ) -> None:
        self.source, self.likelihood, self.priorities = source, likelihood, priorities
        self.admitted = np.zeros(source.n_snps, bool)
        # By feature. Covariates have SNP -1, and kept ones priority 0.
        self.snp_of = np.full(len(kept) * likelihood.traits, -1)
        self._priority_of = np.repeat(1.0 - kept, likelihood.traits)

    def admit(self, snps: np.ndarray) -> None:
        snps = np.unique(snps[~self.admitted[snps]])
        self.admitted[snps] = True
        self.likelihood.extend(self.source.design(snps))
        self.snp_of = np.concatenate([self.snp_of, np.repeat(snps, self.likelihood.traits)])
        added = np.repeat(self.priorities[snps], self.likelihood.traits)
        self._priority_of = np.concatenate([self._priority_of, added])

    def null_fit(self) -> Fit:
        """The model of the kept covariates."""
        likelihood = self.likelihood
        fit = likelihood.maximise(likelihood.intercept_only())
        covariates = np.flatnonzero(self._priority_of == 0)[likelihood.traits :]
        if len(covariates) == 0:
            return fit
        moved = likelihood.move(fit, np.ones(likelihood.traits, bool), covariates)
        return likelihood.maximise(moved)

    def effects(self, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """The features that count towards k, and their effects as they are ranked."""
        features = fit.model.features
        priorities = self._priority_of[features]
        sizes = abs(fit.model.coef) / fit.unit_errors[features % self.likelihood.traits]
        counted = priorities > 0
        return features[counted], (sizes * priorities)[counted]

    def improve(self, fit: Fit, sparsity: Sparsity, *, exchange: bool = True) -> Fit:
        """Take the first move that raises the likelihood, until none does."""
        while True:
            self.likelihood.approach(fit)
            for staying, entering in self._moves(fit, sparsity, exchange):
                moved = self.likelihood.move(fit, staying, entering)
                if moved.model.loglik > fit.model.loglik + LEAST_GAIN:
                    fit = moved
                    break
            else:
                return fit

    def escape(self, fit: Fit, sparsity: Sparsity) -> Fit:
        """Look for a better local optimum by banning the weakest SNP or group, again and again."""
        best, priorities, banned = fit, self._priority_of, self._priority_of.copy()
        for _ in range(DETOURS):
            inside, effects = self.effects(fit)
            too_deep = fit.model.loglik < best.model.loglik - DEEPEST_DETOUR
            if too_deep or not 0 < len(inside) <= LARGE_MODEL:
                break
            banned[sparsity.weakest(inside, effects, self.snp_of)] = BANNED
            self._priority_of = banned
            without = self.likelihood.move(fit, banned[fit.model.features] != BANNED, inside[:0])
            fit = self.improve(self.likelihood.maximise(without), sparsity)
            self._priority_of = priorities
            found = self.improve(fit, sparsity)
            # A detour may not trade prior weight for likelihood.
            new_weight, old_weight = (priorities[f.model.features].sum() for f in (found, best))
            if found.model.loglik > best.model.loglik + LEAST_GAIN and new_weight >= old_weight:
                best = found
        return best

    def _moves(self, fit: Fit, sparsity: Sparsity, exchange: bool) -> Iterator[Move]:
        yield from self._threshold_steps(fit, sparsity)
        if exchange:
            yield from self._exchanges(fit, sparsity)

    def _threshold_steps(self, fit: Fit, sparsity: Sparsity) -> Iterator[Move]:
        """Projected gradient steps, first of the size that is exact for an uncorrelated SNP."""
        inside, effects = self.effects(fit)
        gradient = self.likelihood.gradient(fit).reshape(-1, self.likelihood.traits)
        z = abs(gradient * fit.unit_errors).ravel()
        magnitudes = z * self._priority_of * (z > LEAST_Z)
        threshold, tried = sparsity.threshold(effects), None
        for _ in range(STEP_HALVINGS + 1):
            if magnitudes.max() <= threshold:
                return
            proposed = magnitudes.copy()
            proposed[inside] = effects
            chosen = self._priority_of == 0
            chosen[projection := sparsity.project(proposed, self.snp_of)] = True
            staying = chosen[fit.model.features]
            chosen[inside] = False
            entering = projection[chosen[projection]]
            if len(entering) == 0:
                return
            if entering.tolist() != tried:
                yield staying, entering
            magnitudes, tried = magnitudes / 2, entering.tolist()

    def _exchanges(self, fit: Fit, sparsity: Sparsity) -> Iterator[Move]:
        """Exchanges that the quadratic model of the likelihood favours, the best first."""
        model, likelihood = fit.model, self.likelihood
        places = self._priority_of[model.features].nonzero()[0]
        if not 0 < len(places) * len(self.snp_of) <= MAX_EXCHANGE_PAIRS:
            return
        rows = likelihood.information(fit, model.features)
        gains, partners = np.empty(len(places)), np.empty(len(places), np.intp)
        best_exchanges(
            model.features,
            model.coef,
            places,
            rows,
            Cholesky(rows[:, model.features]).solve(np.eye(len(rows))).T,
            likelihood.information_diagonal(fit),
            likelihood.gradient(fit),
            self._priority_of,
            sparsity.exchangeable(self.snp_of[model.features[places]], self.snp_of),
            gains,
            partners,
        )
        for batch in batches(gains, partners):
            staying = np.ones(len(model.features), bool)
            staying[places[batch]] = False
            members = np.concatenate([model.features[places][staying[places]], partners[batch]])
            if len(sparsity.project(np.ones(len(places)), self.snp_of[members])) == len(places):
                yield staying, partners[batch]
