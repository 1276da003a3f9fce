"""Multinomial logistic regression with a standard normal prior, by conjugate gradients."""

import numpy as np
from scipy.special import softmax

from genesieve.literature.best.design import Design, Floats

PRIOR_ROWS_PER_CLASS = 0.5
INTERCEPT_SCALE = 0.3
"""The prior standard deviation of the intercepts, around the classes' log frequencies."""


def fit_logistic(
    design: Design,
    targets: Floats,
    row_weights: Floats,
    *,
    steps: int,
    coupling: Floats | None = None,
) -> tuple[Floats, Floats, Floats]:
    """Minimise the weighted log loss plus half the squared length of the weights.

    Polak-Ribière directions, with a line search that works on the scores alone, so that a step
    costs two sparse products. Columns are centred implicitly: words that every paper uses would
    otherwise make one direction far stiffer than the rest.

    Parameters
    ----------
    targets
        (rows, classes), one-hot.
    row_weights
        (rows,). A row of weight zero is held out: it gets scores, and its target has no effect.
    coupling
        (classes, classes), the symmetric root of the prior covariance between classes.

    Returns
    -------
    The weights (width, classes), the intercepts (classes,) and the rows' scores (rows, classes).
    """
    n_classes = targets.shape[1]
    coupling = np.eye(n_classes, dtype=np.float32) if coupling is None else coupling
    shares = row_weights / row_weights.sum()
    mean_scores = np.log(row_weights @ targets + PRIOR_ROWS_PER_CLASS)
    scores = np.tile(mean_scores, (len(targets), 1))
    # The last row moves the intercepts.
    weights: Floats = np.zeros((design.width + 1, n_classes), np.float32)
    direction: Floats = np.zeros_like(weights)
    previous = direction
    previous_length = np.inf

    for _ in range(steps):
        residuals = (row_weights[:, None] * (softmax(scores, axis=1) - targets)) @ coupling
        total = residuals.sum(axis=0)
        gradient: Floats = weights.copy()
        gradient[:-1] += design.transposed_times(residuals - np.outer(shares, total))
        gradient[-1] += INTERCEPT_SCALE * total
        length = float(np.vdot(gradient, gradient))
        if length < 1e-6:
            break
        momentum = max(0.0, (length - float(np.vdot(gradient, previous))) / previous_length)
        direction = momentum * direction - gradient
        previous, previous_length = gradient, length

        change = design.times(direction[:-1])
        change = (change - shares @ change + INTERCEPT_SCALE * direction[-1]) @ coupling
        step = _line_search(scores, change, targets, row_weights, weights, direction)
        weights += step * direction
        scores += step * change

    slopes = weights[:-1] @ coupling
    intercepts = shares @ (scores - design.times(slopes))
    return slopes, intercepts, scores


def _line_search(
    scores: Floats,
    change: Floats,
    targets: Floats,
    row_weights: Floats,
    weights: Floats,
    direction: Floats,
) -> float:
    """Newton's method on the step length, kept inside a bracket of the minimum."""
    along, length = float(np.vdot(weights, direction)), float(np.vdot(direction, direction))
    observed = (targets * change).sum(axis=1)
    step, low, high = 0.0, -np.inf, np.inf
    for _ in range(20):
        moved = softmax(scores + step * change, axis=1) * change
        expected = moved.sum(axis=1)
        slope = float(row_weights @ (expected - observed)) + along + step * length
        curvature = float(row_weights @ ((moved * change).sum(axis=1) - expected**2)) + length
        low, high = (step, high) if slope < 0 else (low, step)
        update = -slope / curvature
        if abs(update) <= 0.2 * abs(step):
            return step + update
        step = step + update if low < step + update < high else (low + high) / 2
    return step
