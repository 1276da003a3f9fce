"""Find an edge list's header and the two columns that name the ends of its edges."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from genesieve.errors import InputError
from genesieve.networks.headings import MAX_HEADINGS, Proteins
from genesieve.networks.identifiers import is_known
from genesieve.networks.sources import Source, counts_rows, load_table, without_row_names
from genesieve.tables import MISSING, Table, is_number

_ENDPOINT = re.compile(
    r"#?\s*(?:(?:protein|prot|gene|node|vertex|interactor|partner|uniprot|symbol|orf)[\w .()-]*"
    r"|(?:id|name)[\W_]*[ab12]|.*interactor.*|source|target|from|to|bait|prey|[abuvxy01]"
    r"|(?:[pvx]|var|col(?:umn)?)[ _]?[12])",
    re.IGNORECASE,
)
_SIF_RELATION = re.compile(r"p[pdi]i?|interacts?(?:[ _-]with)?", re.IGNORECASE)
_STRING_LINK = re.compile(r"(\d+\.)\S+ \1\S+ (?:\d+ )*\d{3,4}")
_SAMPLE_ROWS = 2000


def load_edge_list(source: Source, label: str, known: set[str]) -> tuple[Table, list[str]]:
    """The table, with its columns named as their database names them, and the titles above it."""
    table = load_table(source, label, header=lambda cells: _names_ends(cells, known))
    if len(table.columns) < 2:
        raise InputError(f"{table.path}: an edge list needs two columns, but there is one")
    titles: list[str] = []
    if isinstance(source, str | os.PathLike):
        if table.has_header and _header_is_edge(table, known):
            table = load_table(source, label, header=False)
        table, titles = _below_headings(table, known)

    # R saves "Experimental System Type" with dots, and awk or grep drop STRING's header.
    names = [re.sub(r"^X\.|\.+", " ", name).strip() for name in table.names]
    lacks_names = (titles or not table.has_header) and table.find("combined_score") is None
    if lacks_names and _STRING_LINK.fullmatch(" ".join(_row(table, 0))):
        names[-1] = "combined_score"
    return replace(table, names=names), titles


def endpoint_columns(table: Table, known: set[str]) -> tuple[int, int]:
    """The two ends, in the kind of identifier that the hits use if the table has several."""
    if table.has_header and (twins := list(_twin_columns(table))):
        if len(twins) == 1:
            return twins[0]
        return max(twins, key=lambda twin: min(_count_known(table, end, known) for end in twin))
    if len(table.columns) == 2:
        return 0, 1
    if len(table.columns) == 3 and all(map(_SIF_RELATION.fullmatch, _sample(table, 1))):
        return 0, 2
    first, second, *_ = _columns_with_proteins(table, known) or (0, 1)
    return first, second


def _twin_columns(table: Table) -> Iterator[tuple[int, int]]:
    """Pairs of columns with well-known names, or with twin names such as "Gene A" and "Gene B"."""
    for first, second in (("source", "target"), ("from", "to"), ("bait", "prey")):
        if None not in (table.find(first), table.find(second)):
            yield table.position(first), table.position(second)
    stems = [re.sub(r"(?i)[ab12](?![a-z\d])", "*", name.strip("# ")) for name in table.names]
    for column, stem in enumerate(stems):
        if _ENDPOINT.fullmatch(table.names[column]) and stem in stems[column + 1 :]:
            yield column, stems.index(stem, column + 1)


def _columns_with_proteins(table: Table, known: set[str]) -> list[int]:
    """Two or more columns that name proteins with hits, or else none."""
    samples = [_sample(table, column) for column in range(len(table.columns))]
    found = [{(row, x) for row, x in enumerate(cells) if is_known(x, known)} for cells in samples]
    # A gene with no symbol has its systematic name in both columns: only the fuller one counts.
    columns = [
        column
        for column, cells in enumerate(found)
        if cells and not any(cells < other for other in found)
    ]
    # Row numbers pass for Entrez identifiers. So does a weight of 1, but it does not vary.
    others = [column for column in columns if column and len(set(samples[column])) > 1]
    if len(others) >= 2 and counts_rows(samples[0]):
        return others
    return columns if len(columns) >= 2 else []


def _below_headings(table: Table, known: set[str]) -> tuple[Table, list[str]]:
    """Make each heading in turn the header. Those that are no usual header are returned too."""
    ends = endpoint_columns(table, known)
    proteins = Proteins([table.cells(end) for end in ends], known)
    unusual = []
    has_usual_header = table.has_header
    for _ in range(min(MAX_HEADINGS, len(table) - 1)):
        row = _row(table, 0)
        names = [row[end] for end in ends]
        is_new = not any(name in proteins for name in names)
        names_a_score = is_new and any(
            cell.isidentifier() and cell.lower() not in MISSING and is_number(below)
            for cell, below in zip(row[2:], _row(table, 1)[2:], strict=True)
        )
        if _names_ends(row, known) and is_new and not proteins.are_numbered_like(names):
            unusual += [" ".join(table.names)] * has_usual_header
            has_usual_header = True
        elif has_usual_header or (proteins.are_edge(names) and not names_a_score):
            break
        elif names_a_score or proteins.are_heading(names):
            unusual.append(" ".join(row))
        else:
            raise InputError(
                f"{table.place(0)}: cannot tell whether {' '.join(names)!r} is a title or an edge. "
                "Delete a title; above edges, put a header such as protein_a and protein_b"
            )
        table = _with_first_row_as_header(table, row)
    return without_row_names(table), unusual


def _with_first_row_as_header(table: Table, names: list[str]) -> Table:
    columns = [cells[1:] for cells in table.columns]
    return replace(
        table, names=names, columns=columns, has_header=True, line_of=lambda i: table.line_of(i + 1)
    )


def _header_is_edge(table: Table, known: set[str]) -> bool:
    """Proteins may have names such as A, B or gene1."""
    ends = endpoint_columns(table, known)
    names = [table.names[end] for end in ends]
    columns = [pa.chunked_array([[table.names[end]], *table.cells(end).chunks]) for end in ends]
    proteins = Proteins(columns, known)
    return any(name in proteins for name in names) or proteins.are_numbered_like(names)


def _names_ends(cells: list[str], known: set[str]) -> bool:
    return sum(bool(_ENDPOINT.fullmatch(cell)) and cell not in known for cell in cells) >= 2


def _row(table: Table, row: int) -> list[str]:
    return [cells[row].as_py().strip() for cells in table.columns]


def _sample(table: Table, column: int) -> list[str]:
    return [cell.strip() for cell in table.columns[column][:_SAMPLE_ROWS].to_pylist()]


def _count_known(table: Table, column: int, known: set[str]) -> int:
    return sum(is_known(name, known) for name in set(_sample(table, column)))
