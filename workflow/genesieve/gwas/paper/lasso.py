"""The cross-validated lasso that the simulation study compares IHT with.

It follows glmnet's defaults (Friedman, Hastie and Tibshirani 2010): 100 penalties down to 1% of
the largest, reweighted least squares by coordinate descent, and the lowest held-out deviance.
"""

import numpy as np
from sklearn import config_context
from sklearn.linear_model import lasso_path

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.glm.families import Family

PENALTY_RATIOS = np.geomspace(1, 0.01, 100)
LIKELY = 0.93  # a slope above this share of the next penalty will probably reach it
PATIENCE = 8  # penalties tried beyond the best so far
MAX_REWEIGHTINGS = 25
TOLERANCE = 1e-4  # relative change of the deviance


@config_context(skip_parameter_validation=True)  # which takes longer than the descent
def lasso_cv(
    genotypes: Genotypes, y: np.ndarray, folds: np.ndarray, *, family: str, r: float = 1.0
) -> tuple[np.ndarray, float]:
    """The (p,) effects and the penalty on the mean log-likelihood that they are fitted with.

    ``folds`` numbers each sample's fold from 0, and ``r`` is the negative binomial's size.
    """
    model = Family.named(family)
    # The last path leaves nothing out.
    paths = [_Path(genotypes, y, folds != fold, model, r) for fold in range(folds.max() + 2)]
    scores = scan(genotypes, np.array([path.residuals for path in paths]))
    best_loss, since_best = np.inf, 0
    for penalty in np.abs(scores[-1]).max() * PENALTY_RATIOS:
        # Admit what is likely to enter, then repeat until no SNP left out should have.
        for path, z in zip(paths, scores, strict=True):
            path.admit(np.abs(z) > LIKELY * penalty)
        unsolved = paths
        while unsolved:
            for path in unsolved:
                path.solve(penalty)
            scores = scan(genotypes, np.array([path.residuals for path in paths]))
            pairs = zip(paths, np.abs(scores), strict=True)
            unsolved = [path for path, z in pairs if path.admit(z > penalty)]
        if (loss := sum(path.held_out for path in paths)) < best_loss:
            best_loss, since_best, best = loss, 0, (paths[-1].effects.copy(), penalty)
        elif (since_best := since_best + 1) == PATIENCE:
            break
    return best


class _Path:
    """One training set's lasso at the current penalty, on the SNPs admitted so far."""

    def __init__(
        self, genotypes: Genotypes, y: np.ndarray, training: np.ndarray, family: Family, r: float
    ) -> None:
        self.genotypes, self.y, self.training, self.family, self.r = (
            genotypes,
            y,
            training,
            family,
            r,
        )
        self.effects, self.admitted = np.zeros(genotypes.n_snps), np.zeros(genotypes.n_snps, bool)
        self._evaluate(np.full(len(y), family.linear_predictor(y[training].mean())))

    def admit(self, mask: np.ndarray) -> bool:
        grown = (mask & ~self.admitted).any()
        self.admitted |= mask
        return bool(grown)

    def solve(self, penalty: float) -> None:
        if not self.admitted.any():
            return
        columns = self.genotypes.columns(self.admitted)
        rows, n = columns.T.compress(self.training, axis=1), np.count_nonzero(self.training)
        for _ in range(MAX_REWEIGHTINGS):
            weights, before = self.weights[self.training], self.deviance
            target = self.eta[self.training] + n * self.residuals[self.training] / weights
            centres, level = rows @ weights / weights.sum(), np.average(target, weights=weights)
            root = np.sqrt(weights)
            _, coef, _ = lasso_path(
                ((rows - centres[:, None]) * root).T,
                (target - level) * root,
                alphas=[penalty],
                coef_init=self.effects[self.admitted],
                precompute=False,
                check_input=False,
                max_iter=10_000,
            )
            self.effects[self.admitted] = coef[:, 0]
            self._evaluate(level - centres @ coef[:, 0] + columns @ coef[:, 0])
            if self.family.is_least_squares or abs(before - self.deviance) < TOLERANCE * before:
                return

    def _evaluate(self, eta: np.ndarray) -> None:
        residuals, self.weights, _, self.deviance, self.held_out = self.family.evaluate(
            self.y, eta, self.training, self.r
        )
        self.eta, self.residuals = eta, residuals / np.count_nonzero(self.training)
