"""The table of an alignment's members that users read."""

import numpy as np
import pandas as pd

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.clusters import drop_unaligned


def cluster_table(hits: Hits, labels: np.ndarray) -> pd.DataFrame:
    """One row per aligned protein. Clusters count from 1, the best supported first.

    `support` is that of `Hits.support`. `sequence_weight` is the protein's strongest hit in its
    cluster.
    """
    problem = hits.problem
    labels = drop_unaligned(labels, problem.species_of)
    members = np.flatnonzero(labels >= 0)
    support = hits.support(labels)[members]
    together = labels[hits.first] == labels[hits.second]
    strongest = hits.matrix(hits.weights * together).max(axis=1).toarray()
    ranking = np.argsort(-np.bincount(labels[members], support), kind="stable")
    table = problem.describe(members).assign(
        support=support.round(4),
        sequence_weight=strongest[members].astype(float).round(4),
    )
    table.insert(0, "cluster", np.argsort(ranking)[labels[members]] + 1)
    return table.sort_values(["cluster", "species", "protein"], ignore_index=True)
