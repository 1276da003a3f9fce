"""Tell the row numbers that R and pandas save from ids that are numbers too."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = Sequence[str] | pa.Array | pa.ChunkedArray

# What R, readr and pandas call a column that was saved without a name.
NO_NAME = ("", "X", "...1", "Unnamed: 0")
_MOST_ROWS = 10**7  # Entrez ids run far beyond


def are_row_numbers(cells: Cells, *, gaps: bool = False) -> bool:
    """Whether the cells count upwards from 0 or 1.

    With ``gaps``, whether they may be what sorting and filtering leave of such a count.
    """
    numbers = whole_numbers(cells)
    if numbers is None:
        return False
    if gaps:
        return bool(numbers.min() <= len(numbers) and numbers.max() < _MOST_ROWS)
    return bool(numbers[0] <= 1 and (np.diff(numbers) == 1).all())


def whole_numbers(cells: Cells) -> NDArray[np.int64] | None:
    """Return the cells as numbers, or None unless all are plain digits. ``007`` is a name."""
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        cells = pa.array(cells, pa.string())
    for part in (cells[:1], cells):  # the first cell usually settles it
        if not pc.all(pc.match_substring_regex(part, r"^(0|[1-9]\d{0,17})$")).as_py():
            return None
    return np.asarray(pc.cast(cells, pa.int64()))
