"""One test per SNP under the mixed model."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.gwas.genotypes.arguments import as_packed, snp_indices
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.glm.families import Family
from genesieve.gwas.iht.sparsity import TopK, largest
from genesieve.gwas.marginal.tests import table_of_tests
from genesieve.gwas.mixed.ancestry import beside_ancestry
from genesieve.gwas.mixed.covariance.implicit import ImplicitMatrix
from genesieve.gwas.mixed.covariance.linear import WHOLE_GENOME
from genesieve.gwas.mixed.dominance import SIGNIFICANCE, has_dominant_snp, is_panel
from genesieve.gwas.mixed.environment import shared_environment
from genesieve.gwas.mixed.fitting import (
    MixedFit,
    Trait,
    fit_mixed,
    fit_without_snps,
    matching_kinship,
    refit_parts,
)
from genesieve.gwas.mixed.kinship import Kinship, Precision
from genesieve.gwas.mixed.rules import Rules
from genesieve.gwas.mixed.scores import score_tests, variance_factor
from genesieve.gwas.mixed.selection import Selection
from genesieve.progress import tracked
from genesieve.threads import one_blas_thread, spans

SHARED_ABOVE = 2.33  # the normal deviate of p = 0.01, from which families share an environment
MOOT_BELOW = 0.01  # a heritability at which leaving a chromosome out changes nothing
COLLINEAR_BELOW = 1e-6  # the share of a SNP's information that the covariates must leave
GENOTYPES_AT_ONCE = 4_000_000_000  # 1 GB, which is still in the page cache for a second pass
# Where the approximate information is off by over 3%, the strongest SNPs get their exact one.
NOTABLE_SPREAD, NOTABLE_CHI_SQUARE, MAX_REFINED_GENOTYPES = 0.03, 12, 4_000_000


@one_blas_thread()
def mixed_tests(
    genotypes: Genotypes | ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    family: str = "normal",
    link: str | None = None,
    r: float | None = None,
    loco: bool | Literal["auto"] = "auto",
    given: ArrayLike | None = None,
    snps: ArrayLike | None = None,
    kinship: Kinship | None = None,
) -> pd.DataFrame:
    """Return a test of each SNP's additive effect, given the covariates and the samples' kinship.

    Normal traits get t tests at the heritability without the SNP (Kang et al. 2010). Other traits
    get score tests (Chen et al. 2016), with a saddlepoint correction beyond two standard
    deviations, and likelihood-ratio tests with Firth's estimate for large, clear effects. Around a
    gene that explains much of the heritability, that is estimated again with the gene as a fixed
    effect. A missing call takes the SNP's mean.

    Parameters
    ----------
    genotypes, y, covariates
        (n, p), (n,) and (n, c). An intercept is added. Chromosomes are ``genotypes.snps["chrom"]``.
    family, link, r
        As for `IHT`.
    loco
        Whether to leave the tested SNP's chromosome out of the kinship, which has more power.
        ``auto`` does so unless there is no map, or close relatives share an environment.
    given
        Selected SNPs. Each is a covariate in the tests of the other chromosomes.
    snps
        Indices or a mask of the SNPs to test. Default: all.
    kinship
        A `Kinship` of these genotypes, to share with other fits.

    Returns
    -------
    The columns of `marginal_tests`. ``attrs`` holds `loco`, as it was decided, and
    `heritability` and `heritability_se` without any SNP as a covariate.
    """
    if loco not in (True, False, "auto"):
        raise InputError(f"loco must be True, False or 'auto', not {loco!r}.")
    genotypes = as_packed(genotypes)
    trait = Trait.checked(y, covariates, genotypes.n_samples, Family.named(family, link), r)
    kinship = matching_kinship(genotypes, kinship)
    genotypes = kinship.background.genotypes
    tested = snp_indices(slice(None) if snps is None else snps, genotypes.n_snps)
    given = snp_indices([] if given is None else given, genotypes.n_snps)

    has_map = bool((kinship.background.parts != WHOLE_GENOME).any())
    if loco != "auto" and loco and not has_map:
        raise InputError("loco: no chromosome can be left out, since the SNPs are all on one.")
    null = fit_without_snps(kinship, trait)
    heritability, null = null.variances.heritability, beside_ancestry(kinship, null)
    if loco == "auto":
        is_moot = null.variances.heritability.value < MOOT_BELOW
        loco = has_map and (is_moot or shared_environment(kinship, null) < SHARED_ABOVE)

    results = np.full((genotypes.n_snps, 4), np.nan)
    for whole, kept, some in _stages(kinship, null, np.unique(tested), given):
        factor = variance_factor(kinship, whole, loco=bool(loco))
        for fits, members in _fits(kinship, whole, kept, some, loco=bool(loco)):
            results[np.concatenate(members)] = _test(kinship, fits, members, factor)
    effects, errors, log_p, firth = results[tested].T
    scales, n_called = genotypes.scales[tested], genotypes.n_called[tested]
    table = table_of_tests(n_called, effects / scales, errors / scales, log_p, firth=firth == 1)
    table.attrs = {
        "loco": bool(loco),
        "heritability": heritability.value,
        "heritability_se": heritability.se,
    }
    return table


def _stages(
    kinship: Kinship, null: MixedFit, tested: np.ndarray, given: np.ndarray
) -> Iterator[tuple[MixedFit, np.ndarray, np.ndarray]]:
    """Yield a fit for its variances, the SNPs of it that stay covariates, and the SNPs to test."""
    genotypes, parts = kinship.background.genotypes, kinship.background.parts
    if len(given) and np.ptp(parts):
        yield fit_mixed(kinship, null.trait, genotypes.columns(given)), given, tested
        return
    linked = np.empty(0, np.intp)
    if null.variances.ratio and (is_panel(kinship) or has_dominant_snp(kinship, null)):
        size = TopK(null.model.degrees_of_freedom // 2)
        found = Selection(genotypes, kinship, null, Rules(size, SIGNIFICANCE, np.ones(len(parts))))
        partners = [found.linkage[snp].snps for snp in found.support]
        linked = np.intersect1d(tested, np.concatenate([linked, *partners]))
        yield found.fit, given[:0], linked
    yield null, given[:0], np.setdiff1d(tested, linked)


def _fits(
    kinship: Kinship, whole: MixedFit, given: np.ndarray, tested: np.ndarray, *, loco: bool
) -> Iterator[tuple[list[MixedFit], list[np.ndarray]]]:
    """Yield batches of fits at the variances of the `whole` one, and the SNPs to test in each."""
    parts, first_snp = kinship.background.parts[tested], len(whole.trait.basis)
    if not (loco or len(given)):
        parts = np.full(len(tested), WHOLE_GENOME)
    # X and Y are in no part of the kinship, so they are tested together, against all of it.
    for batch in tracked(kinship.matrix.batches(np.unique(parts).tolist()), "chromosomes"):
        used = np.tile(np.arange(len(whole.model.used)) < first_snp, (len(batch), 1))
        used[:, first_snp:][:, : len(given)] = kinship.background.parts[given] != np.c_[batch]
        left_out = batch if loco else [WHOLE_GENOME] * len(batch)
        is_whole = left_out == [WHOLE_GENOME] and used.all()
        fits = [whole] if is_whole else refit_parts(kinship, whole, left_out, list(used))
        yield fits, [tested[parts == part] for part in batch]


def _test(
    kinship: Kinship, fits: Sequence[MixedFit], members: Sequence[np.ndarray], factor: float
) -> np.ndarray:
    """Return the rows of `score_tests` for all the fits' SNPs, in turn."""
    genotypes, matrix = kinship.background.genotypes, kinship.matrix
    models, ratio = [fit.model for fit in fits], fits[0].variances.ratio
    precisions: Sequence[Precision] = matrix.precisions(models, ratio)
    scores, information = np.zeros((2, genotypes.n_snps))
    chi_squares = np.zeros(genotypes.n_snps)
    for fit, precision, snps in zip(fits, precisions, members, strict=True):
        for block in spans(len(snps), GENOTYPES_AT_ONCE // genotypes.n_samples):
            some = snps[block]
            information[some] = precision.information(some)
            scores[some] = _products(genotypes[:, some], fit.residuals, exact=kinship.is_exact)
        least = COLLINEAR_BELOW * fit.model.mean_weight * genotypes.n_samples
        information[snps[information[snps] <= least]] = np.nan
        chi_squares[snps] = np.nan_to_num(scores[snps] ** 2 / information[snps] / fit.dispersion)

    if isinstance(matrix, ImplicitMatrix) and precisions[0].spread > NOTABLE_SPREAD:
        notable = chi_squares * (chi_squares > NOTABLE_CHI_SQUARE)
        strongest = largest(notable, MAX_REFINED_GENOTYPES // genotypes.n_samples)
        if len(strongest):
            shares = [np.intersect1d(snps, strongest) for snps in members]
            information[np.concatenate(shares)] = np.hstack(
                matrix.information(models, ratio, shares)
            )
    with np.errstate(divide="ignore", invalid="ignore"):
        tests = [
            score_tests(fit, genotypes[:, snps], scores[snps], information[snps], factor)
            for fit, snps in zip(fits, members, strict=True)
        ]
    return np.vstack(tests)


def _products(genotypes: Genotypes, vector: np.ndarray, *, exact: bool) -> np.ndarray:
    """Return X'v, if not `exact` by the quicker scan."""
    return genotypes.transpose_dot(vector) if exact else scan(genotypes, vector[None])[0]
