"""Tail probabilities of a score that is far from normal, as with few cases and a rare allele.

The score is a weighted sum of independent responses, so its cumulant generating function K(t) is
known, and the saddlepoint approximation follows from it (Dey et al. 2017; Zhou et al. 2018).

One formula serves every family. A response of mean m and variance (1 + e) m has
``K(t) = -(m / e) ln(1 - e (exp(t) - 1))``: Bernoulli's for e = -m, Poisson's as e goes to 0, and
the negative binomial's above. With t in place of exp(t) - 1, and variance e m, it is the gamma's.
"""

import math

import numpy as np

from genesieve.accelerate import kernel

MAX_STEPS = 60


@kernel
def _cumulants(
    t: float, x: np.ndarray, means: np.ndarray, excesses: np.ndarray, is_discrete: bool
) -> tuple[float, float, float]:
    """Return K and its first two derivatives for the sum of x (y - mean); infinite past a pole."""
    value = slope = curvature = 0.0
    for i in range(len(x)):
        tilt, excess = t * x[i], excesses[i]
        growth = math.exp(min(tilt, 300.0)) if is_discrete else 1.0
        rest = 1 - excess * (growth - 1 if is_discrete else tilt)
        if rest <= 0:
            return math.inf, math.inf, math.inf
        mean = means[i] * growth / rest
        value -= means[i] * (math.log(rest) / excess + tilt)
        slope += x[i] * (mean - means[i])
        curvature += x[i] ** 2 * mean * (is_discrete + excess) / rest
    return value, slope, curvature


@kernel
def upper_tail(
    score: float, x: np.ndarray, means: np.ndarray, excesses: np.ndarray, is_discrete: bool
) -> tuple[float, float]:
    """Return the normal deviate with the upper tail of a positive `score`, and its saddlepoint.

    The deviate is Barndorff-Nielsen's r*. It is infinite if no outcome gives so high a score.
    """
    low, high, t, longest = 0.0, math.inf, 0.0, 2 / np.abs(x).max()
    value, slope, curvature = _cumulants(t, x, means, excesses, is_discrete)
    for _ in range(MAX_STEPS):
        low, high = (t, high) if slope < score else (low, t)
        step = min((score - slope) / curvature, t + longest)
        if abs(step) < 1e-4 * t:
            root = math.sqrt(2 * (t * score - value))
            return root + math.log(t * math.sqrt(curvature) / root) / root, t
        t = t + step if low < t + step < high else (low + high) / 2
        if not t < 1000 * longest:
            break
        value, slope, curvature = _cumulants(t, x, means, excesses, is_discrete)
    return math.inf, t
