"""FUSE (Gligorijević, Malod-Dognin and Pržulj 2016): factorise, keep the top scores, match."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.aligners.matching import match_progressively
from genesieve.alignment.fuse.factors import Associations, Factors
from genesieve.alignment.fuse.nmtf import factorise, random_start
from genesieve.alignment.fuse.ranks import choose_ranks
from genesieve.alignment.problem import STRONGEST_HIT, Problem
from genesieve.errors import InputError

# Scoring all pairs is quadratic: by extrapolation, this size takes about 20 GB.
MAX_PROTEINS = 150_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Fuse:
    """FUSE with its settings; the numbers are the defaults of the authors' code.

    Attributes
    ----------
    ranks
        One rank for all species, one for each, or "pca".
    gamma
        The weight of the networks in the factorisation.
    weights
        How an E-value becomes a weight.
    top
        The share of each protein's predicted scores that is kept.
    alpha
        The weight of sequence against predicted scores in the matching.
    """

    ranks: int | Mapping[str, int] | Literal["pca"] = "pca"
    gamma: float = 0.01
    max_iterations: int = 1000
    weights: Literal["log_evalue", "one_minus_evalue"] = "log_evalue"
    top: float = 0.05
    alpha: float = 0.6

    def __post_init__(self) -> None:
        if not (0 <= self.alpha <= 1 and 0 < self.top <= 1 and self.gamma >= 0):
            raise InputError("alpha and top must lie between 0 and 1, and gamma not below 0")
        if self.weights not in ("log_evalue", "one_minus_evalue") or self.max_iterations < 1:
            raise InputError(
                "weights must be log_evalue or one_minus_evalue, and max_iterations positive"
            )
        ranks = self.ranks.values() if isinstance(self.ranks, Mapping) else [self.ranks]
        if self.ranks != "pca" and not all(isinstance(r, Integral) and r > 0 for r in ranks):
            raise InputError(f"ranks must be pca or positive whole numbers, not {self.ranks!r}")

    def factorise(
        self, problem: Problem, *, seed: int, threads: int = 1
    ) -> tuple[Factors, pd.DataFrame]:
        """Return the factors and the convergence curve."""
        if problem.size > MAX_PROTEINS:
            raise InputError(
                f"FUSE takes at most {MAX_PROTEINS:,} proteins, not {problem.size:,}; "
                "leave fuse and shuffled out of the methods"
            )
        problem = replace(problem, similarity=self.sequence_weights(problem))
        ranks = choose_ranks(problem, self.ranks, seed=seed)
        logger.info("Ranks: %s", dict(zip(problem.species, ranks, strict=True)))
        start = random_start(problem, ranks, seed=seed)
        return factorise(
            problem, start, gamma=self.gamma, max_iterations=self.max_iterations, threads=threads
        )

    def match(self, problem: Problem, factors: Factors) -> np.ndarray:
        """Return cluster numbers, with at most one protein of a species in each cluster."""
        associations = Associations(factors, top=self.top)
        sequence = self.sequence_weights(problem)

        def links_to_earlier(species: int) -> Iterator[sparse.csr_array]:
            span = problem.spans[species]
            hits = self.alpha * sequence[span, : span.start]
            for rows, predicted in associations.towards_earlier(species):
                yield (1 - self.alpha) * predicted + hits[rows]

        return match_progressively(problem.spans, links_to_earlier)

    def sequence_weights(self, problem: Problem) -> sparse.csr_array:
        """Return the matrix R, with weights up to 1."""
        weights = problem.similarity.minimum(1)
        if self.weights == "one_minus_evalue":
            if problem.score != "evalue":
                raise InputError("weights: one_minus_evalue needs E-values")
            weights.data = -np.expm1(-STRONGEST_HIT * np.log(np.float32(10)) * weights.data)
        return weights
