"""Many-to-many alignment, which keeps paralogs together.

Starting from one-to-one clusters, it alternates two moves: merge the clusters that are linked about
as strongly to each other as within, and send each protein to the family that claims it most. The
interactions that the families conserve are counted anew each time. Last, it splits the families
that only ancient duplications join.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.probability import LIKELY, ortholog_probability
from genesieve.alignment.aligners.refined import match_repeatedly
from genesieve.alignment.clusters import drop_unaligned, membership, renumber, species_counts
from genesieve.alignment.problem import Problem

# What a pair with no conserved interaction counts for, beside 1 for each certain one.
UNSUPPORTED = 0.1
PROPAGATIONS = 5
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
# A protein with no likely ortholog stays with a partner this close to the best.
CLOSE_PARALOG = 0.6


def align_families(hits: Hits) -> np.ndarray:
    """Return cluster numbers, with any number of proteins of a species in each cluster."""
    problem = hits.problem
    relative = hits.relative(hits.evidence)
    affinity = weights = hits.weights * relative
    for _ in range(PROPAGATIONS):
        affinity = weights * (UNSUPPORTED + hits.conserved(affinity**2))
    seeds = hits.matrix(np.where(hits.relative(affinity) > SEED_LINK, affinity, 0))
    labels = match_repeatedly(seeds, problem.spans)
    for _ in range(ROUNDS):
        together = labels[hits.first] == labels[hits.second]
        strength = hits.matrix(weights * (UNSUPPORTED + hits.conserved(together * 1.0)))
        # The imaginary part counts hits, so that one product gives both sums and counts.
        links = strength + 1j * strength.sign()
        labels = _reassign(_merge(labels, links, problem), links, problem)
    return drop_unaligned(_split(labels, hits, relative), problem.species_of)


def _split(labels: np.ndarray, hits: Hits, relative: np.ndarray) -> np.ndarray:
    """Return the parts of each family that likely orthologs hold together."""
    together = labels[hits.first] == labels[hits.second]
    _, parts = connected_components(hits.matrix(together & (ortholog_probability(hits) > LIKELY)))
    close = hits.matrix(relative * (together & (relative > CLOSE_PARALOG)))
    is_taken_in = (np.bincount(parts)[parts] == 1) & (np.diff(close.indptr) > 0)
    return np.where(is_taken_in, parts[close.argmax(axis=1)], parts)


def _mean_link(sums: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """Return the mean over all possible pairs, discounted for those that have no hit."""
    return sums.real / possible * (sums.imag / possible) ** 2


def _merge(labels: np.ndarray, links: sparse.csr_array, problem: Problem) -> np.ndarray:
    counts, step = species_counts(labels, problem.species_of), membership(labels)
    for _ in range(MERGES_PER_ROUND):
        links = step.T.tocsr() @ links @ step
        targets = _merge_best_pairs(links, counts, counts @ problem.compared)
        step = membership(targets)
        labels, counts = targets[labels], step.T @ counts
    return labels


def _merge_best_pairs(
    links: sparse.csr_array, counts: np.ndarray, partners: np.ndarray
) -> np.ndarray:
    """Return each cluster's new number, after merging pairs best first, each cluster once at most.

    `partners` is (clusters, species): how many members a protein of the species could hit.
    """
    pairs = sparse.triu(links)
    a, b = pairs.coords
    possible = np.einsum("ij,ij->i", counts[a], partners[b])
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
    possible = (counts @ problem.compared)[family, problem.species_of[protein]]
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
