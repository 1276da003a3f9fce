"""Traits and covariates of the genotyped samples, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort.matching import (
    FAMILY_IDS,
    SAMPLE_IDS,
    has_ids,
    match_rows,
    rows_in_order,
)
from genesieve.gwas.genotypes.formats.records import FEMALE, UNKNOWN_SEX, sex_codes
from genesieve.tables import MISSING, Table, is_number, read_table

PLINK_MISSING = -9
MAX_LEVELS, LEVELS_FOR_TYPE = 200, 1000
CASE_LABELS = {"case": 1, "affected": 1, "yes": 1, "true": 1}
CONTROL_LABELS = {"control": 0, "unaffected": 0, "no": 0, "false": 0}
COUNT_FAMILIES = ("poisson", "negative_binomial")
POSITIVE_FAMILIES = ("gamma", "inverse_gaussian")


@dataclass(frozen=True)
class Column:
    """One column of a user's table, laid out by genotyped sample; `rows` is -1 without a row."""

    table: Table
    index: int
    rows: NDArray[np.intp]
    minus_nine: str

    def labels(self) -> pd.Series:
        """The cells as text, None where missing."""
        cells = self.table.cells(self.index)
        absent = MISSING | ({str(PLINK_MISSING)} if self.minus_nine != "number" else set())
        # "none" is an ordinary answer; PLINK 2 writes NONE for a missing category.
        is_absent = pc.is_in(pc.utf8_lower(cells), pa.array(absent - {"none"}))
        cells = pc.if_else(pc.or_(is_absent, pc.equal(cells, "NONE")), None, cells)
        return cells.take(pa.array(self.rows, mask=self.rows < 0)).to_pandas()

    def is_text(self) -> bool:
        """Whether it holds categories. A stray word among numbers is an error, not a category."""
        distinct = self.labels().dropna().unique()[:LEVELS_FOR_TYPE]
        levels = [level for level in distinct if level.lower() not in MISSING]
        return sum(map(is_number, levels)) < len(levels) / 2

    def numbers(self) -> NDArray[np.float64]:
        """The cells as floats, NaN where missing."""
        values = np.where(self.rows < 0, np.nan, self.table.numbers(self.index)[self.rows])
        coded = values == PLINK_MISSING
        if self.minus_nine == "auto" and _could_be_minus_nine(values[~coded & ~np.isnan(values)]):
            self.refuse(coded, "may be a value or missing; set minus_nine to number or missing")
        return values if self.minus_nine == "number" else np.where(coded, np.nan, values)

    def refuse(self, faulty: NDArray[np.bool_], cause: str) -> None:
        """Raise for the first faulty sample, if there is one."""
        if faulty.any():
            row = self.rows[faulty].min()
            cell = self.table.text(self.index)[row]
            raise InputError(f"{self.table.place(row, self.index)}: {cell!r} {cause}")

    def __str__(self) -> str:
        return f"{self.table.path}, column {self.table.names[self.index]!r}"


class SampleTables:
    """A user's tables and the genotype file's own columns, searched by column name in that order.

    `minus_nine` says whether -9 is `missing` or a `number`. `auto` takes it as missing, and stops
    where it could well be a measurement. With `in_order`, a table may lack ids; its rows then stand
    for the samples by position. `paths` are the phenotypes and the covariates, or None for either.
    """

    def __init__(
        self,
        paths: Sequence[str | None],
        samples: pd.DataFrame,
        *,
        genotype_file: Path,
        minus_nine: str = "auto",
        in_order: bool = False,
    ) -> None:
        self.samples, self.minus_nine = samples, minus_nine
        self.matched = [
            _read_matched(path, samples, prefix="COVAR" if number else "PHENO", in_order=in_order)
            for number, path in enumerate(paths)
            if path
        ]
        self._own = _as_table(samples, genotype_file), np.arange(len(samples))

    def find(self, name: str) -> Column | None:
        for table, rows in [*self.matched, self._own]:
            if (index := table.find(name)) is not None:
                return Column(table, index, rows, self.minus_nine)
        return None

    def is_recorded_sex(self, column: Column) -> bool:
        """Whether it is the genotype file's sex, which is 1 or 2 however a table codes its own."""
        return column.table is self._own[0] and column.table.names[column.index] == "sex"

    def column(self, name: str) -> Column:
        if (column := self.find(name)) is None:
            tables = [table for table, _ in self.matched or [self._own]]
            offered = "; ".join(f"{t.path} has {', '.join(t.names[:15])}" for t in tables)
            raise InputError(f"No column {name!r}: {offered}")
        return column

    def sex(self) -> NDArray[np.int8]:
        """Sex from the genotype file or, where that lacks it, from a column named `sex`."""
        recorded = self.samples["sex"].to_numpy()
        labels = self.column("sex").labels().fillna("")
        # Nothing says which sex a column of 0 and 1 counts.
        if set(labels) <= {"0", "1", ""}:
            return recorded
        return np.where(recorded == UNKNOWN_SEX, sex_codes(labels), recorded)


