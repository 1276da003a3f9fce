"""Chosen entries of a sparse triple product, which is itself far too dense to form."""

import numpy as np
from scipy import sparse

from genesieve.accelerate import kernel

_Csr = tuple[np.ndarray, np.ndarray, np.ndarray]


def product_at(
    pairs: sparse.csr_array,
    left: sparse.csr_array,
    middle: sparse.csr_array,
    right: sparse.csr_array,
) -> np.ndarray:
    """The entries of `left @ middle @ right.T` where `pairs` has one, in its order."""
    parts = [
        (
            matrix.indptr.astype(np.int64),
            matrix.indices.astype(np.int32, copy=False).view(np.uint32),  # spares a sign check
            matrix.data.astype(np.float32, copy=False),
        )
        for matrix in (pairs, left, middle, right)
    ]
    return _product_at(*parts, middle.shape[1])


@kernel(fastmath=True)
def _product_at(pairs: _Csr, left: _Csr, middle: _Csr, right: _Csr, width: int) -> np.ndarray:
    pair_starts, partners, _ = pairs
    left_starts, left_columns, left_values = left
    middle_starts, middle_columns, middle_values = middle
    right_starts, right_columns, right_values = right
    out = np.zeros(len(partners))
    row_product = np.zeros(width, np.float32)
    for row in range(len(pair_starts) - 1):
        if pair_starts[row] == pair_starts[row + 1]:
            continue
        for entry in range(left_starts[row], left_starts[row + 1]):
            via = left_columns[entry]
            for step in range(middle_starts[via], middle_starts[via + 1]):
                row_product[middle_columns[step]] += left_values[entry] * middle_values[step]
        for pair in range(pair_starts[row], pair_starts[row + 1]):
            start, end = right_starts[partners[pair]], right_starts[partners[pair] + 1]
            columns, values, total = (
                right_columns[start:end],
                right_values[start:end],
                np.float32(0),
            )
            for step in range(end - start):
                total += row_product[columns[step]] * values[step]
            out[pair] = total
        for via in left_columns[left_starts[row] : left_starts[row + 1]]:
            for column in middle_columns[middle_starts[via] : middle_starts[via + 1]]:
                row_product[column] = 0
    return out
