"""Find what is wrong with a study's files before any long job starts."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from genesieve.errors import InputError
from genesieve.gwas.annotations import read_groups, read_weights
from genesieve.gwas.cohort import Cohort, open_tables, read_cohort
from genesieve.gwas.families import Family
from genesieve.gwas.files import Paths, format_of, genotype_files
from genesieve.gwas.formats import plink
from genesieve.gwas.phenotypes import SampleTables, read_covariate, read_trait
from genesieve.gwas.samples import read_samples


def check_files(cohort_settings: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    """Read everything but the genotypes themselves. `cohort_settings` are `read_cohort`'s."""
    snps = _check_genotypes(cohort_settings["genotypes"])
    cohort = read_cohort(**cohort_settings)
    for trait in cohort_settings["traits"]:
        Family.named(cohort.families[trait["name"]], trait["link"])
    if settings["multivariate"]:
        cohort.samples_with(list(cohort.traits))
        if others := [name for name, family in cohort.families.items() if family != "normal"]:
            raise InputError(f"{others[0]}: a multivariate model needs normal traits")
    if new := settings["predict"]:
        _check_genotypes(new["genotypes"])
        paths = [new["phenotypes"], new["covariate_file"]]
        tables = open_tables(new["genotypes"], paths, cohort_settings["minus_nine"])
        _check_new_columns(tables, cohort, cohort_settings["traits"])
    if snps is not None:
        _check_model(snps, settings)


def _check_new_columns(
    tables: SampleTables, cohort: Cohort, traits: Iterable[Mapping[str, Any]]
) -> None:
    """Read those of the training cohort's columns that the cohort to predict has too."""
    for trait in traits:
        if column := tables.find(trait["column"]):
            read_trait(column, cohort.families[trait["name"]])
    for name, levels in cohort.levels.items():
        if column := tables.find(name):
            read_covariate(column, name, levels)


def _check_genotypes(paths: Paths) -> pd.Series | None:
    """The SNPs' ids, unless only converting the files would tell them."""
    files, ids = genotype_files(paths), []
    for file in files:
        n_samples = len(read_samples(file))
        if format_of(file) == "plink":
            ids.append(plink.read_variants(file)["snp"])
            plink.map_bed(file, n_variants=len(ids[-1]), n_samples=n_samples)
    return pd.concat(ids) if len(ids) == len(files) else None


def _check_model(snps: pd.Series, settings: Mapping[str, Any]) -> None:
    sizes = {
        "k": settings["k"],
        "path": max(settings["path"] or [None]),
        "max_k": settings["max_k"],
    }
    name, size = next((name, size) for name, size in sizes.items() if size is not None)
    if size > len(snps) and not settings["multivariate"]:
        raise InputError(f"{name} is {size:,}, but the genotypes have only {len(snps):,} SNPs")
    if settings["weights"]:
        read_weights(settings["weights"], snps)
    if settings["groups"]:
        read_groups(settings["groups"], snps, sizes_allowed=settings["k"] is not None)
