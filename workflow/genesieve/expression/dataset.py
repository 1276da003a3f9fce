"""Read a genes-by-samples table with its sample sheet."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.samples import Samples, match_samples
from genesieve.tables import Table, read_table

MAX_GENES = 2_000_000
MAX_SAMPLES = 10_000
MAX_VALUES = 250_000_000

_SYMBOL_COLUMNS = ("symbol", "gene symbol", "gene name", "hgnc symbol", "external gene name")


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
    if (symbols := table.find(*_SYMBOL_COLUMNS)) not in (None, ids):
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
    # R and pandas put an unnamed column of row numbers before the ids.
    if not table.names[0] and 1 not in samples.columns:
        first = list(table.text(0)[:3])
        if first in (["0", "1", "2"], ["1", "2", "3"]):
            return 1
    return 0


def _annotate(genes: pd.DataFrame, table: Table) -> pd.DataFrame:
    symbols = table.find(*_SYMBOL_COLUMNS)
    columns = {
        "symbol" if index == symbols else name: table.text(index)
        for index, name in enumerate(table.names)
        if index and name not in ("gene", "row")
    }
    details = pd.DataFrame(columns, index=range(len(table))).set_axis(table.text(0))
    if not genes["gene"].isin(details.index).any():
        raise InputError(f"{table.path}: its first column has none of the matrix's gene ids")
    details = details[~details.index.duplicated()].reindex(genes["gene"], fill_value="")
    return genes.assign(**{name: column.to_numpy() for name, column in details.items()})
