"""Kernel CCA the slow and obvious way, on whole Gram matrices, to test the library against."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import pdist, squareform


def gram(view, kernel="gaussian", degree=2):
    squared = pdist(view, "sqeuclidean")
    median = np.median(squared[squared > 0])
    centred = view - view.mean(axis=0)
    if kernel == "gaussian":
        return np.exp(-squareform(squared) / (2 * median))
    if kernel == "linear":
        return view @ view.T
    return (1 + centred @ centred.T / median) ** degree


class DenseCCA:
    def __init__(self, x, y, *, kappa=1e-3, kernel="gaussian"):
        self.kappa = kappa
        self.features = []
        for view in (x, y):
            values, vectors = eigh(gram(view, kernel))
            kept = values > 1e-13 * values.max()
            self.features.append(vectors[:, kept] * np.sqrt(values[kept]))
        self.uniform = np.full(len(x), 1 / len(x))

    def solve(self, weights):
        """Return rho, and f and g at every gene's uniformly centred features."""
        x, y = (features - weights @ features for features in self.features)
        whiteners = []
        for centred in (x, y):
            values, vectors = eigh(centred.T * weights @ centred)
            whiteners.append(vectors / np.sqrt(values + self.kappa))
        left, rho, right = np.linalg.svd((x @ whiteners[0]).T * weights @ (y @ whiteners[1]))
        u, v = (
            (features - features.mean(axis=0)) @ (whitener @ direction)
            for features, whitener, direction in zip(
                self.features, whiteners, (left[:, 0], right[0]), strict=True
            )
        )
        return rho[0], u, v

    def influence(self):
        rho, u, v = self.solve(self.uniform)
        return 2 * rho * u * v - rho**2 * (u**2 + v**2 + 2 - np.mean(u**2) - np.mean(v**2))

    def differences(self, gene, like, step=1e-6):
        """Return central differences of rho², f and g, signed as the variate `like` is."""
        towards = np.eye(len(self.uniform))[gene] - self.uniform
        sides = []
        for shift in (step, -step):
            rho, u, v = self.solve(self.uniform + shift * towards)
            sides.append((rho**2, np.sign(u @ like) * u, np.sign(u @ like) * v))
        return [(above - below) / (2 * step) for above, below in zip(*sides, strict=True)]
