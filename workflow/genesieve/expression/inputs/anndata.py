"""An AnnData file (.h5ad) of samples, or of cells that are summed by sample."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.errors import InputError
from genesieve.expression.inputs.formula import Formula
from genesieve.expression.inputs.ids import SYMBOL_COLUMNS
from genesieve.expression.inputs.names import rows_in_subset
from genesieve.expression.inputs.source import MAX_SAMPLES, Source, as_table, check_size
from genesieve.expression.settings import Layout
from genesieve.tables import MISSING, Table
from genesieve.threads import spans

MAX_CELLS = 20_000_000
_SAMPLE_COLUMNS = ("sample", "sample id", "sample name", "orig.ident")
_BARCODE = "[ACGT]{12}"
_CELL_ROWS, _CELL_ZEROS = 200, 0.7
_BLOCK_VALUES = 2**23
_MOST_OBS_COLUMNS = 1000


def open_anndata(path: str, layout: Layout) -> Source:
    """Return the file's samples, with its `obs` as their sheet.

    Rows that share a sample are cells. They are summed within each sample and each level of the
    design's columns, so a donor's treated and untreated cells stay apart.
    """
    with _opened(path) as file:
        obs = as_table(_frame(file["obs"], path), path)
        var = _frame(file["var"], path)
        zeros = _share_of_zeros(file[_layer(file, layout.layer, path)], len(obs) * len(var))
    if layout.sample_column:
        column: int | None = obs.position(layout.sample_column)
    else:
        repeating = (obs.find(name) for name in _SAMPLE_COLUMNS if name not in obs.names[:1])
        column = next((c for c in repeating if c and not obs.text(c).is_unique), None)
    has_cells = column is not None and not obs.text(column).is_unique
    if column is not None and has_cells:
        sheet, sample_of = _samples_of_cells(obs, column, layout)
    else:
        has_barcodes = obs.text(0).head(_CELL_ROWS).str.contains(_BARCODE).all()
        is_sparse = len(obs) > _CELL_ROWS and zeros > _CELL_ZEROS
        if column is None and (has_barcodes or is_sparse or len(obs) > MAX_SAMPLES):
            raise InputError(
                f"{path}: its rows look like cells, which are not independent samples; name the "
                f"column of their samples in `sample_column`: {', '.join(obs.names[1:20])}"
            )
        sheet, sample_of = obs, np.arange(len(obs))

    def load(columns: list[int]) -> tuple[pd.DataFrame, np.ndarray]:
        check_size(path, len(var), len(columns))
        place = pd.Index(columns).get_indexer(sample_of)
        rows = np.flatnonzero(place >= 0)
        shape = (len(columns), len(obs))
        members = sparse.csc_array((np.ones(len(rows)), (place[rows], rows)), shape=shape)
        with _opened(path) as file:
            node = file[_layer(file, layout.layer, path)]
            values = _summed(node, members, len(var), path if has_cells else None)
        if np.isinf(values).any():
            raise InputError(f"{path}: a value is infinite")
        table = as_table(var, path)
        genes = pd.DataFrame({"gene": table.text(layout.gene_column or 0)})
        if symbols := table.find(*SYMBOL_COLUMNS, "gene symbols", "feature name"):
            genes["symbol"] = table.text(symbols)
        return genes, values

    names = sheet.text(0 if has_cells else column or 0)
    return Source(path, list(names), load, sheet, holds_counts=has_cells)


@contextmanager
def _opened(path: str) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except InputError:
        raise
    except (OSError, KeyError, IndexError, ValueError) as error:
        raise InputError(
            f"{path}: not a whole .h5ad file of anndata 0.7 or later ({str(error)[:100]})"
        ) from None


def _layer(file: h5py.File, name: str | None, path: str) -> str:
    layers = list(file.get("layers", ()))
    if name == "X" or (name is None and "counts" not in layers):
        return "X"
    if (name or "counts") not in layers:
        raise InputError(f"{path}: no layer {name!r}; it has {', '.join(['X', *layers])}")
    return f"layers/{name or 'counts'}"


def _frame(group: h5py.Group, path: str) -> pd.DataFrame:
    index, names = group.attrs["_index"], list(group.attrs["column-order"])
    if len(names) > _MOST_OBS_COLUMNS or getattr(group[index], "size", 0) > MAX_CELLS:
        raise InputError(
            f"{path}: past the limits of {MAX_CELLS:,} rows and {_MOST_OBS_COLUMNS:,} annotations"
        )
    columns = {name: _column(group[name]) for name in names if name != index}
    return pd.DataFrame(columns, pd.Index(_column(group[index]), name=index))


def _column(node: Any) -> Any:
    if isinstance(node, h5py.Group):
        if "codes" in node:
            return pd.Categorical.from_codes(node["codes"][:], _column(node["categories"]))
        return pd.Series(_column(node["values"]), dtype=object).mask(node["mask"][:]).to_numpy()
    if "categories" in node.attrs:  # as anndata 0.7 wrote them
        return pd.Categorical.from_codes(node[:], _column(node.file[node.attrs["categories"]]))
    return node.asstr()[:] if h5py.check_string_dtype(node.dtype) else node[:]


def _share_of_zeros(node: Any, values: int) -> float:
    if isinstance(node, h5py.Group):
        return 1 - node["data"].size / max(values, 1)
    return float(np.mean(node[:20] == 0))


def _samples_of_cells(obs: Table, column: int, layout: Layout) -> tuple[Table, np.ndarray]:
    """Return a sheet of what each sample's cells agree on, and each cell's row in it, or -1."""
    cells = pd.DataFrame({index: obs.text(index) for index in range(len(obs.names))})
    wanted = [*Formula.of(layout).variables, *filter(None, [layout.subject_column])]
    keys = list(dict.fromkeys([column, *(c for c in map(obs.find, wanted) if c is not None)]))
    cells = cells[rows_in_subset(obs, layout.subset) & ~cells[column].str.lower().isin(MISSING)]
    samples = cells.groupby(keys)
    check_size(obs.path, 1, samples.ngroups)
    number = samples.ngroup()
    sheet = cells.groupby(number).first()
    agreed = [c for c in cells if c and (cells[c].to_numpy() == sheet[c].to_numpy()[number]).all()]
    splitting = [key for key in keys[1:] if sheet.groupby(column)[key].nunique().max() > 1]
    names = sheet[[column, *splitting]].agg(" ".join, axis=1)
    frame = sheet[agreed].set_axis([obs.names[c] for c in agreed], axis=1)
    table = as_table(frame.set_axis(pd.Index(names, name="summed sample")), obs.path)
    return table, number.reindex(range(len(obs)), fill_value=-1).to_numpy()


def _summed(node: Any, members: sparse.csc_array, genes: int, cells_of: str | None) -> np.ndarray:
    """Return the (genes, samples) sums of the rows that `members` gives to each sample."""
    sums = np.zeros((members.shape[0], genes))
    for rows, columns, block in _blocks(node, members.shape[1], genes):
        stored = block.data if sparse.issparse(block) else block
        if cells_of and (stored != np.abs(np.rint(stored))).any():
            raise InputError(
                f"{cells_of}: cells are summed by sample, which takes raw counts, and these are "
                "not whole numbers; name the layer of counts in `layer`"
            )
        part = members[:, rows] @ block
        sums[:, columns] += part.toarray() if sparse.issparse(part) else part
    return sums.T


def _blocks(node: Any, rows: int, genes: int) -> Iterator[tuple[slice, slice, Any]]:
    """Yield the matrix in pieces, so that a million cells need little memory."""
    whole = slice(None)
    if not isinstance(node, h5py.Group):
        yield from ((span, whole, node[span]) for span in spans(rows, _BLOCK_VALUES // genes + 1))
        return
    by_row = node.attrs["encoding-type"] == "csr_matrix"
    lines, width = (rows, genes) if by_row else (genes, rows)
    starts = node["indptr"][:]
    for span in spans(lines, _BLOCK_VALUES * lines // max(int(starts[-1]), 1) + 1):
        ends: Sequence[int] = starts[span.start : span.stop + 1]
        data, indices = (node[part][ends[0] : ends[-1]] for part in ("data", "indices"))
        shape = (span.stop - span.start, width)
        block = sparse.csr_array((data, indices, np.subtract(ends, ends[0])), shape=shape)
        block.check_format()
        yield (span, whole, block) if by_row else (whole, span, block.T)
