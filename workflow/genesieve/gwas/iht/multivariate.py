"""IHT for several correlated normal traits, as in MendelIHT."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import whole_number
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.cholesky import Cholesky
from genesieve.gwas.iht.base import SparseRegression, assign_folds, choose_path
from genesieve.gwas.iht.design import Design
from genesieve.gwas.iht.likelihood import PERFECT_FIT, Fit, Likelihood, Model
from genesieve.gwas.iht.problem import Inputs
from genesieve.gwas.iht.sparsity import TopK


class MultivariateLikelihood(Likelihood):
    """Traits ``y`` (n, traits), with their covariance at its estimate for the given effects.

    The information is the Kronecker product of the Gram matrix and the traits' precision.
    """

    is_least_squares = False

    def __init__(self, design: Design, training: np.ndarray, y: np.ndarray) -> None:
        super().__init__(design, training)
        self.y, self.traits = np.ascontiguousarray(y.T), y.shape[1]
        self._means, self._variances = y[training].mean(axis=0), y[training].var(axis=0)

    def intercept_only(self) -> Fit:
        return self.evaluate(np.arange(self.traits), self._means, 1.0)

    def evaluate(self, features: np.ndarray, coef: np.ndarray, r: float) -> Fit:
        errors = self.y - [
            self.design.dot(columns, coef[own]) for columns, own in self._by_trait(features)
        ]
        held_out = ((errors**2).sum(axis=1, where=~self.training) / self._variances).sum()
        errors *= self.training
        covariance = errors @ errors.T / self.n_training + np.diag(PERFECT_FIT * self._variances)
        precision = np.linalg.inv(covariance)
        log_determinant = np.linalg.slogdet(2 * np.pi * covariance).logabsdet
        loglik = -self.n_training * (log_determinant + self.traits) / 2
        unit_errors = 1 / np.sqrt(self.n_training * precision.diagonal())
        model = Model(features, coef, loglik, held_out, covariance, r)
        return Fit(model, precision @ errors, 1.0, self.gram.weights, unit_errors)

    def score(self, fit: Fit, features: np.ndarray) -> np.ndarray:
        score = np.empty(len(features))
        for residuals, (columns, own) in zip(fit.residuals, self._by_trait(features), strict=True):
            score[own] = self.design.transpose_dot(columns, residuals)
        return score

    def information(
        self, fit: Fit, features: np.ndarray, others: np.ndarray | None = None
    ) -> np.ndarray:
        columns, traits = np.divmod(features, self.traits)
        precision = np.linalg.inv(fit.model.dispersion)[traits]
        if others is None:
            products = self.gram.block(columns)[:, :, None] * precision[:, None, :]
            return products.reshape(len(features), -1)
        return self.gram.block(columns, others // self.traits) * precision[:, others % self.traits]

    def information_diagonal(self, fit: Fit) -> np.ndarray:
        return np.outer(self.gram.diagonal, fit.unit_errors**-2 / self.n_training).ravel()

    def _by_trait(self, features: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each trait, the columns of its features and a mask of those features."""
        columns, traits = np.divmod(features, self.traits)
        return [(columns[traits == trait], traits == trait) for trait in range(self.traits)]


class _SeveralTraits(SparseRegression):
    weights: ArrayLike | None
    competing: ArrayLike | None

    def predict(
        self, genotypes: Genotypes | ArrayLike, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        """The (n, traits) expected traits."""
        return self.linear_predictor(genotypes, covariates)

    def _inputs(
        self, genotypes: Genotypes | ArrayLike, y: ArrayLike, covariates: ArrayLike | None
    ) -> Inputs:
        if np.ndim(y) != 2 or np.shape(y)[1] == 0:
            raise InputError("y must have one row per sample and one column per trait.")
        return Inputs.checked(
            genotypes, y, covariates, weights=self.weights, competing=self.competing
        )

    def _likelihood(self, inputs: Inputs, training: np.ndarray) -> MultivariateLikelihood:
        inputs.check_variation(training)
        independent = Cholesky(np.atleast_2d(np.cov(inputs.y[training].T))).independent
        if not independent.all():
            trait = np.argmin(independent) + 1
            raise InputError(f"Trait {trait} is a linear combination of those before it.")
        return MultivariateLikelihood(inputs.covariates, training, inputs.y)

    def _describe(self, inputs: Inputs, model: Model, genetic: np.ndarray) -> None:
        self.covariance_ = model.dispersion
        self.pve_ = genetic.var(axis=0) / inputs.y.var(axis=0)


class MultivariateIHT(_SeveralTraits):
    """A multivariate normal model with at most ``k`` effects, each of one SNP on one trait.

    Parameters and attributes are those of `IHT`, with a leading axis of traits on ``coef_``,
    ``covariate_coef_``, ``intercept_`` and ``pve_``. ``support_`` holds the SNPs with any effect
    and ``covariance_`` the residual covariance. The traits need not be standardised.
    """

    def __init__(
        self,
        k: int = 10,
        *,
        weights: ArrayLike | None = None,
        competing: ArrayLike | None = None,
        progress: bool = False,
    ) -> None:
        self.k, self.weights, self.competing, self.progress = k, weights, competing, progress

    def fit(
        self, genotypes: Genotypes | ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None
    ) -> Self:
        """Fit (n, traits) ``y`` on (n, p) ``genotypes`` and (n, c) ``covariates``."""
        self._fit(self._inputs(genotypes, y, covariates), TopK(whole_number(self.k, "k")))
        return self


class MultivariateIHTCV(_SeveralTraits):
    """`MultivariateIHT` with k chosen as in `IHTCV`.

    The loss is the squared error summed over traits, each in units of its training variance.
    """

    def __init__(
        self,
        max_k: int = 20,
        *,
        path: Sequence[int] | None = None,
        cv: int | ArrayLike = 5,
        random_state: int | None = 0,
        weights: ArrayLike | None = None,
        competing: ArrayLike | None = None,
        progress: bool = False,
    ) -> None:
        self.max_k, self.path, self.cv, self.random_state = max_k, path, cv, random_state
        self.weights, self.competing, self.progress = weights, competing, progress

    def fit(
        self, genotypes: Genotypes | ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None
    ) -> Self:
        """Choose k, and fit all samples with it."""
        path, inputs = choose_path(self.max_k, self.path), self._inputs(genotypes, y, covariates)
        folds = assign_folds(self.cv, np.zeros(len(inputs.y)), self.random_state)
        self._cross_validate(inputs, TopK(path[-1]), path, folds)
        return self
