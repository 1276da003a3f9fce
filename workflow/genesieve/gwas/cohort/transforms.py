"""Put a skewed trait on a scale on which its outliers give no false hits."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from genesieve.errors import InputError
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.basis import orthonormal_basis
from genesieve.gwas.marginal.tests import marginal_tests
from genesieve.gwas.settings import Trait

logger = logging.getLogger(__name__)

MAX_SKEWNESS, MAX_EXCESS_KURTOSIS = 1.0, 3.0
MAX_MAJOR_SNPS = 5
N_QUANTILES = 201


@dataclass(frozen=True)
class Scale:
    """A trait's transform. `quantiles` are evenly spaced ones of a trait that was ranked."""

    transform: str = "none"
    quantiles: tuple[float, ...] = ()

    def restore(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return values of the transformed trait in the trait's own units."""
        if self.transform == "rank_normal":
            return np.interp(ndtr(values), np.linspace(0, 1, len(self.quantiles)), self.quantiles)
        return np.exp(values) if self.transform == "log" else values


def transform_trait(
    y: NDArray[np.float64],
    trait: Trait,
    *,
    family: str,
    covariates: NDArray[np.float64],
    genotypes: Genotypes,
) -> tuple[NDArray[np.float64], Scale]:
    """Return the values to analyse, and their scale. Only linear models' traits are changed."""
    transform = trait.transform or "auto"
    if transform == "none" or family != "normal" or trait.link not in (None, "identity"):
        return y, Scale()
    if transform == "log":
        if y.min() <= 0:
            raise InputError(f"{trait.name}: has no logarithm, since it goes down to {y.min():g}")
        return np.log(y), Scale(transform)
    if transform == "auto":
        if not _has_outlying_noise(y, covariates, genotypes):
            return y, Scale()
        logger.warning(
            "%s: is skewed or has outliers, which would give false hits, so its ranks are analysed "
            "as normal scores. To choose otherwise, set its transform, or its family for counts.",
            trait.name,
        )
    quantiles = np.quantile(y, np.linspace(0, 1, N_QUANTILES))
    return rank_normal(y), Scale("rank_normal", tuple(quantiles.tolist()))


def rank_normal(y: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the standard normal quantiles of the ranks.

    Ties share their mean rank, unless that leaves the scores skewed, as when most values are 0.
    They are then broken in a fixed random order, which costs power but gives no false hits.
    """
    scores = ndtri((pd.Series(y).rank().to_numpy() - 0.5) / len(y))
    if _is_tame(scores):
        return scores
    order = np.lexsort((np.random.default_rng(0).random(len(y)), y))
    return ndtri((np.argsort(order) + 0.5) / len(y))


def _is_tame(values: NDArray[np.float64]) -> bool:
    series = pd.Series(values)
    return bool(abs(series.skew()) <= MAX_SKEWNESS and series.kurt() <= MAX_EXCESS_KURTOSIS)


def _has_outlying_noise(
    y: NDArray[np.float64], covariates: NDArray[np.float64], genotypes: Genotypes
) -> bool:
    """A major gene skews a trait too, so SNPs that stand out even in ranks are first taken out."""
    for _ in range(MAX_MAJOR_SNPS):
        basis = orthonormal_basis(covariates)[0]
        residuals = y - basis @ (basis.T @ y)
        if _is_tame(residuals) or residuals.std() < 1e-6 * y.std():
            return False
        p = marginal_tests(genotypes, rank_normal(residuals), covariates)["p"]
        if not p.min() < 0.05 / len(p):
            break
        covariates = np.column_stack([covariates, genotypes.columns([p.idxmin()])])
    return True
