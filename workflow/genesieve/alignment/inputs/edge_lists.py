"""Find an edge list's header and the two columns that name the ends of its edges."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from genesieve.alignment.inputs.identifiers import spellings
from genesieve.alignment.inputs.sources import Source, load_table
from genesieve.errors import InputError
from genesieve.tables import Table, is_number

_ENDPOINT = re.compile(
    r"#?\s*(?:(?:protein|prot|gene|node|vertex|interactor|partner|uniprot|symbol|orf)[\w .()-]*"
    r"|(?:id|name)[\W_]*[ab12]|.*interactor.*|source|target|from|to|bait|prey|[abuvxy01]|[pvx][12])",
    re.IGNORECASE,
)
_SIF_RELATION = re.compile(r"p[pdi]i?|interacts?(?:[ _-]with)?", re.IGNORECASE)
_STRING_LINK = re.compile(r"(\d+\.)\S+ \1\S+ (?:\d+ )*\d{3,4}")
_SAMPLE_ROWS = 2000
# Fewer rows than this may count upwards by chance.
_ROWS_TO_SEE_NUMBERING = 20


def load_edge_list(source: Source, label: str, known: set[str]) -> Table:
    """The table, with its columns named as their database names them."""

    def names_columns(cells: list[str]) -> bool:
        words = sum(bool(_ENDPOINT.fullmatch(cell)) and cell not in known for cell in cells)
        return words >= 2

    table = load_table(source, label, header=names_columns)
    if len(table.columns) < 2:
        raise InputError(f"{table.path}: an edge list needs two columns, but there is one")
    is_file = isinstance(source, str | os.PathLike)
    if is_file and table.has_header != _starts_with_header(table, known):
        table = load_table(source, label, header=not table.has_header)

    # R saves "Experimental System Type" with dots, and awk or grep drop STRING's header.
    names = [re.sub(r"^X\.|\.+", " ", name).strip() for name in table.names]
    first_row = " ".join(cells[0].as_py() for cells in table.columns)
    if not table.has_header and _STRING_LINK.fullmatch(first_row):
        names[-1] = "combined_score"
    return replace(table, names=names)


def endpoint_columns(table: Table, known: set[str]) -> tuple[int, int]:
    """The two ends, in the kind of identifier that the hits use if the table has several."""
    if table.has_header and (twins := list(_twin_columns(table))):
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
    found = [{(row, x) for row, x in enumerate(cells) if _is_known(x, known)} for cells in samples]
    # A gene with no symbol has its systematic name in both columns: only the fuller one counts.
    columns = [
        column
        for column, cells in enumerate(found)
        if cells and not any(cells < other for other in found)
    ]
    # Row numbers pass for Entrez identifiers. So does a weight of 1, but it does not vary.
    others = [column for column in columns if column and len(set(samples[column])) > 1]
    if len(others) >= 2 and _counts_rows(samples[0]):
        return others
    return columns if len(columns) >= 2 else []


def _counts_rows(cells: list[str]) -> bool:
    if len(cells) < _ROWS_TO_SEE_NUMBERING:
        return False
    return any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))


def _starts_with_header(table: Table, known: set[str]) -> bool:
    """A second look, with all rows in view: a header's words are no proteins, nor like any."""
    ends = endpoint_columns(table, known)
    columns = [table.cells(column) for column in ends]
    if table.has_header:
        first = [table.names[column] for column in ends]
    else:
        first, columns = [cells[0].as_py() for cells in columns], [cells[1:] for cells in columns]
    below = pc.unique(pa.chunked_array([*columns[0].chunks, *columns[1].chunks], pa.string()))
    proteins = set(below.to_pylist())
    if not proteins or any(name in proteins or _is_known(name, known) for name in first):
        return False
    if table.has_header:
        return True
    names_a_score = any(
        is_number(cells[1].as_py().strip()) and cells[0].as_py().strip().isidentifier()
        for cells in table.columns[2:]
    )
    return names_a_score or set(map(_shape, first)).isdisjoint(map(_shape, proteins))


def _shape(name: str) -> str:
    """P04637 and Q9Y6K9 are "A9" and "A9A9A9"; Bait_ORF is "Aa_A"."""
    return re.sub("[0-9]+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", name)))


def _sample(table: Table, column: int) -> list[str]:
    return [cell.strip() for cell in table.columns[column][:_SAMPLE_ROWS].to_pylist()]


def _count_known(table: Table, column: int, known: set[str]) -> int:
    return sum(_is_known(name, known) for name in set(_sample(table, column)))


def _is_known(name: str, known: set[str]) -> bool:
    return not known.isdisjoint(spellings(name))
