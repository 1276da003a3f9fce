"""Find the samples that are unlike their group, or like another."""

import logging

import numpy as np
import pandas as pd

from genesieve.expression.design import Contrast, Design
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.inputs.source import listed
from genesieve.expression.linear.fit import residuals_of, without_covariates
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)

OUTLYING_NOISE = 1.9
_GENES = 4000
_VARIABLE_GENES = 1000
_REWEIGHTINGS = 2
_TELLING_T = 2
_SEPARATION = 4
_FAR_SIDE = 0.25
_MOST_SWAPPED = 0.25


@one_blas_thread()
def check_samples(data: Prepared) -> pd.DataFrame:
    """Return for each sample its `noise`, whether that is `outlying`, and any group it `lies_with`.

    Warns of the samples that lie with another group.
    """
    samples, design = data.samples, data.samples.design
    logs = data.logs[:: 1 + (len(data.values) - 1) // _GENES]
    noise, lies_with = _relative_noise(logs, design), np.full(len(samples.names), "", object)
    for contrast in design.contrasts:
        if contrast.has_two_groups:
            for sample in _swapped(without_covariates(logs, design, contrast), contrast):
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
def _relative_noise(logs: np.ndarray, design: Design) -> np.ndarray:
    """Return the size of each sample's residuals over the median sample's.

    Noisy samples then count less in the fit and in each gene's spread, so they hide neither
    themselves nor each other.
    """
    weights = np.ones(logs.shape[1])
    for _ in range(_REWEIGHTINGS + 1):
        squares = np.nan_to_num(residuals_of(logs, design, weights)) ** 2
        hat = design.matrix @ np.linalg.pinv(design.matrix * np.sqrt(weights)[:, None])
        left = ((np.eye(len(hat)) - hat * np.sqrt(weights)) ** 2).sum(axis=1)
        spread = squares @ weights
        spread += np.median(spread) / design.residual_df
        variance = (1 / spread) @ squares / (~np.isnan(logs)).sum(axis=0) / left
        variance[left < 1e-6] = np.nan  # the model fits a sample without a partner exactly
        variance /= np.nanmedian(variance)
        weights = 1 / np.fmax(variance, 1)
    return np.sqrt(variance)


@np.errstate(divide="ignore", invalid="ignore")
def _swapped(logs: np.ndarray, contrast: Contrast) -> np.ndarray:
    """Return the few samples, if any, that lie amid the other of two groups which are well apart.

    Each sample is placed by the genes that tell the groups apart without it.
    """
    chosen = np.flatnonzero(contrast.side)
    side, values = contrast.side[chosen], logs[:, chosen]
    values = values[~np.isnan(values).any(axis=1)]
    if min((side > 0).sum(), (side < 0).sum()) < 3 or not len(values):
        return chosen[:0]
    is_same = side[:, None] == side
    mates, others = is_same.sum(axis=0) - 1, (~is_same).sum(axis=0)
    own_mean = (values @ is_same - values) / mates
    other_mean = values @ ~is_same / others
    deviations = (values - own_mean) * mates / (mates + 1)
    squares = (deviations**2).sum(axis=1, keepdims=True) - deviations**2 * (mates + 1) / mates
    variance = (squares + np.median(squares)) / (len(side) - 1)
    gap = own_mean - other_mean
    weights = gap / variance * (gap**2 > _TELLING_T**2 * variance * (1 / mates + 1 / others))
    # From -0.5 at the other group's mean to 0.5 at the mean of the sample's own.
    place = (weights * (values - (own_mean + other_mean) / 2)).sum(axis=0) / (weights * gap).sum(0)

    is_astray = place < 0
    if np.isnan(place).any() or not 0 < is_astray.mean() <= _MOST_SWAPPED:
        return chosen[:0]
    usual = place[~is_astray]
    is_clear = 2 * np.median(usual) > _SEPARATION * usual.std(ddof=1)
    return chosen[is_clear & (place < -2 * _FAR_SIDE * np.median(usual))]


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
