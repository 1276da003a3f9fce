"""Solve normal equations in which some columns may repeat others."""

import numpy as np
from scipy.linalg import lapack

COLLINEAR = 1e-9  # the share of a column's variance that earlier columns must leave unexplained


class Cholesky:
    """Factorises a semi-definite matrix, ignoring each column that earlier ones explain."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.independent = np.ones(len(matrix), bool)
        while (dependent := self._factorise(matrix)).any():
            self.independent[self.independent] = ~dependent
            matrix = matrix[np.ix_(~dependent, ~dependent)]

    @property
    def is_full_rank(self) -> bool:
        return len(self._factor) == len(self.independent)

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The solution that is zero for the ignored columns."""
        if self.is_full_rank:
            return lapack.dpotrs(self._factor, right)[0]
        solution = np.zeros(right.shape)
        solution[self.independent] = lapack.dpotrs(self._factor, right[self.independent])[0]
        return solution

    def _factorise(self, matrix: np.ndarray) -> np.ndarray:
        """Returns a mask of the columns that were found to be dependent."""
        diagonal, ridged = matrix.diagonal(), matrix.copy()
        # The ridge carries the factorisation past dependent columns, so that all show at once.
        ridged.flat[:: len(matrix) + 1] = diagonal * (1 + COLLINEAR / 1000)
        self._factor, failed = lapack.dpotrf(ridged.T, overwrite_a=True)
        dependent = self._factor.diagonal() ** 2 < COLLINEAR * diagonal
        if failed:
            dependent[failed - 1], dependent[failed:] = True, False
        return dependent
