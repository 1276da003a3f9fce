"""Weigh and calibrate the members on rows that they were not fitted to (Wolpert 1992)."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from genesieve.literature.best.design import Floats
from genesieve.literature.best.members import BELIEFS, MemberFitter

INNER_FOLDS = 5
ENOUGH_HELD_OUT_ROWS = 2500
"""The few numbers of the stack are settled by then, so a large study skips its other folds."""

SHARE_VARIANCE = 0.1
OFFSET_VARIANCE = 0.02


def fit_stack(
    fitter: MemberFitter, targets: Floats, row_weights: Floats, groups: NDArray[np.intp], seed: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The members' shares (members,) and the classes' offsets (classes,).

    `groups` numbers the rows' groups from 0. With a single group the prior shares are returned.
    """
    folds = inner_folds(groups, seed)
    scores = np.zeros((len(BELIEFS), *targets.shape))
    scored = np.zeros(len(targets), bool)
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        if held_out.all() or scored.sum() >= ENOUGH_HELD_OUT_ROWS:
            break
        scores[:, held_out] = fitter.fit(row_weights * ~held_out)[1][:, held_out]
        scored |= held_out
    return _fit_shares(scores[:, scored], targets[scored], row_weights[scored])


def inner_folds(groups: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """Deal whole groups out to the folds, the largest first and equal ones at random.

    Not stratified: that puts a rare class's rows just where training has the fewest of them,
    and the offsets would learn the pattern.
    """
    sizes = np.bincount(groups)
    order = np.argsort(-sizes + np.random.default_rng(seed).random(len(sizes)))
    return np.argsort(order)[groups] % INNER_FOLDS


def _fit_shares(
    scores: NDArray[np.float64], targets: Floats, row_weights: Floats
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    members, _, classes = scores.shape
    prior = np.array([belief.share for belief in BELIEFS.values()] + [0.0] * classes)
    variances = np.repeat([SHARE_VARIANCE, OFFSET_VARIANCE], [members, classes])

    def loss_and_gradient(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logs = log_softmax(np.tensordot(values[:members], scores, 1) + values[members:], axis=1)
        residuals = row_weights[:, None] * (np.exp(logs) - targets)
        pull = (values - prior) / variances
        loss = pull @ (values - prior) / 2 - row_weights @ (logs * targets).sum(axis=1)
        return loss, pull + np.concatenate([np.tensordot(scores, residuals), residuals.sum(axis=0)])

    bounds = [(0, None)] * members + [(None, None)] * classes
    values = minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    return values[:members], values[members:]
