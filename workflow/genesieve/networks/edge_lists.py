"""Find an edge list's header and the two columns that name the ends of its edges."""

import os
import re
from collections.abc import Iterator, Set
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.errors import InputError
from genesieve.networks.identifiers import is_known
from genesieve.networks.sources import Source, counts_rows, load_table, without_row_numbers
from genesieve.tables import MISSING, Table, is_number

_ENDPOINT = re.compile(
    r"#?\s*(?:(?:protein|prot|gene|node|vertex|interactor|partner|uniprot|symbol|orf)[\w .()-]*"
    r"|(?:id|name|string_?id|preferred_?name|item_id)[\W_]*[ab12]|.*interactor.*"
    r"|source|target|from|to|bait|prey|[abuvxy01]|(?:[pvx]|var|col(?:umn)?)[ _]?[12])",
    re.IGNORECASE,
)
_SIF_RELATION = re.compile(r"p[pdi]i?|interacts?(?:[ _-]with)?", re.IGNORECASE)
_STRING_LINK = re.compile(r"(\d+\.)\S+ \1\S+ (?:\d+ )*\d{3,4}")
_SAMPLE_ROWS = 2000
_MOST_TITLES = 3


def load_edge_list(source: Source, label: str, known: Set[str]) -> Table:
    """Return the rows below any title and header, with columns named as their database does.

    Without a known header, a file's first row is an edge if either of its names occurs again, in
    the network or among the `known` names. A first row that stays in doubt is refused.
    """
    table = load_table(source, label, header=lambda cells: _names_ends(cells, known))
    table = without_row_numbers(table)
    if len(table.columns) < 2:
        raise InputError(f"{table.path}: an edge list needs two columns, but there is one")
    if isinstance(source, str | os.PathLike):
        if not table.has_header:
            table = _below_header(table, known)
        elif _header_is_edge(_without_repeated_headers(table, known), known):
            table = load_table(source, label, header=False)
        elif len(table) > 1 and _is_header(table, 0, known):  # the first was a title
            table = _below_header(table, known)
    if table.has_header:
        table = _without_repeated_headers(table, known)

    # R saves "Experimental System Type" with dots, and awk or grep drop STRING's header.
    names = [re.sub(r"^X\.|\.+", " ", name).strip() for name in table.names]
    if table.find("combined_score") is None and _STRING_LINK.fullmatch(" ".join(_row(table, 0))):
        names[-1] = "combined_score"
    return replace(table, names=names)


def endpoint_columns(table: Table, known: Set[str]) -> tuple[int, int]:
    """Return the two ends, in the kind of identifier that is `known` if the table has several."""
    if table.has_header and (twins := list(_twin_columns(table))):
        if len(twins) == 1:
            return twins[0]
        return max(twins, key=lambda twin: min(_count_known(table, end, known) for end in twin))
    if len(table.columns) == 2:
        return 0, 1
    if len(table.columns) == 3 and all(map(_SIF_RELATION.fullmatch, _sample(table, 1)[-10:])):
        return 0, 2
    if columns := _columns_with_proteins(table, known):
        return columns[0], columns[1]
    is_numbered = counts_rows(_sample(table, 0)) and not is_number(_sample(table, 2)[-1])
    return (1, 2) if is_numbered else (0, 1)


def _twin_columns(table: Table) -> Iterator[tuple[int, int]]:
    """Yield pairs of columns with well-known names, or with twins such as "Gene A" and "Gene B"."""
    for first, second in (("source", "target"), ("from", "to"), ("bait", "prey")):
        if None not in (table.find(first), table.find(second)):
            yield table.position(first), table.position(second)
    stems = [re.sub(r"(?i)[ab12](?![a-z\d])", "*", name.strip("# ")) for name in table.names]
    for column, stem in enumerate(stems):
        if _ENDPOINT.fullmatch(table.names[column]) and stem in stems[column + 1 :]:
            yield column, stems.index(stem, column + 1)


def _columns_with_proteins(table: Table, known: Set[str]) -> list[int]:
    """Return two or more columns that name known proteins, or else none."""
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


def _below_header(table: Table, known: Set[str]) -> Table:
    """Return the table from its first edge on, under a header among its first rows if any."""
    ends = endpoint_columns(table, known)
    for row in range(min(_MOST_TITLES + 1, len(table))):
        cells = _row(table, row)
        if row + 1 < len(table) and _is_header(table, row, known):
            rest = _only_rows(table, np.arange(row + 1, len(table)))
            return without_row_numbers(replace(rest, names=cells, has_header=True))
        is_edge = any(is_known(cells[end], known) for end in ends) or _recurs(table, row, ends)
        if is_edge or _STRING_LINK.fullmatch(" ".join(cells)):
            if row == 0:
                return table
            break
    names = " ".join(_row(table, 0)[end] for end in ends)
    raise InputError(
        f"{table.place(0)}: cannot tell whether {names!r} is a title or an edge. "
        "Delete a title; above edges, put a header such as protein_a and protein_b"
    )


def _is_header(table: Table, row: int, known: Set[str]) -> bool:
    """Return whether a row has known headings, a leading #, or a word above a number."""
    cells, below = _row(table, row), _row(table, row + 1)
    names_a_score = any(
        cell[:1].isalpha() and cell.lower() not in MISSING and is_number(value)
        for cell, value in zip(cells[2:], below[2:], strict=True)
    )
    is_marked = cells[0].startswith("#") and cells[0] != "#N/A"
    looks_so = _names_ends(cells, known) or names_a_score or is_marked
    return looks_so and not _recurs(table, row, endpoint_columns(table, known))


def _recurs(table: Table, row: int, ends: tuple[int, int]) -> bool:
    names = pa.array([_row(table, row)[end] for end in ends])
    return any(pc.any(pc.is_in(table.cells(end)[row + 1 :], names)).as_py() for end in ends)


def _header_is_edge(table: Table, known: Set[str]) -> bool:
    """Return whether the header's names occur as proteins, which may be called A, B or gene1."""
    ends = endpoint_columns(table, known)
    names = pa.array([table.names[end] for end in ends])
    return any(pc.any(pc.is_in(table.cells(end), names)).as_py() for end in ends)


def _without_repeated_headers(table: Table, known: Set[str]) -> Table:
    """Return the table less the headers of further files that were joined to it."""
    ends = endpoint_columns(table, known)
    repeats = pc.and_(*(pc.equal(table.cells(end), table.names[end]) for end in ends)).to_numpy()
    return _only_rows(table, np.flatnonzero(~repeats)) if repeats.any() else table


def _only_rows(table: Table, rows: np.ndarray) -> Table:
    columns = [cells.take(rows) for cells in table.columns]
    return replace(table, columns=columns, line_of=lambda row: table.line_of(int(rows[row])))


def _names_ends(cells: list[str], known: Set[str]) -> bool:
    return sum(bool(_ENDPOINT.fullmatch(cell)) and cell not in known for cell in cells) >= 2


def _row(table: Table, row: int) -> list[str]:
    return [cells[row].as_py().strip() for cells in table.columns]


def _sample(table: Table, column: int) -> list[str]:
    return [cell.strip() for cell in table.columns[column][:_SAMPLE_ROWS].to_pylist()]


def _count_known(table: Table, column: int, known: Set[str]) -> int:
    return sum(is_known(name, known) for name in set(_sample(table, column)))
