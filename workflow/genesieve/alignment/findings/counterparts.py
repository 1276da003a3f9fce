"""Carry pairs of proteins along their orthologs, to the interactions of other species."""

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.problem import Problem


def edge_list(matrix: sparse.csr_array) -> np.ndarray:
    """Return the (e, 2) pairs of a symmetric matrix, each once and in order."""
    return np.column_stack(sparse.triu(matrix, 1, format="csr").sorted_indices().nonzero())


def by_name(problem: Problem, pairs: np.ndarray) -> np.ndarray:
    """Return (n, 2) pairs, each with the protein first whose name sorts first."""
    names = problem.proteins[pairs]
    return np.where(names[:, :1] > names[:, 1:], pairs[:, ::-1], pairs)


def counterparts(
    problem: Problem, pairs: np.ndarray, partners: sparse.csr_array, edges: sparse.csr_array
) -> pd.DataFrame:
    """Return the interactions in other species that join partners of a pair's two proteins.

    Parameters
    ----------
    pairs
        (n, 2) proteins, both of one species.
    partners, edges
        (N, N) weights of orthologs, and of interactions.

    Returns
    -------
    `pair` (a row of `pairs`), the partners `a` and `b`, and the product of the three `weight`s.
    """
    found = []
    for span in problem.spans:
        within = partners[:, span]
        first = within[pairs[:, 0]].tocoo()
        second = within[pairs[first.row, 1]].tocoo()
        a, b = first.col[second.row] + span.start, second.col + span.start
        weight = first.data[second.row] * second.data
        weight *= edges[a, b] if len(a) else 1
        rows = pd.DataFrame({"pair": first.row[second.row], "a": a, "b": b, "weight": weight})
        found.append(rows[weight > 0])
    return pd.concat(found, ignore_index=True)