def read_trait(column: Column, family: str) -> tuple[NDArray[np.float64], str]:
    """A trait's values, cases as 1 and controls as 0, and its family with `auto` resolved."""
    if column.is_text() and family in ("auto", "bernoulli"):
        labels = column.labels().str.lower()
        values = labels.map(CASE_LABELS | CONTROL_LABELS).to_numpy(np.float64)
        column.refuse(labels.notna().to_numpy() & np.isnan(values), "is neither case nor control")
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


def category_levels(column: Column) -> list[str]:
    """A column's categories, commonest first."""
    sizes = column.labels().value_counts().sort_index()
    if len(sizes) > MAX_LEVELS:
        raise InputError(f"{column}: {len(sizes):,} categories; the limit is {MAX_LEVELS}")
    return list(sizes.sort_values(ascending=False, kind="stable").index)


def read_covariate(column: Column, name: str, levels: Sequence[str]) -> pd.DataFrame:
    """A numeric covariate or, given its `levels`, indicators of all but the first.

    Rows are NaN where the value is missing, or is a category that `levels` lacks.
    """
    if not levels:
        values = column.numbers()
        if name.lower() == "sex" and (values == FEMALE).any():
            values = np.where(values == UNKNOWN_SEX, np.nan, values)
        return pd.DataFrame({name: values})
    labels = column.labels()
    # A single level still marks who is missing; it is dropped later, as a constant.
    indicators = {f"{name}={level}": labels == level for level in levels[1:] or levels}
    return pd.DataFrame(indicators, dtype=np.float64).where(labels.isin(levels), axis=0)


def _could_be_minus_nine(others: NDArray[np.float64]) -> bool:
    """Whether values lie around -9, and are rounded coarsely enough to hit it exactly."""
    return bool((abs(others - PLINK_MISSING) <= 1).any() and (others % 1 == 0).mean() > 0.005)


def _read_matched(
    path: str, samples: pd.DataFrame, *, prefix: str, in_order: bool
) -> tuple[Table, NDArray[np.intp]]:
    """A table, and its row for each sample.

    Without a header, its columns are PLINK's: FID, IID, PHENO1, PHENO2, ... If it has no ids
    either, they are numbered behind `prefix`.
    """
    known = set(samples["iid"])

    def is_header(cells: list[str]) -> bool:
        names = {cell.strip("# ").replace("_", " ").lower() for cell in cells}
        if names & {*FAMILY_IDS, *SAMPLE_IDS} - {""}:
            return True
        if in_order and (names <= MISSING or any(map(is_number, cells))):
            return False
        return len(cells) < 3 or not (cells[1] in known or any(map(is_number, cells[2:])))

    table = read_table(path, header=is_header)
    if not table.has_header:
        has_plink_ids = not in_order or (len(table.names) > 2 and _names_samples(table, 1, known))
        ids, prefix = (["FID", "IID"], "PHENO") if has_plink_ids else ([], prefix)
        table.names[:] = [*ids, *(f"{prefix}{n + 1}" for n in range(len(table.names) - len(ids)))]
    if not in_order or has_ids(table):
        return table, match_rows(table, samples)
    for column in range(min(len(table.names), 2)):
        if _names_samples(table, column, known):
            raise InputError(f"{table.place(0, column)}: seems to hold sample ids; name it IID")
    return table, rows_in_order(table, samples)


def _names_samples(table: Table, column: int, known: set[str]) -> bool:
    cells = table.text(column)
    return bool(cells.is_unique and cells.isin(known).mean() > 0.5)


def _as_table(samples: pd.DataFrame, path: Path) -> Table:
    columns = {
        **dict(samples.items()),
        "sex": samples["sex"].astype(str).replace(str(UNKNOWN_SEX), ""),
    }
    cells = [pa.chunked_array([pa.array(column, pa.string())]) for column in columns.values()]
    return Table(
        f"the sample list of {path}", list(columns), cells, True, "\t", lambda row: row + 1
    )
