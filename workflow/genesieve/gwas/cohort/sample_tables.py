"""A cohort's tables, with each row matched to its genotyped sample."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort import matching
from genesieve.gwas.cohort.missing_codes import PLINK_MISSING, could_be_minus_nine, suspected_code
from genesieve.gwas.genotypes.files import genotype_files
from genesieve.gwas.genotypes.formats.records import UNKNOWN_SEX, sex_codes
from genesieve.gwas.genotypes.reading import read_samples
from genesieve.gwas.settings import Files, Reading
from genesieve.tables import MISSING, Table, are_row_numbers, is_number, read_table

# With fewer samples that have several rows, a second row is more likely a slip than a design.
MIN_SHARE_REPLICATED = 0.25
OXFORD_TYPES = {"0", "B", "C", "D", "P"}


@dataclass(frozen=True)
class Matched:
    """A table, the sample of each of its rows (or -1), and the columns declared as categories."""

    table: Table
    owners: NDArray[np.intp]
    n_samples: int
    categories: frozenset[int] = frozenset()

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        """The rows that have a sample."""
        return np.flatnonzero(self.owners >= 0)

    @cached_property
    def n_replicated(self) -> int:
        """The number of samples that have several rows."""
        return int((np.bincount(self.owners[self.rows]) > 1).sum())


@dataclass(frozen=True)
class Column:
    """One column of a user's table. Its values are those of the rows that have a sample."""

    source: Matched
    index: int
    settings: Reading

    @property
    def name(self) -> str:
        return self.source.table.names[self.index]

    @property
    def owners(self) -> NDArray[np.intp]:
        """The sample of each value."""
        return self.source.owners[self.source.rows]

    @property
    def is_category(self) -> bool:
        return self.index in self.source.categories or self.is_text

    @property
    def is_text(self) -> bool:
        """Whether it holds words. A stray word among numbers is an error, not a category."""
        filled = pc.drop_null(self._cells())
        alone = replace(self.source.table, names=[self.name], columns=[filled])
        return len(filled) > 0 and not alone.holds_numbers(0)

    def labels(self) -> pd.Series:
        """Return the cells as text, None where missing."""
        return self._cells().to_pandas()

    def numbers(self) -> NDArray[np.float64]:
        """Return the cells as floats, NaN where missing. A suspected missing code is refused."""
        values = self.source.table.numbers(self.index)[self.source.rows]
        codes = self._missing_codes()
        values[np.isin(values, codes or [])] = np.nan
        coded = values == PLINK_MISSING
        others = values[~coded & ~np.isnan(values)]
        if self.settings.minus_nine == "auto" and could_be_minus_nine(others):
            self.refuse(coded, "may be a value or missing; set minus_nine to number or missing")
        if codes is None and (code := suspected_code(others)) is not None:
            self.refuse(
                values == code,
                f"looks like a code for a missing value. If it is, set missing_codes: "
                f"{{{self.name}: {code:g}}}; if it is a measurement, {{{self.name}: []}}",
            )
        return values if self.settings.minus_nine == "number" else np.where(coded, np.nan, values)

    def by_sample(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each sample's mean of these values, NaN if it has none."""
        means = pd.Series(values).groupby(self.owners).mean()
        return means.reindex(range(self.source.n_samples)).to_numpy()

    def refuse(self, faulty: NDArray[np.bool_], cause: str) -> None:
        """Raise for the first faulty value, if there is one."""
        if faulty.any():
            table, row = self.source.table, self.source.rows[faulty][0]
            cell = table.text(self.index)[row]
            raise InputError(f"{table.place(row, self.index)}: {cell!r} {cause}")

    def __str__(self) -> str:
        return f"{self.source.table.path}, column {self.name!r}"

    def _cells(self) -> pa.ChunkedArray:
        cells = self.source.table.cells(self.index).take(self.source.rows)
        codes = [PLINK_MISSING] * (self.settings.minus_nine != "number")
        absent = MISSING | {f"{code:g}" for code in (*codes, *(self._missing_codes() or []))}
        # "none" is an ordinary answer; PLINK 2 writes NONE for a missing category.
        is_absent = pc.is_in(pc.utf8_lower(cells), pa.array(absent - {"none"}))
        return pc.if_else(pc.or_(is_absent, pc.equal(cells, "NONE")), None, cells)

    def _missing_codes(self) -> list[float] | None:
        codes = self.settings.missing_codes
        if not isinstance(codes, dict):
            return codes
        return next((codes[n] for n in codes if self.source.table.find(n) == self.index), None)


class SampleTables:
    """A user's tables and the genotype file's own columns, searched by name in that order."""

    def __init__(self, files: Files, settings: Reading) -> None:
        first = genotype_files(files.genotypes)[0]
        self.samples, self._settings = read_samples(first), settings
        self.given = [
            _read_matched(path, self.samples, settings, prefix=prefix)
            for path, prefix in ((files.phenotypes, "PHENO"), (files.covariate_file, "COVAR"))
            if path
        ]
        self._own = _own_columns(self.samples, first)

    def find(self, name: str) -> Column | None:
        """Return the first column of this name, if there is one."""
        for source in [*self.given, self._own]:
            if (index := source.table.find(name)) is not None:
                return Column(source, index, self._settings)
        return None

    def column(self, name: str) -> Column:
        """Return the first column of this name."""
        if (column := self.find(name)) is None:
            tables = [source.table for source in self.given or [self._own]]
            offered = "; ".join(f"{t.path} has {', '.join(t.names[:15])}" for t in tables)
            raise InputError(f"No column {name!r}: {offered}")
        return column

    def is_recorded_sex(self, column: Column) -> bool:
        """Return whether it is the genotype file's sex, which is always coded 1 and 2."""
        return column.source is self._own and column.name == "sex"

    def sex(self) -> NDArray[np.int8]:
        """Return the genotype file's sex or, where that lacks it, that of a column named `sex`."""
        recorded, column = self.samples["sex"].to_numpy(), self.column("sex")
        labels = column.labels().fillna("")
        # Nothing says which sex a column of 0 and 1 counts.
        if set(labels) <= {"0", "1", ""}:
            return recorded
        codes = sex_codes(labels)
        listed = column.by_sample(np.where(codes == UNKNOWN_SEX, np.nan, codes))
        agreed = np.where(listed % 1 == 0, listed, UNKNOWN_SEX).astype(np.int8)
        return np.where(recorded == UNKNOWN_SEX, agreed, recorded)


def _read_matched(path: str, samples: pd.DataFrame, settings: Reading, *, prefix: str) -> Matched:
    table, categories = _without_oxford_types(_read(path, samples, settings, prefix=prefix))
    iid = table.find(settings.id_column) if settings.id_column else None
    if iid is None:
        iid = matching.id_column(table, samples)
    # Genotypes without ids are numbered, and then a table's ids cannot tell which row is whose.
    if iid is not None and settings.rows_in_order and are_row_numbers(samples["iid"]):
        iid = iid if table.text(iid).isin(samples["iid"]).mean() > 0.5 else None
    if iid is not None:
        owners = matching.match_rows(table, samples, iid)
    elif settings.rows_in_order:
        owners = matching.rows_in_order(table, samples)
    else:
        raise InputError(
            f"{table.path}: no column of sample ids, which are like {samples['iid'][0]!r} in the "
            f"genotypes; name it IID, or set id_column. {matching.WITHOUT_IDS}"
        )
    matched = Matched(table, owners, len(samples), categories)
    n_listed = len(np.unique(owners[matched.rows]))
    if settings.replicates == "auto" and 0 < matched.n_replicated < MIN_SHARE_REPLICATED * n_listed:
        row = np.flatnonzero(pd.Index(owners).duplicated() & (owners >= 0))[0]
        raise InputError(
            f"{table.place(row)}: a second row for {samples['iid'][owners[row]]!r}, though most "
            "samples have one. Correct it, or set replicates: mean to average each sample's rows."
        )
    return matched


def _read(path: str, samples: pd.DataFrame, settings: Reading, *, prefix: str) -> Table:
    """Without a header, columns are FID, IID, PHENO1, ...; without ids too, `prefix`1, ..."""
    known, in_order = set(samples["iid"]), settings.rows_in_order

    def is_header(cells: list[str]) -> bool:
        names = {cell.strip("# ").replace("_", " ").lower() for cell in cells}
        if (
            names & {*matching.FAMILY_IDS, *matching.SAMPLE_IDS} - {""}
            or settings.id_column in cells
        ):
            return True
        if len(cells) > 1 and not cells[0] and all(cells[1:]) and "." not in "".join(cells):
            return True  # above R's row names; the traits may be named by numbers, such as years
        if in_order and (names <= MISSING or any(map(is_number, cells))):
            return False
        return len(cells) < 3 or not (cells[1] in known or any(map(is_number, cells[2:])))

    table = read_table(path, header=is_header)
    if not table.has_header:
        has_ids = not in_order or (len(table.names) > 2 and _names_samples(table.text(1), known))
        ids, prefix = (["FID", "IID"], "PHENO") if has_ids else ([], prefix)
        table.names[:] = [*ids, *(f"{prefix}{n + 1}" for n in range(len(table.names) - len(ids)))]
    return table


def _names_samples(cells: pd.Series, known: set[str]) -> bool:
    return bool(cells.is_unique and cells.isin(known).mean() > 0.5)


def _without_oxford_types(table: Table) -> tuple[Table, frozenset[int]]:
    """Drop the second line of a .sample file, and return the columns that it calls discrete."""
    types = [column[0].as_py() for column in table.columns]
    if not (
        table.find("id 1", "id") == 0 and types[0] == "0" and {"0"} < set(types) <= OXFORD_TYPES
    ):
        return table, frozenset()
    columns = [column[1:] for column in table.columns]
    rest = replace(table, columns=columns, line_of=lambda row: table.line_of(row + 1))
    return rest, frozenset(index for index, kind in enumerate(types) if kind == "D")


def _own_columns(samples: pd.DataFrame, path: Path) -> Matched:
    text = samples.astype(str).replace({"sex": {str(UNKNOWN_SEX): ""}})
    cells = [pa.chunked_array([pa.array(column, pa.string())]) for _, column in text.items()]
    name = f"the sample list of {path}"
    table = Table(name, list(text), cells, True, "\t", lambda row: row + 1, decimal_point=True)
    categories = frozenset(np.flatnonzero(samples.dtypes == "category").tolist())
    return Matched(table, np.arange(len(samples)), len(samples), categories)
