"""The aligners that the others have to beat."""

import numpy as np
from scipy import sparse

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.matching import match_progressively
from genesieve.alignment.problem import Problem

ISORANK_TOPOLOGY = 0.6
ISORANK_ITERATIONS = 20  # the error shrinks by ISORANK_TOPOLOGY or more in each


def align_sequence(hits: Hits) -> np.ndarray:
    """FUSE's matching on the sequence weights alone."""
    return _match(hits.problem, hits.problem.similarity)


def align_isorank(hits: Hits) -> np.ndarray:
    """FUSE's matching on IsoRank's scores."""
    return _match(hits.problem, hits.matrix(isorank_scores(hits)))


def isorank_scores(hits: Hits) -> np.ndarray:
    """IsoRank (Singh, Xu and Berger 2008) for each pair of species, on the pairs with a hit.

    Solves R = a W R W' + (1 - a) E, where W is the adjacency matrix with columns that sum to 1
    and E holds the sequence weights, which sum to 1 for each pair of species.
    """
    problem = hits.problem
    walk = problem.adjacency @ sparse.diags_array(1 / np.maximum(problem.adjacency.sum(axis=0), 1))
    block = problem.species_of[hits.first] * len(problem.species) + problem.species_of[hits.second]
    scores = prior = hits.weights / np.bincount(block, hits.weights)[block]
    for _ in range(ISORANK_ITERATIONS):
        spread = hits.sandwich(walk, hits.matrix(scores), walk)
        scores = ISORANK_TOPOLOGY * spread + (1 - ISORANK_TOPOLOGY) * prior
    return scores


def _match(problem: Problem, links: sparse.csr_array) -> np.ndarray:
    spans = problem.spans
    return match_progressively(spans, lambda i: [links[spans[i], : spans[i].start]])
