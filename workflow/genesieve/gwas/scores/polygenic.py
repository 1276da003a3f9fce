"""How well a mixed model predicts samples that it has not seen."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import (
    as_packed,
    covariate_matrix,
    finite_rows,
    label_numbers,
)
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.basis import orthonormal_basis
from genesieve.gwas.mixed.estimator import MixedIHT
from genesieve.gwas.mixed.fitting import matching_kinship
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.progress import tracked
from genesieve.threads import one_blas_thread

ONE_FOLD_ABOVE = 20_000  # samples; one fold then measures the accuracy closely enough


@one_blas_thread()
def cross_validate(
    estimator: MixedIHT,
    genotypes: Genotypes | ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    folds: ArrayLike,
    components: ArrayLike | None = None,
    kinship: Kinship | None = None,
) -> pd.DataFrame:
    """Return the accuracy in each fold of a fit to the others, selection included.

    `folds` labels each sample; above 20,000 samples only the first fold is held out. The other
    arguments are those of `MixedIHT.fit`.

    Returns
    -------
    `fold`, `samples`, `snps_selected`, `r2` and `auc`. `r2` is the squared correlation of the SNPs'
    score with the trait, once the covariates are taken out of both; it is 0 if that correlation is
    not positive. `auc` is the score's alone, and NaN unless the fold has cases and controls.
    """
    genotypes = as_packed(genotypes)
    n, kinship = genotypes.n_samples, matching_kinship(genotypes, kinship)
    y = finite_rows(y, "The trait", n, "samples")
    covariates, components = (covariate_matrix(each, n) for each in (covariates, components))
    numbers, labels = label_numbers(folds, "folds", n, "samples")
    if len(labels) < 2:
        raise InputError("Cross-validation needs at least 2 folds, but all samples are in one.")
    rows = []
    for fold, label in enumerate(tracked(labels[: 1 if n > ONE_FOLD_ABOVE else None], "folds")):
        held, rest = numbers == fold, numbers != fold
        fit = clone(estimator).fit(
            genotypes[rest],
            y[rest],
            covariates[rest],
            components=components[rest],
            kinship=kinship.subset(rest),
        )
        score = fit.linear_predictor(genotypes[held], np.zeros_like(covariates[held]))
        if (fit.link or "").startswith("inverse"):
            score = -score
        has_classes = fit.family == "bernoulli" and np.ptp(y[held]) > 0
        rows.append(
            {
                "fold": label,
                "samples": held.sum(),
                "snps_selected": len(fit.support_),
                "r2": _partial_r2(score, y[held], covariates[held]),
                "auc": roc_auc_score(y[held], score) if has_classes else np.nan,
            }
        )
    return pd.DataFrame(rows)


def _partial_r2(score: np.ndarray, y: np.ndarray, covariates: np.ndarray) -> float:
    basis, _ = orthonormal_basis(covariates)
    if len(y) < basis.shape[1] + 2 or not np.ptp(y):
        return np.nan
    if not np.ptp(score):
        return 0.0
    score, y = (each - basis @ (basis.T @ each) for each in (score, y))
    return float(max(score @ y, 0) ** 2 / (score @ score) / (y @ y))
