"""Choose MLlib's `regParam` on inner folds, inside one Spark task.

Every step of an MLlib fit is a Spark job, so a grid of them would cost many times the fit that
counts. scikit-learn minimises the same objective here, each fit starting from the one before.
"""

from collections.abc import Iterator
from itertools import islice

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


def tune_penalty(shards: list[Shard], *, vocabulary: Vocabulary) -> float:
    """The last `regParam` before the held-out log loss rises; rows have a `label` and a `fold`."""
    matrix = sparse.vstack([vocabulary.weigh(shard) for shard in shards], format="csr")
    labels, folds = pd.concat(shard.rows for shard in shards)[["label", "fold"]].to_numpy().T
    usable = [fold for fold in np.unique(folds) if len(np.unique(labels[folds != fold])) > 1]
    if not usable or len(vocabulary) == 0:
        return 1 / len(labels)
    needed = int(np.searchsorted(np.bincount(folds)[usable].cumsum(), ENOUGH_ROWS)) + 1
    paths = (_held_out_losses(matrix, labels, folds == fold) for fold in usable)

    best, least = STRENGTHS[0], np.inf
    for strength, *losses in zip(STRENGTHS, *islice(paths, needed), strict=True):
        if sum(losses) >= least:
            break
        best, least = strength, sum(losses)
    return 1 / (best * len(labels))


def _held_out_losses(
    matrix: sparse.csr_array, labels: NDArray[np.intp], held_out: NDArray[np.bool_]
) -> Iterator[float]:
    # A class that training lacks costs the same at every penalty.
    scored = np.flatnonzero(held_out & np.isin(labels, labels[~held_out]))
    train, test = matrix[~held_out], matrix[scored]
    model = LogisticRegression(warm_start=True, tol=3e-4)
    for strength in STRENGTHS:
        model.set_params(C=strength).fit(train, labels[~held_out])
        truth = np.searchsorted(model.classes_, labels[scored])
        yield (
            -model.predict_log_proba(test)[np.arange(len(truth)), truth].sum() if len(truth) else 0
        )
