"""What every kind of matrix offers: its samples' names, their values, and perhaps a sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from genesieve.errors import InputError
from genesieve.tables import Table

MAX_GENES = 2_000_000
MAX_SAMPLES = 10_000
MAX_VALUES = 250_000_000


@dataclass(frozen=True)
class Source:
    """A matrix that has been opened.

    Attributes
    ----------
    names
        Of its columns, not all of which need be samples.
    load
        Takes the samples' positions in `names`. Returns a frame with `gene` and perhaps `symbol`,
        and the (genes, samples) values.
    sheet
        What the file itself says of its samples.
    row_names
        Of a table, whose rows may prove to be the samples.
    """

    path: str
    names: list[str]
    load: Callable[[list[int]], tuple[pd.DataFrame, np.ndarray]]
    sheet: Table | None = None
    row_names: Sequence[str] = ()
    holds_counts: bool = False


def check_size(path: str, genes: int, samples: int) -> None:
    if genes > MAX_GENES or samples > MAX_SAMPLES or genes * samples > MAX_VALUES:
        raise InputError(
            f"{path}: {genes:,} genes by {samples:,} samples is past the limits of "
            f"{MAX_GENES:,} genes, {MAX_SAMPLES:,} samples and {MAX_VALUES:,} values"
        )


def as_table(frame: pd.DataFrame, path: str) -> Table:
    """Return a frame as a table of text. An index that holds names becomes its first column."""
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [pa.chunked_array([_as_text(cells)], pa.string()) for _, cells in frame.items()]
    return Table(
        path, list(map(str, frame.columns)), columns, True, "\t", lambda row: row + 2, True
    )


def _as_text(cells: pd.Series) -> np.ndarray:
    text = cells.astype("string").fillna("")
    # Whole numbers become floats beside a missing value.
    return np.asarray(text.str.removesuffix(".0") if pd.api.types.is_float_dtype(cells) else text)


def listed(names: Sequence[str], most: int = 8) -> str:
    """Return the first few names, joined for a message."""
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)
