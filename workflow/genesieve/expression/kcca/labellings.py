"""The ways in which a two-group design's labels may be permuted."""

from math import comb, prod

import numpy as np

from genesieve.expression.design import Design


def strata(design: Design) -> list[np.ndarray]:
    """Return the sets of samples among which labels may move: lone samples swap with each other."""
    stratum = np.where(np.bincount(design.block)[design.block] == 1, -1, design.block)
    return [np.flatnonzero(stratum == label) for label in np.unique(stratum)]


def distinct_splits(design: Design) -> int:
    """Return how many ways the strata allow to split the samples, the observed one included."""
    sizes = [(len(members), int(design.second[members].sum())) for members in strata(design)]
    has_mirror = all(size == 2 * second for size, second in sizes)
    return prod(comb(size, second) for size, second in sizes) // (1 + has_mirror)


def permuted(design: Design, count: int, *, seed: int) -> np.ndarray:
    """Return (labellings, samples) masks: the observed one, then `count` other splits or all.

    No split comes twice, not even with the groups swapped: a second copy of the observed split
    would put every true change into the null distribution.
    """
    generator, wanted = np.random.default_rng(seed), min(count + 1, distinct_splits(design))
    second = design.second
    splits = {(second ^ second[0]).tobytes(): second}
    while len(splits) < wanted:
        masks = np.tile(second, (wanted, 1))
        for members in strata(design):
            masks[:, members] = generator.permuted(masks[:, members], axis=1)
        for mask in masks:
            splits.setdefault((mask ^ mask[0]).tobytes(), mask)
    return np.array(list(splits.values())[:wanted])
