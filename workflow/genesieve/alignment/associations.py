"""What the factorisation adds to sequence: the pairs it keeps, finds and loses."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.factors import Associations
from genesieve.alignment.problem import Problem
from genesieve.alignment.products import product_at
from genesieve.alignment.references import Terms

CURVE_POINTS = 60
AGREEMENT_COLUMNS = ["aspect", "pairs", "associations", "share_agreeing"]


def classify_pairs(problem: Problem, associations: Associations) -> pd.DataFrame:
    """Count the pairs `reconstructed` (hit and association), `new` and `lost` (hit alone).

    `similar_neighbours` is the mean number of hits between the two proteins' neighbours, and
    `neighbour_pairs` the mean number that there could be, which is larger for hubs.
    """
    has_hit, degrees = problem.similarity.sign(), problem.adjacency.sum(axis=1, dtype=np.float64)
    totals = np.zeros((3, 3))
    for species, span in enumerate(problem.spans[1:], start=1):
        kinds = 2 * associations.towards_earlier(species).sign() + has_hit[span, : span.start]
        similar = product_at(kinds, problem.adjacency[span], has_hit, problem.adjacency)
        possible = np.repeat(degrees[span], np.diff(kinds.indptr)) * degrees[kinds.indices]
        kind = 3 - kinds.data.astype(np.int8)
        totals += np.transpose(
            [np.bincount(kind, values, 3) for values in (None, similar, possible)]
        )
    table = pd.DataFrame(
        {"pairs": ["reconstructed", "new", "lost"], "count": totals[:, 0].astype(int)}
    )
    table[["similar_neighbours", "neighbour_pairs"]] = totals[:, 1:] / np.where(
        totals[:, :1], totals[:, :1], np.nan
    )
    return table


def cumulative_agreement(
    problem: Problem, associations: Associations, aspects: Mapping[str, Terms]
) -> pd.DataFrame:
    """The share of the strongest pairs of annotated proteins that have a GO term in common.

    There is a curve for `all` associations, the `new` ones, the `sequence` hits, and `chance`: the
    new ones again, once annotations are passed on to the next annotated protein of the species.
    """
    outcomes = defaultdict(list)
    for species, span in enumerate(problem.spans[1:], start=1):
        predicted, hits = (
            associations.towards_earlier(species),
            problem.similarity[span, : span.start],
        )
        for aspect, terms in aspects.items():
            annotated = np.diff(terms.matrix.indptr) > 0
            rows, columns = np.flatnonzero(annotated[span]), np.flatnonzero(annotated[: span.start])
            own, theirs = terms.matrix[span][rows], terms.matrix[columns]
            every, sequence = predicted[rows][:, columns], hits[rows][:, columns]
            new = every - every * sequence.sign()
            for name, pairs, first in (
                ("all", every, own),
                ("new", new, own),
                ("sequence", sequence, own),
                ("chance", new, own[np.roll(np.arange(len(rows)), 1)]),
            ):
                shared = product_at(pairs, sparse.eye_array(len(rows), format="csr"), first, theirs)
                outcomes[aspect, name].append((pairs.data, shared > 0))
    curves = [
        (aspect, name, *point)
        for (aspect, name), parts in outcomes.items()
        for point in _curve(*map(np.concatenate, zip(*parts, strict=True)))
    ]
    return pd.DataFrame(curves, columns=AGREEMENT_COLUMNS)


def _curve(scores: np.ndarray, agrees: np.ndarray) -> list[tuple[int, float]]:
    """Points at log-spaced ranks, each taking in all the ties of its score."""
    if not len(scores):
        return []
    everything, agreeing = np.sort(-scores), np.sort(-scores[agrees])
    ranks = np.geomspace(min(100, len(scores)), len(scores), CURVE_POINTS).round().astype(int)
    cuts = np.unique(everything[ranks - 1])
    counts, agreements = (np.searchsorted(part, cuts, "right") for part in (everything, agreeing))
    return list(zip(counts.tolist(), (agreements / counts).tolist(), strict=True))
