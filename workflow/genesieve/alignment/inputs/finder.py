"""Find proteins by name, within one species or among all."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from genesieve.networks.identifiers import AMBIGUOUS, UNKNOWN, Directory


class Finder:
    """Each species' directory of proteins, whose numbers run on from one species to the next."""

    def __init__(self, within: Mapping[str, Directory]) -> None:
        self.within = within

    def anywhere(self, identifiers: ArrayLike) -> np.ndarray:
        """Return protein numbers, as `Directory.find` does. Aliases count only as a last resort."""
        names = np.asarray(identifiers, object)
        numbers = self._everyone.find(names)
        unknown = np.flatnonzero(numbers == UNKNOWN)
        for directory in self.within.values():
            if directory.aliases:
                own = directory.find(names[unknown])
                places, own = unknown[own >= 0], own[own >= 0]
                numbers[places] = np.where(numbers[places] == UNKNOWN, own, AMBIGUOUS)
        return numbers

    def owners(self, name: str) -> str:
        """Return the species that have a protein of this name, as "fly and worm"."""
        return " and ".join(x for x, own in self.within.items() if own.find([name])[0] >= 0)

    @cached_property
    def _everyone(self) -> Directory:
        names = np.concatenate([directory.names for directory in self.within.values()])
        return Directory(
            names, [n for directory in self.within.values() for n in directory.numbers]
        )
