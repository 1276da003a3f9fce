"""Check the arrays and data frames that callers of the library hand over."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genesieve.errors import InputError


def as_matrix(
    values: ArrayLike, *, samples: int | None = None, allow_missing: bool = False
) -> np.ndarray:
    """Return (genes, samples) floats, which may share the caller's memory."""
    try:
        if isinstance(values, pd.DataFrame):
            values = values.to_numpy(float, na_value=np.nan)
        matrix = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Give only numbers, with any gene ids as the index: {error}") from None
    if matrix.ndim != 2 or not matrix.size or samples not in (None, matrix.shape[1]):
        raise InputError(
            f"Give one row per gene and a column for each of the {samples or 'measured'} samples; "
            f"the shape is {matrix.shape}."
        )
    faulty = np.isinf(matrix) if allow_missing else ~np.isfinite(matrix)
    if faulty.any():
        row, column = np.unravel_index(faulty.argmax(), matrix.shape)
        kind = "infinite" if allow_missing else "missing or infinite"
        raise InputError(f"The value at [{row}, {column}] is {kind}.")
    return matrix


def as_views(X: ArrayLike, Y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return two groups' complete values of the same genes."""
    x, y = as_matrix(X), as_matrix(Y)
    if len(x) != len(y):
        raise InputError(f"X and Y must have one row per gene; they have {len(x)} and {len(y)}.")
    if isinstance(X, pd.DataFrame) and isinstance(Y, pd.DataFrame) and not X.index.equals(Y.index):
        raise InputError(
            "X and Y must have the same genes in the same order; their indexes differ."
        )
    return x, y
