"""Find what is wrong with a study's files before any long job starts."""

import logging
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from genesieve.errors import InputError
from genesieve.gwas import plan
from genesieve.gwas.cohort.cohort import Cohort, open_new_tables, read_cohort
from genesieve.gwas.cohort.phenotypes import read_covariate, read_trait
from genesieve.gwas.genotypes.files import Paths, genotype_files
from genesieve.gwas.genotypes.formats import plink
from genesieve.gwas.genotypes.formats.records import check_variants
from genesieve.gwas.genotypes.reading import format_module, match_files, read_samples
from genesieve.gwas.glm.families import Family
from genesieve.gwas.study.priors import read_groups, read_weights

Settings = Mapping[str, Any]


def check_files(cohort_settings: Settings, settings: Settings) -> None:
    """Read everything but the bulk of the genotypes. `cohort_settings` are `read_cohort`'s."""
    snps, is_all = _check_genotypes(cohort_settings["genotypes"], plan.largest_size(settings)[1])
    cohort = read_cohort(**cohort_settings)
    for trait in cohort_settings["traits"]:
        Family.named(cohort.families[trait["name"]], trait["link"])
    if settings["multivariate"]:
        cohort.samples_with(list(cohort.traits))
        if others := [name for name, family in cohort.families.items() if family != "normal"]:
            raise InputError(f"{others[0]}: a multivariate model needs normal traits")
    plan.check_room(settings, len(snps))
    known = snps if is_all else None
    if settings["weights"]:
        read_weights(settings["weights"], known)
    if settings["groups"]:
        read_groups(settings["groups"], known, sizes_allowed=settings["k"] is not None)
    if settings["predict"]:
        _check_new_cohort(settings["predict"], cohort, cohort_settings)


def check_before_long_job(cohort_settings: Settings, settings: Settings) -> None:
    """`check_files` again, without its warnings, unless other rules have yet to make the files."""
    if all(Path(name).exists() for name in plan.inputs({**cohort_settings, **settings})):
        logging.disable(logging.WARNING)
        try:
            check_files(cohort_settings, settings)
        finally:
            logging.disable(logging.NOTSET)


def _check_new_cohort(new: Settings, cohort: Cohort, cohort_settings: Settings) -> None:
    """Read those of the training cohort's columns that the cohort to predict has too."""
    _check_genotypes(new["genotypes"], 1)
    tables = open_new_tables(new, cohort_settings)
    for trait in cohort_settings["traits"]:
        if column := tables.find(trait["column"]):
            read_trait(column, cohort.families[trait["name"]])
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
            records = islice(module.read_records(file, len(samples), Counter()), n_more)
            ids.append(pd.Series([variant.snp for variant, _ in records]))
            check_variants(file, len(ids[-1]))
            is_all = False
    return pd.concat(ids), is_all
