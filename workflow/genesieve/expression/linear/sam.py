"""SAM's relative difference (Tusher, Tibshirani and Chu 2001)."""

import numpy as np

from genesieve.expression.linear.fit import GroupFit

_SAM_SEARCH_GENES = 500


def sam_d(fit: GroupFit) -> np.ndarray:
    """Return each gene's d, with the offset s0 that the samr package would choose."""
    error = fit.standard_error
    usable = np.isfinite(error)
    return fit.difference / (error + _sam_offset(fit.difference[usable], error[usable]))


@np.errstate(divide="ignore", invalid="ignore")
def _sam_offset(difference: np.ndarray, error: np.ndarray) -> float:
    """Choose the offset under which the spread of d depends least on the standard error."""
    if len(error) < _SAM_SEARCH_GENES:
        return float(np.quantile(error, 0.05))
    shares = np.linspace(0, 1, 21)
    offsets = np.quantile(error, shares) * (shares > 0)
    order = np.argsort(error)
    difference, error = difference[order], error[order]
    edges = np.quantile(error, np.arange(1, 101) * 0.01)
    ends = np.unique(np.searchsorted(error, edges, side="right"))
    sizes = np.diff(ends, prepend=0)
    spreads = []
    for size in np.unique(sizes):
        bins = ends[sizes == size, None] - size + np.arange(size)
        d = difference[bins] / (error[bins] + offsets[:, None, None])
        spreads.append(np.median(np.abs(d - np.median(d, axis=2, keepdims=True)), axis=2))
    spread = np.hstack(spreads)
    variation = np.nan_to_num(spread.std(axis=1) / spread.mean(axis=1), nan=np.inf)
    return float(
        np.quantile(error[error > 0] if error.any() else error, shares[variation.argmin()])
    )
