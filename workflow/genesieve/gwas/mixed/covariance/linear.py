"""The weighted linear model that every mixed fit comes down to.

With weights W and kinship K, ``response = coef @ design + noise``, and the noise has the covariance
``dispersion * (inv(W) + ratio * K)``. Multiplying each sample by the root of its weight leaves
``dispersion * (I + ratio * K~)``. A *weighted* vector has been multiplied so. P is the inverse of
that matrix once the design is projected out. Vectors are rows throughout.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genesieve.gwas.glm.cholesky import Cholesky

WHOLE_GENOME = -1  # in place of the part of the genome that is left out of the kinship


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A response with its fixed effects.

    Attributes
    ----------
    response, roots
        (n,) the trait, or its working response, and the square roots of the weights.
    design, used
        (m, n) fixed effects, and a mask of those in the model. Models share one design.
    dispersions
        The least and the greatest dispersion that the family allows.
    left_out
        The part of the genome that the kinship leaves out.
    """

    response: np.ndarray
    roots: np.ndarray
    design: np.ndarray
    used: np.ndarray
    dispersions: tuple[float, float]
    left_out: int = WHOLE_GENOME

    @cached_property
    def fixed(self) -> np.ndarray:
        """The used rows of the design that earlier ones do not explain."""
        return np.flatnonzero(self.used)[Cholesky(self._gram(self.used)).independent]

    @cached_property
    def inverse(self) -> np.ndarray:
        """(m, m) inverse of the design's weighted Gram matrix; 0 outside `fixed`."""
        inverse = np.zeros((len(self.design),) * 2)
        inverse[np.ix_(self.fixed, self.fixed)] = np.linalg.inv(self._gram(self.fixed))
        return inverse

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.roots != 1).any())

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.response) - len(self.fixed)

    @property
    def mean_weight(self) -> float:
        return float(np.mean(self.roots**2))

    @cached_property
    def adjusted(self) -> np.ndarray:
        """The weighted response, less its fixed effects."""
        return self.project(self.roots * self.response)

    def dispersion(self, sum_of_squares: float) -> float:
        return float(np.clip(sum_of_squares / self.degrees_of_freedom, *self.dispersions))

    def regress(self, weighted: np.ndarray) -> np.ndarray:
        """Return the (..., m) least-squares coefficients of weighted vectors."""
        return (weighted * self.roots) @ self.design.T @ self.inverse

    def project(self, weighted: np.ndarray) -> np.ndarray:
        """Return weighted vectors less what the design explains."""
        return weighted - self.regress(weighted) @ self.design * self.roots

    def with_first(self, count: int) -> LinearModel:
        """Return the model with only the first rows of the design."""
        return replace(self, design=self.design[:count], used=self.used[:count])

    def _gram(self, rows: np.ndarray) -> np.ndarray:
        weighted = self.design[rows] * self.roots
        return weighted @ weighted.T
