"""Recognise whether a matrix holds counts, intensities or logs, and what its zeros mean."""

from enum import StrEnum

import numpy as np

from genesieve.errors import InputError

# No instrument reports 2^40, and hardly any unlogged matrix stays below 40.
_LARGEST_LOG = 40
# If nothing lies between 0 and this, values are not counts and a zero means "not measured".
_DETECTION_GAP = 100
_FLOOR_SHARE = 0.01
_FEWEST_TIES = 5
_STRAY_SHARE = 0.001

LOG_NAMES = {2: "log2", np.e: "ln", 10: "log10"}


class Scale(StrEnum):
    COUNTS = "counts"
    INTENSITIES = "intensities"
    LOGS = "logs"


def check_samples(values: np.ndarray, names: list[str]) -> None:
    """Refuse an empty sample, and a mixture of logged and unlogged samples."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if (empty := ~(highest > lowest)).any():
        raise InputError(f"sample {names[empty.argmax()]!r} is empty, or the same for every gene")
    if highest.min() <= _LARGEST_LOG and highest.max() > _LARGEST_LOG**2:
        raise InputError(
            f"sample {names[highest.argmin()]!r} reaches only {highest.min():.3g}, but "
            f"{names[highest.argmax()]!r} reaches {highest.max():.3g}: they are on different "
            "scales, or one of them failed"
        )


def _smallest_positive(values: np.ndarray) -> float:
    return float(values.min(where=values > 0, initial=np.inf))


def _look_like_counts(values: np.ndarray) -> bool:
    """Counts start near zero and are whole; so are many of Salmon's and RSEM's estimates."""
    positive = values[values > 0]
    whole = np.mean(np.floor(positive) == positive)
    is_estimated = whole > 0.25 and (values == 0).any() and positive.max() > _LARGEST_LOG
    return bool((whole == 1 or is_estimated) and positive.min() <= _DETECTION_GAP)


def base_of_logged_counts(values: np.ndarray) -> float | None:
    """Spot log(count + 1), in which no offset can undo a difference in depth at low counts."""
    if values.min() != 0 or values.max() > _LARGEST_LOG:
        return None
    for base in LOG_NAMES:
        small = base ** values[(values > 0) & (values <= np.log(16) / np.log(base))]
        if len(np.unique(np.round(small))) > 10 and np.abs(small - np.round(small)).max() < 0.06:
            return base
    return None


def total_of_shares(values: np.ndarray) -> int | None:
    """Spot proportions and percentages, which are small like logs, by their samples' sums."""
    if not 0 <= np.nanmin(values) <= np.nanmax(values) <= _LARGEST_LOG:
        return None
    sums = np.nansum(values, axis=0)
    return next((total for total in (1, 100) if np.allclose(sums, total, rtol=0.01)), None)


def stray_among_logs(values: np.ndarray) -> int | None:
    """Return a gene far above all others, if those could be logs: a slip, or a row of sums."""
    highest = np.fmax.reduce(values, axis=1)
    strays = highest > _LARGEST_LOG
    is_rare = 0 < strays.sum() <= max(1, _STRAY_SHARE * len(values))
    return int(strays.argmax()) if is_rare else None


def recognise_scale(values: np.ndarray, *, log2: bool | None, counts: bool | None) -> Scale:
    """Decide from the values, unless the settings do; refuse settings that contradict them."""
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if counts is None:
        may_be_logs = log2 is False and highest <= _LARGEST_LOG
        counts = not may_be_logs and lowest >= 0 and _look_like_counts(values)
    if counts:
        if lowest < 0 or np.isnan(values).any():
            raise InputError(
                "counts can be neither negative nor missing; write 0 for no reads, or set "
                "`counts: false` if these are not counts"
            )
        return Scale.COUNTS
    if highest <= _LARGEST_LOG and not (log2 and 0 <= lowest < highest <= 1):
        if log2:
            raise InputError(
                f"`log2: true` would take logs, but values from {lowest:.3g} to {highest:.3g} "
                "are logs already; remove the setting"
            )
        return Scale.LOGS
    if np.mean(values < 0) > 0.25:
        if log2 is False:
            return Scale.LOGS
        raise InputError(
            "over a quarter of the values are negative; set `log2: false` to keep them"
        )
    return Scale.INTENSITIES


def without_negatives(values: np.ndarray) -> tuple[np.ndarray, dict[str, object]]:
    """Make intensities fit for taking logs, and say what that took."""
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


def common_floor(values: np.ndarray) -> float | None:
    """Return the lowest value if many share it: the zeros of TPM, or an array's detection limit."""
    lowest = float(np.nanmin(values))
    return lowest if np.mean(values == lowest) > _FLOOR_SHARE else None


def highest_floor(values: np.ndarray) -> float | None:
    """As `common_floor`, but scaling may have given each sample its own, as in voom's log CPM."""
    lowest = np.fmin.reduce(values)
    ties = (values == lowest).sum(axis=0)
    has_floor = ties > max(_FLOOR_SHARE * len(values), _FEWEST_TIES)
    return float(lowest[has_floor].max()) if has_floor.mean() > 0.5 else common_floor(values)
