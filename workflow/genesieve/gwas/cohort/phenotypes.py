"""Traits and covariates of the genotyped samples, as numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort.sample_tables import Column
from genesieve.gwas.genotypes.formats.records import FEMALE, UNKNOWN_SEX

MAX_LEVELS = 200
CASE_LABELS = {"case": 1, "affected": 1, "yes": 1, "true": 1}
CONTROL_LABELS = {"control": 0, "unaffected": 0, "no": 0, "false": 0}
COUNT_FAMILIES = ("poisson", "negative_binomial")
POSITIVE_FAMILIES = ("gamma", "inverse_gaussian")

Covariate = tuple[Column, Sequence[str]]  # with its categories, if it has any


def read_trait(
    column: Column, family: str | None, cases: Sequence[str], covariates: Sequence[Covariate] = ()
) -> tuple[NDArray[np.float64], str]:
    """Return each sample's trait, cases as 1 and controls as 0, and the trait's family.

    Several rows of a sample are averaged. For a normal trait, the effects of the `covariates` that
    differ between those rows, such as the year or the field, are taken out first.
    """
    if cases:
        values, family = _is_case(column, cases), "bernoulli"
    else:
        values, family = _trait_by_row(column, family or "auto")
    if column.source.n_replicated and family in ("bernoulli", *COUNT_FAMILIES):
        column.refuse(
            ~np.isnan(values) & (values != column.by_sample(values)[column.owners]),
            f"differs from another row of that sample, and a mean is no {family} trait. Keep one "
            "row for each sample, or set family: normal.",
        )
    elif column.source.n_replicated and family == "normal":
        beside = [
            _covariate_by_row(*pair) for pair in covariates if pair[0].source is column.source
        ]
        if beside:
            values = _at_average_conditions(values, np.hstack(beside), column.owners)
    return column.by_sample(values), family


def category_levels(column: Column) -> list[str]:
    """Return a column's categories, commonest first."""
    sizes = column.labels().value_counts().sort_index()
    if len(sizes) > MAX_LEVELS:
        raise InputError(f"{column}: {len(sizes):,} categories; the limit is {MAX_LEVELS}")
    return list(sizes.sort_values(ascending=False, kind="stable").index)


def read_covariate(column: Column, name: str, levels: Sequence[str]) -> pd.DataFrame:
    """Return a numeric covariate or, given its `levels`, indicators of all but the first.

    A sample's row is NaN where the value is missing, or is a category that `levels` lacks.
    """
    # A single level still marks who is missing; it is dropped later, as a constant.
    names = [f"{name}={level}" for level in levels[1:] or levels] or [name]
    by_row = _covariate_by_row(column, levels).T
    return pd.DataFrame(dict(zip(names, map(column.by_sample, by_row), strict=True)))


def _is_case(column: Column, cases: Sequence[str]) -> NDArray[np.float64]:
    labels = column.labels().str.casefold()
    return np.where(labels.isna(), np.nan, labels.isin([case.casefold() for case in cases]))


def _trait_by_row(column: Column, family: str) -> tuple[NDArray[np.float64], str]:
    if column.is_text and family in ("auto", "bernoulli"):
        labels = column.labels().str.lower()
        values = labels.map(CASE_LABELS | CONTROL_LABELS).to_numpy(np.float64)
        column.refuse(
            labels.notna().to_numpy() & np.isnan(values),
            f"is neither case nor control; give the trait as {{name: {column.name}, cases: ...}}",
        )
        return values, "bernoulli"
    values = column.numbers()
    present = ~np.isnan(values)
    levels = set(np.unique(values[present]))
    if family == "auto":
        if levels == {0, 1, 2}:
            raise InputError(
                f"{column}: 0, 1 and 2 may be PLINK's missing, control and case, or a quantity. "
                "Set the family."
            )
        family = "bernoulli" if levels in ({0, 1}, {1, 2}) else "normal"
    if family == "bernoulli":
        column.refuse(present & ~np.isin(values, (0, 1, 2)), "is not a case code (0/1 or 1/2)")
        if 2 in levels:
            values = np.where(values == 0, np.nan, values - 1)
    elif family in COUNT_FAMILIES:
        column.refuse((values < 0) | (values % 1 > 0), f"is not a count, as {family} needs")
    elif family in POSITIVE_FAMILIES:
        column.refuse(values <= 0, f"is not positive, as {family} needs")
    return values, family


def _covariate_by_row(column: Column, levels: Sequence[str]) -> NDArray[np.float64]:
    if levels:
        labels = column.labels()
        indicators = labels.to_numpy()[:, None] == np.array(levels[1:] or levels, object)
        return np.where(labels.isin(levels).to_numpy()[:, None], indicators, np.nan)
    values = column.numbers()
    if column.name.lower() == "sex" and (values == FEMALE).any():
        values = np.where(values == UNKNOWN_SEX, np.nan, values)
    return values[:, None]


def _at_average_conditions(
    values: NDArray[np.float64], design: NDArray[np.float64], owners: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Subtract the effects of `design`, estimated within samples so that genes play no part."""
    rows = pd.DataFrame(np.column_stack([values, design])).dropna()
    by_sample = rows.groupby(owners[rows.index])
    varies = (by_sample.max() > by_sample.min()).any().to_numpy()[1:]
    if not varies.any():
        return values
    within = (rows - by_sample.transform("mean")).to_numpy()
    effects = np.linalg.lstsq(within[:, 1:][:, varies], within[:, 0])[0]
    return values - (design - rows.mean().to_numpy()[1:])[:, varies] @ effects
