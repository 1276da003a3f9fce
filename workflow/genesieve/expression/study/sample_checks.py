"""Find the samples that are unlike their group, or like another."""

import logging

import numpy as np
import pandas as pd

from genesieve.expression.design import Contrast, Design, indicators
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.inputs.source import listed
from genesieve.expression.linear.fit import fit_linear, residuals_of, without_covariates
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)

OUTLYING_NOISE = 1.9
_GENES = 4000
_VARIABLE_GENES = 1000
_REWEIGHTINGS = 2
_TELLING_T = 2
_SEPARATION = 4
_CLEAR_PLACE = 0.15
_FEWEST_SAMPLES = 3
_MOST_SWAPPED = 1 / 3


@one_blas_thread()
def check_samples(data: Prepared) -> pd.DataFrame:
    """Return for each sample its `noise`, whether that is `outlying`, and any group it `lies_with`.

    Warns of the samples that lie with another group.
    """
    samples, design = data.samples, data.samples.design
    noise = _relative_noise(data.logs[:: 1 + (len(data.values) - 1) // _GENES], design)
    t = np.nan_to_num(_t_statistics(data.logs, design))
    lies_with = np.full(len(samples.names), "", object)
    for index, contrast in enumerate(design.contrasts):
        if contrast.has_two_groups:
            telling = data.logs[np.argsort(-np.abs(t[:, index]))[:_GENES]]
            for sample in _swapped(without_covariates(telling, design, contrast), contrast):
                other = (contrast.side == -contrast.side[sample]).argmax()
                lies_with[sample] = samples.group_names[other]
    if named := [f"{s} with {g}" for s, g in zip(samples.names, lies_with, strict=True) if g]:
        logger.warning("check the labels of samples that lie with another group: %s", listed(named))
    return pd.DataFrame(
        {
            "sample": samples.names,
            "group": samples.group_names,
            "noise": noise,
            "outlying": (noise > OUTLYING_NOISE) & (lies_with == ""),
            "lies_with": lies_with,
        }
    )


@np.errstate(divide="ignore", invalid="ignore")
def _t_statistics(logs: np.ndarray, design: Design) -> np.ndarray:
    fit = fit_linear(logs, design)
    return fit.estimates / np.sqrt(fit.leverages * fit.variance[:, None])


@np.errstate(divide="ignore", invalid="ignore")
def _relative_noise(logs: np.ndarray, design: Design) -> np.ndarray:
    """Return the size of each sample's residuals over the median sample's.

    Noisy samples then count less in the fit and in each gene's spread, so they hide neither
    themselves nor each other.
    """
    x, weights = design.matrix, np.ones(logs.shape[1])
    for _ in range(_REWEIGHTINGS + 1):
        squares = np.nan_to_num(residuals_of(logs, design, weights)) ** 2
        # The variance that the fit leaves in each residual: the rows' squares in I - XB.
        b = np.linalg.solve(x.T * weights @ x, x.T * weights)
        left = 1 + ((x @ (b @ b.T) - 2 * b.T) * x).sum(axis=1)
        spread = squares @ weights
        spread += np.median(spread) / design.residual_df
        variance = (1 / spread) @ squares / (~np.isnan(logs)).sum(axis=0) / left
        variance[left < 1e-6] = np.nan  # the model fits a sample without a partner exactly
        variance /= np.nanmedian(variance)
        weights = 1 / np.fmax(variance, 1)
    return np.sqrt(variance)


def _swapped(logs: np.ndarray, contrast: Contrast) -> np.ndarray:
    """Return the few samples, if any, whose move to the other group sets the groups well apart."""
    chosen = np.flatnonzero(contrast.side)
    second, values = contrast.side[chosen] > 0, logs[:, chosen]
    values = values[~np.isnan(values).any(axis=1)]
    if min(second.sum(), (~second).sum()) < _FEWEST_SAMPLES or not len(values):
        return chosen[:0]
    is_astray = _places(values, second) < 0
    moved = second ^ is_astray
    if not 0 < is_astray.mean() <= _MOST_SWAPPED or min(moved.sum(), (~moved).sum()) < 2:
        return chosen[:0]
    place = _places(values, moved)
    typical = np.median(place)
    are_apart = 2 * typical > _SEPARATION * place.std(ddof=1) and typical > _CLEAR_PLACE
    return chosen[are_apart & is_astray & (place > typical / 2)]


@np.errstate(divide="ignore", invalid="ignore")
def _places(values: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return where each sample lies, from -0.5 at the other group's mean to 0.5 at its own's.

    It is placed by the genes that tell the groups apart without it.
    """
    own = second.astype(int)
    sums, sizes = values @ indicators(own), np.bincount(own)
    mates, others = sizes[own] - 1, sizes[1 - own]
    own_mean, other_mean = (sums[:, own] - values) / mates, sums[:, 1 - own] / others
    deviations = (values - sums[:, own] / sizes[own]) ** 2
    squares = deviations.sum(axis=1, keepdims=True)
    squares = squares + np.median(squares) - deviations * sizes[own] / mates
    gap, variance = own_mean - other_mean, squares / (len(own) - 1)
    squared_t = gap**2 / (variance * (1 / mates + 1 / others))
    weights = gap / variance * np.maximum(squared_t - _TELLING_T**2, 0)
    return (weights * (values - own_mean)).sum(axis=0) / (weights * gap).sum(axis=0) + 0.5


@one_blas_thread()
def with_components(checks: pd.DataFrame, data: Prepared) -> tuple[pd.DataFrame, dict[str, object]]:
    """Return the checks with two principal components and the sheet, and each one's share."""
    centred = np.nan_to_num(data.logs - np.nanmean(data.logs, axis=1, keepdims=True))
    top = centred[np.argsort(-np.einsum("ij,ij->i", centred, centred))[:_VARIABLE_GENES]]
    _, sizes, axes = np.linalg.svd(top, full_matrices=False)
    scores = axes[:2] * sizes[:2, None] * np.sign(axes[:2, :1]) / np.sqrt(len(top))
    table = checks.assign(pc1=scores[0], pc2=scores[1])
    shares = sizes**2 / np.sum(sizes**2)
    summary = {
        "samples_outlying": int(checks["outlying"].sum()),
        "samples_with_another_group": int((checks["lies_with"] != "").sum()),
        "pc1_share": shares[0],
        "pc2_share": shares[1],
    }
    return table.join(data.samples.sheet.drop(columns=table.columns, errors="ignore")), summary
