"""Parse a delimited file into a `Table`."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from genesieve.errors import InputError
from genesieve.tables import layout
from genesieve.tables.files import FilePath, read_source
from genesieve.tables.table import Table

# R's write.table puts a backslash before a quote within a cell; nothing else can mean this.
_R_ESCAPED_QUOTE = re.compile(r'\\"[^"\s;,|]')
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum):?")
_TOTALS_TRIED = 20
_PIECE_CHARACTERS = 2**16
_BLOCK_BYTES = 2**25


class EmptyTableError(InputError):
    """The file has no rows, which some callers accept."""


def read_table(
    path: FilePath,
    *,
    header: bool | layout.HeaderTest = True,
    separator: str | None = None,
) -> Table:
    """Read a table as people, spreadsheets and R save it.

    Compression, encoding, separator, quotes, blank rows, comments (``# ``, ``##``, GEO's), a title
    above the header and a last row of totals are all dealt with. A header that leaves out the row
    names, as R's does, gets ``""`` as its first name. Below a header, a row may leave out its last
    cells if those columns hold text.

    Parameters
    ----------
    path
        A text file or a workbook. ``book.xlsx#Sheet 2`` names one of several sheets.
    header
        Whether the first row names the columns, or a function of its cells that decides.
    separator
        For formats that fix it. `WHITESPACE` stands for any run of spaces and tabs.
    """
    text, separator, is_sheet = _load(path, separator)
    is_header = header if callable(header) else lambda _: header
    rows, width = layout.head(text, separator, is_header)
    if not rows:
        raise EmptyTableError(f"{path}: the file has no rows")
    has_header = is_header(rows[0].cells)
    if len(rows) == has_header:
        raise EmptyTableError(f"{path}: the file has a header but no rows")
    first = rows[has_header]
    fewest = width
    if has_header and separator != layout.WHITESPACE:
        width, fewest = _widths_allowed(rows[0], rows[1:], width)

    try:
        columns = _parse(text, first.offset, separator, width)
    except pa.ArrowInvalid:
        _check_rows(path, text, separator, first.line, width, fewest)
        columns = _parse_padded(_body(text, separator, first.line, width), width)
    # An unclosed quote swallows the rows below it, which Arrow allows.
    if '"' in text and any(pc.any(pc.match_substring(cells, "\n")).as_py() for cells in columns):
        _check_rows(path, text, separator, first.line, width, fewest)

    names = _names(path, rows[0], columns) if has_header else [""] * width
    while len(columns) > 1 and not names[-1] and _is_empty(columns[-1]):
        del names[-1], columns[-1]
    while len(columns) > 1 and not names[0] and _is_empty(columns[0]):
        del names[0], columns[0]
    if not has_header:
        names = [str(index + 1) for index in range(len(columns))]
    line_of = partial(_line_of, path, separator, first.line, width)
    table = Table(str(path), names, columns, has_header, separator, line_of, is_sheet)
    if _ends_with_totals(table):
        return replace(table, columns=[cells[:-1] for cells in columns])
    return table


def _ends_with_totals(table: Table) -> bool:
    """Whether the last row is called a total, and is one."""

    def adds_up(column: int) -> bool:
        try:
            values = table.numbers(column)
        except InputError:
            return False
        return bool(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3))

    is_called_so = len(table) > 2 and _TOTAL.fullmatch(table.columns[0][-1].as_py().strip())
    return bool(is_called_so) and any(map(adds_up, range(1, len(table.names))[-_TOTALS_TRIED:]))


def _load(path: FilePath, separator: str | None) -> tuple[str, str, bool]:
    """Return the text, its separator, and whether it is a workbook's sheet."""
    text, is_sheet = read_source(path)
    if is_sheet:
        return text, "\t", True
    if text.startswith('"') and _R_ESCAPED_QUOTE.search(text):
        text = text.replace('\\"', '""')
    separator = separator or layout.find_separator(text)
    if separator == layout.WHITESPACE:
        text = layout.collapse_spaces(text)
    return text, separator, False


def _widths_allowed(
    header: layout.Record, body: list[layout.Record], commonest: int
) -> tuple[int, int]:
    """Return the most and fewest cells of a row. A lost number would shift its neighbours."""
    last_numeric = next(layout.numeric_columns(body), None)
    named = len(header.cells)
    is_met = any(len(row.cells) == named for row in body)
    width = max(commonest, named) if is_met or last_numeric is None else commonest
    return width, min(width, (last_numeric or 1) + 1)


def _parse(text: str, start: int, separator: str, width: int) -> list[pa.ChunkedArray]:
    def skip_filler(row: pyarrow.csv.InvalidRow) -> str:
        filler = row.text.startswith(layout.COMMENT_MARKS) or not row.text.strip(separator + ' \t"')
        return "skip" if filler else "error"

    names = [str(index) for index in range(width)]
    # Arrow's threads get no Python object, neither bytes nor a handler: one that frees it while
    # Python exits aborts the process.
    content = _encoded(text, start)

    def read(handler: Callable[[pyarrow.csv.InvalidRow], str] | None) -> pa.Table:
        # A row must fit in a block, so the second attempt takes the largest.
        block = min(content.size + 1, 2**31 - 1) if handler else _BLOCK_BYTES
        return pyarrow.csv.read_csv(
            content,
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=not handler),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values='"' in text, invalid_row_handler=handler
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    try:
        table = read(None)
    except pa.ArrowInvalid:
        table = read(skip_filler)
    first = pc.utf8_trim_whitespace(table[0])
    dropped = pc.equal(first, "")
    for cells in table.columns[1:]:
        if not pc.any(dropped).as_py():
            break
        dropped = pc.and_(dropped, pc.equal(pc.utf8_trim_whitespace(cells), ""))
    if "#" in text or "!" in text:
        dropped = pc.or_(dropped, pc.match_substring_regex(first, layout.COMMENT))
    return (table.filter(pc.invert(dropped)) if pc.any(dropped).as_py() else table).columns


def _encoded(text: str, start: int) -> pa.Buffer:
    """Copy to Arrow's memory in pieces, since whole copies would double the peak."""
    starts = range(start, len(text), _PIECE_CHARACTERS)
    sizes = (len(text[at : at + _PIECE_CHARACTERS].encode()) for at in starts)
    content = pa.allocate_buffer(len(text) - start if text.isascii() else sum(sizes))
    with pa.FixedSizeBufferWriter(content) as writer:
        for at in starts:
            writer.write(text[at : at + _PIECE_CHARACTERS].encode())
    return content


def _parse_padded(rows: Iterator[layout.Record], width: int) -> list[pa.ChunkedArray]:
    padded = io.StringIO()
    csv.writer(padded).writerows(row.cells + [""] * (width - len(row.cells)) for row in rows)
    return _parse(padded.getvalue(), 0, ",", width)


def _names(path: FilePath, header: layout.Record, columns: list[pa.ChunkedArray]) -> list[str]:
    names = list(header.cells)
    while len(names) > len(columns) and not names[-1]:
        names.pop()
    if len(names) == len(columns) - 1:
        names = [*names, ""] if _is_empty(columns[-1]) else ["", *names]
    if len(names) != len(columns):
        raise InputError(
            f"{path}, line {header.line}: {len(names)} names above rows of {len(columns)} cells"
        )
    return names


def _is_empty(cells: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.equal(pc.utf8_trim_whitespace(cells), "")).as_py())


def _body(
    text: str, separator: str, first_line: int, width: int, *, strict: bool = False
) -> Iterator[layout.Record]:
    for record in layout.records(text, separator, strict=strict):
        remark = record.cells[0].startswith(layout.COMMENT_MARKS) and len(record.cells) != width
        if record.line >= first_line and not record.is_comment and not remark:
            yield record


def _line_of(path: FilePath, separator: str, first_line: int, width: int, row: int) -> int:
    text, _, _ = _load(path, separator)
    return next(islice(_body(text, separator, first_line, width), row, None)).line


def _check_rows(
    path: FilePath, text: str, separator: str, first_line: int, width: int, fewest: int
) -> None:
    line, found = first_line - 1, width
    try:
        for record in _body(text, separator, first_line, width, strict=True):
            line, found = record.line, len(record.cells)
            if not fewest <= found <= width:
                raise InputError(f"{path}, line {line}: {found} cells, but other rows have {width}")
    except csv.Error:
        cause = "a quote opens and is not closed properly"
        raise InputError(f"{path}, after line {line}: {cause}") from None
    if found < width and not text.endswith("\n"):
        raise InputError(f"{path}, line {line}: the file ends within this row; is it cut short?")
