"""A fitted tri-factorisation, and the associations between proteins that it predicts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from genesieve.accelerate import kernel
from genesieve.alignment.work import WORK
from genesieve.threads import one_blas_thread

SMALLEST_SCORE = 1e-5
BLOCK_ROWS = 256
# A score computed from its other end differs in the last bits, and must still pass its threshold.
ROUNDING_SLACK = 1 - 1e-5


@dataclass(frozen=True)
class Factors:
    """R_ij is approximated by G_i S_ij G_j'.

    Attributes:
        loadings: Each species' G_i, (n_i, r_i), non-negative.
        links: All S_ij as one symmetric block matrix, whose diagonal blocks are zero.
    """

    loadings: list[np.ndarray]
    links: np.ndarray

    @cached_property
    def ranks(self) -> list[int]:
        return [loadings.shape[1] for loadings in self.loadings]

    def coclusters(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each protein's strongest factor, and that factor's share of its loadings."""
        scaled = [part / np.linalg.norm(part, axis=0) for part in self.loadings]
        strongest = [part.argmax(axis=1) for part in scaled]
        shares = [part.max(axis=1) / part.sum(axis=1) for part in scaled]
        return np.concatenate(strongest), np.concatenate(shares)

    def shuffled(self, *, seed: int) -> Self:
        """Return the control: the same scores, given to random proteins of the same species."""
        generator = np.random.default_rng(seed)
        return replace(self, loadings=[generator.permutation(part) for part in self.loadings])

    def scores(self, species: int, others: list[int]) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield blocks of one species' rows, with their scores towards the proteins of `others`."""
        edges = np.cumsum([0, *self.ranks])
        rows = self.links[edges[species] : edges[species + 1]]
        own = self.loadings[species]
        with one_blas_thread():  # the same bits on any number of threads
            towards = np.hstack(
                [rows[:, edges[j] : edges[j + 1]] @ self.loadings[j].T for j in others],
                dtype=own.dtype,
            )
            for start in range(0, len(own), BLOCK_ROWS):
                block = slice(start, start + BLOCK_ROWS)
                yield block, own[block] @ towards

    def save(self, path: str | Path) -> None:
        loadings = {f"loadings_{i}": part for i, part in enumerate(self.loadings)}
        WORK.save(path, {"links": self.links, **loadings})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays, _ = WORK.load(path)
        links = arrays.pop("links")
        return cls(list(arrays.values()), links)


class Associations:
    """The pairs that are among the `top` share of either protein's positive scores.

    Only each protein's threshold is stored: the pairs are computed again when they are asked for.
    """

    def __init__(self, factors: Factors, *, top: float) -> None:
        self.factors = factors
        everyone = range(len(factors.loadings))
        self.thresholds = [
            np.concatenate(
                [
                    _thresholds(scores, top)
                    for _, scores in factors.scores(i, [j for j in everyone if j != i])
                ]
            )
            for i in everyone
        ]

    def towards_earlier(self, species: int) -> Iterator[tuple[slice, sparse.csr_array]]:
        """Yield blocks of a species' rows, with their kept scores towards all species before it."""
        theirs = np.concatenate(self.thresholds[:species])
        for rows, scores in self.factors.scores(species, list(range(species))):
            kept = _at_least(scores, self.thresholds[species][rows], theirs)
            yield rows, sparse.csr_array(kept, shape=scores.shape)


@kernel
def _at_least(
    scores: np.ndarray, of_rows: np.ndarray, of_columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the CSR parts of the scores that reach their row's or their column's threshold."""
    values, columns = np.empty(scores.size, scores.dtype), np.empty(scores.size, np.int32)
    starts, count = np.zeros(len(scores) + 1, np.int32), 0
    for row, own in enumerate(of_rows):
        for column, score in enumerate(scores[row]):
            # Writing each, to be overwritten if it fails, spares a branch that is hard to guess.
            values[count], columns[count] = score, column
            count += score >= min(own, of_columns[column])
        starts[row + 1] = count
    return values[:count].copy(), columns[:count].copy(), starts


def _thresholds(scores: np.ndarray, top: float) -> np.ndarray:
    thresholds = np.full(len(scores), np.inf, scores.dtype)
    for row, values in enumerate(scores):
        if positive := np.count_nonzero(values > SMALLEST_SCORE):
            place = len(values) - max(1, int(top * positive + 0.5))
            values.partition(place)
            thresholds[row] = values[place] * ROUNDING_SLACK
    return thresholds
