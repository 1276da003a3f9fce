"""The table of an alignment's members that users read."""

import numpy as np
import pandas as pd

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.probability import ortholog_probability
from genesieve.alignment.clusters import drop_unaligned, species_counts


def cluster_table(hits: Hits, labels: np.ndarray) -> pd.DataFrame:
    """Return one row per aligned protein. Clusters count from 1, the best supported first.

    `support` is that of `cluster_support`. `sequence_weight` is the strongest hit to a mate.
    """
    problem = hits.problem
    labels = drop_unaligned(labels, problem.species_of)
    members = np.flatnonzero(labels >= 0)
    together = labels[hits.first] == labels[hits.second]
    support = cluster_support(hits, labels)[members]
    strongest = hits.matrix(hits.weights * together).max(axis=1).toarray()
    ranking = np.argsort(-np.bincount(labels[members], support.round(4)), kind="stable")
    table = problem.describe(members).assign(
        support=support.round(4),
        sequence_weight=strongest[members].astype(float).round(4),
    )
    table.insert(0, "cluster", np.argsort(ranking)[labels[members]] + 1)
    return table.sort_values(["cluster", "species", "protein"], ignore_index=True)


def cluster_support(hits: Hits, labels: np.ndarray) -> np.ndarray:
    """Return (N,) the probability that a protein's likeliest mate of a species is its ortholog.

    It is averaged over the other species in the protein's cluster.
    """
    problem = hits.problem
    together = labels[hits.first] == labels[hits.second]
    likeliest = hits.maxima(ortholog_probability(hits) * together).reshape(problem.size, -1)
    is_present = species_counts(labels, problem.species_of)[labels] > 0
    others = (is_present & problem.compared[problem.species_of]).sum(axis=1)
    return likeliest.sum(axis=1) / np.maximum(others, 1) * (labels >= 0)
