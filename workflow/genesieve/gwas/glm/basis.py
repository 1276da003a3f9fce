"""Turn covariates on any scale into a well-conditioned basis."""

import numpy as np
from numpy.typing import NDArray

from genesieve.errors import InputError

COLLINEAR_BELOW = 1e-6  # of a covariate's standard deviation


def orthonormal_basis(
    covariates: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """An orthonormal basis of the intercept and the (n, c) covariates, and which of them it needs.

    A covariate is not needed if it is constant or follows from those before it.
    """
    n_samples, n_covariates = covariates.shape
    basis = np.empty((n_covariates + 1, n_samples))
    basis[0], size = n_samples**-0.5, 1
    needed = np.zeros(n_covariates, bool)
    for index in np.flatnonzero(np.ptp(covariates, axis=0)):
        column = covariates[:, index] - covariates[:, index].mean()
        column /= np.sqrt(np.sum(column**2))
        for _ in range(2):  # einsum's sums, unlike BLAS's, are the same on any number of threads
            column -= np.einsum("k,kn", np.einsum("kn,n", basis[:size], column), basis[:size])
        remainder = np.sqrt(np.sum(column**2))
        if remainder > COLLINEAR_BELOW:
            basis[size], needed[index] = column / remainder, True
            size += 1
    return basis[:size].T, needed


def check_unexplained(name: str, trait: NDArray[np.float64], basis: NDArray[np.float64]) -> None:
    """Refuse a trait that lies in the span of the covariates' orthonormal `basis`."""
    centred = trait - trait.mean()
    if np.sum((basis.T @ centred) ** 2) > (1 - 1e-9) * np.sum(centred**2):
        raise InputError(f"{name}: the covariates determine it entirely, so SNPs cannot add")
