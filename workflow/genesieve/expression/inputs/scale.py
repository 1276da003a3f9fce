"""Recognise whether a matrix holds counts, intensities or logs, and what its zeros mean."""

from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.settings import Preparation

# No instrument reports 2^40, and hardly any unlogged matrix stays below 40.
_LARGEST_LOG = 40
# Some gene of every real experiment passes 2^10, so smaller logs may be of another base.
_SMALLEST_TOP_LOG2 = 10
# If nothing lies between 0 and this, values are not counts and a zero means "not measured".
_DETECTION_GAP = 100
_FLOOR_SHARE = 0.01
_FEWEST_TIES = 5
_STRAY_SHARE = 0.001

_BASES = {"log2": 2, "ln": np.e, "log10": 10}


class Scale(StrEnum):
    COUNTS = "counts"
    INTENSITIES = "intensities"
    LOGS = "logs"


class Reading(NamedTuple):
    """Values as counts, intensities or log2, and what the file was taken to hold."""

    values: np.ndarray
    scale: Scale
    description: str


def check_samples(values: np.ndarray, names: list[str]) -> None:
    """Refuse an empty sample, a copy of one, and a mixture of logged and unlogged samples."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if (empty := ~(highest > lowest)).any():
        raise InputError(f"sample {names[empty.argmax()]!r} is empty, or the same for every gene")
    fingerprints = np.sqrt(np.arange(1, len(values) + 1)) @ np.where(np.isnan(values), 0, values)
    for a, b in pairwise(np.argsort(fingerprints, kind="stable")):
        is_suspect = np.isclose(fingerprints[a], fingerprints[b], rtol=1e-12)
        if is_suspect and np.array_equal(values[:, a], values[:, b], equal_nan=True):
            raise InputError(
                f"samples {names[a]!r} and {names[b]!r} have the same values, so one is a copy; "
                "take it off the sheet"
            )
    if highest.min() <= _LARGEST_LOG and highest.max() > _LARGEST_LOG**2:
        raise InputError(
            f"sample {names[highest.argmin()]!r} reaches only {highest.min():.3g}, but "
            f"{names[highest.argmax()]!r} reaches {highest.max():.3g}: they are on different "
            "scales, or one of them failed"
        )


def _smallest_positive(values: np.ndarray) -> float:
    return float(values.min(where=values > 0, initial=np.inf))


def read_scale(
    values: np.ndarray, genes: pd.Series, settings: Preparation, *, holds_counts: bool
) -> Reading:
    """Return the scale that the settings name, or else the one that the values make plain."""
    if settings.scale in _BASES:
        return Reading(values * np.log2(_BASES[settings.scale]), Scale.LOGS, settings.scale)
    if settings.scale == "intensities":
        return _intensities(values)
    may_be_counts = settings.counts is not False
    if settings.scale == "counts" or settings.counts or (holds_counts and may_be_counts):
        return _counts(values)
    is_small = np.nanmax(values) <= _LARGEST_LOG
    if settings.log2 is False and (is_small or _are_often_negative(values)):
        return Reading(values, Scale.LOGS, "log2")
    if may_be_counts and np.nanmin(values) >= 0:
        if _look_like_counts(values):
            return _counts(values)
        if settings.log2 is None and (hidden := _logged_counts(values) or _scaled_counts(values)):
            return hidden
    if settings.log2 is not None:
        return _intensities(values)
    if total := _total_of_shares(values):
        return Reading(values / total, Scale.INTENSITIES, "shares of each sample's total")
    if is_small:
        _refuse_doubtful_logs(values)
        return Reading(values, Scale.LOGS, "log2")
    _refuse_stray_among_logs(values, genes)
    return _intensities(values)


def _counts(values: np.ndarray) -> Reading:
    if not values.min() >= 0:
        raise InputError(
            "counts can be neither negative nor missing; write 0 for no reads, or set "
            "`scale: intensities` if these are not counts"
        )
    return Reading(values, Scale.COUNTS, "counts")


def _intensities(values: np.ndarray) -> Reading:
    if _are_often_negative(values):
        raise InputError(
            "over a quarter of the values are negative, so they have no logs; set `scale: log2` "
            "to analyse them as they are"
        )
    return Reading(values, Scale.INTENSITIES, "intensities")


def _are_often_negative(values: np.ndarray) -> bool:
    return bool(np.mean(values < 0) > 0.25)


def _look_like_counts(values: np.ndarray) -> bool:
    """Counts start near zero and are whole; so are many of Salmon's and RSEM's estimates."""
    positive = values[values > 0]
    whole = np.mean(np.floor(positive) == positive)
    is_estimated = whole > 0.25 and (values == 0).any() and positive.max() > _LARGEST_LOG
    return bool((whole == 1 or is_estimated) and positive.min() <= _DETECTION_GAP)


def _are_small_counts(values: np.ndarray, fewest_distinct: int) -> bool:
    whole = np.round(values)
    return len(np.unique(whole)) >= fewest_distinct and np.abs(values - whole).max() < 0.06


def _logged_counts(values: np.ndarray) -> Reading | None:
    """Undo log(count + 1), in which no offset can remove a difference in depth at low counts."""
    if values.min() != 0 or values.max() > _LARGEST_LOG:
        return None
    for name, base in _BASES.items():
        if _are_small_counts(
            base ** values[(values > 0) & (values <= np.log(16) / np.log(base))], 11
        ):
            return Reading(np.round(base**values - 1), Scale.COUNTS, f"{name}(counts + 1)")
    return None


def _scaled_counts(values: np.ndarray) -> Reading | None:
    """Undo a factor for each sample, as in CPM: the smallest value then stands for one read."""
    units = values.min(axis=0, where=values > 0, initial=np.inf)
    if values.min() != 0 or np.ptp(units) == 0:  # a unit that all share is the last printed digit
        return None
    counts = values / units
    if all(_are_small_counts(column[(column > 0) & (column < 10.5)], 5) for column in counts.T):
        return Reading(np.round(counts), Scale.COUNTS, "counts times a factor for each sample")
    return None


def _total_of_shares(values: np.ndarray) -> int | None:
    """Spot proportions and percentages, which are small like logs, by their samples' sums."""
    if not 0 <= np.nanmin(values) <= np.nanmax(values) <= _LARGEST_LOG:
        return None
    sums = np.nansum(values, axis=0)
    return next((total for total in (1, 100) if np.allclose(sums, total, rtol=0.01)), None)


