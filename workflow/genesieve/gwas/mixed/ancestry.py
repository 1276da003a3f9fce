"""Keep a marker of ancestry from passing for a gene.

If two populations differ in the trait, a SNP that nearly separates them explains the difference
better than a polygenic background does. Their principal component then has to be a covariate.
"""

import numpy as np
from scipy import special
from scipy.sparse.linalg import eigsh

from genesieve.errors import InputError
from genesieve.gwas.mixed.covariance.exact import ExactMatrix
from genesieve.gwas.mixed.covariance.krylov import random_signs
from genesieve.gwas.mixed.dominance import DOMINANT_SHARE, is_panel
from genesieve.gwas.mixed.fitting import MixedFit, Trait, fit_mixed
from genesieve.gwas.mixed.kinship import Kinship

COMPONENTS = 5
SIGNIFICANCE = 1e-4
MARKER_R2 = 0.5
LEAST_QUARTER = 0.1  # of a component, in each quarter of the SNPs; one locus has nearly all in one


def beside_ancestry(kinship: Kinship, null: MixedFit) -> MixedFit:
    """Return the `null` fit, with the components that a SNP could stand in for as covariates."""
    trait, components = null.trait, _confounding_components(kinship, null)
    if not components:
        return null
    covariates = np.vstack([trait.basis, *components]).T
    r = trait.r if trait.family.name == "negative_binomial" else None
    try:
        return fit_mixed(kinship, Trait.checked(trait.y, covariates, len(trait.y), trait.family, r))
    except InputError as error:
        raise InputError("Ancestry determines the trait, so no SNP can be told from it.") from error


def _confounding_components(kinship: Kinship, null: MixedFit) -> list[np.ndarray]:
    """Return those that are genome-wide, explain much of the heritability, and have a marker."""
    background, trait, n = kinship.background, null.trait, len(null.trait.y)
    may_be_one_locus = is_panel(kinship) and not np.ptp(background.parts)
    if not isinstance(kinship.matrix, ExactMatrix) or may_be_one_locus or n <= COMPONENTS + 1:
        return []
    _, vectors = eigsh(kinship.matrix.whole, COMPONENTS, v0=random_signs(1, n)[0], tol=1e-6)
    y = trait.y - trait.y @ trait.basis.T @ trait.basis
    least = max(
        DOMINANT_SHARE * null.variances.heritability.value, special.chdtri(1, SIGNIFICANCE) / n
    )
    components = []
    for vector in vectors.T[(y @ vectors) ** 2 > least * (y @ y)]:
        r2 = background.view.transpose_dot(vector) ** 2 / background.view.squares
        is_genome_wide = min(map(np.sum, np.array_split(r2, 4))) > LEAST_QUARTER * r2.sum()
        if is_genome_wide and r2.max() > MARKER_R2:
            components.append(vector)
    return components
