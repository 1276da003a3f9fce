"""Which sample is in which group, and how the labels may be permuted."""

from dataclasses import dataclass
from functools import cached_property
from math import comb, prod

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genesieve.errors import InputError


@dataclass(frozen=True)
class Design:
    """A two-group comparison within blocks: patients if paired, or else one block of all samples.

    `second` is True for the samples of the second group; `block` numbers blocks from 0.
    """

    second: np.ndarray
    block: np.ndarray

    @classmethod
    def of(cls, second: ArrayLike, pairs: ArrayLike | None = None) -> "Design":
        """Build a design from a mask and, if paired, each sample's patient (or None)."""
        mask = np.asarray(second)
        if mask.ndim != 1 or not np.isin(mask, (0, 1)).all():
            raise InputError("Mark each sample as False (first group) or True (second group).")
        patients = np.zeros(len(mask)) if pairs is None else np.asarray(pairs, dtype=object)
        if patients.shape != mask.shape:
            raise InputError(f"There are {len(mask)} group labels but {len(patients)} patients.")
        block = pd.factorize(patients, sort=True)[0]
        unknown = block < 0
        block[unknown] = block.max(initial=-1) + 1 + np.arange(unknown.sum())
        design = cls(mask.astype(bool), block)
        if min(design.sizes) < 2:
            raise InputError(
                "Each group needs at least 2 samples; they have {} and {}.".format(*design.sizes)
            )
        if design.is_paired and design.complete_blocks < 2:
            raise InputError(
                f"{design.complete_blocks} patients have samples in both groups; a paired "
                "comparison needs at least 2."
            )
        return design

    @property
    def sizes(self) -> tuple[int, int]:
        return int((~self.second).sum()), int(self.second.sum())

    @property
    def is_paired(self) -> bool:
        return bool(self.block.any())

    @property
    def complete_blocks(self) -> int:
        return len(np.intersect1d(self.block[self.second], self.block[~self.second]))

    @cached_property
    def strata(self) -> list[np.ndarray]:
        """The sets of samples among which labels may move: lone samples swap with each other."""
        stratum = np.where(np.bincount(self.block)[self.block] == 1, -1, self.block)
        return [np.flatnonzero(stratum == label) for label in np.unique(stratum)]

    @property
    def distinct_splits(self) -> int:
        """How many ways the strata allow to split the samples, the observed one included."""
        labellings = prod(comb(len(members), self.second[members].sum()) for members in self.strata)
        has_mirror = all(2 * self.second[members].sum() == len(members) for members in self.strata)
        return labellings // (1 + has_mirror)

    def permuted(self, count: int, *, seed: int) -> np.ndarray:
        """Return (labellings, samples) masks: the observed one, then `count` other splits or all.

        No split comes twice, not even with the groups swapped: a second copy of the observed split
        would put every true change into the null distribution.
        """
        generator, wanted = np.random.default_rng(seed), min(count + 1, self.distinct_splits)
        splits = {(self.second ^ self.second[0]).tobytes(): self.second}
        while len(splits) < wanted:
            masks = np.tile(self.second, (wanted, 1))
            for members in self.strata:
                masks[:, members] = generator.permuted(masks[:, members], axis=1)
            for mask in masks:
                splits.setdefault((mask ^ mask[0]).tobytes(), mask)
        return np.array(list(splits.values())[:wanted])


def centre_within(values: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Subtract from each value the mean of its gene in its block, ignoring missing values."""
    order = np.argsort(block, kind="stable")
    starts = np.flatnonzero(np.diff(block[order], prepend=-1))
    grouped = values[:, order]
    missing = np.isnan(grouped)
    grouped[missing] = 0
    counts = np.add.reduceat(~missing, starts, axis=1, dtype=np.int32)
    means = np.add.reduceat(grouped, starts, axis=1) / np.maximum(counts, 1)
    return values - (means if len(starts) == 1 else means[:, block])
