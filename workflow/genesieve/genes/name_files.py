"""Read the tables in which databases and users list the names of genes."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.tables import MISSING, Table, read_table
from genesieve.tables.files import FilePath

KINDS = ("id", "symbol", "accession", "alias")  # by falling right to a name

# Columns `name`, `gene` (a row number) and `kind` (a position in KINDS), ordered by kind.
Names: TypeAlias = pa.Table

_SYMBOL = (
    *("symbol", "approved symbol", "gene symbol", "hgnc symbol", "mgi symbol", "marker symbol"),
    *("preferred name", "gene name", "external gene name"),
)
_FULL_NAME = ("description", "approved name", "gene description", "annotation", "name")
_TYPE = ("type of gene", "locus group", "gene type", "gene biotype", "type")
# The columns of the databases' own tables that name a gene. Their others hold dates and places.
_ACCESSIONS = (
    *("entrez id", "ncbi gene id", "ensembl gene id", "uniprot ids", "refseq accession"),
    *("refseq ids", "locustag", "dbxrefs", "symbol from nomenclature authority"),
)
_ALIASES = (
    "synonyms",
    "aliases",
    "alias symbol",
    "alias symbols",
    "prev symbol",
    "previous symbols",
)
_HEADING = re.compile(
    r"(?i)#.*|(.*[\W_])?(ids?|symbols?|names?|alias(es)?|synonyms?|genes?|proteins?|accession)"
    r"|ensembl|entrez(id)?|uniprot|geneid|from|to"
)
# STRING's sources of a symbol, best first, and of names that are not accessions.
_SYMBOL_SOURCES = (
    r"(?i)^symbol$|HGNC(_symbol)?$|_(MGI|RGD|ZFIN_ID)$|^SGD_NAME$",
    r"UniProt_GN(_Name)?$",
    r"KEGG_NAME$",
)
_ALIAS_SOURCES = r"(?i)synonym|alias|prev|_DE_|description|product|name$|_EC$|paralog"


def read_names(path: FilePath) -> tuple[pd.DataFrame, Names]:
    """Return a file's genes, with the columns of `GeneNames.genes`, and their names."""
    table = read_table(path, header=lambda cells: any(map(_HEADING.fullmatch, cells)))
    table = table.without_row_numbers() if len(table.names) > 2 else table
    if len(table.names) < 2:
        raise InputError(f"{path}: needs two columns, a gene's id and another name for it")
    _refuse_several_species(table)
    key = _id_column(table)
    coded = _filled(table.cells(key)).combine_chunks().dictionary_encode()
    if not len(coded.dictionary):
        raise InputError(f"{path}: the column of ids, {table.names[key]!r}, is empty")
    rows = np.asarray(coded.indices.fill_null(-1))
    if table.find("alias") == 1 and table.find("source") == 2:
        columns = _by_source(table)
    else:
        columns = _by_heading(table, key)

    def first(cells: Sequence[pa.ChunkedArray]) -> pd.Series:
        """Return each gene's first value, from the first column that has one."""
        values = pd.Series("", range(len(coded.dictionary)))
        for column in reversed(cells):
            given = np.flatnonzero(pc.is_valid(column).to_numpy() & (rows >= 0))
            genes, places = np.unique(rows[given], return_index=True)
            values[genes] = column.take(given[places]).to_numpy()
        return values

    def described(headings: tuple[str, ...]) -> pd.Series:
        return first([] if table.find(*headings) is None else [_filled(table.cells(*headings))])

    genes = pd.DataFrame(
        {
            "id": coded.dictionary.to_pandas(),
            "symbol": first([cells for kind, cells in columns if kind == "symbol"]),
            "name": described(_FULL_NAME),
            "type": described(_TYPE),
            "papers": 0,
        }
    )
    # Only the symbol that was chosen has a symbol's right; the gene's others are aliases.
    own = [(kind, pa.chunked_array([genes[kind]], pa.string())) for kind in KINDS[:2]]
    others = [("alias" if kind == "symbol" else kind, cells) for kind, cells in columns]
    names = [listed_names(own, np.arange(len(genes))), listed_names(others, rows)]
    return genes, pa.concat_tables(names).sort_by("kind")


