"""What the factorisation adds to sequence: the pairs it keeps, finds and loses."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.fuse.factors import Associations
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
    for rows, predicted in _blocks(problem, associations):
        kinds = 2 * predicted.sign() + has_hit[rows, : predicted.shape[1]]
        similar = product_at(kinds, problem.adjacency[rows], has_hit, problem.adjacency)
        possible = np.repeat(degrees[rows], np.diff(kinds.indptr)) * degrees[kinds.indices]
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
    """Return the share of the strongest pairs of annotated proteins that have a GO term in common.

    There is a curve for `all` associations, the `new` ones, the `sequence` hits, and `chance`: the
    new ones again, once annotations are passed on to the next annotated protein of the species.
    """
    curves = [
        (aspect, name, *point)
        for aspect, terms in aspects.items()
        for name, outcomes in _outcomes(problem, associations, terms.matrix).items()
        for point in _curve(*outcomes)
    ]
    return pd.DataFrame(curves, columns=AGREEMENT_COLUMNS)


def _blocks(
    problem: Problem, associations: Associations
) -> Iterator[tuple[slice, sparse.csr_array]]:
    """Yield a few proteins at a time, with their associations to those of earlier species."""
    for species, span in enumerate(problem.spans[1:], start=1):
        for rows, predicted in associations.towards_earlier(species):
            start = span.start + rows.start
            yield slice(start, start + predicted.shape[0]), predicted


def _outcomes(
    problem: Problem, associations: Associations, terms: sparse.csr_array
) -> dict[str, tuple[list[np.ndarray], list[np.ndarray]]]:
    """Return, for each curve, the scores of its pairs and of those that agree, in parts."""
    annotated = np.diff(terms.indptr) > 0
    previous = np.arange(problem.size)
    for span in problem.spans:
        proteins = span.start + np.flatnonzero(annotated[span])
        previous[proteins] = np.roll(proteins, 1)

    outcomes: dict[str, tuple[list[np.ndarray], list[np.ndarray]]] = defaultdict(lambda: ([], []))
    for block, predicted in _blocks(problem, associations):
        rows = block.start + np.flatnonzero(annotated[block])
        columns = np.flatnonzero(annotated[: predicted.shape[1]])
        every = predicted[rows - block.start][:, columns]
        sequence = problem.similarity[rows][:, columns]
        new = every - every * sequence.sign()
        identity, theirs = sparse.eye_array(len(rows), format="csr"), terms[columns]
        for name, pairs, owners in (
            ("all", every, rows),
            ("new", new, rows),
            ("sequence", sequence, rows),
            ("chance", new, previous[rows]),
        ):
            scores, agreeing = outcomes[name]
            scores.append(pairs.data)
            agreeing.append(pairs.data[product_at(pairs, identity, terms[owners], theirs) > 0])
    return outcomes


def _curve(scores: list[np.ndarray], agreeing: list[np.ndarray]) -> list[tuple[int, float]]:
    """Return points at log-spaced ranks, each taking in all the ties of its score."""
    everything, agreed = np.concatenate(scores), np.concatenate(agreeing)
    if not (total := len(everything)):
        return []
    everything.sort()
    agreed.sort()
    ranks = np.geomspace(min(100, total), total, CURVE_POINTS).round().astype(int)
    cuts = np.unique(everything[total - ranks])[::-1]
    counts, agreements = (len(part) - np.searchsorted(part, cuts) for part in (everything, agreed))
    return list(zip(counts.tolist(), (agreements / counts).tolist(), strict=True))
