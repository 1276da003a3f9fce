"""Read a genes-by-samples table with its sample sheet."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.ids import ID_COLUMNS, SYMBOL_COLUMNS, has_row_numbers
from genesieve.expression.inputs.samples import Samples, match_samples
from genesieve.tables import Table, is_number, read_table

MAX_GENES = 2_000_000
MAX_SAMPLES = 10_000
MAX_VALUES = 250_000_000


@dataclass(frozen=True)
class Dataset:
    """Values as the file has them, of shape (genes, samples), with NaN where missing.

    `genes` has the columns `gene`, `row` (from 1; ids may repeat) and any annotation.
    """

    path: str
    values: np.ndarray
    genes: pd.DataFrame
    samples: Samples


def read_dataset(
    matrix: str | PathLike[str],
    sheet: str | PathLike[str],
    *,
    annotation: str | PathLike[str] | None = None,
    gene_column: str | None = None,
    **sheet_options: Any,
) -> Dataset:
    """Read the columns that the sheet names; `sheet_options` go to `match_samples`."""
    table = read_table(matrix)
    samples = match_samples(table, read_table(sheet), **sheet_options)
    _check_size(table, len(samples.names))
    ids = table.position(gene_column) if gene_column else _id_column(table, samples)
    genes = pd.DataFrame({"gene": table.text(ids), "row": np.arange(1, len(table) + 1)})
    if (symbols := table.find(*SYMBOL_COLUMNS)) not in (None, ids):
        genes["symbol"] = table.text(symbols)
    if annotation:
        genes = _annotate(genes, read_table(annotation))
    return Dataset(table.path, np.ascontiguousarray(table.matrix(samples.columns)), genes, samples)


def _check_size(table: Table, samples: int) -> None:
    if len(table) > MAX_GENES or samples > MAX_SAMPLES or len(table) * samples > MAX_VALUES:
        raise InputError(
            f"{table.path}: {len(table):,} genes by {samples:,} samples is past the limits of "
            f"{MAX_GENES:,} genes, {MAX_SAMPLES:,} samples and {MAX_VALUES:,} values"
        )


def _id_column(table: Table, samples: Samples) -> int:
    if 0 in samples.columns:
        raise InputError(
            f"{table.path}: the first column, {table.names[0]!r}, is a sample; "
            "put the gene ids first, or name their column in `gene_column`"
        )
    if 1 in samples.columns or not has_row_numbers(table):
        return 0
    # Beside row numbers there may be no ids at all, but a sample that the sheet leaves out.
    second = table.text(1)
    could_be_entrez = second.str.isdecimal().all() and second.is_unique
    is_sample = all(map(is_number, second)) and not could_be_entrez
    return int(not is_sample or table.find(*ID_COLUMNS) == 1)


def _annotate(genes: pd.DataFrame, table: Table) -> pd.DataFrame:
    ids, symbols = int(has_row_numbers(table)), table.find(*SYMBOL_COLUMNS)
    columns = {
        "symbol" if index == symbols else name: table.text(index)
        for index, name in enumerate(table.names)
        if index > ids and name not in ("gene", "row")
    }
    details = pd.DataFrame(columns, index=range(len(table))).set_axis(table.text(ids))
    if not genes["gene"].isin(details.index).any():
        raise InputError(f"{table.path}: its first column has none of the matrix's gene ids")
    details = details[~details.index.duplicated()].reindex(genes["gene"], fill_value="")
    return genes.assign(**{name: column.to_numpy() for name, column in details.items()})
