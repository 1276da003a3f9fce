"""Which selected SNP to replace by which other, judged on the likelihood's quadratic model."""

from collections.abc import Iterator

import numpy as np

from genesieve.accelerate import kernel
from genesieve.gwas.iht.likelihood import LEAST_GAIN

TIE = 1e-9  # gains this close are equal, and the earlier SNP keeps its claim
NEARLY_COLLINEAR = 1e-7  # a share of a SNP's variance too small to be more than rounding
EXCHANGES_TRIED = 3
LARGE_MODEL = 100  # effects
LEAST_BATCH_GAIN = 0.01  # of log-likelihood, per effect of a large model


def batches(gains: np.ndarray, partners: np.ndarray) -> Iterator[np.ndarray]:
    """Which exchanges to try: a few singly, or for a large model all at once, then ever fewer."""
    if gains.max() < LEAST_GAIN:
        return
    ranked = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains >= LEAST_GAIN)]
    if len(gains) <= LARGE_MODEL:
        yield from ranked[:EXCHANGES_TRIED, None]
        return
    batch = ranked[np.sort(np.unique(partners[ranked], return_index=True)[1])]
    while gains[batch].sum() > LEAST_BATCH_GAIN * len(gains):
        yield batch
        batch = batch[: len(batch) // 2]


@kernel
def best_exchanges(
    features: np.ndarray,
    coef: np.ndarray,
    places: np.ndarray,
    rows: np.ndarray,
    inverse: np.ndarray,
    diagonal: np.ndarray,
    gradient: np.ndarray,
    priorities: np.ndarray,
    allowed: np.ndarray,
    gains: np.ndarray,
    partners: np.ndarray,
) -> None:
    """For each of the model's ``places``, the best feature to put there and the gain expected.

    ``rows`` is the information between the model's features and all, and ``inverse`` that of its
    square part. An exchange must pay both with and without the priorities.
    """
    regressions = np.dot(inverse, rows)  # of every feature on the model's
    unexplained, scores = diagonal.copy(), gradient.copy()
    for i in range(len(features)):
        for j in range(len(diagonal)):
            unexplained[j] -= rows[i, j] * regressions[i, j]
            scores[j] -= gradient[features[i]] * regressions[i, j]
    for index in range(len(places)):
        i = places[index]
        precision = 1 / inverse[i, i]
        loss = coef[i] ** 2 * precision
        best, gains[index] = loss * priorities[features[i]] ** 2, 0
        for j in range(len(diagonal)):
            # Feature j's score and information once feature i has left.
            score = scores[j] + regressions[i, j] * coef[i] * precision
            information = unexplained[j] + regressions[i, j] ** 2 * precision
            gain = score**2 / information
            ranked = gain * priorities[j] ** 2
            usable = allowed[index, j] and information > NEARLY_COLLINEAR * diagonal[j]
            if ranked > best * (1 + TIE) and gain > loss and usable:
                best, gains[index], partners[index] = ranked, (gain - loss) / 2, j
