"""How good an alignment is. Clusters of one protein never count."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.clusters import membership, renumber, species_counts
from genesieve.alignment.evaluation.transfer import hidden_precision
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References, TruePairs


def score_alignments(
    problem: Problem, alignments: Mapping[str, np.ndarray], references: References
) -> pd.DataFrame:
    """Return one row of `measure` per method."""
    rows = [
        {"method": name, **measure(problem, labels, references)}
        for name, labels in alignments.items()
    ]
    return pd.DataFrame(rows)


def measure(problem: Problem, labels: np.ndarray, references: References) -> dict[str, float]:
    """Return coverage and conservation, then whatever the references allow."""
    labels = _without_singletons(labels)
    counts = species_counts(labels, problem.species_of).astype(np.int64)
    complete = np.count_nonzero(counts, axis=1) == len(problem.species)
    hits = problem.similarity.tocoo()
    with_hit = np.sum((labels[hits.row] == labels[hits.col]) & (labels[hits.row] >= 0))
    row = {
        "clusters": int(counts.any(axis=1).sum()),
        "proteins": int(counts.sum()),
        "complete_clusters": int(complete.sum()),
        "complete_proteins": int(counts[complete].sum()),
        "pairs_with_hit": _share(with_hit, (counts.sum(axis=1) ** 2).sum() - (counts**2).sum()),
        **conservation(problem, labels),
    }
    for aspect, terms in references.terms.items():
        if not _in_two_species(problem, np.diff(terms.matrix.indptr) > 0):
            continue
        found = consistency(labels, terms.matrix)
        found["complete_consistent"] = consistency(
            np.where(complete[labels], labels, -1), terms.matrix
        )["consistent"]
        found["transfer_precision"] = hidden_precision(labels, terms.matrix)
        row |= {f"{aspect.lower()}_{name}": value for name, value in found.items()}
    if references.truth is not None and _in_two_species(problem, references.truth >= 0):
        row |= correctness(labels, references.truth)
    if references.orthologs:
        row |= _cluster_pair_accuracy(problem, labels, references.orthologs)
    return row


def coverage(problem: Problem, alignments: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Return each method's clusters and proteins, by the number of species that they span."""
    rows = []
    for method, labels in alignments.items():
        counts = species_counts(_without_singletons(labels), problem.species_of).astype(np.int64)
        spans = np.count_nonzero(counts, axis=1)
        for species in range(1 if (spans == 1).any() else 2, len(problem.species) + 1):
            chosen = counts[spans == species]
            rows.append((method, species, len(chosen), chosen.sum()))
    table = pd.DataFrame(rows, columns=["method", "species", "clusters", "proteins"])
    totals = table.groupby("method")[["clusters", "proteins"]].transform("sum")
    return table.join((table[["clusters", "proteins"]] / totals).add_prefix("share_of_"))


def consistency(labels: np.ndarray, terms: sparse.csr_array) -> dict[str, float]:
    """Return how many clusters with two or more annotated proteins share a term in all of them.

    `entropy` is the mean, over the same clusters, of the terms' entropy over its maximum.
    """
    clusters = membership(labels).T.tocsr()
    members = clusters @ (np.diff(terms.indptr) > 0)
    annotated = np.flatnonzero(members >= 2)
    members, tallies = members[annotated], (clusters[annotated] @ terms).astype(np.float64)
    cluster = np.repeat(np.arange(len(annotated)), np.diff(tallies.indptr))
    consistent = np.unique(cluster[tallies.data == members[cluster]])
    shares = tallies.data / tallies.sum(axis=1)[cluster]
    scale = np.log(np.maximum(np.diff(tallies.indptr), 2))
    return {
        "annotated": len(annotated),
        "consistent": len(consistent),
        "share": _share(len(consistent), len(annotated)),
        "proteins": int(members[consistent].sum()),
        "entropy": _share(-np.sum(shares * np.log(shares) / scale[cluster]), len(annotated)),
    }


def correctness(labels: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Return NAPAbench's measures, and two on pairs, which small clusters cannot inflate."""
    groups = membership(truth)
    pure = consistency(labels, groups)
    overlap = (membership(labels).T @ groups).astype(np.int64)
    found, claimed, real = (
        np.sum(sizes * (sizes - 1))
        for sizes in (overlap.data, overlap.sum(axis=1), np.bincount(truth[truth >= 0]))
    )
    return {
        "correct_nodes": pure["proteins"],
        "specificity": pure["share"],
        "truth_entropy": pure["entropy"],
        "pair_precision": _share(found, claimed),
        "pair_recall": _share(found, real),
    }


def pair_accuracy(problem: Problem, pairs: np.ndarray, truth: TruePairs) -> dict[str, float]:
    """Return the precision and recall of distinct (n, 2) pairs, each with its smaller end first.

    A pair is judged only if the truth lists both proteins against each other's species.
    """
    is_judged = truth.is_listed[pairs, problem.species_of[pairs[:, ::-1]]].all(axis=1)
    right = np.isin(pairs @ [problem.size, 1], truth.pairs @ [problem.size, 1]).sum()
    return _pair_measures(right, is_judged.sum(), len(truth.pairs))


def _cluster_pair_accuracy(
    problem: Problem, labels: np.ndarray, truth: TruePairs
) -> dict[str, float]:
    """Return `pair_accuracy` of the pairs within clusters, without listing them."""
    first, second = labels[truth.pairs.T]
    # For each species: (clusters, species) its members that are listed against the other.
    listed = [
        membership(labels)[span].T @ truth.is_listed[span].astype(int) for span in problem.spans
    ]
    judged = sum(listed[a][:, b] @ listed[b][:, a] for a, b in combinations(range(len(listed)), 2))
    return _pair_measures(np.sum((first == second) & (first >= 0)), judged, len(truth.pairs))


def _pair_measures(right: int, judged: int, true: int) -> dict[str, float]:
    return {
        "right_pairs": int(right),
        "pair_precision": _share(right, judged),
        "pair_recall": _share(right, true),
    }


def conservation(problem: Problem, labels: np.ndarray) -> dict[str, float]:
    """Return the edges between clusters that interact in several species, and BEAMS's CIQ."""
    edges = sparse.triu(problem.adjacency)
    ends = np.sort([labels[edges.row], labels[edges.col]], axis=0)
    between = (ends[0] >= 0) & (ends[0] != ends[1])
    pairs, pair_of = np.unique(
        ends[0, between] * len(labels) + ends[1, between], return_inverse=True
    )
    tallies = np.zeros((len(pairs), len(problem.species)), np.int32)
    np.add.at(tallies, (pair_of, problem.species_of[edges.row[between]]), 1)

    present = species_counts(labels, problem.species_of) > 0
    in_both = (present[pairs // len(labels)] & present[pairs % len(labels)]).sum(axis=1)
    interacting = np.count_nonzero(tallies, axis=1)
    conserved = tallies.sum(axis=1) * (interacting >= 2)
    return {
        "conserved_edges": int(conserved.sum()),
        "ciq": _share(np.sum(conserved * interacting / in_both), tallies.sum()),
    }


def _in_two_species(problem: Problem, labelled: np.ndarray) -> bool:
    """With labels in one species only, every one-to-one alignment would score zero."""
    return len(np.unique(problem.species_of[labelled])) >= 2


def _without_singletons(labels: np.ndarray) -> np.ndarray:
    return renumber(np.where(np.bincount(labels + 1)[labels + 1] >= 2, labels, -1))


def _share(part: float, whole: float) -> float:
    return float(part / whole) + 0.0 if whole else np.nan
