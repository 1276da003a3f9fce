"""Predict a species' interactions from those of its proteins' orthologs."""

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.findings.counterparts import by_name, counterparts
from genesieve.alignment.products import normalised, product_at, shared_neighbours

# Weaker pairs, relative to their proteins' best, carry no interaction.
LEAST_RELATIVE = 0.6
# A pair that holds less than this of its family's evidence carries none either.
LEAST_SHARE = 0.02
# What an interaction counts for if its ends share no neighbour.
LONE_EDGE = 0.002
PREDICTIONS_PER_PROTEIN = 2


def predict_interactions(hits: Hits) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return pairs that no network joins, and the interactions behind them.

    A pair's `score` sums, over the interactions between orthologs of its proteins `a` and `b`, how
    sure the orthologs are and how dense the interaction's surroundings. Neighbours that the pair
    already shares raise it. The second table is that of `counterparts`.
    """
    problem, adjacency = hits.problem, hits.problem.adjacency
    relative = hits.relative(hits.evidence)
    share = hits.mutual_share(relative)
    is_used = (relative > LEAST_RELATIVE) & (share > LEAST_SHARE)
    partners = hits.matrix(is_used * share * relative**2)
    edges = (shared_neighbours(normalised(adjacency)) + LONE_EDGE * adjacency).sqrt()

    identity = sparse.eye_array(problem.size, format="csr")
    predictions = []
    for span in problem.spans:
        own = partners[span]
        carried = sparse.triu(own @ edges @ own.T, 1, format="csr")
        new = (carried - carried * adjacency[span, span]).sorted_indices()
        neighbours = adjacency[span]
        scores = new.data * np.sqrt(1 + product_at(new, neighbours, identity, neighbours))
        best = np.argsort(-scores, kind="stable")[: PREDICTIONS_PER_PROTEIN * own.shape[0]]
        a, b = (ends[best] + span.start for ends in new.tocoo().coords)
        predictions.append(pd.DataFrame({"a": a, "b": b, "score": scores[best]}))
    predicted = pd.concat(predictions, ignore_index=True)
    predicted[["a", "b"]] = pairs = by_name(problem, predicted[["a", "b"]].to_numpy())
    return predicted, counterparts(problem, pairs, partners, edges)
