"""Check the arrays that callers of the library hand over."""

from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.matrix import Genotypes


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


def snp_indices(snps: ArrayLike | slice, n_snps: int) -> np.ndarray:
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
