"""Choose the model for a study's settings, and run it on one trait or on all jointly."""

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import TraitData
from genesieve.gwas.settings import Association, Fitting
from genesieve.gwas.study.association import Tests, associate
from genesieve.gwas.study.plain_fit import fit_plain
from genesieve.gwas.study.selection import Selection, describe_fit


def analyse_trait(
    data: TraitData, cohort: Cohort, fitting: Fitting, association: Association, *, seed: int
) -> tuple[Selection, Tests]:
    """Return one trait's selected SNPs, and its tests of every SNP alone."""
    return select_plainly(data, cohort, fitting, seed=seed), associate(data, association)


def select_plainly(data: TraitData, cohort: Cohort, fitting: Fitting, *, seed: int) -> Selection:
    """Return the SNPs that the plain model selects."""
    return describe_fit(fit_plain(data, cohort, fitting, seed=seed), data, cohort, fitting)