def listed_names(columns: Sequence[tuple[str, pa.ChunkedArray]], genes: NDArray[np.intp]) -> Names:
    """Return the names in columns of given kinds, whose cells list them between bars.

    ``genes`` is the gene of each row, or -1 for none.
    """
    parts = []
    for kind, cells in columns:
        lists = pc.split_pattern(cells.combine_chunks(), "|")
        names, owners = lists.flatten(), genes[np.asarray(pc.list_parent_indices(lists))]
        kinds = np.full(len(names), KINDS.index(kind), np.int8)
        part = pa.table({"name": names, "gene": owners.astype(np.int32), "kind": kinds})
        parts.append(part.filter((owners >= 0) & np.asarray(pc.not_equal(names, ""))))
    return pa.concat_tables(parts)


def _is_from_ncbi(table: Table) -> bool:
    return table.find("tax id") is not None and table.find("geneid") is not None


def _id_column(table: Table) -> int:
    if _is_from_ncbi(table):
        return table.position("geneid")
    return int(table.find(*_SYMBOL) == 0 and table.names[1].lower().endswith("id"))


def _by_heading(table: Table, key: int) -> list[tuple[str, pa.ChunkedArray]]:
    """Return the kind and the cells of each column that names genes, the symbols first."""

    def named(*headings: str) -> set[int]:
        return {column for column in map(table.find, headings) if column is not None}

    symbol = 1 if table.find(*_SYMBOL) is None else table.position(*_SYMBOL)
    aliases = named(*_ALIASES)
    if _is_from_ncbi(table) or table.find("hgnc id") == 0:
        others = named(*_ACCESSIONS)
    else:
        others = set(range(len(table.names))) - named(*_FULL_NAME, *_TYPE, "protein size")
    columns = [("symbol", _filled(table.cells(symbol)))]
    for column in sorted((aliases | others) - {key, symbol}):
        cells = pc.replace_substring_regex(_filled(table.cells(column)), r"\s*[,;|]\s*", "|")
        if column == table.find("dbxrefs"):  # Ensembl:ENSG00000141510|HGNC:HGNC:11998|MIM:191170
            cells = pc.replace_substring_regex(cells, r"(^|\|)(MIM:[^|]*|[^:|]*:)", r"\1")
        columns.append(("alias" if column in aliases else "accession", cells))
    return columns


def _by_source(table: Table) -> list[tuple[str, pa.ChunkedArray]]:
    """Split the one column of STRING's aliases into kinds, by each name's source."""
    names = _filled(table.cells("alias"))
    sources = table.cells("source").combine_chunks().dictionary_encode()

    def is_from(pattern: str) -> pa.Array:
        return pc.match_substring_regex(sources.dictionary, pattern).take(sources.indices)

    is_alias = is_from("|".join((_ALIAS_SOURCES, *_SYMBOL_SOURCES)))
    return [
        *(("symbol", pc.if_else(is_from(pattern), names, None)) for pattern in _SYMBOL_SOURCES),
        ("accession", pc.if_else(is_alias, None, names)),
        ("alias", pc.if_else(is_alias, names, None)),
    ]


def _filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn marks for nothing into nulls. ``nan`` and ``na`` are genes of the fly."""
    marks = {mark.upper() for mark in MISSING} | {"NaN", "null", "None", "NEWENTRY"}
    return pc.if_else(pc.is_in(cells, pa.array(marks)), None, cells)


def _refuse_several_species(table: Table) -> None:
    """One species' gene_info also has a few genes of its subspecies, which do no harm."""
    if table.find("tax id") is not None:
        shares = table.text("tax id").value_counts(normalize=True)
        if shares.iloc[0] < 0.9:
            raise InputError(
                f"{table.path}: holds the genes of {len(shares):,} species; use the file of one"
            )
