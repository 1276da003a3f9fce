"""Graph-regularised non-negative matrix tri-factorisation, the first step of FUSE.

Minimises the sum over ordered pairs of species of ||R_ij - G_i S_ij G_j'||^2, plus gamma times the
sum of tr(G_i' L_i G_i), by the multiplicative updates of Wang, Li and Zhang (2008).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from tqdm import trange

from genesieve.accelerate import kernel
from genesieve.alignment.fuse.factors import Factors
from genesieve.alignment.problem import Problem
from genesieve.threads import ordered_map

GOOD_FIT = 1e-3
CHECK_EVERY = 10
# Loadings decay geometrically; below this their products would be slow subnormal numbers.
SMALLEST_LOADING = {np.float32: 1e-15, np.float64: 1e-150}
# Directions of G'G weaker than this, relative to the strongest, are rounding error.
GRAM_CUTOFF = 1e-14
# Past this condition number of G'G, which a large gamma brings about, single precision goes astray.
SINGLE_PRECISION_CONDITION = 1e7


def random_start(problem: Problem, ranks: Sequence[int], *, seed: int) -> list[np.ndarray]:
    """Return loadings uniform on (0, 1), in single precision."""
    generator = np.random.default_rng(seed)
    sizes = np.diff(problem.offsets)
    return [1 - generator.random(shape, np.float32) for shape in zip(sizes, ranks, strict=True)]


def factorise(
    problem: Problem,
    start: Sequence[np.ndarray],
    *,
    gamma: float,
    max_iterations: int,
    tolerance: float = 1e-5,
    threads: int = 1,
) -> tuple[Factors, pd.DataFrame]:
    """Fit from `start`, one (n_i, r_i) array per species, in its precision while that suffices.

    Stops, as the authors' code does, once the relative error is small or the error plus the
    unweighted penalty has settled. Threads share out whole species, so their number changes no bit.

    Returns:
        The factors, and each iteration's `relative_error`, `penalty` and `objective`.
    """
    species = [_Species(problem, i, start) for i in range(len(start))]
    total = float(np.square(problem.similarity.data, dtype=np.float64).sum()) / 2
    history: list[tuple[float, float]] = []
    with ordered_map(threads) as run:

        def for_each(step: Callable[["_Species"], Any]) -> list[Any]:
            return list(run(step, reversed(species)))  # the largest first

        for iteration in trange(1, max_iterations + 1, desc="NMTF", delay=2, mininterval=2):
            for_each(partial(_Species.multiply, everyone=species))
            if any(one.needs_double for one in species):
                start = [one.loadings.astype(np.float64) for one in species]
                species = [_Species(problem, i, start) for i in range(len(start))]
                for_each(partial(_Species.multiply, everyone=species))
            links, explained = _least_squares_links(species)
            penalties = for_each(
                partial(_Species.update, everyone=species, links=links, gamma=gamma)
            )
            history.append((max(total - explained, 0.0), sum(penalties)))
            if iteration % CHECK_EVERY == 0 and _has_converged(history, total, tolerance):
                break

    error, penalty = np.array(history).T
    curve = {
        "iteration": np.arange(1, len(history) + 1),
        "relative_error": error / total,
        "penalty": penalty,
        "objective": 2 * error + gamma * penalty,
    }
    blocks = np.block([[links[a.index, b.index] for b in species] for a in species])
    return Factors([one.loadings for one in species], blocks), pd.DataFrame(curve)


def _has_converged(history: list[tuple[float, float]], total: float, tolerance: float) -> bool:
    before, now = map(sum, history[-2:])
    return history[-1][0] <= GOOD_FIT * total or abs(now - before) <= tolerance * before


def _least_squares_links(
    species: list["_Species"],
) -> tuple[dict[tuple[int, int], np.ndarray], float]:
    """Return every S_ij, and the squared norm that they explain, which needs no dense block."""
    links = {(one.index, one.index): np.zeros_like(one.gram) for one in species}
    explained = 0.0
    for one in species:
        for j, overlap in one.overlaps.items():
            link = one.inverse_gram @ overlap @ species[j].inverse_gram
            links[one.index, j], links[j, one.index] = link, link.T
            explained += float(np.vdot(overlap, link))
    return links, explained


@dataclass(frozen=True)
class _Block:
    """The rows of R_ij that have hits, and room for their product with G_j."""

    rows: np.ndarray
    matrix: sparse.csr_array
    product: np.ndarray


class _Species:
    """One species' share of an iteration."""

    def __init__(self, problem: Problem, index: int, start: Sequence[np.ndarray]) -> None:
        span = problem.spans[index]
        self.index = index
        self.loadings = start[index].copy()
        self.adjacency = problem.adjacency[span, span]
        self.blocks: dict[int, _Block] = {}
        for j, other in enumerate(problem.spans):
            if j != index:
                hits = problem.similarity[span, other]
                rows = np.flatnonzero(np.diff(hits.indptr))
                self.blocks[j] = _Block(
                    rows, hits[rows], np.empty((len(rows), start[j].shape[1]), start[j].dtype)
                )

    def multiply(self, everyone: list["_Species"]) -> None:
        """Take G'G, each R_ij G_j, and G_i' R_ij G_j for the larger species j."""
        # Factors grow nearly collinear, and in single precision their differences would be lost.
        precise = self.loadings.astype(np.float64, copy=False)
        self.gram = precise.T @ precise
        strengths, directions = np.linalg.eigh(self.gram)
        real = strengths > GRAM_CUTOFF * strengths[-1]
        self.inverse_gram = directions[:, real] / strengths[real] @ directions[:, real].T
        self.needs_double = (
            precise is not self.loadings
            and strengths[0] * SINGLE_PRECISION_CONDITION < strengths[-1]
        )
        self.overlaps = {}
        for j, block in self.blocks.items():
            matrix = block.matrix
            _multiply(
                matrix.indptr, matrix.indices, matrix.data, everyone[j].loadings, block.product
            )
            if j > self.index:
                self.overlaps[j] = (self.loadings[block.rows].T @ block.product).astype(np.float64)

    def update(
        self, everyone: list["_Species"], links: dict[tuple[int, int], np.ndarray], gamma: float
    ) -> float:
        """Update G in place, and return the penalty tr(G'LG) from before."""
        dtype = self.loadings.dtype.type
        moments = np.array(
            [links[self.index, j] @ everyone[j].gram @ links[j, self.index] for j in self.blocks]
        )
        numerator = self.loadings @ np.maximum(-moments, 0).sum(axis=0).astype(dtype)
        denominator = self.loadings @ np.maximum(moments, 0).sum(axis=0).astype(dtype)
        for j, block in self.blocks.items():
            pull = block.product @ links[j, self.index].astype(dtype)
            _add_by_sign(pull, block.rows, numerator, denominator)
        edges, smoothed = self.adjacency, np.empty_like(self.loadings)
        _multiply(edges.indptr, edges.indices, edges.data, self.loadings, smoothed)
        terms = (self.loadings, numerator, denominator, smoothed, edges.indptr)
        return _rescale(*terms, dtype(gamma / 2), dtype(SMALLEST_LOADING[dtype]))


