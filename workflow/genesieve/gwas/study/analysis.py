"""Choose the model for a study's settings, and run it on one trait or on all jointly."""

import numpy as np

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import TraitData
from genesieve.gwas.genotypes.chromosomes import AUTOSOME
from genesieve.gwas.mixed.heritability import estimate_heritability
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.settings import Association, Fitting, Model
from genesieve.gwas.study.association import Tests, associate
from genesieve.gwas.study.fit import Fit, coded_genotypes, family_options
from genesieve.gwas.study.mixed_fit import fit_mixed
from genesieve.gwas.study.plain_fit import fit_plain
from genesieve.gwas.study.selection import Selection, describe_fit

KINSHIP_MATTERS_BELOW = 0.01  # the p-value of the heritability


def relate(data: TraitData, settings: Model) -> tuple[TraitData, Kinship | None]:
    """Return the data with the components to adjust for, and the kinship if the study uses one.

    An exact kinship holds all that the components would say, so by default they then go.
    """
    if settings.kinship == "none":
        return data, None
    autosomal = (data.snps["kind"] == AUTOSOME).to_numpy()
    kinship = Kinship.of(data.genotypes, snps=autosomal if autosomal.any() else None)
    return data.without_components() if settings.pcs is None and kinship.is_exact else data, kinship


def analyse_trait(
    data: TraitData, cohort: Cohort, fitting: Fitting, association: Association, *, seed: int
) -> tuple[Selection, Tests]:
    """Return one trait's selected SNPs, and its tests of every SNP alone."""
    data, kinship = relate(data, fitting)
    tests = associate(data, association, kinship)
    return select_snps(data, cohort, fitting, kinship, seed=seed), tests


def select_snps(
    data: TraitData, cohort: Cohort, settings: Fitting, kinship: Kinship | None, *, seed: int
) -> Selection:
    """Return the SNPs that explain the traits together."""
    if kinship and settings.is_mixed:
        fit = fit_mixed(data, cohort, settings, kinship, seed=seed)
    else:
        fit = fit_plain(data, cohort, settings, seed=seed)
        if kinship:
            _require_no_kinship(fit, data, settings, kinship)
    return describe_fit(fit, data, cohort, settings)


def _require_no_kinship(fit: Fit, data: TraitData, settings: Fitting, kinship: Kinship) -> None:
    """The plain model stands in for the mixed one only if its SNPs leave nothing to kinship."""
    for trait, y in data.traits.items():
        own = [effect.snp for effect in fit.effects if effect.trait == trait]
        covariates = np.hstack([fit.covariates, coded_genotypes(data, settings).columns(own)])
        share, _, p = estimate_heritability(
            data.genotypes, y, covariates, kinship=kinship, **family_options(data, settings.r)
        )
        if p < KINSHIP_MATTERS_BELOW:
            keys = " and ".join(settings.keys_of_plain_model)
            raise InputError(
                f"{trait}: kinship explains {share:.0%} of it, but the mixed model cannot be "
                f"combined with {keys}. Remove {keys}, or set kinship: none, which may select "
                "SNPs that only mark families."
            )
