"""Kernels between genes. A view has one row per gene and one column per sample."""

from dataclasses import dataclass

import numpy as np

from genesieve.errors import InputError

KERNELS = ("gaussian", "linear", "polynomial")
BANDWIDTH_GENES = 2000
_STRIP = 125


def spread_by_level(view: np.ndarray, count: int) -> np.ndarray:
    """Return at most `count` rows, evenly spaced in order of mean expression.

    Unlike a random sample, this needs no seed and ignores the order of the file.
    """
    order = np.argsort(view.sum(axis=1))
    if len(order) <= count:
        return order
    return order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]


def median_distance(view: np.ndarray, *, genes: int = BANDWIDTH_GENES) -> float:
    """Return the root of the median non-zero squared distance among at most `genes` rows."""
    points = view[spread_by_level(view, genes)]
    points -= points.mean(axis=0)
    norms = np.einsum("ij,ij->i", points, points)
    ones = np.ones(len(points))
    left = np.column_stack([-2 * points, norms, ones])
    right = np.column_stack([points, ones, norms])
    pairs = []
    for start in range(0, len(points), _STRIP):
        strip = left[start : start + _STRIP] @ right[start:].T
        size = len(strip)
        pairs += [strip[:, :size][~np.tri(size, dtype=bool)], strip[:, size:].ravel()]
    squared = np.concatenate(pairs)
    # Rounding leaves identical rows slightly apart.
    zeros = np.count_nonzero(squared <= 1e-13 * norms.max())
    if zeros == len(squared):
        raise InputError("Nearly every gene has the same values in one of the two groups.")
    middle, is_odd = divmod(len(squared) + zeros, 2)
    squared.partition(middle)
    below = squared[middle] if is_odd else squared[:middle].max()
    return float(np.sqrt((below + squared[middle]) / 2))


@dataclass(frozen=True)
class Kernel:
    """exp(-|x - z|²/2), x·z or (1 + x·z)^degree, of points that went through `standardise`."""

    name: str
    centre: np.ndarray
    bandwidth: float
    degree: int

    @classmethod
    def for_view(
        cls, view: np.ndarray, name: str, *, degree: int = 2, genes: int = BANDWIDTH_GENES
    ) -> "Kernel":
        """Centre on the view's mean and, unless linear, scale by its median distance."""
        if name not in KERNELS:
            raise InputError(f"Unknown kernel {name!r}; choose from {', '.join(KERNELS)}.")
        if (view == view[0]).all():
            raise InputError("Every gene has the same values in one of the two groups.")
        bandwidth = 1.0 if name == "linear" else median_distance(view, genes=genes)
        return cls(name, view.mean(axis=0), bandwidth, degree)

    def standardise(self, view: np.ndarray) -> np.ndarray:
        """Return (genes, samples + 2) points, whose last columns turn x·z into -|x - z|²/2."""
        points = np.empty((len(view), view.shape[1] + 2))
        scaled = points[:, :-2]
        np.subtract(view, self.centre, out=scaled)
        scaled *= 1 / self.bandwidth
        points[:, -2] = -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        points[:, -1] = 1
        return points

    def __call__(self, few: np.ndarray, many: np.ndarray) -> np.ndarray:
        """Return the (len(few), len(many)) kernel values."""
        if self.name == "gaussian":
            exponents = np.hstack([few[:, :-2], few[:, :-3:-1]]) @ many.T
            return np.exp(exponents, out=exponents)
        return self._of_products(few[:, :-2] @ many[:, :-2].T)

    def diagonal(self, points: np.ndarray) -> np.ndarray:
        """Return k(x, x) for each point."""
        if self.name == "gaussian":
            return np.ones(len(points))
        return self._of_products(-2 * points[:, -2])

    def _of_products(self, products: np.ndarray) -> np.ndarray:
        return products if self.name == "linear" else (1 + products) ** self.degree
