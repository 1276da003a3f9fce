"""An alignment as an (N,) array of cluster numbers, -1 for a protein in no cluster."""

import numpy as np
from scipy import sparse


def membership(labels: np.ndarray) -> sparse.csr_array:
    """Return the 0/1 matrix of proteins by clusters."""
    placed = labels >= 0
    starts = np.concatenate([[0], np.cumsum(placed)]).astype(np.int32)
    entries = np.ones(starts[-1], np.float32), labels[placed].astype(np.int32), starts
    return sparse.csr_array(entries, shape=(len(labels), max(labels.max() + 1, 1)))


def renumber(labels: np.ndarray) -> np.ndarray:
    """Return the clusters numbered from 0, without gaps."""
    return np.where(labels >= 0, np.unique(labels, return_inverse=True)[1] - (labels.min() < 0), -1)


def species_counts(labels: np.ndarray, species_of: np.ndarray) -> np.ndarray:
    """Return the (clusters, species) numbers of members."""
    return (membership(labels).T @ membership(species_of)).toarray()


def drop_unaligned(labels: np.ndarray, species_of: np.ndarray) -> np.ndarray:
    """Return only the clusters that span at least two species."""
    spans = np.count_nonzero(species_counts(labels, species_of), axis=1)
    return renumber(np.where(spans[labels] >= 2, labels, -1))
