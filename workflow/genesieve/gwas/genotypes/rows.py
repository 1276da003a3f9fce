"""The stored rows behind `Genotypes`: several arrays, of calls or of dosages, read as one."""

from collections.abc import Iterator, Sequence

import numpy as np

from genesieve.errors import InputError
from genesieve.gwas.genotypes.dosages import from_calls


class StoredRows:
    """If any part holds dosages, the calls of the others are read as dosages too."""

    def __init__(self, parts: Sequence[np.ndarray], n_samples: int) -> None:
        widths = {np.dtype(np.uint8): -(-n_samples // 4), np.dtype(np.uint16): n_samples}
        if any(part.shape[1:] != (widths.get(part.dtype),) for part in parts):
            raise InputError(
                f"{n_samples} samples need uint8 rows of {-(-n_samples // 4)} bytes, or uint16 "
                f"rows of {n_samples} dosages."
            )
        self._parts = [np.ascontiguousarray(part) for part in parts]
        self._starts = np.cumsum([0, *map(len, parts)])
        self.n_samples, self.n_snps = n_samples, int(self._starts[-1])
        self.has_dosages = any(part.dtype == np.uint16 for part in parts)
        self.dtype = np.dtype(np.uint16 if self.has_dosages else np.uint8)
        self.width = widths[self.dtype]

    def take(self, snps: np.ndarray) -> np.ndarray:
        """Return some rows; no copy if they are adjacent."""
        places = list(self.locate(snps))
        if len(places) == 1:
            ((part, _, within),) = places
            adjacent = (np.diff(within) == 1).all()
            rows = part[within[0] : within[-1] + 1] if adjacent else part.take(within, 0)
            return self._widened(rows)
        rows = np.empty((len(snps), self.width), self.dtype)
        for part, inside, within in places:
            rows[inside] = self._widened(part[within])
        return read_only(rows)

    def locate(self, snps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield each part that holds some of the SNPs, a mask of those, and their rows in it."""
        part_of = np.searchsorted(self._starts, snps, side="right") - 1
        for number in np.flatnonzero(np.bincount(part_of)):
            inside = part_of == number
            yield read_only(self._parts[number][:]), inside, snps[inside] - self._starts[number]

    def _widened(self, rows: np.ndarray) -> np.ndarray:
        rows = read_only(rows)
        return rows if rows.dtype == self.dtype else read_only(from_calls(rows, self.n_samples))


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles once per array type, so writable rows are passed like mapped ones."""
    array.flags.writeable = False
    return array
