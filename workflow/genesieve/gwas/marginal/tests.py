"""One regression per SNP, as `plink2 --glm` runs them."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import as_packed, covariate_matrix, finite_rows
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.basis import check_unexplained, orthonormal_basis
from genesieve.gwas.glm.families import Family
from genesieve.gwas.marginal.glm import glm_effects
from genesieve.gwas.marginal.linear import linear_effects
from genesieve.threads import one_blas_thread

MEDIAN_CHI_SQUARE = special.chdtri(1, 0.5)


def marginal_tests(
    genotypes: Genotypes | ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    family: str = "normal",
    link: str | None = None,
    r: float | None = None,
    overdispersion: bool = True,
) -> pd.DataFrame:
    """Wald tests of each SNP's additive effect, given an intercept and the (n, c) covariates.

    A sample is left out of the tests of the SNPs that it misses. A logistic fit that has no finite
    estimate is repeated with Firth's penalty. The negative binomial's `r`, unless given, and the
    dispersion of families other than the normal come from the model without SNPs. With
    `overdispersion`, the errors for counts grow with Pearson's dispersion: without it, a Poisson
    test of a trait that has any other cause rejects far too often.

    Returns `n`, `beta` (per copy of the counted allele), `se`, `p`, `neg_log10_p` (which does not
    underflow) and `firth`. A SNP that the covariates explain has NaN.
    """
    genotypes = as_packed(genotypes)
    y = finite_rows(y, "The trait", genotypes.n_samples, "samples")
    model = Family.named(family, link)
    model.check(y)
    if y.ndim != 1 or not np.ptp(y):
        raise InputError("The trait must be one column, and not the same in all samples.")
    if r is not None and not 0 < r < np.inf:
        raise InputError(f"r must be positive and finite, not {r}.")
    basis, _ = orthonormal_basis(covariate_matrix(covariates, len(y)))
    check_unexplained("The trait", y, basis)
    genotypes = genotypes.recode("additive")
    n_called = genotypes.n_called

    with one_blas_thread(), np.errstate(all="ignore"):
        if model.is_least_squares:
            beta, se = linear_effects(genotypes, y, basis)
            firth = np.zeros(len(beta), bool)
            log_p = log_two_sided_t(beta / se, n_called - basis.shape[1] - 1)
        else:
            beta, se, firth = glm_effects(
                genotypes, y, basis, model, r=r, overdispersion=overdispersion
            )
            log_p = np.log(2) + special.log_ndtr(-abs(beta / se))
    return table_of_tests(n_called, beta, se, log_p, firth=firth)


def table_of_tests(
    n_called: np.ndarray, beta: np.ndarray, se: np.ndarray, log_p: np.ndarray, *, firth: ArrayLike
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "n": n_called,
            "beta": beta,
            "se": se,
            "p": np.exp(log_p),
            "neg_log10_p": -log_p / np.log(10),
            "firth": firth,
        }
    )


def genomic_inflation(p: ArrayLike) -> float:
    """Devlin and Roeder's lambda: the median test statistic over its value without any signal."""
    p = np.asarray(p)[~np.isnan(p)]
    return float(special.chdtri(1, np.median(p)) / MEDIAN_CHI_SQUARE) if len(p) else np.nan


def log_two_sided_t(t: NDArray[np.float64], df: NDArray[np.int64]) -> NDArray[np.float64]:
    log_p = np.log(2 * special.stdtr(df, -abs(t)))
    # Where that underflows: the density, times the leading terms of its Mills ratio.
    far = log_p < -700
    t, df = abs(t[far]), df[far]
    log_density = (
        -special.betaln(0.5, df / 2) - np.log(df) / 2 - (df + 1) / 2 * np.log1p(t * t / df)
    )
    log_p[far] = log_density + np.log(2 * (t / df + 1 / t) * (1 - df / (df + 2) / t**2))
    return log_p
