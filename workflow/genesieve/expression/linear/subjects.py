"""Several samples of one subject: their correlation, and the design of their means."""

from dataclasses import replace

import numpy as np

from genesieve.expression.design import ConfoundedError, Design, indicators
from genesieve.threads import one_blas_thread, spans

_TRIM = 0.15
_HIGHEST = 0.99
_MOST_GENES = 25_000
_MOST_OPERATIONS = 2e10
_BLOCK_VALUES = 2**20
_MOST_STEPS = 21
_TOLERANCE = 1e-6


@one_blas_thread()
def subject_correlation(
    values: np.ndarray, design: Design, weights: np.ndarray | None = None
) -> float:
    """Return the correlation between a subject's samples, as limma's `duplicateCorrelation` does.

    It is a trimmed mean of the genes' REML estimates (Smyth, Michaud and Scott 2005). In a large
    study, evenly spaced genes stand for all.
    """
    if not design.has_repeats:
        return 0.0
    members = indicators(design.subject)
    outside = members - design.matrix @ (design.matrix.T @ members)
    if np.abs(outside).max() < 1e-8:  # the design fits each subject already
        return 0.0
    observed = ~np.isnan(values)
    is_shared = weights is None and observed.all()
    most = _MOST_GENES if is_shared else min(_MOST_GENES, _MOST_OPERATIONS // len(members) ** 3)
    genes = np.flatnonzero(observed.sum(axis=1) > design.matrix.shape[1] + 2)
    if not len(genes):
        return 0.0
    genes = genes[:: 1 + (len(genes) - 1) // max(int(most), 200)]
    lowest = 1 / (1 - members.sum(axis=0).max()) + 0.01
    estimates = []
    for span in spans(
        len(genes), _BLOCK_VALUES // (len(members) if is_shared else members.size) + 1
    ):
        rows = genes[span]
        roots = observed[rows] * (1.0 if weights is None else np.sqrt(weights[rows]))
        scaled = np.nan_to_num(values[rows]) * roots
        parts = _components(scaled, roots[:1] if is_shared else roots, design.matrix, members)
        estimates.append(np.clip(_correlations(*parts), lowest, _HIGHEST))
    ordered = np.sort(np.arctanh(np.concatenate(estimates)))
    ordered = ordered[~np.isnan(ordered)]
    cut = int(_TRIM * len(ordered))
    return float(np.tanh(ordered[cut : len(ordered) - cut].mean()))


def _components(
    scaled: np.ndarray, roots: np.ndarray, matrix: np.ndarray, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split each gene's residuals into independent parts of variance ``1 - rho + rho * size``.

    Returns the parts' sums of squares, sizes and degrees of freedom, each (genes, subjects + 1).
    """
    basis, singular, _ = np.linalg.svd(roots[:, :, None] * matrix, full_matrices=False)
    is_used = singular > 1e-8 * singular[:, :1]
    basis *= is_used[:, None]
    subjects = (roots > 0)[:, :, None] * members
    subjects -= basis @ (basis.mT @ subjects)
    sizes, axes = np.linalg.eigh(subjects.mT @ subjects)
    df = sizes > 1e-8
    residuals = scaled[:, None] - scaled[:, None] @ basis @ basis.mT
    squares = df * (residuals @ (subjects @ axes))[:, 0] ** 2 / np.maximum(sizes, 1e-8)
    rest = np.maximum((residuals[:, 0] ** 2).sum(axis=1) - squares.sum(axis=1), 0)
    rest_df = (roots > 0).sum(axis=1) - is_used.sum(axis=1) - df.sum(axis=1)
    return (
        np.column_stack([squares, rest]),
        np.pad(sizes * df, ((0, 0), (0, 1))),
        np.column_stack([df, rest_df]),
    )


@np.errstate(divide="ignore", invalid="ignore")
def _correlations(squares: np.ndarray, sizes: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Return each gene's REML correlation, by Fisher scoring with Levenberg's damping.

    The likelihood can have two peaks, or none within bounds. So the start, the damping and the end
    are those of limma's statmod, without which the consensus would differ in its third digit.
    """
    sizes, df = (np.broadcast_to(part, squares.shape) for part in (sizes, df))
    x = np.stack([df > 0, sizes], axis=1)

    def fitted(components: np.ndarray, genes: np.ndarray | slice) -> np.ndarray:
        return np.where(df[genes] > 0, (components[:, None] @ x[genes])[:, 0], np.nan)

    def deviance(variance: np.ndarray, genes: np.ndarray) -> np.ndarray:
        total = np.nansum(squares[genes] / variance + df[genes] * np.log(variance), axis=1)
        return np.where((variance <= 0).any(axis=1), np.inf, total)

    components = (np.linalg.pinv(x * df[:, None] @ x.mT) @ (x @ squares[:, :, None]))[:, :, 0]
    is_negative = (fitted(components, slice(None)) < 0).any(axis=1)
    components[is_negative] = np.outer(squares.sum(axis=1) / df.sum(axis=1), [1, 0])[is_negative]

    genes = np.flatnonzero(squares.any(axis=1))
    damping, steps, was_damped = np.zeros((3, len(squares)))
    while len(genes):
        variance = fitted(components[genes], genes)
        spread = np.fmax(variance**2, np.nanmax(variance**2, axis=1, keepdims=True) / 1000)
        information = x[genes] * (df[genes] / spread)[:, None] @ x[genes].mT
        score = (
            x[genes] @ (np.nan_to_num(squares[genes] - df[genes] * variance) / spread)[..., None]
        )
        size = np.trace(information, axis1=1, axis2=2)
        damping[genes] = np.where(damping[genes] > 0, damping[genes], size / 4)
        step = np.linalg.solve(information + damping[genes, None, None] * np.eye(2), score)[..., 0]

        trial = components[genes] + step
        is_better = deviance(fitted(trial, genes), genes) <= deviance(variance, genes)
        components[genes[is_better]] = trial[is_better]
        steps[genes] += is_better
        damping[genes] *= np.where(is_better, np.where(was_damped[genes], 1, 0.1), 2)
        was_damped[genes] = ~is_better
        has_arrived = is_better & ((score[..., 0] * step).sum(axis=1) < _TOLERANCE)
        genes = genes[~has_arrived & (steps[genes] < _MOST_STEPS) & (damping[genes] < 1e15 * size)]
    return components[:, 1] / components.sum(axis=1)


def lies_between_subjects(design: Design) -> bool:
    """Return whether a contrast compares some subjects with others, and none with itself."""
    try:
        design.with_columns(indicators(design.subject))
    except ConfoundedError:
        return True
    return False


@np.errstate(invalid="ignore")
def subject_means(values: np.ndarray, design: Design) -> tuple[np.ndarray, Design]:
    """Return the (genes, subjects) means, and the design with one row for each subject."""
    members = indicators(design.subject)
    first = members.argmax(axis=0)
    averaged = Design(
        members.T @ design.matrix / members.sum(axis=0)[:, None],
        [replace(contrast, side=contrast.side[first]) for contrast in design.contrasts],
        design.group[first],
        design.block[first],
        np.arange(len(first)),
    )
    means = np.nan_to_num(values) @ members / (~np.isnan(values) @ members)
    return means, averaged.with_columns(np.empty((len(first), 0)))
