"""Iterative hard thresholding for one trait (Chu et al. 2020, GigaScience 9:giaa044)."""

from collections.abc import Sequence
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.families import Family
from genesieve.gwas.glm.negative_binomial import R_METHODS
from genesieve.gwas.iht.base import SparseRegression, assign_folds, choose_path
from genesieve.gwas.iht.likelihood import Model
from genesieve.gwas.iht.one_trait import GlmLikelihood
from genesieve.gwas.iht.problem import Inputs, ModelSize, make_sparsity
from genesieve.gwas.iht.search import WorkingSet
from genesieve.gwas.iht.separation import unbounded, with_firth_effects


class _OneTrait(SparseRegression):
    family: str
    link: str | None
    r: float | None
    r_method: str
    weights: ArrayLike | None
    competing: ArrayLike | None

    def predict(
        self, genotypes: Genotypes | ArrayLike, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        """The expected trait of each sample; for a Bernoulli trait, the probability of a 1."""
        return self._family().mean(self.linear_predictor(genotypes, covariates))

    def _family(self) -> Family:
        return Family.named(self.family, self.link)

    def _inputs(
        self, genotypes: Genotypes | ArrayLike, y: ArrayLike, covariates: ArrayLike | None
    ) -> Inputs:
        if self.r_method not in R_METHODS:
            raise InputError(f"r_method must be {' or '.join(R_METHODS)}, not {self.r_method!r}.")
        if self.r is not None and not (self.family == "negative_binomial" and 0 < self.r < np.inf):
            raise InputError("r must be positive, and is for the negative_binomial family only.")
        if np.ndim(y) != 1:
            raise InputError("y must be one value per sample; for several, use MultivariateIHT.")
        family = self._family()
        inputs = Inputs.checked(
            genotypes, y, covariates, weights=self.weights, competing=self.competing
        )
        family.check(inputs.y)
        return inputs

    def _likelihood(self, inputs: Inputs, training: np.ndarray) -> GlmLikelihood:
        inputs.check_variation(training)
        return GlmLikelihood(
            inputs.covariates, training, inputs.y, self._family(), r=self.r, r_method=self.r_method
        )

    def _reported(self, working: WorkingSet, model: Model) -> Model:
        likelihood = cast(GlmLikelihood, working.likelihood)
        snps = working.snp_of[model.features[unbounded(likelihood, model)]]
        self.separating_ = np.sort(snps[snps >= 0])
        return with_firth_effects(likelihood, model) if len(self.separating_) else model

    def _describe(self, inputs: Inputs, model: Model, genetic: np.ndarray) -> None:
        self.dispersion_ = float(model.dispersion)
        self.r_ = model.r if self.family == "negative_binomial" else None
        # The first coefficient is the linear predictor at the covariates' means.
        self.pve_ = float(self._family().mean(model.coef[0] + genetic).var() / inputs.y.var())


class IHT(_OneTrait):
    """A generalised linear model with at most ``k`` SNPs, by iterative hard thresholding.

    Parameters
    ----------
    k
        The number of SNPs. With ``groups``, the number in each group: one for all, a mapping from
        group labels, or an array in the labels' sorted order.
    family, link
        ``normal``, ``bernoulli``, ``poisson``, ``negative_binomial``, ``gamma`` or
        ``inverse_gaussian``. The default links are identity, logit, and log for the other four.
    r, r_method
        The negative binomial's size; if None, it is estimated by ``newton`` or ``mm``.
    weights
        (p,) positive prior weights, which multiply the effects when they are ranked.
    groups, max_groups
        (p,) group labels, and the number of groups that may have effects.
    competing
        For each covariate, whether it competes for the ``k`` places rather than being kept.
    progress
        Show the passes over the genotypes on standard error.

    Attributes
    ----------
    coef_, support_
        (p,) maximum-likelihood effects, and the SNPs that have one. For `Genotypes` they are per
        standard deviation, and ``coef_ / scales_`` per allele; for an array, per unit of it.
    separating_
        The selected SNPs that have no finite maximum-likelihood effect, as when all carriers are
        cases. If there is one, all effects are Firth's, and ``loglik_`` is the upper bound.
    intercept_, covariate_coef_
        On the scale of the covariates as given. A redundant covariate gets 0.
    means_, scales_
        How the training genotypes were imputed and standardised.
    loglik_, dispersion_, r_
        The log-likelihood and its nuisance parameters.
    pve_
        The proportion of the trait's variance that the SNPs explain, at average covariates.
    n_passes_
        How often all genotypes were multiplied through.
    """

    def __init__(
        self,
        k: ModelSize = 10,
        *,
        family: str = "normal",
        link: str | None = None,
        r: float | None = None,
        r_method: str = "newton",
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        max_groups: int | None = None,
        competing: ArrayLike | None = None,
        progress: bool = False,
    ) -> None:
        self.k, self.groups, self.max_groups = k, groups, max_groups
        self.family, self.link, self.r, self.r_method = family, link, r, r_method
        self.weights, self.competing, self.progress = weights, competing, progress

    def fit(
        self, genotypes: Genotypes | ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None
    ) -> Self:
        """Fit (n,) ``y`` on (n, p) ``genotypes`` and (n, c) ``covariates``, with an intercept."""
        inputs = self._inputs(genotypes, y, covariates)
        self._fit(inputs, make_sparsity(self.k, self.groups, self.max_groups, inputs.source.n_snps))
        return self


class IHTCV(_OneTrait):
    """`IHT` with the ``k`` that has the lowest cross-validated deviance.

    Parameters
    ----------
    max_k, path
        Try every k from 0 to ``max_k`` (in steps of 15% beyond 20, if it is above 100), or those
        in ``path``.
    cv, random_state
        A fold label for each sample, or a number of folds to draw; cases are spread evenly.

    Attributes
    ----------
    k_, path_
        The size chosen, and those tried.
    cv_mean_, cv_se_, cv_loss_
        Held-out deviance per sample for each k, its standard error, and its value in each fold.
    folds_, fold_supports_
        Each sample's fold, and the SNPs that each fold selected at ``k_``.

    The other parameters and attributes are those of `IHT`.
    """

    def __init__(
        self,
        max_k: int = 20,
        *,
        path: Sequence[int] | None = None,
        cv: int | ArrayLike = 5,
        random_state: int | None = 0,
        family: str = "normal",
        link: str | None = None,
        r: float | None = None,
        r_method: str = "newton",
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        max_groups: int | None = None,
        competing: ArrayLike | None = None,
        progress: bool = False,
    ) -> None:
        self.max_k, self.path, self.cv, self.random_state = max_k, path, cv, random_state
        self.family, self.link, self.r, self.r_method = family, link, r, r_method
        self.groups, self.max_groups = groups, max_groups
        self.weights, self.competing, self.progress = weights, competing, progress

    def fit(
        self, genotypes: Genotypes | ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None
    ) -> Self:
        """Choose k, and fit all samples with it. The arguments are those of `IHT.fit`."""
        path = choose_path(self.max_k, self.path)
        inputs = self._inputs(genotypes, y, covariates)
        sparsity = make_sparsity(path[-1], self.groups, self.max_groups, inputs.source.n_snps)
        strata = inputs.y if self.family == "bernoulli" else np.zeros(len(inputs.y))
        self._cross_validate(
            inputs, sparsity, path, assign_folds(self.cv, strata, self.random_state)
        )
        return self