@kernel(fastmath=True)
def _multiply(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(out)):
        total = out[row]
        for k in range(len(total)):
            total[k] = 0
        entry, end = starts[row], starts[row + 1]
        while entry + 4 <= end:  # four at a time, to store a quarter as often
            a, b = dense[columns[entry]], dense[columns[entry + 1]]
            c, d = dense[columns[entry + 2]], dense[columns[entry + 3]]
            p, q, r, s = values[entry], values[entry + 1], values[entry + 2], values[entry + 3]
            for k in range(len(total)):
                total[k] += p * a[k] + q * b[k] + r * c[k] + s * d[k]
            entry += 4
        for last in range(entry, end):
            a, p = dense[columns[last]], values[last]
            for k in range(len(total)):
                total[k] += p * a[k]


@kernel(fastmath=True)
def _add_by_sign(
    values: np.ndarray, rows: np.ndarray, positive: np.ndarray, negative: np.ndarray
) -> None:
    zero = np.float32(0)
    for index in range(len(rows)):
        value, gain, loss = values[index], positive[rows[index]], negative[rows[index]]
        for k in range(len(value)):
            gain[k] += max(value[k], zero)
            loss[k] += max(-value[k], zero)


@kernel(fastmath=True)
def _rescale(
    loadings: np.ndarray,
    numerator: np.ndarray,
    denominator: np.ndarray,
    smoothed: np.ndarray,
    starts: np.ndarray,
    half_gamma: float,
    floor: float,
) -> float:
    penalty = 0.0
    for row in range(len(loadings)):
        degree = np.float32(starts[row + 1] - starts[row])
        own, above, below, around = loadings[row], numerator[row], denominator[row], smoothed[row]
        roughness = floor * floor
        for k in range(len(own)):
            roughness += own[k] * (degree * own[k] - around[k])
            up = above[k] + half_gamma * around[k]
            down = max(below[k] + half_gamma * degree * own[k], floor * floor)
            own[k] = max(own[k] * np.sqrt(up / down), floor)
        penalty += roughness
    return penalty
