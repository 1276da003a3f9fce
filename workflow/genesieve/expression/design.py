"""Which sample is in which group, and how the labels may be permuted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import comb, prod

import numpy as np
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
        """Build a design from a mask and, if paired, each sample's patient."""
        mask = np.asarray(second)
        if mask.ndim != 1 or not np.isin(mask, (0, 1)).all():
            raise InputError("Mark each sample as False (first group) or True (second group).")
        patients = np.zeros(len(mask)) if pairs is None else np.asarray(pairs)
        if patients.shape != mask.shape:
            raise InputError(f"There are {len(mask)} group labels but {len(patients)} patients.")
        design = cls(mask.astype(bool), np.unique(patients, return_inverse=True)[1])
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
    def labellings(self) -> int:
        """How many labellings the strata allow, the observed one included."""
        return prod(comb(len(members), self.second[members].sum()) for members in self.strata)

    @property
    def distinct_splits(self) -> int:
        """As `labellings`, but counting a labelling and its mirror image once."""
        mirrored = all(2 * self.second[members].sum() == len(members) for members in self.strata)
        return self.labellings // (1 + mirrored)

    def permuted(self, count: int, *, seed: int) -> np.ndarray:
        """Return (labellings, samples) masks: the observed one, then `count` others or all."""
        if self.labellings <= count + 1:
            return self._every_labelling()
        generator = np.random.default_rng(seed)
        masks = np.tile(self.second, (count + 1, 1))
        for members in self.strata:
            masks[1:, members] = generator.permuted(masks[1:, members], axis=1)
        return masks

    def _every_labelling(self) -> np.ndarray:
        choices = [combinations(members, self.second[members].sum()) for members in self.strata]
        samples = np.arange(len(self.second))
        masks = np.array([np.isin(samples, sum(chosen, ())) for chosen in product(*choices)])
        return np.vstack([self.second, masks[(masks != self.second).any(axis=1)]])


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
