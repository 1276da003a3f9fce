"""How many factors each species gets."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from scipy import linalg, sparse

from genesieve.alignment.problem import Problem
from genesieve.errors import InputError
from genesieve.threads import one_blas_thread

# The paper chose ranks of 50 to 90 "by PCA" and names no threshold.
EXPLAINED_VARIANCE = 0.9
LEADING_COMPONENTS = 100


def choose_ranks(
    problem: Problem, ranks: int | Mapping[str, int] | Literal["pca"], *, seed: int
) -> list[int]:
    """Return one rank per species, none above the number of its proteins that have a hit."""
    blocks = [problem.similarity[span] for span in problem.spans]
    blocks = [block[np.flatnonzero(np.diff(block.indptr))] for block in blocks]
    if ranks == "pca":
        wanted = [_rank_by_pca(block, seed) for block in blocks]
    elif not isinstance(ranks, Mapping):
        wanted = [int(ranks)] * len(blocks)
    elif set(ranks) == set(problem.species):
        wanted = [ranks[name] for name in problem.species]
    else:
        raise InputError(f"ranks must name the species {', '.join(sorted(problem.species))}")
    return [max(1, min(rank, block.shape[0])) for rank, block in zip(wanted, blocks, strict=True)]


def _rank_by_pca(hits: sparse.csr_array, seed: int) -> int:
    """Return enough components for most of the leading ones' variance, and one for the mean."""
    rows = hits.shape[0]
    if rows <= 2:
        return rows
    with one_blas_thread():
        variances = _leading_variances(hits.astype(np.float64), seed)
    cumulative = np.cumsum(variances)
    return int(np.searchsorted(cumulative, EXPLAINED_VARIANCE * cumulative[-1])) + 2


def _leading_variances(hits: sparse.csr_array, seed: int) -> np.ndarray:
    """Return the leading variances of the centred rows, by randomised subspace iteration."""

    def covary(basis: np.ndarray) -> np.ndarray:
        product = hits @ (hits.T @ (basis - basis.mean(axis=0)))
        return product - product.mean(axis=0)

    basis = np.random.default_rng(seed).standard_normal((hits.shape[0], LEADING_COMPONENTS + 20))
    for _ in range(3):
        basis = linalg.qr(covary(basis), mode="economic")[0]
    return np.linalg.eigvalsh(basis.T @ covary(basis))[::-1][:LEADING_COMPONENTS].clip(0)
