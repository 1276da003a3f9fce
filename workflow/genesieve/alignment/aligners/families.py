"""Many-to-many alignment, which keeps paralogs together.

Starting from one-to-one clusters, it alternates two moves: merge the clusters that are linked about
as strongly to each other as within, and send each protein to the family that claims it most. The
interactions that the families conserve are counted anew each time.
"""

import numpy as np
from scipy import sparse

from genesieve.alignment.aligners.hits import UNSUPPORTED, Hits
from genesieve.alignment.aligners.refined import match_repeatedly
from genesieve.alignment.clusters import drop_unaligned, membership, renumber, species_counts
from genesieve.alignment.problem import Problem

ROUNDS = 3
MERGES_PER_ROUND = 6
# Least affinity of a seed pair, relative to its proteins' best.
SEED_LINK = 0.2
# Least link between two clusters that merge, relative to the stronger of their inner links.
MERGE_LINK = 0.25
# Least link of a member to its family, relative to the family's inner link.
MEMBER_LINK = 0.1
# A close paralog needs no conserved interaction: this share of the family's inner sequence weight.
PARALOG_WEIGHT = 0.9
# Least share of the claims on a protein that its family must hold.
MEMBER_CLAIM = 0.4


def align_families(hits: Hits) -> np.ndarray:
    """Cluster numbers, with any number of proteins of a species in each cluster."""
    problem = hits.problem
    affinity = hits.propagate(hits.weights)
    seeds = hits.matrix(np.where(hits.relative(affinity) > SEED_LINK, affinity, 0))
    labels = match_repeatedly(seeds, problem.spans, cliques=False)
    for _ in range(ROUNDS):
        together = labels[hits.first] == labels[hits.second]
        strength = hits.matrix(hits.weights * (UNSUPPORTED + hits.conserved(together * 1.0)))
        # The imaginary part counts hits, so that one product gives both sums and counts.
        links = strength + 1j * strength.sign()
        labels = _reassign(_merge(labels, links, problem.species_of), links, problem)
    return drop_unaligned(labels, problem.species_of)


def _mean_link(sums: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """The mean over all possible pairs, discounted for gaps: in a family all pairs have a hit."""
    return sums.real / possible * (sums.imag / possible) ** 2


def _merge(labels: np.ndarray, links: sparse.csr_array, species_of: np.ndarray) -> np.ndarray:
    counts, step = species_counts(labels, species_of), membership(labels)
    for _ in range(MERGES_PER_ROUND):
        links = step.T.tocsr() @ links @ step
        targets = _merge_best_pairs(links, counts)
        step = membership(targets)
        labels, counts = targets[labels], step.T @ counts
    return labels


def _merge_best_pairs(links: sparse.csr_array, counts: np.ndarray) -> np.ndarray:
    """Each cluster's new number, after merging pairs best first and each cluster once at most."""
    pairs = sparse.triu(links)
    a, b = pairs.coords
    sizes = counts.sum(axis=1)
    possible = sizes[a] * sizes[b] - np.einsum("ij,ij->i", counts[a], counts[b])
    between = _mean_link(pairs.data, possible)
    inner = np.full(len(counts), np.inf)  # lone proteins are left to `_reassign`
    inner[a[a == b]] = between[a == b]
    ratio = between / np.maximum(inner[a], inner[b])
    chosen = np.flatnonzero((ratio >= MERGE_LINK) & (a != b))
    chosen = chosen[np.lexsort((b[chosen], a[chosen], -ratio[chosen]))]

    targets, merged = np.arange(len(counts)), set[int]()
    for kept, absorbed in zip(a[chosen].tolist(), b[chosen].tolist(), strict=True):
        if kept not in merged and absorbed not in merged:
            merged.update((kept, absorbed))
            targets[absorbed] = kept
    return renumber(targets)


def _reassign(labels: np.ndarray, links: sparse.csr_array, problem: Problem) -> np.ndarray:
    """Move each protein to the family with the strongest claim, or leave it on its own."""
    counts, members = species_counts(labels, problem.species_of), membership(labels)
    sizes = counts.sum(axis=1)
    towards = (links @ members).sorted_indices().tocoo()
    protein, family = towards.coords
    possible = sizes[family] - counts[family, problem.species_of[protein]]
    at_home = labels[protein] == family
    link = _mean_link(towards.data, possible).astype(np.float64)
    sequence = (problem.similarity @ members).sorted_indices().data + 1j * towards.data.imag

    def reaches(values: np.ndarray, share: float) -> np.ndarray:
        inner = np.bincount(family[at_home], values[at_home], len(sizes)) / sizes
        return values >= share * inner[family]

    # A mean over more members is surer, and a lone protein is a poor sign of a family. All
    # proteins move at once, so without a bias towards home close calls would swap for ever.
    claim = link**2 * possible * np.where(sizes[family] > 1, 1, 0.25) * np.where(at_home, 2, 1)
    claims = sparse.csr_array((claim, (protein, family)), shape=towards.shape)
    accepted = (
        (claim == claims.max(axis=1).toarray()[protein])
        & (claim >= MEMBER_CLAIM * claims.sum(axis=1)[protein])
        & (reaches(link, MEMBER_LINK) | reaches(_mean_link(sequence, possible), PARALOG_WEIGHT))
    )
    moved = len(sizes) + np.arange(len(labels))
    np.minimum.at(moved, protein[accepted], family[accepted])
    return renumber(moved)
