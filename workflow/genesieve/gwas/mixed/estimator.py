"""Iterative hard thresholding under a mixed model."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import as_packed, covariate_matrix, whole_number
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.basis import orthonormal_basis
from genesieve.gwas.glm.families import Family
from genesieve.gwas.iht.problem import MAX_EFFECTS, ModelSize, make_sparsity, prior_weights
from genesieve.gwas.mixed.ancestry import beside_ancestry
from genesieve.gwas.mixed.finemap import map_loci
from genesieve.gwas.mixed.fitting import (
    LEAST_SPARE_SAMPLES,
    Trait,
    fit_without_snps,
    matching_kinship,
)
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.mixed.predictor import shrunk_effects, with_background
from genesieve.gwas.mixed.rules import Rules
from genesieve.gwas.mixed.selection import Selection
from genesieve.threads import one_blas_thread


class MixedIHT(RegressorMixin, BaseEstimator):
    """Select SNPs beside a polygenic background, fine-map them, and predict from both.

    Relatives, inbred lines and ancestry need no further care. Nothing is random: the same data give
    the same SNPs.

    Parameters
    ----------
    k
        The number of SNPs, as for `IHT`. By default, as many as are significant.
    fdr
        Without ``k``, the false discovery rate that sets the number of SNPs.
    max_k
        Without ``k``, a limit to that number; with ``groups``, to the number in each group.
    family, link, r, weights, groups, max_groups
        As for `IHT`. The ``weights`` are also the prior odds within a credible set.

    Attributes
    ----------
    support_
        The selected SNPs, in increasing order.
    coef_
        (p,) their joint effects, unshrunk, per `scales_`; ``coef_ / scales_`` is per allele. For
        cases and counts they are estimated with Firth's penalty.
    se_, p_, neg_log10_p_
        Each selected SNP's standard error, and its p-value given the others. Neither allows for
        the SNP's having been selected.
    credible_sets_, credible_pips_
        For each selected SNP, the SNPs that hold the cause with a probability of 95%, the
        likeliest first, and their posterior inclusion probabilities.
    pip_, purity_
        Each selected SNP's own probability, and its least absolute correlation within its set.
    heritability_, heritability_se_, heritability_p_
        The share of the variance that kinship explains, without SNPs as fixed effects. For
        families other than the normal it is on the trait's own scale, not a liability's.
    residual_heritability_, pve_
        That share beside the selected SNPs, and the share of the variance that they explain.
    score_coef_, intercept_, covariate_coef_
        The predictor. `score_coef_` (p,) is in the units of `coef_`, and has a weight for each SNP.
    means_, scales_, r_
        As for `IHT`.
    """

    def __init__(
        self,
        k: ModelSize | None = None,
        *,
        family: str = "normal",
        link: str | None = None,
        r: float | None = None,
        fdr: float = 0.05,
        max_k: int | None = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        max_groups: int | None = None,
    ) -> None:
        self.k, self.fdr, self.max_k = k, fdr, max_k
        self.family, self.link, self.r = family, link, r
        self.weights, self.groups, self.max_groups = weights, groups, max_groups

    @one_blas_thread()
    def fit(
        self,
        genotypes: Genotypes | ArrayLike,
        y: ArrayLike,
        covariates: ArrayLike | None = None,
        *,
        components: ArrayLike | None = None,
        kinship: Kinship | None = None,
    ) -> Self:
        """Fit (n,) ``y`` on (n, p) ``genotypes`` and (n, c) ``covariates``, with an intercept.

        ``components`` of ancestry are covariates of the selection only: the predictor's SNPs take
        their place. ``kinship`` is a `Kinship` of these genotypes, to share with other fits.
        """
        genotypes = as_packed(genotypes)
        n, family = genotypes.n_samples, Family.named(self.family, self.link)
        covariates, components = (covariate_matrix(each, n) for each in (covariates, components))
        trait = Trait.checked(y, np.hstack([covariates, components]), n, family, self.r)
        rules = self._rules(genotypes.n_snps, room=n - len(trait.basis) - LEAST_SPARE_SAMPLES)
        kinship = matching_kinship(genotypes, kinship)
        null = fit_without_snps(kinship, trait)
        self.heritability_, self.heritability_se_, self.heritability_p_ = (
            null.variances.heritability
        )
        self.r_ = trait.r if family.name == "negative_binomial" else None
        self.means_, self.scales_, self._values = (
            genotypes.means,
            genotypes.scales,
            genotypes.values,
        )
        self.n_features_in_ = genotypes.n_snps

        selection = Selection(genotypes, kinship, beside_ancestry(kinship, null), rules)
        self._describe_selection(selection)
        loci = map_loci(selection)
        self.credible_sets_ = [locus.snps[: locus.size] for locus in loci]
        self.credible_pips_ = [locus.pips[: locus.size] for locus in loci]
        pairs = zip(loci, self.support_, strict=True)
        self.pip_ = np.array([locus.pips[locus.snps == snp].item() for locus, snp in pairs])
        self.purity_ = np.array([abs(locus.r[: locus.size]).min() for locus in loci], float)

        if components.size:
            trait = Trait.checked(y, covariates, n, family, self.r_)
        sparse = shrunk_effects(selection, loci)
        self.score_coef_, fit = with_background(genotypes, kinship, trait, sparse)
        self.intercept_, self.covariate_coef_ = _as_given(fit.coef @ trait.basis, covariates)
        return self

    @one_blas_thread()
    def linear_predictor(
        self, genotypes: Genotypes | ArrayLike, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        """Return intercept + Xb + Zc for the same SNPs, coded and imputed as in training."""
        check_is_fitted(self)
        genotypes = as_packed(genotypes)
        others = covariate_matrix(covariates, genotypes.n_samples)
        if (genotypes.n_snps, others.shape[1]) != (self.n_features_in_, len(self.covariate_coef_)):
            raise InputError(
                f"The model has {self.n_features_in_} SNPs and {len(self.covariate_coef_)} "
                f"covariates, but was given {genotypes.n_snps} and {others.shape[1]}."
            )
        genetic = genotypes.dot(self.score_coef_, values=self._values)
        return self.intercept_ + genetic + others @ self.covariate_coef_

    def predict(
        self, genotypes: Genotypes | ArrayLike, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        """Return each sample's expected trait; for a Bernoulli trait, the probability of a 1."""
        family = Family.named(self.family, self.link)
        return family.mean(self.linear_predictor(genotypes, covariates))

    def _rules(self, n_snps: int, room: int) -> Rules:
        """Return the checked settings. At most `room` SNPs leave enough samples for the rest."""
        priorities, most = prior_weights(self.weights, n_snps), min(room, n_snps, MAX_EFFECTS)
        if self.k is not None:
            sparsity = make_sparsity(self.k, self.groups, self.max_groups, n_snps)
            if sparsity.size > most:
                raise InputError(
                    f"k = {sparsity.size} is above the {most} SNPs that these data allow."
                )
            return Rules(sparsity, None, priorities)
        if not 0 < self.fdr < 1:
            raise InputError(f"fdr must lie between 0 and 1, not {self.fdr}.")
        limit = most if self.max_k is None else whole_number(self.max_k, "max_k", least=1)
        # Near a perfect fit, any further SNP would look significant.
        limit = min(limit, most, (room + 1) // 2)
        sparsity = make_sparsity(limit, self.groups, self.max_groups, n_snps)
        return Rules(sparsity, self.fdr, priorities)

    def _describe_selection(self, selection: Selection) -> None:
        fit, trait = selection.fit, selection.fit.trait
        self.support_, self.coef_ = selection.support, np.zeros(self.n_features_in_)
        self.coef_[self.support_] = fit.effects
        self.se_, log_p = selection.tests.errors_and_log_p()
        self.p_, self.neg_log10_p_ = np.exp(log_p), -log_p / np.log(10)
        self.residual_heritability_ = fit.variances.heritability.value
        genetic = fit.effects @ selection.tests.columns
        self.pve_ = float(trait.family.mean(fit.eta.mean() + genetic).var() / trait.y.var())


def _as_given(fitted: np.ndarray, covariates: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the intercept and effects that give `fitted`; a redundant covariate gets 0."""
    basis, needed = orthonormal_basis(covariates)
    means, effects = covariates.mean(axis=0), np.zeros(covariates.shape[1])
    triangle = basis[:, 1:].T @ (covariates - means)[:, needed]
    effects[needed] = np.linalg.solve(triangle, basis[:, 1:].T @ fitted)
    return float(fitted.mean() - means @ effects), effects
