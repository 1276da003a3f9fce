"""Matrices with genes in rows: tables, GCT files, GEO series matrices and data frames."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.ids import ID_COLUMNS, SYMBOL_COLUMNS
from genesieve.expression.inputs.source import Source, as_table, check_size
from genesieve.tables import Table, is_workbook, open_text, read_table

_GCT_1_3 = re.compile(r"\W*#1\.3\W+\d+\W+\d+\W+(\d+)\W+(\d+)")
_SERIES_MARKS = ("!Series_", "!Sample_")
_ROW_NAMES = 1000
_MOST_SERIES_LINES = 20_000
_SERIES_COLUMNS = {
    "!Sample_geo_accession": "sample",
    "!Sample_title": "title",
    "!Sample_source_name_ch1": "source_name",
}


def open_table(path: str, gene_column: str | None) -> Source:
    """Return a table of genes by samples, with the sheet that a GCT or GEO file carries."""
    sheet = series_sheet(path)
    table = read_table(path)
    gct = _GCT_1_3.match("".join(islice(_first_lines(path), 2)))
    if gct and int(gct[2]):
        sheet, table = _split_gct(table, columns=int(gct[1]), rows=int(gct[2]))

    def load(columns: list[int]) -> tuple[pd.DataFrame, np.ndarray]:
        check_size(table.path, len(table), len(columns))
        return _genes(table, columns, gene_column), table.matrix(columns)

    return Source(table.path, table.names, load, sheet, table.cells(0)[:_ROW_NAMES].to_pylist())


def open_frame(frame: pd.DataFrame, gene_column: str | None) -> Source:
    """Return a data frame of genes by samples, whose ids are its index or a column."""
    path = "the matrix"

    def load(columns: list[int]) -> tuple[pd.DataFrame, np.ndarray]:
        check_size(path, len(frame), len(columns))
        others = frame.iloc[:, np.setdiff1d(np.arange(frame.shape[1]), columns)]
        has_id_column = gene_column in others or (
            0 not in columns
            and frame.index.name is None
            and pd.api.types.is_integer_dtype(frame.index)
            and not pd.api.types.is_float_dtype(frame.iloc[:, 0])
        )
        labels = others if has_id_column else others.rename_axis(frame.index.name or "gene")
        try:
            values = frame.iloc[:, columns].to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}: a sample's column should hold numbers: {error}") from None
        if np.isinf(values).any():
            raise InputError(f"{path}: row {np.isinf(values).any(axis=1).argmax() + 1} is infinite")
        return _genes(as_table(labels, path), [], gene_column), values

    row_names = list(map(str, frame.index[:_ROW_NAMES].tolist()))
    return Source(path, list(map(str, frame.columns)), load, row_names=row_names)


def _genes(table: Table, samples: list[int], gene_column: str | None) -> pd.DataFrame:
    ids = table.position(gene_column) if gene_column else _id_column(table, samples)
    genes = pd.DataFrame({"gene": table.text(ids)})
    if (symbols := table.find(*SYMBOL_COLUMNS)) not in (None, ids):
        genes["symbol"] = table.text(symbols)
    return genes


def _id_column(table: Table, samples: list[int]) -> int:
    if 0 in samples:
        raise InputError(
            f"{table.path}: the first column, {table.names[0]!r}, is a sample; "
            "put the gene ids first, or name their column in `gene_column`"
        )
    if 1 in samples or not table.has_row_numbers(*ID_COLUMNS):
        return 0
    # Beside row numbers there may be no ids at all, but a sample that the sheet leaves out.
    second = table.text(1)
    could_be_entrez = second.str.isdecimal().all() and second.is_unique
    is_sample = table.holds_numbers(1) and not could_be_entrez
    return int(not is_sample or table.find(*ID_COLUMNS) == 1)


def _split_gct(table: Table, *, columns: int, rows: int) -> tuple[Table, Table]:
    """Return the rows of GCT 1.3 that describe samples, as a sheet, and the rows of genes."""
    if rows >= len(table):
        raise InputError(f"{table.path}: line 2 counts {rows} rows of metadata; no gene is left")
    keys, *cells = (column[:rows].to_pylist() for column in table.columns)
    sheet = pd.DataFrame(cells, pd.Index(table.names[1:], name="sample"), keys)
    genes = replace(
        table,
        columns=[column[rows:] for column in table.columns],
        line_of=lambda row: table.line_of(row + rows),
    )
    return as_table(sheet[columns:], table.path), genes


def _first_lines(path: str) -> Iterator[str]:
    """Yield the lines that are not blank. A workbook gives none: it would be read whole."""
    if not is_workbook(path):
        with open_text(path) as file:
            yield from (line for line in islice(file, _MOST_SERIES_LINES) if line.strip('\t"\r\n '))


def series_sheet(path: str) -> Table | None:
    """Return what a GEO series matrix says of its samples, or None for any other file.

    A characteristic such as ``treatment: none`` becomes a cell of the column `treatment`.
    """
    head = takewhile(lambda line: line.lstrip('"').startswith(_SERIES_MARKS), _first_lines(path))
    rows = [next(csv.reader([line], delimiter="\t")) for line in head if "!Sample_" in line[:9]]
    columns: dict[str, dict[int, str]] = {}
    for key, *cells in rows:
        for sample, cell in enumerate(cells):
            name, value = _SERIES_COLUMNS.get(key), cell
            if key == "!Sample_characteristics_ch1":
                name, _, value = (
                    cell.partition(":") if ":" in cell else ("characteristics", "", cell)
                )
            if name and value.strip():
                columns.setdefault(name.strip(), {}).setdefault(sample, value.strip())
    return as_table(pd.DataFrame(columns), path) if "sample" in columns else None
