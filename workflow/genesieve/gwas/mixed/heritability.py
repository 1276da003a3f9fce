"""How much of a trait the kinship explains."""

from numpy.typing import ArrayLike

from genesieve.gwas.genotypes.arguments import as_packed
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.glm.families import Family
from genesieve.gwas.mixed.covariance.reml import Heritability
from genesieve.gwas.mixed.fitting import Trait, fit_without_snps, matching_kinship
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.threads import one_blas_thread


@one_blas_thread()
def estimate_heritability(
    genotypes: Genotypes | ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    family: str = "normal",
    link: str | None = None,
    r: float | None = None,
    kinship: Kinship | None = None,
) -> Heritability:
    """Return the heritability given the covariates, its standard error, and its p-value against 0.

    The arguments are those of `mixed_tests`.
    """
    genotypes = as_packed(genotypes)
    trait = Trait.checked(y, covariates, genotypes.n_samples, Family.named(family, link), r)
    return fit_without_snps(matching_kinship(genotypes, kinship), trait).variances.heritability
