"""Check what the estimators are given, and put it in the form that the solver takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.covariates import check_unexplained, orthonormal_basis
from genesieve.gwas.design import DenseSnps, Design, PackedSnps, Snps, standardise
from genesieve.gwas.genotypes import Genotypes
from genesieve.gwas.sparsity import Grouped, Sparsity, TopK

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
        priorities = np.ones(p) if weights is None else finite_rows(weights, "weights", p, "SNPs")
        if priorities.ndim != 1 or (priorities <= 0).any():
            raise InputError("weights must be one positive number for each SNP.")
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


def as_genotypes(genotypes: Genotypes | ArrayLike) -> Genotypes | np.ndarray:
    if isinstance(genotypes, Genotypes):
        return genotypes
    array = _numbers(genotypes, "The genotypes")
    if array.ndim != 2 or np.isinf(array).any():
        raise InputError("The genotypes must be a samples-by-SNPs array without infinite values.")
    return array


def as_packed(genotypes: Genotypes | ArrayLike) -> Genotypes:
    checked = as_genotypes(genotypes)
    if checked.shape[0] == 0:
        raise InputError("The genotypes hold no samples.")
    return checked if isinstance(checked, Genotypes) else Genotypes.from_dosages(checked)


def snp_indices(snps: ArrayLike, n_snps: int) -> np.ndarray:
    """The SNPs that a list of indices or a mask names."""
    try:
        return np.arange(n_snps)[snps]  # type: ignore[index]
    except IndexError as error:
        raise InputError(f"snps must be indices or a mask of the {n_snps} SNPs: {error}") from error


def covariate_matrix(covariates: ArrayLike | None, n: int) -> np.ndarray:
    if covariates is None:
        return np.empty((n, 0))
    return np.column_stack([finite_rows(covariates, "The covariates", n, "samples")])


def finite_rows(values: ArrayLike, name: str, length: int, unit: str) -> np.ndarray:
    array = np.atleast_1d(_numbers(values, name))
    if array.ndim > 2:
        raise InputError(f"{name}: {array.ndim} dimensions, where a table has 2.")
    if len(array) != length:
        raise InputError(f"{name}: {len(array)} rows for {length} {unit}.")
    if not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise InputError(f"{name}: row {row + 1} holds a missing or infinite value.")
    return np.ascontiguousarray(array)


def whole_number(value: object, name: str, *, least: int = 0) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
    return int(value)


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


def label_numbers(
    labels: ArrayLike, name: str, length: int, unit: str
) -> tuple[np.ndarray, np.ndarray]:
    """Number the labels from 0 in sorted order. Returns the numbers and the distinct labels."""
    if np.shape(labels) != (length,) or pd.isna(labels).any():
        raise InputError(f"{name} must hold one label for each of the {length} {unit}.")
    return pd.factorize(np.asarray(labels), sort=True)


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from error
