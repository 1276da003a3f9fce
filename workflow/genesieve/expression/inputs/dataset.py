"""Read a matrix of any kind with its sample sheet."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.ids import ID_COLUMNS, SYMBOL_COLUMNS
from genesieve.expression.inputs.samples import Samples, match_samples
from genesieve.expression.inputs.source import Source, as_table
from genesieve.expression.inputs.text_matrix import open_frame, open_table, series_sheet
from genesieve.expression.inputs.transcripts import open_quantifications
from genesieve.expression.settings import Layout
from genesieve.tables import Table, read_table

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Dataset:
    """Values as the file has them, of shape (genes, samples), with NaN where missing.

    `genes` has the columns `gene`, `row` (from 1; ids may repeat) and any annotation.
    `holds_counts` is True where the kind of file says so.
    """

    path: str
    values: np.ndarray
    genes: pd.DataFrame
    samples: Samples
    holds_counts: bool = False


def read_dataset(
    matrix: FilePath | pd.DataFrame,
    sheet: FilePath | pd.DataFrame | None = None,
    *,
    annotation: FilePath | None = None,
    transcripts: FilePath | None = None,
    **settings: Any,
) -> Dataset:
    """Return the values and the design of the samples that the sheet names.

    Parameters
    ----------
    matrix
        A table or data frame of genes by samples, an .h5ad file, or a folder of Salmon's or
        kallisto's results, whose genes are in `transcripts`.
    sheet
        One row for each sample. An .h5ad file, a GEO series matrix or GCT 1.3 needs none.
    settings
        Those of `Layout`.
    """
    layout = Layout.checked(settings)
    source = _open(matrix, os.fspath(transcripts) if transcripts else None, layout)
    if isinstance(sheet, pd.DataFrame):
        table = as_table(sheet, "the sample sheet")
    elif sheet is not None and (os.fspath(sheet) != source.path or source.sheet is None):
        table = series_sheet(os.fspath(sheet)) or read_table(sheet)
    elif source.sheet is not None:
        table, layout = source.sheet, layout.model_copy(update={"sample_column": None})
    else:
        raise InputError(f"{source.path}: it names no groups; give a sample sheet in `samples`")
    samples = match_samples(source, table, layout)
    genes, values = source.load(samples.columns)
    genes.insert(1, "row", np.arange(1, len(genes) + 1))
    if annotation:
        genes = _annotate(genes, read_table(annotation))
    return Dataset(source.path, np.ascontiguousarray(values), genes, samples, source.holds_counts)


def _open(matrix: FilePath | pd.DataFrame, transcripts: str | None, layout: Layout) -> Source:
    if isinstance(matrix, pd.DataFrame):
        return open_frame(matrix, layout.gene_column)
    if not isinstance(matrix, str | os.PathLike):
        raise InputError("Give the matrix as a file, or as a data frame that names its samples.")
    path = os.fspath(matrix)
    if Path(path).is_dir():
        return open_quantifications(path, transcripts)
    if transcripts:
        raise InputError(f"{path}: `transcripts` is for a folder of Salmon's or kallisto's results")
    if path.lower().endswith(".h5ad"):
        from genesieve.expression.inputs.anndata import open_anndata  # slow

        return open_anndata(path, layout)
    return open_table(path, layout.gene_column)


def _annotate(genes: pd.DataFrame, table: Table) -> pd.DataFrame:
    table = table.without_row_numbers(*ID_COLUMNS)
    symbols = table.find(*SYMBOL_COLUMNS)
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
