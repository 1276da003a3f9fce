"""What all IHT estimators share: the fit, cross-validation and the linear predictor."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import (
    as_genotypes,
    covariate_matrix,
    label_numbers,
    whole_number,
)
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht.design import PackedSnps
from genesieve.gwas.iht.likelihood import Likelihood, Model
from genesieve.gwas.iht.problem import Inputs
from genesieve.gwas.iht.search import WorkingSet
from genesieve.gwas.iht.solver import Result, Search, finish, run_together, scout, search_path
from genesieve.gwas.iht.sparsity import Sparsity, spaced_sizes


class SparseRegression(RegressorMixin, BaseEstimator, ABC):
    """Base of the IHT estimators; a subclass supplies the likelihood."""

    progress: bool

    @abstractmethod
    def _likelihood(self, inputs: Inputs, training: np.ndarray) -> Likelihood:
        """The likelihood of the samples in the mask ``training``, after checking their trait."""

    @abstractmethod
    def _describe(self, inputs: Inputs, model: Model, genetic: np.ndarray) -> None:
        """Set the attributes particular to the likelihood. ``genetic`` is the centred Xb."""

    def _reported(self, working: WorkingSet, model: Model) -> Model:
        """The model to store, given the one that the search ended with."""
        return model

    def linear_predictor(
        self, genotypes: Genotypes | ArrayLike, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        """Intercept + Xb + Zc for the same SNPs, coded and imputed as in the training data."""
        check_is_fitted(self)
        genotypes = as_genotypes(genotypes)
        n, p = genotypes.shape
        others = covariate_matrix(covariates, n)
        if (p, others.shape[1]) != (self.n_features_in_, self.covariate_coef_.shape[-1]):
            raise InputError(
                f"The model has {self.n_features_in_} SNPs and {self.covariate_coef_.shape[-1]} "
                f"covariates, but was given {p} and {others.shape[1]}."
            )
        if isinstance(genotypes, Genotypes) != (self._values is not None):
            raise InputError("Fit and predict both on Genotypes or both on arrays; scales differ.")
        if isinstance(genotypes, Genotypes):
            genetic = genotypes.dot(self.coef_.T, values=self._values)
        else:
            columns = genotypes[:, self.support_]
            imputed = np.where(np.isnan(columns), self.means_[self.support_], columns)
            genetic = imputed @ self.coef_.T[self.support_]
        return self.intercept_ + genetic + others @ self.covariate_coef_.T

    def _fit(self, inputs: Inputs, sparsity: Sparsity) -> None:
        everyone = np.ones(len(inputs.y), bool)
        (working,), (models,) = self._search(inputs, [everyone], sparsity, [sparsity.k])
        self._keep(inputs, working, models[0], sparsity)

    def _cross_validate(
        self, inputs: Inputs, sparsity: Sparsity, path: Sequence[int], folds: np.ndarray
    ) -> None:
        """The whole sample is searched as one more fold, so the refit costs no further pass."""
        sizes = np.bincount(folds)
        trainings = [folds != fold for fold in range(len(sizes) + 1)]
        (*parts, whole), (*by_fold, models) = self._search(inputs, trainings, sparsity, path)
        losses = np.array([[model.held_out_loss for model in row] for row in by_fold])
        self.path_, self.folds_, self.cv_loss_ = np.array(path), folds, losses / sizes[:, None]
        self.cv_mean_ = losses.sum(axis=0) / len(folds)
        spread = np.average((self.cv_loss_ - self.cv_mean_) ** 2, axis=0, weights=sizes)
        self.cv_se_ = np.sqrt(spread / (len(sizes) - 1))
        best = int(np.argmin(self.cv_mean_))
        self.k_ = path[best]
        self.fold_supports_ = [
            _support(part, row[best]) for part, row in zip(parts, by_fold, strict=True)
        ]
        self._keep(inputs, whole, models[best], sparsity.capped(self.k_))

    def _search(
        self,
        inputs: Inputs,
        trainings: Sequence[np.ndarray],
        sparsity: Sparsity,
        path: Sequence[int],
    ) -> tuple[list[WorkingSet], list[list[Model]]]:
        """Each training set's working set, and its models for the k in ``path``."""
        inputs.check_room(sparsity, min(mask.sum() for mask in trainings), inputs.y[0].size)
        workings = [
            WorkingSet(
                inputs.source, self._likelihood(inputs, training), inputs.kept, inputs.priorities
            )
            for training in trainings
        ]
        inputs.check_covariates()
        # Growing a model through smaller ones finds better optima than starting at its size.
        sizes = sorted({*path, *spaced_sizes(sparsity.k, dense_to=20, ratio=1.5)})
        wanted = [sizes.index(k) for k in path]
        constraints = [sparsity.capped(k) for k in sizes]
        self.n_passes_ = 0
        nulls = self._run("Scouting", [scout(working, sparsity) for working in workings], inputs)
        starts = zip(workings, nulls, strict=True)
        searches = [search_path(working, null, constraints, wanted) for working, null in starts]
        results = self._run("Fitting", searches, inputs)
        return workings, [[models[position] for position in wanted] for models in results]

    def _run(self, stage: str, searches: Sequence[Search[Result]], inputs: Inputs) -> list[Result]:
        label = stage if self.progress else None
        results, passes = run_together(searches, inputs.source, label=label)
        self.n_passes_ += passes
        return results

    def _keep(self, inputs: Inputs, working: WorkingSet, model: Model, sparsity: Sparsity) -> None:
        """Finish the chosen model, and store it on the caller's scales."""
        likelihood, source, traits = working.likelihood, inputs.source, working.likelihood.traits
        (model,) = self._run("Finishing", [finish(working, model, sparsity)], inputs)
        model = self._reported(working, model)
        coef = np.zeros((likelihood.design.n_columns, traits))
        coef.flat[model.features] = model.coef
        first_snp = len(inputs.kept)
        effects = np.zeros((source.n_snps, traits))
        effects[working.snp_of[::traits][first_snp:]] = coef[first_snp:]
        covariate_coef = coef[1:first_snp] / inputs.covariate_scales[:, None]
        intercept = coef[0] - inputs.covariate_means @ covariate_coef
        self.means_, self.scales_ = source.means, source.scales
        self._values: np.ndarray | None = None
        if isinstance(source, PackedSnps):
            self._values = source.genotypes.values
        else:
            effects /= source.scales[:, None]
            intercept -= (source.means[:, None] * effects).sum(axis=0)
            self.scales_ = np.ones(source.n_snps)
        by_trait = slice(None) if inputs.y.ndim == 2 else 0
        self.coef_, self.covariate_coef_ = effects.T[by_trait], covariate_coef.T[by_trait]
        self.intercept_, self.loglik_ = intercept[by_trait], float(model.loglik)
        self.support_, self.n_features_in_ = _support(working, model), source.n_snps
        used = first_snp + np.flatnonzero(coef[first_snp:].any(axis=1))
        genetic = [likelihood.design.dot(used, coef[used, trait]) for trait in range(traits)]
        self._describe(inputs, model, np.array(genetic)[by_trait].T)


