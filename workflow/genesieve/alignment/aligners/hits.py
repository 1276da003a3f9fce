"""The pairs of proteins with a sequence hit, and the evidence that each is a pair of orthologs.

Everything here is an (H,) array with one value per pair, so cost follows the number of hits and
never the square of the number of proteins.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from genesieve.alignment.problem import Problem
from genesieve.alignment.products import product_at

# A neighbour vouches only for partners that hold at least this share of its evidence.
SMALLEST_SHARE = 0.02
# Raised to this power, a hit of 0.9 times the best counts for under half, and one of 0.7 for 6%.
SHARPNESS = 8
PROPAGATIONS = 3
# Between equal hits, as those of isoforms often are, a protein of the network wins.
WITHOUT_INTERACTIONS = 0.99
# The trust in the networks starts from this many interactions, of which one is conserved.
PRIOR_INTERACTIONS = 20


class Hits:
    """The H pairs, each once, with `first` < `second` and their sequence `weights`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._upper = sparse.triu(problem.similarity, format="csr")
        self.first = np.repeat(np.arange(problem.size), np.diff(self._upper.indptr))
        self.second = self._upper.indices
        self.weights = self._upper.data.astype(np.float64)
        # A protein's hits in one other species compete with each other: they share a "contest".
        species = len(problem.species)
        self.contests = (
            self.first * species + problem.species_of[self.second],
            self.second.astype(np.int64) * species + problem.species_of[self.first],
        )
        self._contest_count = problem.size * species
        self.species_pair = (
            problem.species_of[self.first] * species + problem.species_of[self.second]
        )

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """Return the symmetric (N, N) matrix of the values that are not zero."""
        pattern = self._upper
        entries = values.astype(np.float32), pattern.indices, pattern.indptr
        upper = sparse.csr_array(entries, shape=pattern.shape)
        return upper + upper.T

    def shares(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each value's share of its first protein's contest, and of its second's."""
        totals = np.maximum(self.totals(values), np.finfo(float).tiny)
        return values / totals[self.contests[0]], values / totals[self.contests[1]]

    def best_rivals(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the largest value in each pair's first contest, and in its second."""
        best = self.maxima(values)
        return best[self.contests[0]], best[self.contests[1]]

    def mutual_share(self, relative: np.ndarray) -> np.ndarray:
        """Return the geometric mean of a pair's two shares: 1 if it has no close rival."""
        return np.sqrt(np.multiply(*self.shares(relative**SHARPNESS)))

    def relative(self, values: np.ndarray) -> np.ndarray:
        """Return positive values over the best of their contests: 1 for reciprocal best hits."""
        return values / np.sqrt(np.multiply(*self.best_rivals(values)))

    def conserved(self, aligned: np.ndarray) -> np.ndarray:
        """Return each pair's conserved interactions, if pairs are `aligned` this much."""
        share = sum(self.shares(aligned)) / 2
        vouching = self.matrix(np.where(share > SMALLEST_SHARE, share, 0))
        return self.sandwich(self.problem.adjacency, vouching, self.problem.adjacency)

    def sandwich(self, *matrices: sparse.csr_array) -> np.ndarray:
        """Return the entries of L M R' at the pairs, for three (N, N) matrices."""
        return product_at(self._upper, *matrices)

    @cached_property
    def agreement(self) -> np.ndarray:
        """The cosine of the two proteins' weights towards all third species and to each other.

        Orthologs hit the same proteins equally hard, which tells them from paralogs even where
        their own E-values are all zero. With two species it is 1.
        """
        similarity, squares = self.problem.similarity, self.weights**2
        identity = sparse.eye_array(self.problem.size, format="csr")
        inner = self.sandwich(identity, similarity, similarity) + squares
        totals = self.totals(squares).reshape(self.problem.size, -1)
        elsewhere = (totals @ self.problem.compared).ravel()
        norms = (elsewhere[self.contests[0]] + squares) * (elsewhere[self.contests[1]] + squares)
        return inner / np.sqrt(norms)

    @cached_property
    def trust(self) -> float:
        """How far the networks may raise a pair's evidence: by this share at most, up to 1.

        It is twice the share of interactions that best hits conserve. Where few are conserved, the
        networks are too incomplete for a missing interaction to speak against a pair.
        """
        best = (self.relative(self.weights) == 1) * 1.0
        share = sum(self.shares(best)) / 2
        has_partner = self.totals(best).reshape(self.problem.size, -1) > 0
        could_be = (self.problem.adjacency @ has_partner.astype(np.float32)).ravel()
        possible = share @ np.sqrt(could_be[self.contests[0]] * could_be[self.contests[1]])
        rate = (share @ self.conserved(best) + 1) / (possible + PRIOR_INTERACTIONS)
        return min(2 * float(rate), 1)

    @cached_property
    def evidence(self) -> np.ndarray:
        """Each pair's sequence weight, adjusted for third species and conserved interactions."""
        doubt = np.where(np.diff(self.problem.adjacency.indptr) > 0, 1, WITHOUT_INTERACTIONS)
        sequence = self.weights * np.sqrt(self.agreement) * doubt[self.first] * doubt[self.second]
        evidence = sequence
        for _ in range(PROPAGATIONS):
            conserved = self.conserved(self.relative(evidence) ** SHARPNESS)
            most = np.maximum(*self.best_rivals(conserved))
            evidence = sequence * (1 + self.trust * conserved / (1 + most))
        return evidence

    def maxima(self, values: np.ndarray) -> np.ndarray:
        """Return the largest value of each contest."""
        best = np.zeros(self._contest_count)
        for contests in self.contests:
            np.maximum.at(best, contests, values)
        return best

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of each contest's values."""
        first, second = (np.bincount(side, values, self._contest_count) for side in self.contests)
        return first + second
