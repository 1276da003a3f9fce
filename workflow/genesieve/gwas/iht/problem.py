"""Check what the estimators are given, and put it in the form that the solver takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import (
    as_genotypes,
    covariate_matrix,
    finite_rows,
    label_numbers,
    whole_number,
)
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.basis import check_unexplained, orthonormal_basis
from genesieve.gwas.iht.design import DenseSnps, Design, PackedSnps, Snps, standardise
from genesieve.gwas.iht.sparsity import Grouped, Sparsity, TopK

MAX_EFFECTS = 10_000

ModelSize = int | Mapping[object, int] | ArrayLike


@dataclass(frozen=True)
class Inputs:
    """One regression problem. The covariates are standardised and follow an intercept."""

    source: Snps
    y: np.ndarray
    covariates: Design
    covariate_means: np.ndarray
    covariate_scales: np.ndarray
    kept: np.ndarray  # by column of the design: is it in every model?
    priorities: np.ndarray

    @classmethod
    def checked(
        cls,
        genotypes: Genotypes | ArrayLike,
        y: ArrayLike,
        covariates: ArrayLike | None,
        *,
        weights: ArrayLike | None,
        competing: ArrayLike | None,
    ) -> Inputs:
        genotypes = as_genotypes(genotypes)
        n, p = genotypes.shape
        if n < 3 or p < 1:
            raise InputError(f"IHT needs 3 samples and a SNP, but has {n} samples and {p} SNPs.")
        y = finite_rows(y, "The trait", n, "samples")
        rows, means, scales = standardise(covariate_matrix(covariates, n))
        priorities = prior_weights(weights, p)
        kept = np.ones(1 + len(rows), bool)
        if competing is not None:
            kept[1:] = finite_rows(competing, "competing", len(rows), "covariates") == 0
        source = PackedSnps(genotypes) if isinstance(genotypes, Genotypes) else DenseSnps(genotypes)
        design = Design.from_dense(np.vstack([np.ones(n), rows]))
        return cls(source, y, design, means, scales, kept, priorities)

    def check_variation(self, training: np.ndarray) -> None:
        """Refuse a trait that is constant among the samples in the mask ``training``."""
        for values in (self.y, self.y[training]):
            if np.any(np.ptp(values, axis=0) == 0):
                where = "" if len(values) == len(self.y) else " outside one cross-validation fold"
                raise InputError(f"The trait has the same value in all samples{where}.")

    def check_covariates(self) -> None:
        """Refuse a trait that the kept covariates leave nothing of, such as one among them."""
        basis, _ = orthonormal_basis(self.covariates.dense[self.kept].T)
        for trait in np.atleast_2d(self.y.T):
            check_unexplained("The trait", trait, basis)

    def check_room(self, sparsity: Sparsity, n_training: int, traits: int) -> None:
        """Refuse a model size that the data cannot support."""
        k, candidates = sparsity.size, self.source.n_snps + np.count_nonzero(~self.kept)
        if k > candidates * traits:
            raise InputError(f"k = {k} is above the number of SNPs, {self.source.n_snps}.")
        if k + self.kept.sum() + traits > n_training:
            raise InputError(
                f"k = {k} with {self.kept.sum() - 1} covariates needs at least "
                f"{k + self.kept.sum() + traits} training samples, but there are {n_training}."
            )
        if k > MAX_EFFECTS:
            raise InputError(f"k = {k} is above the limit of {MAX_EFFECTS} effects.")
        if isinstance(sparsity, Grouped) and not self.kept.all():
            raise InputError("Covariates cannot compete with grouped SNPs; they have no group.")


def prior_weights(weights: ArrayLike | None, p: int) -> np.ndarray:
    priorities = np.ones(p) if weights is None else finite_rows(weights, "weights", p, "SNPs")
    if priorities.ndim != 1 or (priorities <= 0).any():
        raise InputError("weights must be one positive number for each SNP.")
    return priorities


def make_sparsity(
    k: ModelSize, groups: ArrayLike | None, max_groups: int | None, n_snps: int
) -> Sparsity:
    """With groups, ``k`` is one number, a mapping from labels, or an array in label order."""
    if (groups is None) != (max_groups is None):
        raise InputError("groups and max_groups must be given together.")
    if groups is None:
        return TopK(whole_number(k, "k"))
    numbers, labels = label_numbers(groups, "groups", n_snps, "SNPs")
    if isinstance(k, Mapping):
        if absent := [label for label in labels if label not in k]:
            raise InputError(f"k has no entry for the group {absent[0]}.")
        k = [k[label] for label in labels]
    if np.ndim(k) and np.shape(k) != labels.shape:
        raise InputError(f"k has {np.size(k)} entries for {len(labels)} groups.")
    capacities = [whole_number(each, "k") for each in np.broadcast_to(k, len(labels)).tolist()]
    return Grouped(numbers, np.array(capacities), whole_number(max_groups, "max_groups", least=1))
