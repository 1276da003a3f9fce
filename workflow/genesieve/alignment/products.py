"""Chosen entries of sparse products that are far too dense to form."""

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
    """Return the entries of `left @ middle @ right.T` where `pairs` has one, in its order."""
    return _product_at(*map(_parts, (pairs, left, middle, right)), middle.shape[1])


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


def strongest_products(
    left: sparse.csr_array, right: sparse.csr_array, most: int
) -> sparse.csr_array:
    """Return the `most` largest entries in each row of `left @ right`, which are not negative."""
    entries = _strongest_products(_parts(left), _parts(right), right.shape[1], most)
    return sparse.csr_array(entries, shape=(left.shape[0], right.shape[1]))


def shared_neighbours(edges: sparse.csr_array) -> sparse.csr_array:
    """Return the entries of `edges @ edges` where the symmetric `edges` has one."""
    sums = product_at(edges, edges, sparse.eye_array(edges.shape[0], format="csr"), edges)
    return sparse.csr_array((sums.astype(np.float32), edges.indices, edges.indptr), edges.shape)


def normalised(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return each edge over the geometric mean of its ends' degrees."""
    scale = sparse.diags_array(np.maximum(adjacency.sum(axis=1), 1) ** -0.5)
    return (scale @ adjacency @ scale).tocsr()


def _parts(matrix: sparse.csr_array) -> _Csr:
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False).view(np.uint32),  # spares a sign check
        matrix.data.astype(np.float32, copy=False),
    )


@kernel
def _strongest_products(left: _Csr, right: _Csr, width: int, most: int) -> _Csr:
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    rows = len(left_starts) - 1
    values, columns = np.empty(rows * most, np.float32), np.empty(rows * most, np.int32)
    starts = np.zeros(rows + 1, np.int32)
    sums, touched = np.zeros(width, np.float32), np.empty(width, np.int32)
    for row in range(rows):
        count = 0
        for entry in range(left_starts[row], left_starts[row + 1]):
            via = left_columns[entry]
            for step in range(right_starts[via], right_starts[via + 1]):
                column, product = right_columns[step], left_values[entry] * right_values[step]
                if sums[column] == 0 and product > 0:
                    touched[count] = column
                    count += 1
                sums[column] += product
        first = end = starts[row]
        for column in touched[:count]:  # an insertion sort that drops what falls off its end
            value, sums[column] = sums[column], 0
            if end - first == most and value <= values[end - 1]:
                continue
            end += end - first < most
            place = end - 1
            while place > first and values[place - 1] < value:
                values[place], columns[place] = values[place - 1], columns[place - 1]
                place -= 1
            values[place], columns[place] = value, column
        starts[row + 1] = end
    return values[: starts[rows]].copy(), columns[: starts[rows]].copy(), starts
