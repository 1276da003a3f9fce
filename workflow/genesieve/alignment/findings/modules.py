"""Conserved complexes: dense parts of the networks that have a counterpart in another species."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from genesieve.alignment.aligners.refined import match_repeatedly
from genesieve.alignment.clusters import membership, renumber, species_counts
from genesieve.alignment.problem import Problem, symmetric_matrix
from genesieve.alignment.products import normalised, shared_neighbours, strongest_products

# An edge between a hub and a protein with no other tie to it makes no complex.
LEAST_OVERLAP = 0.15
INFLATION = 2.5
# Markov clustering follows only each protein's strongest flows, and stops after so many rounds.
FLOWS, LEAST_FLOW, ROUNDS = 30, 1e-3, 30
SMALLEST_COMPLEX = 3
# A protein outside all modules joins one with which it has this many conserved interactions.
TIES_TO_JOIN = 2


def find_modules(problem: Problem, conserved: np.ndarray) -> np.ndarray:
    """Return each protein's module, counting from 0 by falling conserved interactions, or -1.

    Each network is cut into complexes. A module joins complexes of several species, at most one
    of each, that conserve interactions with each other.

    Parameters
    ----------
    conserved
        (n, 4) the two ends of an interaction, then those of its counterpart in another species.
    """
    adjacency = problem.adjacency
    # The cosine of the two ends' neighbourhoods, each with the end itself.
    overlap = (shared_neighbours(adjacency) + 2 * adjacency) * normalised(adjacency)
    complexes = markov_clusters(overlap * (overlap > LEAST_OVERLAP))
    modules = _match_complexes(problem, complexes, complexes[conserved])[complexes]
    is_large = species_counts(modules, problem.species_of).max(axis=1) >= SMALLEST_COMPLEX
    is_kept = is_large & (_conserved_within(modules, conserved) > 0)
    modules = renumber(np.where(is_kept[modules], modules, -1))

    edges = symmetric_matrix(conserved[:, :2], np.ones(len(conserved)), problem.size)
    ties = edges @ membership(modules)
    joins = (modules < 0) & (ties.max(axis=1).toarray() >= TIES_TO_JOIN)
    modules = np.where(joins, ties.argmax(axis=1), modules)
    ranks = np.argsort(np.argsort(-_conserved_within(modules, conserved), kind="stable"))
    return np.append(ranks, -1)[modules]


def _match_complexes(problem: Problem, complexes: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return each complex's module, given the complexes at the four ends of conserved edges."""
    inside = ends[ends[:, 0] == ends[:, 1]]
    entries = np.ones(2 * len(inside)), (inside[:, :2].ravel(), inside[:, 2:].ravel())
    links = sparse.csr_array(entries, shape=(complexes.max() + 1,) * 2)
    # Complexes are numbered in the order of their first proteins, so species by species.
    spans = [slice(complexes[span].min(), complexes[span].max() + 1) for span in problem.spans]
    return match_repeatedly(links + links.T, spans)


def _conserved_within(modules: np.ndarray, conserved: np.ndarray) -> np.ndarray:
    ends = modules[conserved]
    is_within = (np.ptp(ends, axis=1) == 0) & (ends[:, 0] >= 0)
    return np.bincount(ends[is_within, 0], minlength=modules.max() + 1)


def markov_clusters(weights: sparse.csr_array) -> np.ndarray:
    """Return each node's cluster by MCL (van Dongen 2000), from symmetric weights."""
    loops = weights.max(axis=1).toarray()
    flow = _by_row(weights + sparse.diags_array(np.where(loops > 0, loops, 1)))
    for _ in range(ROUNDS):
        flow = _by_row(strongest_products(flow, flow, FLOWS) ** INFLATION)
        flow.data[flow.data < LEAST_FLOW] = 0
        flow.eliminate_zeros()
    return connected_components(flow, directed=False)[1]


def _by_row(matrix: sparse.csr_array) -> sparse.csr_array:
    return (sparse.diags_array(1 / matrix.sum(axis=1)) @ matrix).tocsr()
