"""Maximum-weight matching: exact for two sides, and by optimal steps for more."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from genesieve.accelerate import kernel
from genesieve.alignment.clusters import membership, renumber


def match_progressively(
    spans: list[slice], links_to_earlier: Callable[[int], Iterable[sparse.csr_array]]
) -> np.ndarray:
    """Return FUSE's k-partite matching, which adds one species after another to the clusters.

    `links_to_earlier(i)` gives the weights between species i (rows) and all proteins before it,
    in blocks of rows. A cluster's weight towards a protein is the sum over its members.
    """
    labels = np.full(spans[-1].stop, -1)
    labels[spans[0]] = np.arange(spans[0].stop)
    for species, span in enumerate(spans[1:], start=1):
        members = membership(labels[: span.start])
        gains = sparse.vstack([links @ members for links in links_to_earlier(species)], "csr")
        labels = place_species(labels, span, gains)
    return labels


def place_species(labels: np.ndarray, span: slice, gains: sparse.csr_array) -> np.ndarray:
    """Put the proteins of `span` in the clusters that gain most in total, at most one in each.

    `gains` is (proteins of the span, clusters). Unmatched proteins open clusters of their own.
    """
    labels = labels.copy()
    partner = max_weight_matching(gains)
    labels[span] = np.where(partner >= 0, partner, gains.shape[1] + np.arange(len(partner)))
    return renumber(labels)


def max_weight_matching(weights: sparse.csr_array) -> np.ndarray:
    """Return each row's column, or -1, in a matching of the largest total weight.

    SciPy's sparse solver wants full matchings and, to be sure to stop, integer weights; this is
    the same shortest augmenting path method without either.
    """
    if weights.shape[0] > weights.shape[1]:
        # A row that must stay unmatched searches the whole graph, so the smaller side searches.
        owner = max_weight_matching(weights.T.tocsr())
        partner = np.full(weights.shape[0], -1)
        partner[owner[owner >= 0]] = np.flatnonzero(owner >= 0)
        return partner
    strongest_first = np.argsort(-weights.max(axis=1).toarray(), kind="stable")
    return _augment(
        weights.indptr.astype(np.int64),
        weights.indices.astype(np.int32, copy=False),
        weights.data.astype(np.float32, copy=False),
        strongest_first,
        weights.shape[1],
    )


@kernel
def _augment(
    starts: np.ndarray, columns: np.ndarray, weights: np.ndarray, order: np.ndarray, width: int
) -> np.ndarray:
    """Add rows one at a time, each by Dijkstra's search over reduced costs.

    Throughout, profit[row] + price[column] >= weight, with equality on matched pairs, and what
    is unmatched has no profit or price: the dual solution that proves the matching optimal.
    """
    partner, owner = np.full(len(order), -1), np.full(width, -1)
    profit, price = np.zeros(len(order)), np.zeros(width)
    distance, reached_from = np.full(width, np.inf), np.full(width, -1)
    final = np.zeros(width)
    seen = np.full(width, -1)  # columns that were reached; the first `settled` are final
    place_of = np.zeros(width, np.int64)
    queue = np.full(2 << int(np.ceil(np.log2(width + 1))), np.inf)  # see `_set_distance`
    for source in order:
        # A path ends at a free column, or at a row that gives up its match.
        shortest, end_row, end_column = 0.0, source, -1
        row, base, settled, count = source, 0.0, 0, 0
        while True:
            for entry in range(starts[row], starts[row + 1]):
                column = columns[entry]
                length = base + price[column] - weights[entry]
                if length < shortest and length < distance[column]:
                    if owner[column] < 0:
                        shortest, end_row, end_column = length, row, column
                        continue
                    if distance[column] == np.inf:
                        seen[count], place_of[column] = column, count
                        count += 1
                    distance[column], reached_from[column] = length, row
                    _set_distance(queue, place_of[column], length)
            least = queue[1]
            if least >= shortest:
                break
            nearest = _nearest_place(queue)
            column, displaced = seen[nearest], seen[settled]
            seen[nearest], seen[settled], place_of[displaced] = displaced, column, nearest
            _set_distance(queue, nearest, distance[displaced])
            _set_distance(queue, settled, np.inf)
            final[column], distance[column] = least, -np.inf  # rounding must not reopen it
            settled += 1
            row = owner[column]
            base = least + float(profit[row])
            if base < shortest:
                shortest, end_row, end_column = base, row, -1

        for place in range(count):
            column = seen[place]
            if place < settled:
                price[column] += shortest - final[column]
                profit[owner[column]] -= shortest - final[column]
            distance[column] = np.inf
            _set_distance(queue, place, np.inf)
        profit[source] = -shortest
        row, column = end_row, end_column
        while True:
            vacated, partner[row] = partner[row], column
            if column >= 0:
                owner[column] = row
            if row == source:
                break
            row, column = reached_from[vacated], vacated
    return partner


@kernel(inline="always")
def _set_distance(queue: np.ndarray, place: int, distance: float) -> None:
    """The queue's second half holds the distances; each node i before it, the less of 2i, 2i+1."""
    node = len(queue) // 2 + place
    while node and queue[node] != distance:
        queue[node] = distance
        distance = min(distance, queue[node ^ 1])
        node >>= 1


@kernel(inline="always")
def _nearest_place(queue: np.ndarray) -> int:
    """Return the first place with the least distance."""
    node = 1
    while node < len(queue) // 2:
        node = 2 * node + (queue[2 * node] != queue[node])
    return node - len(queue) // 2
