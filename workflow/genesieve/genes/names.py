"""Find a gene by its symbol, an alias or an id."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from genesieve.genes.name_files import KINDS, Names, listed_names, read_names
from genesieve.tables.files import FilePath

# ENSG00000141510.17, ENSG00000002586.20_PAR_Y, NM_000546.6. The point in AC004556.1 is no version.
_VERSION = r"^((?:\d+\.)?ENS[A-Z]*\d{11}|[NXY][MRP]_\d+)\.\d+(?:_\w+)?$"
_UNIPROT_ISOFORM = r"^([A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?)-\d+$"
_RODENT_SYMBOL = r"^[A-Z][^A-Z]*[a-z][^A-Z]*$"  # Trp53, B2m
# The symbols of yeast, which share most with ours, are human symbols in about one case in eight.
_HUMAN_SHARE = 0.25
_ACCESSIONS = ["ensembl_genes", "ensembl_proteins", "uniprot"]
_ALIAS = KINDS.index("alias")


@dataclass(frozen=True)
class GeneNames:
    """The genes of one species, and all that they are called.

    Letter case counts, since it is all that tells a mouse's ``Brca1`` from a human's ``BRCA1``.
    A gene's id wins over another's symbol, a symbol over an accession, and those over an alias.
    A name that two genes have with equal right belongs to neither.

    Attributes
    ----------
    genes
        One row a gene: ``id``, ``symbol``, ``name`` and ``type``, each ``""`` if unknown, and
        ``papers``, the number of papers on it (0 if unknown).
    """

    genes: pd.DataFrame
    _names: Names
    _foreign_aliases: str | None = None

    @cached_property
    def names(self) -> pd.DataFrame:
        """Every ``name``, also if ambiguous, with its ``gene`` (a row of `genes`) and ``kind``."""
        codes = np.asarray(self._names["name"].combine_chunks().dictionary_encode().indices)
        pairs = pd.Index(codes.astype(np.int64) * len(self.genes) + self._names["gene"].to_numpy())
        names = self._names.filter(~pairs.duplicated()).to_pandas(deduplicate_objects=False)
        return names.assign(kind=pd.Categorical.from_codes(names["kind"], KINDS))

    def find(self, names: Iterable[str], *, aliases: bool = True) -> NDArray[np.intp]:
        """Return each name's row in `genes`, or -1 if the name is unknown or ambiguous.

        Versions of ids are ignored. Names joined by bars, as in ``TP53|7157``, mean the gene that
        their known parts agree on.
        """
        cells = pc.utf8_trim_whitespace(pa.array(list(names), pa.string(), from_pandas=True))
        cells = cells.fill_null("")
        rows = self._rows(cells, aliases)
        joined = np.flatnonzero((rows < 0) & np.asarray(pc.match_substring(cells, "|")))
        if len(joined):
            parts = pc.split_pattern(cells.take(joined), "|")
            found = pd.Series(self._rows(parts.flatten(), False), pc.list_parent_indices(parts))
            span = found[found >= 0].groupby(level=0).agg(["min", "max"])
            rows[joined[span.index]] = span["min"].where(span["min"] == span["max"], -1)
        return rows

    def symbols(self, names: Iterable[str]) -> list[str]:
        """Return each name's official symbol, or ``""``."""
        return self._column("symbol", names)

    def ids(self, names: Iterable[str]) -> list[str]:
        """Return the id of each name's gene, or ``""``."""
        return self._column("id", names)

    def _column(self, column: str, names: Iterable[str]) -> list[str]:
        return np.append(self.genes[column].to_numpy(), "")[self.find(names)].tolist()

    def _rows(self, cells: pa.Array, aliases: bool) -> NDArray[np.intp]:
        known, rows, kinds = self._index
        places = known.get_indexer(np.asarray(_unversioned(cells)))
        unknown = places < 0
        if unknown.any():
            bare = pc.replace_substring_regex(cells.filter(unknown), _UNIPROT_ISOFORM, r"\1")
            bare = pc.replace_substring_regex(_unversioned(bare), r"^\d+\.(ENS)", r"\1")  # STRING's
            places[unknown] = known.get_indexer(np.asarray(bare))
        is_usable = (places >= 0) & (aliases | (kinds[places] != _ALIAS))
        return np.where(is_usable, rows[places], -1)

    @cached_property
    def _index(self) -> tuple[pd.Index, NDArray[np.intp], NDArray[np.int8]]:
        """Return the distinct names, and each one's gene (-1 if ambiguous) and best kind."""
        names = self._names
        if self._foreign_aliases:
            is_foreign = pc.match_substring_regex(names["name"], self._foreign_aliases)
            names = names.filter(~is_foreign.to_numpy() | (names["kind"].to_numpy() < _ALIAS))
        coded = _unversioned(names["name"].combine_chunks()).dictionary_encode()
        codes, genes, kinds = map(np.asarray, (coded.indices, names["gene"], names["kind"]))
        _, first = np.unique(codes, return_index=True)  # `Names` are ordered by kind
        rows, best = genes[first].astype(np.intp), kinds[first]
        rows[codes[(kinds == best[codes]) & (genes != rows[codes])]] = -1
        return pd.Index(np.asarray(coded.dictionary)), rows, best


def read_gene_names(path: FilePath) -> GeneNames:
    """Read HGNC's table, NCBI's gene_info, STRING's aliases or info, or any table of names.

    In any other table the first column is the gene's id. The second is its symbol, unless the
    header names another as that, and further columns are aliases.
    """
    return GeneNames(*read_names(path))


@cache
def human_genes() -> GeneNames:
    """Return the human genes that ship with the package. Their ids are NCBI's (Entrez)."""
    packed = resources.files("genesieve.genes").joinpath("data/human.tsv.gz").read_bytes()
    table = pyarrow.csv.read_csv(
        pa.input_stream(pa.py_buffer(packed), compression="gzip").read_buffer(),
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(delimiter="\t"),
        pyarrow.csv.ConvertOptions(column_types={"id": pa.string()}),
    )
    columns = {"id": ["id"], "symbol": ["symbol"], "accession": _ACCESSIONS, "alias": ["aliases"]}
    names = listed_names(
        [(kind, table[column]) for kind in KINDS for column in columns[kind]],
        np.arange(len(table)),
    )
    genes = table.select(["id", "symbol", "name", "type", "papers"]).to_pandas(
        deduplicate_objects=False
    )
    return GeneNames(genes, names, _RODENT_SYMBOL)


def human_symbols(ids: Iterable[str]) -> list[str]:
    """Return the symbol of each of a study's genes, or all ``""`` unless the study is of humans.

    One name proves nothing: mice have a ``C3`` too, yeast a ``CDC42``, and any row number is an
    Entrez id. So a quarter of the names must be human ids or official symbols.
    """
    ids = list(ids)
    distinct = set(ids) - {""}
    known = human_genes().find(distinct, aliases=False) >= 0
    if not distinct or known.mean() < _HUMAN_SHARE or _are_serial_numbers(distinct):
        return [""] * len(ids)
    return human_genes().symbols(ids)


def _are_serial_numbers(names: set[str]) -> bool:
    """Whether the names fill a range of numbers. Entrez ids run to nine digits, with wide gaps."""
    if not all(re.fullmatch(r"\d{1,18}", name) for name in names):
        return False
    return max(map(int, names)) <= 10 * len(names)


def _unversioned(names: pa.Array) -> pa.Array:
    has_point = pc.match_substring(names, ".")
    bare = pc.replace_substring_regex(names.filter(has_point), _VERSION, r"\1")
    return pc.replace_with_mask(names, has_point, bare)
