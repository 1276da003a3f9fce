"""Choose MLlib's `regParam` on inner folds, and the point from which its fit starts.

Every step of an MLlib fit is a Spark job, so a grid of fits would take minutes, and one fit from
zero takes about 40 jobs. scikit-learn minimises the same objective here, inside one task.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from genesieve.literature.corpus.shards import Shard
from genesieve.literature.paper.words import Vocabulary

# scikit-learn's C, which is 1 / (rows x regParam), and so carries over to more rows.
STRENGTHS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)
# Inner folds are used until they have scored this many rows.
ENOUGH_ROWS = 100
SOLVER = "newton-cg"  # twice as quick here as the default
START_TOLERANCE = 1e-6


class Start(NamedTuple):
    """A `regParam`, with coefficients (words, classes) and intercepts near its optimum."""

    penalty: float
    coefficients: NDArray[np.float64]
    intercepts: NDArray[np.float64]


def tune(shards: list[Shard], *, vocabulary: Vocabulary) -> Start:
    """Return the penalty and the starting point for rows that have a `label` and a `fold`."""
    matrix = sparse.vstack([vocabulary.weigh(shard) for shard in shards], format="csr")
    labels, folds = pd.concat(shard.rows for shard in shards)[["label", "fold"]].to_numpy().T
    sizes = np.unique(labels, return_counts=True)[1]
    if len(sizes) == 1 or len(vocabulary) == 0:
        return Start(1 / len(labels), np.zeros((len(vocabulary), len(sizes))), np.log(sizes))
    strength = _choose_strength(matrix, labels, folds)
    # For two classes scikit-learn fits the difference between MLlib's two sets of weights.
    is_binary = len(sizes) == 2
    model = LogisticRegression(C=strength * (1 + is_binary), solver=SOLVER, tol=START_TOLERANCE)
    model.fit(matrix, labels)
    spread = np.array([[-0.5, 0.5]]) if is_binary else np.eye(len(sizes))
    return Start(1 / (strength * len(labels)), model.coef_.T @ spread, model.intercept_ @ spread)


def _choose_strength(
    matrix: sparse.csr_array, labels: NDArray[np.intp], folds: NDArray[np.intp]
) -> float:
    """Return the last C before the held-out log loss rises."""
    usable = [fold for fold in np.unique(folds) if len(np.unique(labels[folds != fold])) > 1]
    if not usable:
        return 1.0
    needed = int(np.searchsorted(np.bincount(folds)[usable].cumsum(), ENOUGH_ROWS)) + 1
    paths = (_held_out_losses(matrix, labels, folds == fold) for fold in usable)

    best, least = STRENGTHS[0], np.inf
    for strength, *losses in zip(STRENGTHS, *islice(paths, needed), strict=True):
        if sum(losses) >= least:
            break
        best, least = strength, sum(losses)
    return best


def _held_out_losses(
    matrix: sparse.csr_array, labels: NDArray[np.intp], held_out: NDArray[np.bool_]
) -> Iterator[float]:
    # A class that training lacks costs the same at every penalty.
    scored = np.flatnonzero(held_out & np.isin(labels, labels[~held_out]))
    train, test = matrix[~held_out], matrix[scored]
    model = LogisticRegression(solver=SOLVER, warm_start=True, tol=3e-4)
    for strength in STRENGTHS:
        model.set_params(C=strength).fit(train, labels[~held_out])
        truth = np.searchsorted(model.classes_, labels[scored])
        yield (
            -model.predict_log_proba(test)[np.arange(len(truth)), truth].sum() if len(truth) else 0
        )
