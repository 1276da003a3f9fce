"""A samples-by-SNPs matrix that stays packed, at 2 bits a call or 16 a dosage, usually mapped."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.combine import combine
from genesieve.gwas.genotypes.dosages import encode, nearest_calls, tally_dosages
from genesieve.gwas.genotypes.packed import (
    CLASS_OF_CODE,
    CODES,
    count_classes,
    decode,
    pack,
    select_samples,
)
from genesieve.gwas.genotypes.rows import StoredRows, read_only
from genesieve.threads import spans, thread_each, thread_map

# What 0, 1 and 2 copies of the counted allele stand for.
CODINGS = {"additive": (0.0, 1.0, 2.0), "dominant": (0.0, 1.0, 1.0), "recessive": (0.0, 0.0, 1.0)}
STRIPE_SNPS, STRIPE_BYTES = 1024, 8_000_000  # one thread's task
TILE_SNPS, TILE_SAMPLES = 128, 1024  # decoded at once, to stay in the level 2 cache
PACKED_AT_ONCE = 250_000  # genotypes, for the same reason

Index: TypeAlias = np.ndarray | pd.Series | list[int] | slice
Selection: TypeAlias = Index | None


class Genotypes:
    """Standardised genotypes X, of shape (n samples, p SNPs), decoded only a tile at a time.

    As in MendelIHT, the second allele (.bim column 6) is counted, a missing call takes the SNP's
    mean, and a SNP is divided by its Hardy-Weinberg standard deviation. Means and scales are
    those of the samples in this view.

    Parameters
    ----------
    packed
        A (SNPs, ceil(n_samples / 4)) uint8 array in .bed coding, without the three magic bytes,
        a (SNPs, n_samples) uint16 array of dosages from `dosages.encode`, or several such arrays
        that follow one another (one per chromosome). Never copied or written to.
    snps, samples
        Optional descriptions with one row per SNP or sample. Subsets carry them along.
    coding
        ``additive``, ``dominant`` or ``recessive`` in the counted allele.
    """

    def __init__(
        self,
        packed: np.ndarray | Sequence[np.ndarray],
        n_samples: int,
        *,
        snps: pd.DataFrame | None = None,
        samples: pd.DataFrame | None = None,
        coding: str = "additive",
    ) -> None:
        parts = [packed] if isinstance(packed, np.ndarray) else packed
        self._stored = StoredRows(parts, n_samples)
        self._snp_index = np.arange(self._stored.n_snps)
        self._sample_index = np.arange(n_samples)
        self.flipped = np.zeros(self.n_snps, bool)
        self.snps = _described(snps, self.n_snps, "SNPs")
        self.samples = _described(samples, n_samples, "samples")
        self.coding = _known_coding(coding)

    @classmethod
    def from_dosages(
        cls,
        dosages: ArrayLike,
        *,
        snps: pd.DataFrame | None = None,
        samples: pd.DataFrame | None = None,
    ) -> Genotypes:
        """Store an (n, p) array of copies from 0 to 2, NaN where missing; as calls if all are."""
        by_snp = np.asarray(dosages).T
        if by_snp.ndim != 2 or by_snp.dtype.kind not in "biuf":
            raise InputError("Dosages must be a samples-by-SNPs array of numbers.")
        p, n = by_snp.shape
        blocks = spans(p, max(TILE_SNPS, PACKED_AT_ONCE // max(n, 1)))
        packed = np.empty((p, -(-n // 4)), np.uint8)
        for block in blocks:
            if (codes := _codes(by_snp[block])) is None:
                parts = [encode(by_snp[each]) for each in blocks]
                return cls(np.concatenate(parts), n, snps=snps, samples=samples)
            packed[block] = pack(codes)
        return cls(packed, n, snps=snps, samples=samples)

    @property
    def has_dosages(self) -> bool:
        return self._stored.has_dosages

    @property
    def n_samples(self) -> int:
        return len(self._sample_index)

    @property
    def n_snps(self) -> int:
        return len(self._snp_index)

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_samples, self.n_snps

    def subset(self, *, samples: Selection = None, snps: Selection = None) -> Genotypes:
        """A view of some samples and SNPs (indices, masks or slices). Reads no genotypes."""
        view = self._view()
        if snps is not None:
            view._snp_index, view.flipped = self._snp_index[snps], self.flipped[snps]
            view.snps = _take_rows(self.snps, snps)
        if samples is not None:
            view._sample_index = self._sample_index[samples]
            view.samples = _take_rows(self.samples, samples)
            if len(np.unique(view._sample_index)) < view.n_samples:
                raise InputError("A subset of the genotypes cannot hold a sample twice.")
        if "_tallies" in vars(self) and np.array_equal(view._sample_index, self._sample_index):
            view._tallies = self._tallies[_or_all(snps)]
        return view

    def __getitem__(self, key: Selection | tuple[Selection, Selection]) -> Genotypes:
        """``genotypes[samples]`` or ``genotypes[samples, snps]``, as scikit-learn splits data."""
        samples, snps = key if isinstance(key, tuple) else (key, None)
        return self.subset(samples=samples, snps=snps)

    def recode(self, coding: str, *, flipped: np.ndarray | None = None) -> Genotypes:
        """A view under another coding, of the first allele where the (p,) mask ``flipped`` is set.

        `counts`, `dosages` and `packed` go on describing the second allele.
        """
        view = self.subset()
        view.coding = _known_coding(coding)
        view.flipped = np.broadcast_to(False if flipped is None else flipped, self.n_snps) != 0
        return view

    @property
    def counts(self) -> np.ndarray:
        """(p, 4) numbers of samples with 0, 1 and 2 copies, and with a missing call. One pass.

        A dosage is shared between its two nearest calls, so the counts of dosages are floats.
        """
        return self._tallies[:, :4]

    @property
    def n_called(self) -> np.ndarray:
        return self.n_samples - self.counts[:, 3].astype(np.int64)

    @cached_property
    def means(self) -> np.ndarray:
        """(p,) mean of the coded calls; 0 for a SNP that has none."""
        totals = np.einsum("ij,ij->i", self.counts[:, :3], self._coded())
        return totals / np.maximum(self.n_called, 1)

    @cached_property
    def scales(self) -> np.ndarray:
        """(p,) sqrt(m (1 - m / 2)), or sqrt(m (1 - m)) if dominant or recessive; 1 if that is 0."""
        variances = self.means * (1 - self.means / CODINGS[self.coding][2])
        return np.sqrt(np.where(variances > 0, variances, 1))

    @cached_property
    def values(self) -> np.ndarray:
        """(p, 4) entries of X for 0, 1 and 2 copies and for a missing call."""
        values = np.zeros((self.n_snps, 4))
        values[:, :3] = (self._coded() - self.means[:, None]) / self.scales[:, None]
        return values

    @cached_property
    def squares(self) -> np.ndarray:
        """(p,) sums of squares of the columns of X."""
        squares = (self.counts * self.values**2).sum(axis=1)
        if self.has_dosages:
            squares -= np.vecdot(self._tallies[:, 4:], np.diff(self.values[:, :3]) ** 2)
        return np.maximum(squares, 0)

    def weighted_squares(self, weights: np.ndarray) -> np.ndarray:
        """(p,) sums of squares under (n,) ``weights``, in single precision."""
        return self._transpose_dot(weights.astype(np.float32), None, squared=True)

    def columns(self, snps: Selection = None, *, dtype: DTypeLike = np.float64) -> np.ndarray:
        """Some columns of X as a dense (n, len(snps)) array."""
        return self._decode(_or_all(snps), self.values[_or_all(snps)].astype(dtype))

    def dosages(self, snps: Selection = None, *, dtype: DTypeLike = np.float64) -> np.ndarray:
        """(n, len(snps)) copies of the counted allele, NaN where missing, whatever the coding."""
        count = len(self._snp_index[_or_all(snps)])
        return self._decode(_or_all(snps), np.tile(np.array([0, 1, 2, np.nan], dtype), (count, 1)))

    def transpose_dot(self, right: np.ndarray, *, values: np.ndarray | None = None) -> np.ndarray:
        """X'U for U of shape (n,) or (n, m), in one pass; single precision if U is float32.

        ``values`` (p, 4) or (4,) replaces the attribute of that name, to multiply by raw dosages,
        their squares or an indicator of missingness.
        """
        return self._transpose_dot(right, values, squared=False)

    def dot(
        self, right: np.ndarray, *, values: np.ndarray | None = None, exact: bool = True
    ) -> np.ndarray:
        """XB for B of shape (p,) or (p, m), reading only the SNPs whose row of B is not zero.

        Unless ``exact``, the product has four digits, and takes a fraction of the time.
        """
        right = _floats(right if exact else np.asarray(right, np.float32), self.n_snps)
        used = np.flatnonzero(right.any(axis=tuple(range(1, right.ndim))))
        tables = self._tables(values, right.dtype)
        is_rough = not (exact or self.has_dosages)
        shape = (self._stored.n_samples, *right.shape[1:])
        total = np.zeros(shape, right.dtype, order="F" if is_rough else "C")

        def multiply(stripe: slice) -> np.ndarray:
            partial, effects = np.zeros_like(total), right[used[stripe]]
            for snps, samples, tile in self._tiles(used[stripe], tables):
                partial[samples] += tile.T @ effects[snps]
            return partial

        if is_rough:
            for part, inside, rows in self.locate(used):
                effects = np.atleast_2d(right.T).take(used[inside], axis=1)
                products = combine(part, rows, tables[used[inside]], effects)
                total += products[:, : len(total)].T.reshape(shape)
        else:
            total = sum(thread_map(multiply, spans(len(used), STRIPE_SNPS)), total)
        return total if self._has_stored_samples else total[self._sample_index]

    def rows(self, snps: Selection = None) -> np.ndarray:
        """The rows of some SNPs, of calls or of dosages, for exactly this view's samples."""
        rows = self.stored_rows(_or_all(snps))
        if self._has_stored_samples:
            return rows
        if self.has_dosages:
            return read_only(rows.take(self._sample_index, axis=1))
        repacked = np.zeros((len(rows), -(-self.n_samples // 4)), np.uint8)
        select_samples(rows, self._sample_index, repacked)
        return read_only(repacked)

    def packed(self, snps: Selection = None) -> np.ndarray:
        """`rows` in .bed coding: dosages become their nearest calls."""
        return read_only(nearest_calls(self.rows(snps))) if self.has_dosages else self.rows(snps)

    def stored_rows(self, snps: Index) -> np.ndarray:
        """The rows of some SNPs with every stored sample; no copy if they are adjacent."""
        return self._stored.take(self._snp_index[snps])

    def locate(self, snps: Index) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield each stored array with some of the SNPs, a mask of those, and their rows in it."""
        return self._stored.locate(self._snp_index[snps])

    def scatter(self, vectors: np.ndarray) -> np.ndarray:
        """Lay (..., n) vectors out like ``stored_rows``, with 0 for samples outside this view."""
        if self._has_stored_samples:
            return vectors
        stored = np.zeros((*vectors.shape[:-1], self._stored.n_samples), vectors.dtype)
        stored[..., self._sample_index] = vectors
        return stored

    @cached_property
    def _has_stored_samples(self) -> bool:
        return np.array_equal(self._sample_index, np.arange(self._stored.n_samples))

    @cached_property
    def _tallies(self) -> np.ndarray:
        """The counts and, for dosages, the further sums of `tally_dosages`."""
        included = self.scatter(np.ones((1, self.n_samples), np.uint8))
        if self.has_dosages:
            tally, tallies = tally_dosages, np.zeros((self.n_snps, 6))
        else:
            tally, tallies = count_classes, np.zeros((self.n_snps, 4), np.int64)
            included = pack(included)

        def count(stripe: slice) -> None:
            tally(self.stored_rows(stripe), included[0], tallies[stripe])

        thread_each(count, self._stripes(max(STRIPE_SNPS, STRIPE_BYTES // self._stored.width)))
        tallies[:, 0] = self.n_samples - tallies[:, :4] @ (0, 1, 1, 1)
        return tallies

    def _stripes(self, snps: int = STRIPE_SNPS) -> list[slice]:
        """Tasks of that many SNPs; fewer of dosages, whose rows are eight times as long."""
        return spans(self.n_snps, snps // 8 if self.has_dosages else snps)

    def _transpose_dot(
        self, right: np.ndarray, values: np.ndarray | None, *, squared: bool
    ) -> np.ndarray:
        stored = self.scatter(_floats(right, self.n_samples).T).T
        tables = self._tables(values, stored.dtype)
        product = np.zeros((self.n_snps, *stored.shape[1:]), stored.dtype)

        def multiply(stripe: slice) -> None:
            for snps, samples, tile in self._tiles(stripe, tables):
                entries = np.square(tile, out=tile) if squared else tile
                product[stripe][snps] += entries @ stored[samples]

        thread_each(multiply, self._stripes())
        return product

    def _coded(self) -> np.ndarray:
        numbers = np.array(CODINGS[self.coding])
        return np.array([numbers, numbers[::-1]]).take(self.flipped.astype(np.intp), axis=0)

    def _view(self) -> Genotypes:
        view = copy.copy(self)
        for cached in ("_tallies", "means", "scales", "values", "squares", "_has_stored_samples"):
            vars(view).pop(cached, None)
        return view

    def _tables(self, values: np.ndarray | None, dtype: DTypeLike) -> np.ndarray:
        by_class = self.values if values is None else np.broadcast_to(values, (self.n_snps, 4))
        return by_class.astype(dtype).take(CLASS_OF_CODE, axis=1)

    def _tiles(
        self, snps: np.ndarray | slice, tables: np.ndarray
    ) -> Iterator[tuple[slice, slice, np.ndarray]]:
        return tiles(self.stored_rows(snps), tables[snps], self._stored.n_samples)

    def _decode(self, snps: Index, values: np.ndarray) -> np.ndarray:
        dense = np.empty((len(values), self._stored.n_samples), values.dtype)
        decode(self.stored_rows(snps), values.take(CLASS_OF_CODE, axis=1), 0, dense)
        return (dense if self._has_stored_samples else dense.take(self._sample_index, axis=1)).T


def tiles(
    packed: np.ndarray, tables: np.ndarray, n_samples: int
) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Yield (rows, samples, decoded tile) over a packed matrix. Each tile overwrites the last."""
    buffer = np.empty(TILE_SNPS * TILE_SAMPLES, tables.dtype)
    for rows in spans(len(packed), TILE_SNPS):
        for samples in spans(n_samples, TILE_SAMPLES):
            height, width = rows.stop - rows.start, samples.stop - samples.start
            tile = buffer[: height * width].reshape(height, width)
            decode(packed[rows], tables[rows], samples.start, tile)
            yield rows, samples, tile


def _codes(dosages: np.ndarray) -> np.ndarray | None:
    """The 2-bit codes, or None unless all are calls."""
    classes = [dosages == 0, dosages == 1, dosages == 2, np.isnan(dosages)]
    if sum(map(np.count_nonzero, classes)) < dosages.size:
        return None
    return reduce(np.add, (code * mask for code, mask in zip(CODES, classes, strict=True)))


def _known_coding(coding: str) -> str:
    if coding not in CODINGS:
        raise InputError(f"Unknown coding {coding!r}; choose from {', '.join(CODINGS)}.")
    return coding


def _or_all(selection: Selection) -> Index:
    return slice(None) if selection is None else selection


def _described(frame: pd.DataFrame | None, count: int, what: str) -> pd.DataFrame:
    if frame is not None and len(frame) != count:
        raise InputError(f"The genotypes have {count} {what}, their table {len(frame)}.")
    return pd.DataFrame(index=pd.RangeIndex(count)) if frame is None else frame


def _take_rows(frame: pd.DataFrame, rows: Index) -> pd.DataFrame:
    return frame.iloc[np.arange(len(frame))[rows]].reset_index(drop=True)


def _floats(array: np.ndarray, length: int) -> np.ndarray:
    array = np.asarray(array)
    if len(array) != length:
        raise ValueError(f"Expected {length} rows to multiply by, not {len(array)}.")
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
