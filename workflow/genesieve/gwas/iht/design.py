"""The SNPs as the solver sees them: all of them in a scan, and a few at a time in a design."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.packed import (
    CLASS_OF_CODE,
    combine_rows,
    multiply_rows,
    weighted_gram,
)
from genesieve.gwas.genotypes.scan import scan
from genesieve.threads import spans, thread_map


class Design(NamedTuple):
    """A few columns of the model matrix, held in memory: dense ones, then packed ones.

    A working set stays packed, because decoding from the cache is faster than reading floats from
    memory, and a biobank's then takes megabytes rather than gigabytes.
    """

    dense: np.ndarray  # (columns, n)
    packed: np.ndarray  # (columns, ceil(n / 4)) calls, or (columns, n) dosages
    tables: np.ndarray  # (columns, 4)

    @classmethod
    def from_dense(cls, dense: np.ndarray) -> Design:
        no_rows = np.empty((0, -(-dense.shape[1] // 4)), np.uint8)
        return cls(np.ascontiguousarray(dense, np.float64), no_rows, np.empty((0, 4)))

    @property
    def n_samples(self) -> int:
        return self.dense.shape[1]

    @property
    def n_columns(self) -> int:
        return len(self.dense) + len(self.packed)

    def extended(self, other: Design) -> Design:
        pairs = zip(self, other, strict=True)
        return Design(*(_stacked(old, new) for old, new in pairs))

    def dot(self, columns: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """X[:, columns] @ coef."""
        total = np.empty(self.n_samples)
        combine_rows(*self, columns, coef, total)
        return total

    def transpose_dot(self, columns: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """X[:, columns]' @ vector."""
        products = np.empty(len(columns))
        multiply_rows(*self, columns, vector, products)
        return products

    def gram(self, left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """X[:, left]' diag(weights) X[:, right]."""
        if len(left) == 0 or len(right) == 0:
            return np.empty((len(left), len(right)))
        if len(left) == 1:
            return self.transpose_dot(right, self.dot(left, np.ones(1)) * weights)[None]
        if len(right) == 1:
            return self.gram(right, left, weights).T
        products = np.empty((len(left), len(right)))
        weighted_gram(*self, left, right, weights, products)
        return products

    def squares(self, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted sums of squares of some columns."""
        if self.packed.dtype == np.uint16:  # a table of squares cannot be interpolated
            return np.array([self.dot(one, np.ones(1)) ** 2 @ weights for one in columns[:, None]])
        return Design(self.dense**2, self.packed, self.tables**2).transpose_dot(columns, weights)


class PackedSnps:
    """Genotypes, standardised as they standardise themselves."""

    def __init__(self, genotypes: Genotypes) -> None:
        self.genotypes = genotypes
        self.n_samples, self.n_snps = genotypes.shape
        self.means, self.scales = genotypes.means, genotypes.scales
        self._values, self._backwards = genotypes.values, False

    def design(self, snps: np.ndarray) -> Design:
        tables = self._values[snps].take(CLASS_OF_CODE, axis=1)
        return Design(np.empty((0, self.n_samples)), self.genotypes.rows(snps), tables)

    def scan(self, residuals: np.ndarray) -> np.ndarray:
        """(m, p) products of (m, n) residuals with every SNP, to about three digits."""
        # Of a file larger than memory, the end that was read last is still in the page cache.
        self._backwards = not self._backwards
        return scan(self.genotypes, residuals, backwards=self._backwards)


class DenseSnps:
    """An (n, p) array, centred and scaled to unit variance, with NaN at the column's mean."""

    def __init__(self, array: np.ndarray) -> None:
        self.n_samples, self.n_snps = array.shape
        self._rows, self.means, self.scales = standardise(array)

    def design(self, snps: np.ndarray) -> Design:
        return Design.from_dense(self._rows[snps])

    def scan(self, residuals: np.ndarray) -> np.ndarray:
        """(m, p) products of (m, n) residuals with every column."""
        doubles = residuals.astype(np.float64)
        stripes = spans(self.n_snps, 1024)
        return np.hstack(list(thread_map(lambda snps: doubles @ self._rows[snps].T, stripes)))


Snps = PackedSnps | DenseSnps


def _stacked(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """An array without rows has no say in the type or the width."""
    return np.concatenate([old, new] if len(old) else [new]) if len(new) else old


def standardise(array: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (p, n) standardised transpose of an (n, p) array, with the means and scales used.

    Missing entries and constant columns become 0.
    """
    rows = np.array(array.T, np.float64, order="C")
    missing = np.isnan(rows)
    called = np.maximum(rows.shape[1] - missing.sum(axis=1), 1)
    rows[missing] = 0
    means = rows.sum(axis=1) / called
    rows -= means[:, None]
    rows[missing] = 0
    scales = np.sqrt(np.einsum("ij,ij->i", rows, rows) / called)
    constant = scales <= 1e-13 * np.abs(means)
    rows[constant], scales[constant] = 0, 1
    rows /= scales[:, None]
    return rows, means, scales
