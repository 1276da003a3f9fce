"""Solve and estimate with nothing but products of the kinship with vectors."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from genesieve.gwas.mixed.covariance.linear import LinearModel
from genesieve.gwas.mixed.covariance.reml import NO_KINSHIP, Variances, maximise

MAX_STEPS = 300
TOLERANCE = 1e-3  # a residual's length, over that of the right-hand side
EXHAUSTED = 1e-6  # a Lanczos vector this much shorter than the product is rounding error

Product = Callable[[np.ndarray], np.ndarray]


def random_signs(count: int, length: int) -> np.ndarray:
    """Return rows of 1 and -1; always the same, so that no result depends on a seed."""
    return np.random.default_rng(0).integers(2, size=(count, length)) * 2.0 - 1


def conjugate_gradients(times: Product, right: np.ndarray, tolerance: float) -> np.ndarray:
    """Return x with ``times(x) = right``, for (rows, n) systems that are solved side by side."""
    solution, residual, direction = np.zeros(right.shape), right.copy(), right.copy()
    squares = np.vecdot(residual, residual)
    goal = tolerance**2 * squares
    for _ in range(MAX_STEPS):
        if not (unsolved := squares > goal * 1e-6).any() or (squares <= goal).all():
            return solution
        image = times(direction)
        step = _divide(squares, np.vecdot(direction, image), unsolved)
        solution += step * direction
        residual -= step * image
        previous, squares = squares, np.vecdot(residual, residual)
        direction *= _divide(squares, previous, unsolved)
        direction += residual
    raise ArithmeticError(f"The mixed model's equations are unsolved after {MAX_STEPS} steps.")


def lanczos_reml(
    times: Product, model: LinearModel, probes: int, trace: float
) -> tuple[Variances, np.ndarray]:
    """Return the REML estimate, and P times the weighted response.

    ``times`` multiplies by the kinship. Lanczos's recurrence from the response gives y'Py for
    every ratio at once, and from random signs the log determinant (Ubaru et al. 2017).
    `trace` is that of the weighted kinship less the design; it corrects most of the signs' noise.
    """
    if trace < 1e-4 * model.mean_weight * len(model.roots):  # the design holds the kinship's SNPs
        return NO_KINSHIP, model.adjusted
    current = np.vstack([model.adjusted, model.project(random_signs(probes, len(model.roots)))])
    lengths = np.linalg.norm(current, axis=1)
    current /= lengths[:, None]
    previous, coupling = np.zeros(current.shape), np.zeros(len(current))
    basis, diagonals, couplings = [], [], []
    for _ in range(MAX_STEPS):
        basis.append(current[0].copy())
        image = model.project(model.roots * times(model.roots * current))
        diagonal = np.vecdot(image, current)
        image -= diagonal[:, None] * current + coupling[:, None] * previous
        coupling = np.linalg.norm(image, axis=1)
        coupling[coupling <= EXHAUSTED * diagonal] = 0
        diagonals.append(diagonal)
        couplings.append(coupling)
        spectra = _Spectra(np.array(diagonals).T, np.array(couplings).T, lengths[0], model, trace)
        variances = maximise(spectra.profile, model)
        solution = spectra.solution(variances.ratio)
        # A few steps at the least, for the likelihood's curvature where the ratio is 0.
        if len(basis) > 2 and variances.ratio * coupling[0] * abs(solution[-1]) < TOLERANCE:
            return variances, lengths[0] * solution @ basis
        previous, current = current, image * _divide(1.0, coupling, coupling > 0)
    raise ArithmeticError(f"The heritability has not settled after {MAX_STEPS} steps.")


class _Spectra:
    """The eigenvalues of each recurrence's tridiagonal matrix, and their shares of its start."""

    def __init__(
        self,
        diagonals: np.ndarray,
        couplings: np.ndarray,
        length: float,
        model: LinearModel,
        trace: float,
    ) -> None:
        values, vectors = zip(
            *map(linalg.eigh_tridiagonal, diagonals, couplings[:, :-1]), strict=True
        )
        self.values, self.vectors = np.maximum(values, 0), np.array(vectors)
        shares = self.vectors[:, 0] ** 2
        self.squares = length**2 * shares[0]
        # How many eigenvalues each of the signs' stands for, tilted to give the known trace.
        self.counts = shares[1:] * model.degrees_of_freedom / len(shares[1:])
        centred = self.values[1:] - np.average(self.values[1:], weights=self.counts)
        if (spread := np.sum(self.counts * centred**2)) > EXHAUSTED * trace:
            self.counts *= 1 + centred * (trace - np.sum(self.counts * self.values[1:])) / spread

    def profile(self, ratio: float) -> tuple[float, float]:
        variances = 1 + ratio * self.values
        return self.squares @ (1 / variances[0]), np.sum(self.counts * np.log(variances[1:]))

    def solution(self, ratio: float) -> np.ndarray:
        """Return P times the first vector, as multiples of its recurrence's vectors."""
        return self.vectors[0] @ (self.vectors[0, 0] / (1 + ratio * self.values[0]))


def _divide(top: np.ndarray | float, bottom: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Return a column of quotients, with 0 outside the mask ``where``."""
    return np.divide(top, bottom, out=np.zeros(len(bottom)), where=where)[:, None]
