"""Find a table's separator and its first row, below any title or comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from genesieve.tables.numbers import MISSING, is_number

WHITESPACE = " "
# "#FID" may start a header and "#N/A" a row, so a lone "#" is not enough.
COMMENT = r"^(!|##|#\s|#$)"

_SEPARATORS = ("\t", ";", ",", WHITESPACE, "|")
_QUOTED_CELL = re.compile(r'(?<![^\s;,|])"(?:[^"]++|"")*+"(?![^\s;,|])')
_HEAD_ROWS = 60
_SAMPLE_CHARACTERS = 20_000

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole paper


@dataclass(frozen=True)
class Record:
    """One row of a file, which starts at ``line`` (from 1) and character ``offset``."""

    cells: list[str]
    line: int
    offset: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        return bool(re.match(COMMENT, self.cells[0]))

    @property
    def has_values(self) -> bool:
        return any(is_number(cell) or cell.lower() in MISSING for cell in self.cells if cell)


def records(text: str, separator: str, *, strict: bool = False) -> Iterator[Record]:
    """Yield the rows that are not blank, with their cells stripped."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for match in re.finditer(r".*\n|.+", text):
            end = match.end()
            yield "\n" if match[0].startswith(("!", "##")) else match[0]

    reader = csv.reader(lines(), delimiter=separator, strict=strict)
    line, offset = 1, 0
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield Record(cells, line, offset)
        line, offset = reader.line_num + 1, end


def find_separator(text: str) -> str:
    """Choose by CleverCSV's consistency measure, among separators that split most rows."""
    lines = (match[0] for match in re.finditer(r"^(?!!|#)[ \t;,|]*[^\s;,|].*", text, re.MULTILINE))
    sample = "\n".join(islice(lines, _HEAD_ROWS))
    unquoted = _QUOTED_CELL.sub("x", sample)
    candidates = [mark for mark in _SEPARATORS if _splits_most_rows(unquoted, mark)]
    # Text within a cell has commas, bars and spaces, but hardly ever tabs.
    if len(candidates) <= 1 or candidates[0] == "\t":
        return next(iter(candidates), "\t")
    sample = sample[: sample.find("\n", _SAMPLE_CHARACTERS) % (len(sample) + 1)]
    dialects = [SimpleDialect(mark, '"', "") for mark in candidates]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(
        re.sub(r" *([;,|]) *", r"\1", collapse_spaces(sample)), dialects
    )
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def collapse_spaces(text: str) -> str:
    """Turn columns aligned with spaces or tabs into columns separated by one space."""
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def head(text: str, separator: str) -> tuple[list[Record], int]:
    """Return the table's first rows, from below any title, and the width of its body."""
    rows: list[Record] = []
    last_comment = None
    for record in records(text, separator):
        if not record.is_comment:
            rows.append(record)
        elif not rows:
            last_comment = record
        if len(rows) == _HEAD_ROWS:
            break
    if not rows:
        return [], 0
    width = _commonest_width(rows)
    start = 0
    while start + 1 < len(rows) and _is_title(rows[start], rows[start + 1 :], width, separator):
        start += 1
    # "# gene<TAB>value" just above the values is a header.
    if last_comment and not start and last_comment.filled == width > 1 and rows[0].has_values:
        return [last_comment, *rows], width
    return rows[start:], width


def _commonest_width(rows: list[Record]) -> int:
    # Reversed, so that a tie goes to the body and not to a title.
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _splits_most_rows(sample: str, separator: str) -> bool:
    rows = list(records(collapse_spaces(sample) if separator == WHITESPACE else sample, separator))
    return bool(rows) and _commonest_width(rows) > 1


def _is_title(row: Record, below: list[Record], width: int, separator: str) -> bool:
    following = below[0]
    fullest = max(
        other.filled for other in below if len(other.cells) == width or other is following
    )
    if len(row.cells) == width and not row.cells[0] and row.filled >= fullest - 1:
        return False  # the corner above row names is blank
    header_follows = not following.has_values and following.filled >= fullest - 1
    if separator == WHITESPACE and header_follows and any(other.has_values for other in below):
        return not row.has_values or len(row.cells) != width
    if len(row.cells) == width:
        return 2 * row.filled <= fullest or (row.filled < following.filled and header_follows)
    if row.filled == len(row.cells) == width - 1 > 1:
        return header_follows  # or else R's header, which leaves out the row names
    return row.filled != width and (row.filled <= 2 or not row.has_values or header_follows)
