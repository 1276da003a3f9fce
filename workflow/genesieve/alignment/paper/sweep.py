"""How FUSE's settings move its result."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from genesieve.alignment.evaluation.measures import measure
from genesieve.alignment.fuse.model import Fuse
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References

logger = logging.getLogger(__name__)


def sweep_settings(
    problem: Problem,
    references: References,
    model: Fuse,
    values: Mapping[str, Sequence[Any]],
    *,
    seed: int,
    threads: int = 1,
) -> pd.DataFrame:
    """Return a row of measures for each value of `gamma`, `alpha` and `ranks`, one at a time.

    The first two rows change only the `seed`, as a yardstick for the others.
    """
    trials: list[tuple[str, Any]] = [("seed", seed), ("seed", seed + 1)]
    trials += [(setting, value) for setting, tried in values.items() for value in tried]
    fitted, measured, rows = {}, {}, []
    for setting, value in trials:
        logger.info("%s = %s", setting, value)
        changed = model if setting == "seed" else replace(model, **{setting: value})
        start = int(value) if setting == "seed" else seed
        fit = (start, changed.gamma, str(changed.ranks))  # alpha needs no new factors
        if fit not in fitted:
            fitted[fit], _ = changed.factorise(problem, seed=start, threads=threads)
        if (fit, changed.alpha) not in measured:  # each list may hold the study's own value
            labels = changed.match(problem, fitted[fit])
            measured[fit, changed.alpha] = measure(problem, labels, references)
        rows.append({"setting": setting, "value": value, **measured[fit, changed.alpha]})
    return pd.DataFrame(rows)
