"""The sets that IHT projects onto: at most k effects, or at most J groups of at most k_g each.

Methods take non-negative magnitudes with the SNP that each belongs to, so the same constraint
serves the whole matrix and a working set. A zero magnitude is never selected, and ties go to
the earlier entry.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genesieve.accelerate import kernel


def largest(magnitudes: np.ndarray, count: int) -> np.ndarray:
    """Positions of the ``count`` largest positive entries, in increasing order."""
    if count == 0:
        return np.empty(0, np.intp)
    cut = np.partition(magnitudes, -count)[-count] if count < len(magnitudes) else 0
    chosen = (magnitudes >= cut if cut > 0 else magnitudes).nonzero()[0]
    if len(chosen) > count:
        tied = (magnitudes[chosen] == cut).nonzero()[0]
        chosen = np.delete(chosen, tied[count - len(chosen) :])
    return chosen


def spaced_sizes(top: int, *, dense_to: int, ratio: float) -> list[int]:
    """Every number from 0 to ``dense_to``, then a geometric series that ends at ``top``."""
    sizes = list(range(min(top, dense_to) + 1))
    while sizes[-1] < top:
        sizes.append(min(top, round(sizes[-1] * ratio)))
    return sizes


@dataclass(frozen=True)
class TopK:
    """At most ``k`` non-zero effects."""

    k: int

    @property
    def size(self) -> int:
        return self.k

    def project(self, magnitudes: np.ndarray, snps: np.ndarray) -> np.ndarray:
        """Positions of the entries that the Euclidean projection keeps."""
        return largest(magnitudes, self.k)

    def shortlist(self, magnitudes: np.ndarray, snps: np.ndarray, count: int) -> np.ndarray:
        """Positions of about ``count`` entries that come closest to being kept."""
        return largest(magnitudes, count)

    def exchangeable(self, inside: np.ndarray, snps: np.ndarray) -> np.ndarray:
        """(len(inside), len(snps)): may that SNP take the place of this one of the model's?"""
        return np.ones((len(inside), len(snps)), bool)

    def weakest(self, inside: np.ndarray, effects: np.ndarray, snps: np.ndarray) -> np.ndarray:
        """The position of the smallest of the ``effects``, which are at positions ``inside``."""
        return inside[np.argmin(effects)]

    def threshold(self, effects: np.ndarray) -> float:
        """A magnitude below which nothing can enter a model with these ``effects``."""
        return effects.min(initial=np.inf) if len(effects) == self.k else 0.0

    def capped(self, k: int) -> Sparsity:
        return TopK(min(self.k, k))


@dataclass(frozen=True, eq=False)
class Grouped:
    """At most ``max_groups`` groups, and at most ``capacities[g]`` effects in group g."""

    groups: np.ndarray  # (p,) each SNP's group, numbered from 0
    capacities: np.ndarray  # (groups,)
    max_groups: int

    @property
    def k(self) -> int:
        return int(self.capacities.max())

    @cached_property
    def size(self) -> int:
        """The most effects that a model can hold."""
        room = np.minimum(self.capacities, np.bincount(self.groups))
        return int(room[largest(room, self.max_groups)].sum())

    def project(self, magnitudes: np.ndarray, snps: np.ndarray) -> np.ndarray:
        """Keep each group's largest entries, then the groups with the largest sums of squares."""
        groups = self.groups[snps]
        leaders = _leaders(magnitudes, groups, np.argsort(groups, kind="stable"), self.capacities)
        scores = np.bincount(groups[leaders], magnitudes[leaders] ** 2)
        return np.sort(leaders[np.isin(groups[leaders], largest(scores, self.max_groups))])

    def shortlist(self, magnitudes: np.ndarray, snps: np.ndarray, count: int) -> np.ndarray:
        """The projection with several times the room, both within and between groups."""
        factor = int(np.ceil(np.sqrt(count / max(self.size, 1))))
        wider = Grouped(self.groups, self.capacities * factor, self.max_groups * factor)
        return wider.project(magnitudes, snps)

    def exchangeable(self, inside: np.ndarray, snps: np.ndarray) -> np.ndarray:
        """A SNP may replace one of its own group, or any that leaves its group a place."""
        held = np.bincount(self.groups[inside], minlength=len(self.capacities))
        leaving, entering = self.groups[inside][:, None], self.groups[snps]
        group_is_free = (held[leaving] == 1) | (np.count_nonzero(held) < self.max_groups)
        has_room = held[entering] < self.capacities[entering]
        return (leaving == entering) | has_room & ((held[entering] > 0) | group_is_free)

    def weakest(self, inside: np.ndarray, effects: np.ndarray, snps: np.ndarray) -> np.ndarray:
        """The positions of all SNPs in the model's group with the smallest sum of squares."""
        held, members = np.unique(self.groups[snps[inside]], return_inverse=True)
        group = held[np.argmin(np.bincount(members, effects**2))]
        return np.flatnonzero((self.groups[snps] == group) & (snps >= 0))

    def threshold(self, effects: np.ndarray) -> float:
        """None to speak of: a small effect can enter along with its group."""
        return 0.0

    def capped(self, k: int) -> Sparsity:
        return replace(self, capacities=np.minimum(self.capacities, k))


Sparsity = TopK | Grouped


@kernel
def _leaders(
    magnitudes: np.ndarray, groups: np.ndarray, by_group: np.ndarray, capacities: np.ndarray
) -> np.ndarray:
    """Positions of each group's largest positive entries; ``by_group`` sorts ``groups``.

    Inserting into each group's short ranking is several times faster than sorting all entries.
    """
    leaders, start, end = np.empty(len(by_group) + 1, np.intp), 0, 0
    for entry in by_group:
        if end > start and groups[entry] != groups[leaders[start]]:
            start = end
        if magnitudes[entry] > 0:
            place = end
            while place > start and magnitudes[leaders[place - 1]] < magnitudes[entry]:
                leaders[place] = leaders[place - 1]
                place -= 1
            leaders[place] = entry
            end = min(end + 1, start + capacities[groups[entry]])
    return leaders[:end]