def _refuse_doubtful_logs(values: np.ndarray) -> None:
    """Small values that are never negative may be unlogged levels, or logs of another base."""
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if lowest < 0:
        return
    if _spread_follows_level(values):
        cause = "are as small as logs, but their spread grows with their level as if unlogged"
    elif highest < _SMALLEST_TOP_LOG2:
        cause = "are too small to be sure that they are logs to base 2"
    else:
        return
    raise InputError(
        f"values from {lowest:.3g} to {highest:.3g} {cause}; set `scale` to intensities, log2, ln "
        "or log10"
    )


def _spread_follows_level(values: np.ndarray) -> bool:
    """Return whether the brightest genes vary in proportion to their level, which logs do not."""
    rows = values[~np.isnan(values).all(axis=1)]
    rows = rows[np.nanmin(rows, axis=1) > np.nanmin(rows)]  # a floor lessens the spread
    if len(rows) < 30:
        return False
    level, spread = np.nanmean(rows, axis=1), np.nanstd(rows, axis=1)
    middle, top = np.array_split(np.argsort(level)[len(level) // 2 :], [4 * len(level) // 10])
    brighter, wider = (np.median(part[top]) / np.median(part[middle]) for part in (level, spread))
    return bool(brighter > 1.7 and wider > 0.5 + brighter / 2)


def _refuse_stray_among_logs(values: np.ndarray, genes: pd.Series) -> None:
    """A gene far above all others, if those could be logs, is a slip or a row of sums."""
    highest = np.fmax.reduce(values, axis=1)
    strays = np.flatnonzero(highest > _LARGEST_LOG)
    if len(strays) <= max(1, _STRAY_SHARE * len(values)):
        raise InputError(
            f"the values look like logs, but gene {genes.iloc[strays[0]]!r} reaches "
            f"{highest[strays[0]]:.4g}; correct it, or set `scale: intensities` if they are not"
        )


def without_negatives(values: np.ndarray) -> tuple[np.ndarray, dict[str, object]]:
    """Return intensities that are fit for taking logs, and the counts of what that took."""
    zeros, negatives = values == 0, values < 0
    if zeros.any() and not negatives.any() and _smallest_positive(values) > _DETECTION_GAP:
        return np.where(zeros, np.nan, values), {"zeros_read_as_missing": int(zeros.sum())}
    floored = np.maximum(values, 0)
    return floored, {
        "negative_values_set_to_zero": int(negatives.sum()),
        "pseudocount": pseudocount(floored),
    }


def pseudocount(values: np.ndarray) -> float:
    """Return 0 if there is no zero to take the log of; otherwise 1, or less for fractions."""
    if not (values == 0).any():
        return 0.0
    return 1.0 if np.nanmax(values) > 1 else _smallest_positive(values)


def sample_floors(values: np.ndarray) -> np.ndarray:
    """Return each sample's detection limit, or -inf: its lowest value, if many values share that.

    Such are the zeros of TPM, an array's threshold, and each sample's lowest log CPM.
    """
    lowest = np.fmin.reduce(values)
    has_floor = (values == lowest).sum(axis=0) > max(_FLOOR_SHARE * len(values), _FEWEST_TIES)
    if has_floor.mean() > 0.5:
        return np.where(has_floor, lowest, -np.inf)
    is_shared = np.mean(values == lowest.min()) > _FLOOR_SHARE
    return np.full(len(lowest), lowest.min() if is_shared else -np.inf)
