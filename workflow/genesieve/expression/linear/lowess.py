"""Cleveland's (1979) robust smoother, with the conventions of R's `lowess`."""

import numpy as np

_ROBUST_STEPS = 3
_ANCHOR_SPACING = 0.01
_EDGE = 0.001


def lowess(x: np.ndarray, y: np.ndarray, *, span: float) -> tuple[np.ndarray, np.ndarray]:
    """Return points of the smooth curve, between which it is straight.

    Each is a line fitted to the nearest share `span` of the data.
    """
    order = np.argsort(x)
    x, y = x[order], y[order]
    anchors, nearest = _anchors(x), max(2, int(span * len(x) + 1e-7))
    trust = np.ones(len(x))
    for _ in range(_ROBUST_STEPS + 1):
        curve = np.array([_local_line(x - anchor, y, trust, nearest) for anchor in anchors])
        errors = np.abs(y - np.interp(x, anchors, curve))
        trust = _taper(errors, 6 * np.median(errors), power=2)
    return anchors, curve


def _anchors(x: np.ndarray) -> np.ndarray:
    anchors, spacing = [x[0]], _ANCHOR_SPACING * (x[-1] - x[0])
    while anchors[-1] < x[-1]:
        beyond, out_of_reach = x.searchsorted([anchors[-1], anchors[-1] + spacing], "right")
        anchors.append(x[max(beyond, out_of_reach - 1)])
    return np.array(anchors)


def _local_line(offsets: np.ndarray, y: np.ndarray, trust: np.ndarray, nearest: int) -> float:
    distances = np.abs(offsets)
    weights = trust * _taper(distances, np.partition(distances, nearest - 1)[nearest - 1], power=3)
    weights /= weights.sum()
    centre = weights @ offsets
    spread = weights @ (offsets - centre) ** 2
    if np.sqrt(spread) > _EDGE * (offsets[-1] - offsets[0]):
        weights *= 1 - centre * (offsets - centre) / spread
    return float(weights @ y)


def _taper(distances: np.ndarray, reach: float, *, power: int) -> np.ndarray:
    shares = distances / max(reach, 1e-30)
    return np.select([shares <= _EDGE, shares <= 1 - _EDGE], [1.0, (1 - shares**power) ** power])
