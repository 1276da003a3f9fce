"""Name simulated genes, so that the studies of several analyses can share their true ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError

SMALLEST_POOL = 2000


def name_genes(
    has_signal: ArrayLike, planted: Sequence[str], rng: np.random.Generator
) -> list[str]:
    """Return a distinct name for each gene.

    Parameters
    ----------
    has_signal
        The strength of each gene's true signal, of either sign; 0 or False for none.
    planted
        Names for the strongest genes, the strongest first. The other genes get names drawn from
        ``GENE1`` to ``GENE2000``, or to the number of genes if that is larger.
    """
    strength = np.abs(np.asarray(has_signal, dtype=np.float64))
    taken = set(planted)
    if len(taken) < len(planted):
        raise InputError("planted: a name is given twice")
    if (with_signal := np.count_nonzero(strength)) < len(planted):
        raise InputError(
            f"planted: {len(planted)} names, but only {with_signal} simulated genes have a signal"
        )
    pool = (f"GENE{number + 1}" for number in range(max(len(strength), SMALLEST_POOL)))
    free = [name for name in pool if name not in taken]
    strongest = np.argsort(-strength, kind="stable")
    names = np.empty(len(strength), dtype=object)
    names[strongest[: len(planted)]] = planted
    names[strongest[len(planted) :]] = rng.choice(free, len(names) - len(planted), replace=False)
    return list(map(str, names))
