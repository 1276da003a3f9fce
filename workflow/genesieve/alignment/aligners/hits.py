"""The pairs of proteins with a sequence hit, and the evidence that each is a pair of orthologs.

Everything here is an (H,) array with one value per pair, so cost follows the number of hits and
never the square of the number of proteins.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from genesieve.alignment.clusters import species_counts
from genesieve.alignment.problem import Problem
from genesieve.alignment.products import product_at

# What a pair with no conserved interaction counts for, beside 1 for each certain one.
UNSUPPORTED = 0.1
# A neighbour vouches only for partners that hold at least this share of its affinity.
SMALLEST_SHARE = 0.02
PROPAGATIONS = 5
# Support counts an unseen rival of this weight (E = 1e-36), so a lone weak hit is not certain.
UNSEEN_RIVAL = 0.2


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
        self._contests = (
            self.first * species + problem.species_of[self.second],
            self.second.astype(np.int64) * species + problem.species_of[self.first],
        )
        self._contest_count = problem.size * species

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """The symmetric (N, N) matrix of the values that are not zero."""
        pattern = self._upper
        entries = values.astype(np.float32), pattern.indices, pattern.indptr
        upper = sparse.csr_array(entries, shape=pattern.shape)
        return upper + upper.T

    def shares(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each value's share of its first protein's contest, and of its second's."""
        totals = np.maximum(self._totals(values), np.finfo(float).tiny)
        return values / totals[self._contests[0]], values / totals[self._contests[1]]

    def relative(self, values: np.ndarray) -> np.ndarray:
        """Positive values against the best of their two contests: 1 for reciprocal best hits."""
        best = self._maxima(values)
        return values / np.sqrt(best[self._contests[0]] * best[self._contests[1]])

    def conserved(self, aligned: np.ndarray) -> np.ndarray:
        """How many of each pair's interactions are conserved, if pairs are `aligned` this much."""
        share = sum(self.shares(aligned)) / 2
        vouching = self.matrix(np.where(share > SMALLEST_SHARE, share, 0))
        return self.sandwich(self.problem.adjacency, vouching, self.problem.adjacency)

    def sandwich(self, *matrices: sparse.csr_array) -> np.ndarray:
        """The entries of L M R' at the pairs, for three (N, N) matrices."""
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
        totals = self._totals(squares).reshape(self.problem.size, -1)
        elsewhere = (totals.sum(axis=1, keepdims=True) - totals).ravel()
        norms = (elsewhere[self._contests[0]] + squares) * (elsewhere[self._contests[1]] + squares)
        return inner / np.sqrt(norms)

    def propagate(self, prior: np.ndarray) -> np.ndarray:
        """Multiply sequence evidence by the conserved interactions that it leads one to expect."""
        affinity = prior
        for _ in range(PROPAGATIONS):
            affinity = prior * (UNSUPPORTED + self.conserved(affinity**2))
        return affinity

    @cached_property
    def affinity(self) -> np.ndarray:
        """All the evidence that a pair are orthologs: sequence, third species and interactions."""
        return self.propagate((self.weights * self.agreement) ** 2)

    def support(self, labels: np.ndarray) -> np.ndarray:
        """(N,) how firmly each protein belongs to its cluster, from 0 to 1.

        For each other species in the cluster: the share of the protein's affinity for that species
        that goes to the cluster, and the same share of its best mate there, as a geometric mean.
        These are averaged over the species. A protein with no hit in its cluster gets 0.
        """
        together = (labels[self.first] == labels[self.second]) & (labels[self.first] >= 0)
        all_rivals = self._totals(self.affinity) + UNSUPPORTED * UNSEEN_RIVAL**2
        loyalty = self._totals(self.affinity * together) / all_rivals
        mutual = np.sqrt(loyalty[self._contests[0]] * loyalty[self._contests[1]]) * together
        spans = np.count_nonzero(species_counts(labels, self.problem.species_of), axis=1)
        by_species = self._maxima(mutual).reshape(self.problem.size, -1)
        return by_species.sum(axis=1) / np.maximum(spans[labels] - 1, 1)

    def _maxima(self, values: np.ndarray) -> np.ndarray:
        best = np.zeros(self._contest_count)
        for contests in self._contests:
            np.maximum.at(best, contests, values)
        return best

    def _totals(self, values: np.ndarray) -> np.ndarray:
        first, second = (np.bincount(side, values, self._contest_count) for side in self._contests)
        return first + second
