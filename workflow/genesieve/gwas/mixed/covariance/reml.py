"""Heritability by restricted maximum likelihood (REML)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from genesieve.gwas.mixed.covariance.linear import LinearModel

MAX_HERITABILITY = 0.99
# Beyond this variance of the log odds, cases are all but separated and the estimate runs away.
MAX_BINARY_RATIO = 10.0
GRID = 12  # heritabilities tried first, since the likelihood can have two peaks
FLAT = 1e-3  # a fall of the deviance that rounding could cause
STEP = 1e-3  # of heritability, for the likelihood's curvature

# For a ratio of variances: y'Py, and the log determinant of the covariance up to a constant.
Profile = Callable[[float], tuple[float, float]]


class Heritability(NamedTuple):
    """The share of the variance that kinship explains, on the trait's own scale.

    `p` is the likelihood-ratio test's, against a share of 0.
    """

    value: float
    se: float
    p: float


class Variances(NamedTuple):
    ratio: float  # of the polygenic variance to the dispersion
    heritability: Heritability


NO_KINSHIP = Variances(0.0, Heritability(0.0, np.nan, 1.0))


def maximise(profile: Profile, model: LinearModel) -> Variances:
    """Return the variances at the peak of the restricted likelihood."""
    weight = model.mean_weight

    def ratio_at(share: float) -> float:
        return share / (1 - share) / weight

    def deviance(share: float) -> float:
        squares, log_determinant = profile(ratio_at(share))
        dispersion = model.dispersion(squares)
        scale = model.degrees_of_freedom * np.log(dispersion)
        return scale + squares / dispersion + log_determinant

    is_binary = model.dispersions[1] == 1
    top = 1 - 1 / (1 + MAX_BINARY_RATIO * weight) if is_binary else MAX_HERITABILITY
    grid = np.linspace(0, top, GRID)
    deviances = [deviance(share) for share in grid]
    best = int(np.argmin(deviances))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, GRID - 1)]
    peak = optimize.minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-6})
    # Rounding must not pick a share where the likelihood is flat, as when K is the identity.
    lowest, share = min(
        (deviances[0] - FLAT, 0.0), (deviances[best], grid[best]), (peak.fun, peak.x)
    )

    below, middle, above = (deviance(max(share, STEP) + shift) for shift in (-STEP, 0, STEP))
    information = (below - 2 * middle + above) / STEP**2 / 2
    se = information**-0.5 if information > 0 else np.nan
    # Half of the null distribution lies at 0 (Self and Liang 1987).
    p = special.chdtrc(1, deviances[0] - lowest) / 2 if share else 1.0
    return Variances(ratio_at(share), Heritability(float(share), float(se), float(p)))
