"""Tell numbers that stand for "missing" from measurements."""

import re

import numpy as np
from numpy.typing import NDArray

PLINK_MISSING = -9
_CUSTOMARY = re.compile(r"-1|-?9|-?(9{2,}(\.9+)?|9+[78]|8{2,}|7{2,})")
MAX_SHARE_OF_MINUS_ONE = 0.2  # more often than that, it is a level of a scale
MIN_LEVELS_OF_A_MEASUREMENT = 10


def could_be_minus_nine(others: NDArray[np.float64]) -> bool:
    """Return whether values lie around -9, and are rounded coarsely enough to hit it exactly."""
    return bool((abs(others - PLINK_MISSING) <= 1).any() and (others % 1 == 0).mean() > 0.005)


def suspected_code(values: NDArray[np.float64]) -> float | None:
    """Return a value that seems to stand for "missing", or None.

    A customary code, such as -999 or 99, is suspect if it lies far from the other values or is
    negative while they are not. Any other number must be repeated, and lie further from the others
    than these are spread.
    """
    levels, counts = np.unique(values, return_counts=True)
    is_customary = np.zeros(len(levels), bool)
    for end in {*range(len(levels))[:5], *range(len(levels))[-5:]}:
        is_level = levels[end] == -1 and counts[end] > MAX_SHARE_OF_MINUS_ONE * len(values)
        is_customary[end] = bool(_CUSTOMARY.fullmatch(f"{levels[end]:.12g}")) and not is_level
    others = levels[~is_customary]
    if not len(others):
        return None
    for code, count in zip(levels[is_customary], counts[is_customary], strict=True):
        is_pile = count > 2 and abs(code) > 9
        if (
            _distance(code, others) > np.ptp(others) / (4 if is_pile else 1)
            or code < 0 <= others[0]
        ):
            return float(code)
    if len(levels) > MIN_LEVELS_OF_A_MEASUREMENT:
        for end, rest in ((0, levels[1:]), (-1, levels[:-1])):
            if counts[end] > 1 and _distance(levels[end], rest) > np.ptp(rest):
                return float(levels[end])
    return None


def _distance(value: float, ascending: NDArray[np.float64]) -> float:
    return float(max(ascending[0] - value, value - ascending[-1]))
