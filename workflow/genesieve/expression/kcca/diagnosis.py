"""Whether a canonical correlation is a baseline that changed genes can stand out from."""

from enum import StrEnum

import numpy as np

from genesieve.expression.kcca.lowrank import Solution

_WEAKEST_CORRELATION = 0.25


class Status(StrEnum):
    """Why a result cannot be trusted, if it cannot."""

    SOUND = "sound"
    TOO_FEW_PERMUTATIONS = "too few permutations"
    GROUP_TOO_SMALL = "one group is too small"
    NOT_EXCHANGEABLE = "covariates or subjects forbid permuting the samples"
    NOT_IDENTIFIED = "canonical correlation not identified"
    DRIVEN_BY_CHANGES = "canonical correlation driven by the changed genes"


def diagnose(solution: Solution, changed: np.ndarray) -> Status:
    """Return the first canonical pair's status; `changed` marks the genes that a test finds."""
    first, second = np.append(solution.pair.correlations, 0)[:2]
    u, v = solution.u[~changed], solution.v[~changed]
    if first < _WEAKEST_CORRELATION:
        return Status.NOT_IDENTIFIED
    if len(u) < 3 or not np.corrcoef(u, v)[0, 1] > first / 2:
        return Status.DRIVEN_BY_CHANGES
    # The spread of an influence function gives its statistic's standard error.
    error = solution.influence.std() / (2 * first * np.sqrt(len(changed)))
    return Status.SOUND if first - second > 2 * error else Status.NOT_IDENTIFIED
