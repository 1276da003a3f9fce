"""The aligners that the others have to beat."""

import numpy as np
from scipy import sparse

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.matching import match_progressively
from genesieve.alignment.aligners.refined import match_repeatedly
from genesieve.alignment.problem import Problem

ISORANK_TOPOLOGY = 0.6
ISORANK_ITERATIONS = 20  # the error shrinks by ISORANK_TOPOLOGY or more in each


def align_sequence(hits: Hits) -> np.ndarray:
    """Return FUSE's matching on the sequence weights alone."""
    return _match(hits.problem, hits.problem.similarity)


def reciprocal_best_hits(hits: Hits) -> np.ndarray:
    """Return which pairs are each other's best hit. A tie for the best gives no pair."""
    is_best = [hits.weights == best for best in hits.best_rivals(hits.weights)]
    is_only_best = [
        best & (np.bincount(contest, best)[contest] == 1)
        for best, contest in zip(is_best, hits.contests, strict=True)
    ]
    return is_only_best[0] & is_only_best[1]


def align_reciprocal(hits: Hits) -> np.ndarray:
    """Return clusters in which all members are reciprocal best hits of each other."""
    links = hits.matrix(hits.weights * reciprocal_best_hits(hits))
    return match_repeatedly(links, hits.problem.spans, hits.problem.compared)


def align_isorank(hits: Hits) -> np.ndarray:
    """Return FUSE's matching on IsoRank's scores."""
    return _match(hits.problem, hits.matrix(isorank_scores(hits)))


def isorank_scores(hits: Hits) -> np.ndarray:
    """Return IsoRank (Singh, Xu and Berger 2008) of the pairs with a hit.

    Solves R = a W R W' + (1 - a) E, where W is the adjacency matrix with columns that sum to 1
    and E holds the sequence weights, which sum to 1 for each pair of species.
    """
    problem = hits.problem
    walk = problem.adjacency @ sparse.diags_array(1 / np.maximum(problem.adjacency.sum(axis=0), 1))
    scores = prior = hits.weights / np.bincount(hits.species_pair, hits.weights)[hits.species_pair]
    for _ in range(ISORANK_ITERATIONS):
        spread = hits.sandwich(walk, hits.matrix(scores), walk)
        scores = ISORANK_TOPOLOGY * spread + (1 - ISORANK_TOPOLOGY) * prior
    return scores


def _match(problem: Problem, links: sparse.csr_array) -> np.ndarray:
    spans = problem.spans
    return match_progressively(spans, lambda i: [links[spans[i], : spans[i].start]])
