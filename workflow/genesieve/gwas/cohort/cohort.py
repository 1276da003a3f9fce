"""The samples of a study: their traits, covariates, ancestry and relatives."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.gwas.cohort.phenotypes import (
    SampleTables,
    category_levels,
    read_covariate,
    read_trait,
)
from genesieve.gwas.genotypes.files import Paths, genotype_files
from genesieve.gwas.genotypes.reading import read_samples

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


def open_tables(
    genotypes: Paths, paths: Sequence[str | None], minus_nine: str, *, rows_in_order: bool = False
) -> SampleTables:
    """The given tables, matched to the samples of the first genotype file."""
    first = genotype_files(genotypes)[0]
    return SampleTables(
        paths,
        read_samples(first),
        genotype_file=first,
        minus_nine=minus_nine,
        in_order=rows_in_order,
    )


def open_new_tables(new: Mapping[str, Any], training: Mapping[str, Any]) -> SampleTables:
    """The tables of a cohort to predict, read with the `training` cohort's settings."""
    paths = [new["phenotypes"], new["covariate_file"]]
    return open_tables(
        new["genotypes"], paths, training["minus_nine"], rows_in_order=training["rows_in_order"]
    )


def read_cohort(
    genotypes: Paths,
    *,
    traits: Sequence[Mapping[str, Any]],
    phenotypes: str | None = None,
    covariate_file: str | None = None,
    covariates: Sequence[str] = (),
    categorical: Sequence[str] = (),
    minus_nine: str = "auto",
    rows_in_order: bool = False,
) -> Cohort:
    """Match traits (each with a `name`, `column` and `family`) and covariates to the samples."""
    tables = open_tables(
        genotypes, [phenotypes, covariate_file], minus_nine, rows_in_order=rows_in_order
    )
    values, families = {}, {}
    for trait in traits:
        name, column = trait["name"], tables.column(trait["column"])
        values[name], families[name] = read_trait(column, trait["family"])
        if any(str(tables.column(covariate)) == str(column) for covariate in covariates):
            raise InputError(f"{column}: is both a trait and a covariate")
    levels, coded = {}, {}
    for name in covariates:
        column = tables.column(name)
        levels[name] = category_levels(column) if name in categorical or column.is_text() else []
        coded[name] = read_covariate(column, name, levels[name])
    trait_table = pd.DataFrame(values)
    design = pd.concat([trait_table[[]], *coded.values()], axis=1)
    has_trait, complete = trait_table.notna().any(axis=1), design.notna().all(axis=1)
    samples = tables.samples[["fid", "iid"]].assign(sex=tables.sex(), used=has_trait & complete)

    summary = {
        "samples_genotyped": len(samples),
        "table_rows_without_genotypes": sum(
            len(table) - int((rows >= 0).sum()) for table, rows in tables.matched
        ),
        "samples_left_out_no_trait": int((~has_trait).sum()),
        "samples_left_out_missing_covariate": int((has_trait & ~complete).sum()),
    }
    sources = {column: name for name, frame in coded.items() for column in frame}
    cohort = Cohort(samples, trait_table, design, families, levels, sources, summary)
    for name in values:
        logger.info("%s: %s, %d samples", name, families[name], len(cohort.samples_with([name])))
    return cohort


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
