"""Judge clusters by the GO terms that a protein would get from most of its mates."""

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.clusters import membership


def propose(labels: np.ndarray, terms: sparse.csr_array) -> pd.DataFrame:
    """Return the terms that each aligned protein would get if its own were hidden.

    Columns: `protein` and `term` numbers, the `donors` that have the term among the
    `annotated_mates`, whether the protein `is_annotated` at all, and whether it `has_term`.
    """
    members, annotated = membership(labels), np.diff(terms.indptr) > 0
    by_cluster, annotated_members = (members.T @ terms).tocsr(), members.T @ annotated
    # Only terms that about half of a cluster has can win: a large one has thousands of others.
    cluster = np.repeat(np.arange(members.shape[1]), np.diff(by_cluster.indptr))
    by_cluster.data[2 * by_cluster.data < annotated_members[cluster]] = 0
    by_cluster.eliminate_zeros()
    tallies = (members @ by_cluster).sorted_indices().tocoo()
    protein, term = tallies.coords
    has_term = np.zeros(0, bool) if not tallies.nnz else terms[protein, term] > 0
    donors = tallies.data.astype(int) - has_term
    mates = (members @ annotated_members).astype(int)[protein] - annotated[protein]
    proposals = {
        "protein": protein,
        "term": term,
        "donors": donors,
        "annotated_mates": mates,
        "is_annotated": annotated[protein],
        "has_term": has_term,
    }
    return pd.DataFrame(proposals)[2 * donors > mates]


def hidden_precision(labels: np.ndarray, terms: sparse.csr_array) -> float:
    """Return the share of terms proposed for annotated proteins that they do have."""
    return float(propose(labels, terms).query("is_annotated")["has_term"].mean())
