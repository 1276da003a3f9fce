"""The paper's other two outlier scores, and the rule that turns a score into a list."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from genesieve.errors import InputError
from genesieve.expression.kcca.canonical import Covariances, solve_cca
from genesieve.expression.matrices import as_matrix, as_views
from genesieve.threads import one_blas_thread

PCOUT_OUTLIER_WEIGHT = 0.25
_MAD_TO_SD = 1.4826
_LINEAR_RIDGE = 1e-5


class PCOut(NamedTuple):
    """Per gene: the final weight, low for outliers, and the two distances behind it."""

    weight: np.ndarray
    location_distance: np.ndarray
    scatter_distance: np.ndarray


def boxplot_outliers(scores: np.ndarray) -> np.ndarray:
    """Mark scores above Tukey's upper fence, with hinges as in R's `boxplot`."""
    ordered, half = np.sort(scores), (len(scores) + 1) // 2
    lower, upper = np.median(ordered[:half]), np.median(ordered[-half:])
    return scores > upper + 1.5 * (upper - lower)


@one_blas_thread()
def linear_influence(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Return each gene's signed influence on the first squared linear canonical correlation.

    Romanazzi (1992), with the ridge and the n - 1 divisor of the authors' RKUM package.
    """
    x, y = (view - view.mean(axis=0) for view in as_views(x, y))
    blocks = (block / (len(x) - 1) for block in (x.T @ x, x.T @ y, y.T @ y))
    pair = solve_cca(Covariances(*blocks), kappa=_LINEAR_RIDGE)
    return pair.published_influence(x @ pair.f, y @ pair.g)


@one_blas_thread()
def pcout(values: ArrayLike) -> PCOut:
    """Score the rows of a (genes, samples) matrix (Filzmoser, Maronna and Werner 2008)."""
    scaled = _robust_scale(np.array(as_matrix(values).T, order="C"))
    variances, axes = np.linalg.eigh(np.cov(scaled))
    explained = np.cumsum(variances[::-1]) / variances.sum()
    components = int(np.argmax(explained > 0.99)) + 1
    squares = _robust_scale(axes[:, ::-1][:, :components].T @ scaled) ** 2

    def distance(weights: np.ndarray) -> np.ndarray:
        length = np.sqrt(weights**2 @ squares)
        return length * chi_quantile(0.5) / np.median(length)

    def chi_quantile(probability: float) -> float:
        return float(np.sqrt(chdtri(components, 1 - probability)))

    kurtosis = np.abs(np.einsum("ij,ij->i", squares, squares) / squares.shape[1] - 3)
    location, scatter = distance(kurtosis), distance(np.ones(components))
    middle = np.median(location)
    cut = middle + 2.5 * _MAD_TO_SD * np.median(np.abs(location - middle))
    by_location = _biweight(location, np.quantile(location, 1 / 3), cut)
    by_scatter = _biweight(scatter, chi_quantile(0.25), chi_quantile(0.99))
    return PCOut((by_location + 0.25) * (by_scatter + 0.25) / 1.25**2, location, scatter)


def _robust_scale(rows: np.ndarray) -> np.ndarray:
    """Scale each row in place by its median and MAD."""
    for row in rows:
        row -= np.median(row)
        deviation = np.median(np.abs(row))
        if deviation == 0:
            raise InputError("PCOut is undefined: over half of a sample's values are equal.")
        row /= _MAD_TO_SD * deviation
    return rows


def _biweight(distance: np.ndarray, full: float, none: float) -> np.ndarray:
    return (1 - np.clip((distance - full) / (none - full), 0, 1) ** 2) ** 2
