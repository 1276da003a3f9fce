"""Files, data frames and lists of rows, all as the one kind of table."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from genesieve.errors import InputError
from genesieve.tables import EmptyTableError, Table, read_table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Iterable[Any]

# Fewer rows than this may count upwards by chance.
_ROWS_TO_SEE_NUMBERING = 20


def load_table(source: Source, label: str, *, header: bool | Callable[[list[str]], bool]) -> Table:
    """`load_whole_table`, without row names."""
    return without_row_names(load_whole_table(source, label, header=header))


def load_whole_table(
    source: Source, label: str, *, header: bool | Callable[[list[str]], bool]
) -> Table:
    """Read a file, or wrap rows held in memory, which messages then call `label`."""
    if isinstance(source, str | os.PathLike):
        return read_table(source, header=header)
    if not isinstance(source, Iterable):
        raise InputError(f"{label}: give a file, a data frame or a list of rows, not {source!r}")
    frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame(list(source))
    if frame.empty:
        raise EmptyTableError(f"{label}: there are no rows")
    named = not pd.api.types.is_integer_dtype(frame.columns)
    names = [str(name) if named else str(i + 1) for i, name in enumerate(frame.columns)]
    columns = [_as_text(column) for _, column in frame.items()]
    return Table(label, names, columns, named, "\t", lambda row: row + 1)


def without_row_names(table: Table) -> Table:
    """Leave out a column with neither a name nor a use: the row numbers that R and pandas write."""
    is_unnamed = table.names[0] in ("", "Unnamed: 0") and len(table.names) > 2
    return without_first_column(table) if is_unnamed else table


def without_first_column(table: Table) -> Table:
    return replace(table, names=table.names[1:], columns=table.columns[1:])


def counts_rows(cells: list[str]) -> bool:
    """Whether the cells count upwards from 0 or 1."""
    if len(cells) < _ROWS_TO_SEE_NUMBERING:
        return False
    return any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))


def distinct(cells: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """A column's distinct values, and each row's position among them."""
    encoded = cells.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_numpy(zero_copy_only=False), encoded.indices.to_numpy()


def _as_text(column: pd.Series) -> pa.ChunkedArray:
    # Arrow writes 7157.0, an Entrez id in a column with gaps, as 7157.
    values = column if pd.api.types.is_numeric_dtype(column) else column.astype("string")
    return pa.chunked_array([pa.array(values).cast(pa.string()).fill_null("")])