def choose_path(max_k: int, path: Sequence[int] | None) -> list[int]:
    """The model sizes to try: ``path``, or 0 to ``max_k``, thinned if that is above 100."""
    if path is not None:
        if len(path) == 0:
            raise InputError("path must hold at least one k.")
        return sorted({whole_number(k, "Each k of path") for k in path})
    if whole_number(max_k, "max_k", least=1) <= 100:
        return list(range(max_k + 1))
    return spaced_sizes(max_k, dense_to=20, ratio=1.15)


def assign_folds(cv: int | ArrayLike, strata: np.ndarray, seed: int | None) -> np.ndarray:
    """Number each sample's fold from 0: the given labels, or ``cv`` folds even in each stratum."""
    n = len(strata)
    if isinstance(cv, Integral):
        if not 2 <= int(cv) <= n:
            raise InputError(f"Cross-validation needs from 2 to {n} folds, not {cv}.")
        folds = np.empty(n, np.intp)
        folds[np.lexsort((np.random.default_rng(seed).permutation(n), strata))] = np.arange(n) % cv
        return folds
    folds, labels = label_numbers(cv, "cv, unless it is a number of folds,", n, "samples")
    if len(labels) < 2:
        raise InputError("Cross-validation needs at least 2 folds, but all samples are in one.")
    return folds


def _support(working: WorkingSet, model: Model) -> np.ndarray:
    snps = np.unique(working.snp_of[model.features])
    return snps[snps >= 0]
