"""A table of text cells, whose errors name the file, the line and the column."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.tables.numbers import (
    BadNumberError,
    are_mostly_numbers,
    decimal_marks,
    parse_clean_numbers,
    parse_numbers,
)
from genesieve.tables.row_numbers import NO_NAME, are_row_numbers, whole_numbers
from genesieve.threads import thread_count

Column = str | int

_CELLS_FOR_DECIMAL_MARK = 5000
_CELLS_PER_BATCH = 2**17


@dataclass(frozen=True)
class Table:
    """Cells stay text until asked for as numbers, so ``007``, ``1e5`` and ``NA`` survive as ids.

    A column is named by its position, or by any of several aliases, whatever their letter case,
    spaces, underscores or leading ``#``. Without a header, ``names`` are "1", "2" and so on.
    """

    path: str
    names: list[str]
    columns: list[pa.ChunkedArray]
    has_header: bool
    separator: str
    line_of: Callable[[int], int]
    decimal_point: bool = False  # known beforehand, as for the numbers of a workbook or a frame

    def __len__(self) -> int:
        return len(self.columns[0])

    def find(self, *aliases: Column) -> int | None:
        """Return the position of the first alias that names a column. Column 0 is falsy."""
        for alias in aliases:
            if not isinstance(alias, str):
                if alias < len(self.names):
                    return int(alias)
                continue
            similar = self._positions.get(_fold(alias), [])
            matches = [index for index in similar if self.names[index] == alias] or similar
            if len(matches) > 1:
                raise InputError(f"{self.path}: {len(matches)} columns are named {alias!r}")
            if matches:
                return matches[0]
        return None

    def position(self, *aliases: Column) -> int:
        """As `find`, for a column that must be there."""
        index = self.find(*aliases)
        if index is None:
            wanted = " or ".join(repr(a) if isinstance(a, str) else str(a + 1) for a in aliases)
            found = ", ".join(name[:40] for name in self.names[:12])
            more = ", ..." * (len(self.names) > 12)
            raise InputError(f"{self.path}: no column {wanted}; its columns are: {found}{more}")
        return index

    def cells(self, *aliases: Column) -> pa.ChunkedArray:
        """Return a column as stripped Arrow strings, the fast form for millions of rows."""
        return pc.utf8_trim_whitespace(self.columns[self.position(*aliases)])

    def text(self, *aliases: Column) -> pd.Series:
        """Return a column as stripped strings; an empty cell is ``""``."""
        return self.cells(*aliases).to_pandas().rename(self.names[self.position(*aliases)])

    def holds_numbers(self, *aliases: Column) -> bool:
        """Whether a column is meant as numbers and not as categories, whatever their style.

        If so, `numbers` reads it, or names the cell that it cannot read.
        """
        return are_mostly_numbers(self.cells(*aliases))

    def numbers(self, *aliases: Column) -> NDArray[np.float64]:
        """Return a column as floats, NaN where missing. Text and infinities are errors."""
        index = self.position(*aliases)
        try:
            parsed = parse_numbers(
                self.columns[index], self._decimal_marks, semicolons=self.separator == ";"
            )
            values = np.array(parsed, dtype=np.float64)
            if np.isinf(values).any():
                raise BadNumberError(int(np.isinf(values).argmax()), "is infinite")
        except BadNumberError as error:
            cell = self.columns[index][error.row].as_py()[:40]
            raise InputError(f"{self.place(error.row, index)}: {cell!r} {error}") from None
        return values

    def matrix(self, columns: Sequence[Column]) -> NDArray[np.float64]:
        """Return several columns as floats, shape (rows, columns), in Fortran order."""
        positions = [self.position(column) for column in columns]
        values = np.empty((len(positions), len(self)))

        def fill(start: int) -> None:
            batch = positions[start : start + step]
            values[start : start + step] = np.reshape(self._stacked(batch), (len(batch), -1))

        step = max(1, _CELLS_PER_BATCH // max(1, len(self)))
        with ThreadPoolExecutor(thread_count()) as pool:
            list(pool.map(fill, range(0, len(positions), step)))
        return values.T

    def has_row_numbers(self, *id_names: str) -> bool:
        """Whether the first column is the unnamed index that R and pandas save, and not ids.

        Any whole numbers count as that if the second column has one of ``id_names``.
        """
        if len(self.names) < 2 or self.names[0] not in NO_NAME:
            return False
        if self.find(*id_names) == 1:
            return whole_numbers(self.cells(0)) is not None
        return are_row_numbers(self.cells(0), gaps=True)

    def without_row_numbers(self, *id_names: str) -> "Table":
        """Return the table without its first column, if `has_row_numbers`."""
        start = int(self.has_row_numbers(*id_names))
        return replace(self, names=self.names[start:], columns=self.columns[start:])

    def place(self, row: int, column: Column | None = None) -> str:
        """Say where a row (from 0) is in the file. Reads the file again: for messages only."""
        place = f"{self.path}, line {self.line_of(row)}"
        return place if column is None else f"{place}, column {self.names[self.position(column)]!r}"

    def _stacked(self, positions: list[int]) -> NDArray[np.float64]:
        """Convert columns end to end, since one call for each is slow in a wide table."""
        chunks = [chunk for index in positions for chunk in self.columns[index].chunks]
        cells = pa.chunked_array(chunks, pa.string())
        clean = parse_clean_numbers(cells, self._decimal_marks, semicolons=self.separator == ";")
        if clean is not None and not np.isinf(values := clean.to_numpy()).any():
            return values
        return np.concatenate([self.numbers(index) for index in positions])

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            positions.setdefault(_fold(name), []).append(index)
        return positions

    @cached_property
    def _decimal_marks(self) -> set[str]:
        if self.decimal_point:
            return {"."}
        rows = max(5, _CELLS_FOR_DECIMAL_MARK // len(self.columns))
        heads = (column[:rows] for column in self.columns)
        cells = pa.chunked_array([chunk for head in heads for chunk in head.chunks], pa.string())
        return decimal_marks(pc.utf8_trim_whitespace(cells.combine_chunks()))


def _fold(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip("# ").casefold()
