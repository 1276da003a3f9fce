"""The samples of a study: their traits, covariates, ancestry and relatives."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.gwas.cohort.phenotypes import category_levels, read_covariate, read_trait
from genesieve.gwas.cohort.sample_tables import Column, SampleTables
from genesieve.gwas.genotypes.formats.records import stored_file
from genesieve.gwas.settings import Phenotyping

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MIN_SAMPLES, MIN_CASES = 20, 5
_PARTS = ("samples", "traits", "covariates", "components")


@dataclass
class Cohort:
    """Every frame has one row per genotyped sample, in the genotype file's order.

    `samples` has `fid iid sex used`; a trait is analysed in the used samples that have it.
    `levels` has the categories of each of the user's covariates (none if it is numeric), and
    `sources` names the user's covariate behind each column of `covariates`.
    """

    samples: pd.DataFrame
    traits: pd.DataFrame
    covariates: pd.DataFrame
    families: dict[str, str]
    levels: dict[str, list[str]]
    sources: dict[str, str]
    summary: dict[str, Any]
    components: pd.DataFrame = field(default_factory=pd.DataFrame)
    relatives: list[list[int]] = field(default_factory=list)

    def samples_with(self, traits: Sequence[str]) -> np.ndarray:
        """Indices of the samples in which these traits are analysed together."""
        chosen = np.flatnonzero(
            self.samples["used"] & self.traits[list(traits)].notna().all(axis=1)
        )
        if len(chosen) < MIN_SAMPLES:
            known = self.traits[list(traits)].count().to_dict()
            known |= {self.sources[name]: n for name, n in self.covariates.count().items()}
            scarcest = min(known, key=known.__getitem__)
            raise InputError(
                f"{', '.join(traits)}: only {len(chosen)} samples have genotypes, a value and all "
                f"covariates; at least {MIN_SAMPLES} are needed. {scarcest!r} is known for "
                f"{known[scarcest]} of the {len(self.samples)} genotyped samples."
            )
        for trait in traits:
            _check_variation(trait, self.traits[trait].to_numpy()[chosen], self.families[trait])
        return chosen

    def save(self, path: str | Path) -> None:
        """Write one Parquet file."""
        frame = pd.concat([getattr(self, p).add_prefix(f"{p}:") for p in _PARTS], axis=1)
        others = {name: value for name, value in vars(self).items() if name not in _PARTS}
        frame.attrs = {"version": FORMAT_VERSION, **others}
        frame.to_parquet(path)

    @classmethod
    def load(cls, path: str | Path) -> "Cohort":
        """Read what `save` wrote."""
        with stored_file(path):
            frame = pd.read_parquet(path)
        others, frame.attrs = frame.attrs, {}
        if others.pop("version", None) != FORMAT_VERSION:
            raise InputError(f"{path}: written by another version of genesieve; delete it")
        parts = {
            part: frame.loc[:, frame.columns.str.startswith(f"{part}:")].rename(
                columns=lambda name: name.partition(":")[2]
            )
            for part in _PARTS
        }
        return cls(**parts, **others)


def read_cohort(settings: Phenotyping) -> Cohort:
    """Return the genotyped samples, with their traits and covariates."""
    tables = SampleTables(settings, settings)
    if settings.id_column:
        tables.column(settings.id_column)  # refuses a name that no table has
    covariates = {name: tables.column(name) for name in settings.covariates}
    levels = {
        name: category_levels(column) if name in settings.categorical or column.is_category else []
        for name, column in covariates.items()
    }
    coded = {name: read_covariate(covariates[name], name, levels[name]) for name in covariates}
    values, families = {}, {}
    for trait in settings.complete_traits():
        column = tables.column(trait.column or trait.name)
        if str(column) in map(str, covariates.values()):
            raise InputError(f"{column}: is both a trait and a covariate")
        beside = [(covariates[name], levels[name]) for name in covariates]
        values[trait.name], families[trait.name] = read_trait(
            column, trait.family, trait.cases, beside
        )
        _check_cases(column, trait.cases)
    trait_table = pd.DataFrame(values)
    design = pd.concat([trait_table[[]], *coded.values()], axis=1)
    has_trait, complete = trait_table.notna().any(axis=1), design.notna().all(axis=1)
    samples = tables.samples[["fid", "iid"]].assign(sex=tables.sex(), used=has_trait & complete)

    summary = {
        "samples_genotyped": len(samples),
        "table_rows_without_genotypes": sum(int((t.owners < 0).sum()) for t in tables.given),
        "samples_with_several_rows": max((t.n_replicated for t in tables.given), default=0),
        "samples_left_out_no_trait": int((~has_trait).sum()),
        "samples_left_out_missing_covariate": int((has_trait & ~complete).sum()),
    }
    sources = {column: name for name, frame in coded.items() for column in frame}
    cohort = Cohort(samples, trait_table, design, families, levels, sources, summary)
    for name in values:
        logger.info("%s: %s, %d samples", name, families[name], len(cohort.samples_with([name])))
    return cohort


def _check_cases(column: Column, cases: Sequence[str]) -> None:
    """A misspelt label would make controls of its cases."""
    labels = column.labels().dropna().drop_duplicates() if cases else pd.Series(dtype=str)
    for case in cases:
        if case.casefold() not in set(labels.str.casefold()):
            raise InputError(f"{column}: no sample is {case!r}; it has {', '.join(labels[:15])}")


def _check_variation(trait: str, values: np.ndarray, family: str) -> None:
    if family == "bernoulli":
        cases = int(values.sum())
        if min(cases, len(values) - cases) < MIN_CASES:
            raise InputError(
                f"{trait}: one class only, or nearly: {cases} samples in one and "
                f"{len(values) - cases} in the other. At least {MIN_CASES} cases and {MIN_CASES} "
                "controls are needed."
            )
    elif np.ptp(values) == 0:
        raise InputError(f"{trait}: every sample has the value {values[0]:g}")
