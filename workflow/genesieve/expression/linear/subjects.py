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
_BISECTIONS = 24


@one_blas_thread()
def subject_correlation(
    values: np.ndarray, design: Design, weights: np.ndarray | None = None
) -> float:
    """Return the correlation between a subject's samples, as limma's `duplicateCorrelation` does.

    It is a trimmed mean of the genes' REML estimates (Smyth, Michaud and Scott 2005). In a large
    study, evenly spaced genes stand for all.
    """
    members = indicators(design.subject)
    outside = members - design.matrix @ (design.matrix.T @ members)
    if not design.has_repeats or np.abs(outside).max() < 1e-8:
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
    for span in spans(len(genes), len(genes) if is_shared else _BLOCK_VALUES // members.size + 1):
        rows = genes[span]
        roots = observed[rows] * (1.0 if weights is None else np.sqrt(weights[rows]))
        scaled = np.nan_to_num(values[rows]) * roots
        parts = _components(scaled, roots[:1] if is_shared else roots, design.matrix, members)
        estimates.append(_most_likely(*parts, lowest))
    ordered = np.sort(np.arctanh(np.concatenate(estimates)))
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
def _most_likely(
    squares: np.ndarray, sizes: np.ndarray, df: np.ndarray, lowest: float
) -> np.ndarray:
    """Return each gene's REML correlation, by bisection of the profile likelihood's slope."""
    low, high = np.full((len(squares), 1), lowest), np.full((len(squares), 1), _HIGHEST)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        variance = 1 + middle * (sizes - 1)
        shares = squares / variance
        shares *= df.sum(axis=1, keepdims=True) / shares.sum(axis=1, keepdims=True)
        rises = ((shares - df) * (sizes - 1) / variance).sum(axis=1, keepdims=True) > 0
        low, high = np.where(rises, middle, low), np.where(rises, high, middle)
    return ((low + high) / 2)[:, 0]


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
