"""Files, data frames and lists of rows, all as the one kind of table."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from genesieve.errors import InputError
from genesieve.tables import EmptyTableError, Table, are_row_numbers, read_table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Iterable[Any]

# Fewer rows than this may count upwards by chance.
_ROWS_TO_SEE_NUMBERING = 20


def load_table(source: Source, label: str, *, header: bool | Callable[[list[str]], bool]) -> Table:
    """Return a file's table, or one of rows held in memory, which messages then call `label`."""
    if isinstance(source, str | os.PathLike):
        return read_table(source, header=header)
    return _in_memory(source, label)


def _in_memory(source: object, label: str) -> Table:
    if not isinstance(source, Iterable):
        raise InputError(f"{label}: give a file, a data frame or a list of rows, not {source!r}")
    frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame(list(source))
    if frame.empty:
        raise EmptyTableError(f"{label}: there are no rows")
    named = not pd.api.types.is_integer_dtype(frame.columns)
    names = [str(name) if named else str(i + 1) for i, name in enumerate(frame.columns)]
    columns = [_as_text(column) for _, column in frame.items()]
    return Table(label, names, columns, named, "\t", lambda row: row + 1, decimal_point=True)


def without_row_numbers(table: Table) -> Table:
    """Return the table less the unnamed index of R or pandas, if two columns are left."""
    return table.without_row_numbers() if len(table.names) > 2 else table


def counts_rows(cells: list[str]) -> bool:
    """Return whether so many cells count upwards that they cannot be Entrez identifiers."""
    return len(cells) >= _ROWS_TO_SEE_NUMBERING and are_row_numbers(cells)


def distinct(cells: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's distinct values, and each row's position among them."""
    encoded = cells.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_numpy(zero_copy_only=False), encoded.indices.to_numpy()


def _as_text(column: pd.Series) -> pa.ChunkedArray:
    # Arrow writes 7157.0, an Entrez id in a column with gaps, as 7157.
    values = column if pd.api.types.is_numeric_dtype(column) else column.astype("string")
    return pa.chunked_array([pa.array(values).cast(pa.string()).fill_null("")])
