"""The weighted Gram matrix of a working set, computed only where the search has looked."""

import numpy as np

from genesieve.accelerate import kernel
from genesieve.gwas.iht.design import Design

LEAST_CAPACITY = 20_000_000  # entries; a cache that outgrows this and its use is emptied


class Gram:
    """X' diag(weights) X of a growing design, cached for the rows and columns asked for so far."""

    def __init__(self, design: Design, weights: np.ndarray) -> None:
        self.weights, self.diagonal = weights, np.empty(0)
        self._capacity = LEAST_CAPACITY
        self._forget()
        self.extend(design)

    def extend(self, design: Design) -> None:
        """Follow the design after columns were appended to it."""
        added = np.arange(len(self.diagonal), design.n_columns)
        self._design = design
        self.diagonal = np.concatenate([self.diagonal, design.squares(added, self.weights)])
        self._slots: np.ndarray = np.hstack([self._slots, np.full((2, len(added)), -1)])

    def block(
        self, rows: np.ndarray, columns: np.ndarray | None = None, unit: float = 1.0
    ) -> np.ndarray:
        """The given rows, whole or in the given columns, times ``unit``."""
        if columns is None:
            columns = np.arange(len(self.diagonal))
        block = np.empty((len(rows), len(columns)))
        while not _look_up(self._entries, self._slots, rows, columns, unit, block):
            self._capacity = max(self._capacity, 3 * block.size)
            if self._entries.size > self._capacity:
                self._forget()
            self._add(0, rows)
            self._add(1, columns)
        return block

    def drift(self, weights: np.ndarray) -> float:
        """How far other weights are from being proportional to these, from 0 to 2."""
        return _distance(weights, self.weights)

    def _forget(self) -> None:
        self._entries = np.empty((0, 0))
        self._held = [np.empty(0, np.intp), np.empty(0, np.intp)]  # design columns, by axis
        self._slots = np.full((2, len(self.diagonal)), -1)  # their places in the entries

    def _add(self, axis: int, wanted: np.ndarray) -> None:
        held, across = self._held[axis], self._held[1 - axis]
        new = wanted[self._slots[axis, wanted] < 0]
        if len(new):
            new = np.unique(new) if len(new) > 1 else new  # several traits may share a SNP
            self._slots[axis, new] = np.arange(len(held), len(held) + len(new))
            self._held[axis] = np.concatenate([held, new])
            strip = self._design.gram(new, across, self.weights)
            joined = np.concatenate([self._entries, strip.T if axis else strip], axis)
            self._entries = np.ascontiguousarray(joined)


@kernel(nogil=False)  # too brief to be worth handing the interpreter over
def _look_up(
    entries: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    unit: float,
    out: np.ndarray,
) -> bool:
    """Fill ``out`` from the cache, and say whether all of it was there."""
    for j in range(len(columns)):
        if slots[1, columns[j]] < 0:
            return False
    for i in range(len(rows)):
        row = slots[0, rows[i]]
        if row < 0:
            return False
        for j in range(len(columns)):
            out[i, j] = unit * entries[row, slots[1, columns[j]]]
    return True


@kernel(nogil=False, fastmath=True)
def _distance(first: np.ndarray, second: np.ndarray) -> float:
    first_total = second_total = distance = 0.0
    for i in range(len(first)):
        first_total += first[i]
        second_total += second[i]
    for i in range(len(first)):
        distance += abs(first[i] / first_total - second[i] / second_total)
    return distance
