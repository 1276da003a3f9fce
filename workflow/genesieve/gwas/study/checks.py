"""Find what is wrong with a study's files before any long job starts."""

from collections import Counter

import pandas as pd

from genesieve.errors import InputError
from genesieve.genes.positions import read_gene_positions
from genesieve.gwas import plan
from genesieve.gwas.cohort.cohort import Cohort, read_cohort
from genesieve.gwas.cohort.phenotypes import read_covariate, read_trait
from genesieve.gwas.cohort.sample_tables import SampleTables
from genesieve.gwas.genotypes.files import Paths, genotype_files
from genesieve.gwas.genotypes.formats import plink
from genesieve.gwas.genotypes.formats.records import check_variants
from genesieve.gwas.genotypes.formats.text import read_map
from genesieve.gwas.genotypes.reading import format_module, match_files, read_samples
from genesieve.gwas.glm.families import Family
from genesieve.gwas.settings import NewCohort, Study
from genesieve.gwas.study.priors import read_groups, read_weights


def check_files(study: Study) -> None:
    """Read everything but the bulk of the genotypes, and raise `InputError` at the first fault."""
    known = _check_training_cohort(study) if study.genotypes else None
    if study.weights:
        read_weights(study.weights, known)
    if study.groups:
        read_groups(study.groups, known, sizes_allowed=study.k is not None)
    if study.snp_map:
        read_map(study.snp_map)
    if study.genes:
        read_gene_positions(study.genes)


def _check_training_cohort(study: Study) -> pd.Series | None:
    """Return the ids of all SNPs, unless only a conversion can tell them."""
    snps, is_all = _check_genotypes(study.genotypes, plan.largest_size(study)[1])
    cohort = read_cohort(study)
    for trait in study.complete_traits():
        family = Family.named(cohort.families[trait.name], trait.link)
        if trait.transform not in ("auto", "none") and not family.is_least_squares:
            raise InputError(
                f"{trait.name}: transform is for the normal family with the identity link. Give it "
                "with the traits that it is meant for, as {name: ..., transform: ...}."
            )
    if study.multivariate:
        cohort.samples_with(list(cohort.traits))
        if others := [name for name, family in cohort.families.items() if family != "normal"]:
            raise InputError(f"{others[0]}: a multivariate model needs normal traits")
    plan.check_room(study, len(snps))
    if study.predict:
        _check_new_cohort(study.predict, cohort, study)
    return snps if is_all else None


def _check_new_cohort(new: NewCohort, cohort: Cohort, study: Study) -> None:
    """Read those of the training cohort's columns that the cohort to predict has too."""
    _check_genotypes(new.genotypes, 1)
    tables = SampleTables(new, study)
    for trait in study.traits:
        if column := tables.find(trait.column or trait.name):
            read_trait(column, cohort.families[trait.name], trait.cases)
    for name, levels in cohort.levels.items():
        if column := tables.find(name):
            read_covariate(column, name, levels)


def _check_genotypes(paths: Paths, n_wanted: int) -> tuple[pd.Series, bool]:
    """The ids of at least `n_wanted` SNPs if there are so many, and whether those are all.

    A file that needs converting is read only that far, but to its first variant at least.
    """
    files, ids, is_all = genotype_files(paths), [], True
    first = read_samples(files[0])
    for file in files:
        samples = first if file == files[0] else read_samples(file)
        match_files(samples, first, file)
        if (module := format_module(file)) is plink:
            ids.append(plink.read_variants(file)["snp"])
            plink.map_bed(file, n_variants=len(ids[-1]), n_samples=len(samples))
        else:
            n_more = max(n_wanted - sum(map(len, ids)), 1)
            found: list[str] = []
            for variants, _ in module.read_blocks(file, len(samples), Counter()):
                found += variants["snp"].to_pylist()
                if len(found) >= n_more:
                    break
            check_variants(file, len(found))
            ids.append(pd.Series(found))
            is_all = False
    return pd.concat(ids), is_all
