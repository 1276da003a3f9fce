"""Find a table's separator and its first row, below any title or comments."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile

from genesieve.tables.numbers import MISSING, is_number

WHITESPACE = " "
# Always comments. "#FID" may start a header and "#N/A" a row; "!Series_title" is GEO's.
COMMENT = r"^(##|[#!](\s|$)|![A-Za-z]+_)"
# A row that starts so is a comment too, if it does not fit the table.
COMMENT_MARKS = ("#", "!")

HeaderTest = Callable[[list[str]], bool]

_QUOTED_CELL = re.compile(r'(?<![^\s;,|])"(?:[^"]++|"")*+"(?![^\s;,|])')
_ROW = re.compile(rf'(?m)^(?![!#])(?=[ \t;,|]*[^\s;,|])(?:[^"\n]++|{_QUOTED_CELL.pattern}|")++')
_DATABASE_PREFIX = re.compile(r"\b(?:sp|tr|gi|ref|gb|emb)\|[\w.-]+\|")  # sp|P04637|P53_HUMAN
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?([./])\d\d?\1\d{4}")
# The layout is judged on 60 rows, or on as few as 8 where those are very long.
_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CHARACTERS = 60, 8, 2**18
_SAMPLE_CHARACTERS = 20_000
_LONGEST_QUOTED = 200
_LONGEST_CELL = 2**31 - 1  # a cell may hold a whole paper
_ID_HEADING = re.compile(
    r"(?i)#?((gene|sample|probe|subject|patient)[ _.]?(id|name)?|f?i?id|id_ref)"
)

csv.field_size_limit(_LONGEST_CELL)


@dataclass(frozen=True)
class Record:
    """One row of a file, which starts at ``line`` (from 1) and character ``offset``."""

    cells: list[str]
    line: int
    offset: int
    spaced: bool  # a space follows a separator, as in prose

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        return bool(re.match(COMMENT, self.cells[0]))

    @property
    def has_numbers(self) -> bool:
        return any(map(is_number, self.cells))


def records(text: str, separator: str, *, strict: bool = False) -> Iterator[Record]:
    """Yield the rows that are not blank, with their cells stripped."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for match in re.finditer(r".*\n|.+", text):
            end = match.end()
            yield "\n" if re.match(r"##|![A-Za-z]+_", match[0]) else match[0]

    reader = csv.reader(lines(), delimiter=separator, strict=strict)
    line, offset = 1, 0
    for row in reader:
        cells = list(map(str.strip, row))
        if any(cells):
            yield Record(cells, line, offset, spaced="\0 " in "\0".join(row))
        line, offset = reader.line_num + 1, end


def find_separator(text: str) -> str:
    """Choose by CleverCSV's consistency measure, among separators that split most rows."""
    sample = _first_lines(text)
    sample = _DATABASE_PREFIX.sub("x", sample) if "|" in sample else sample
    unquoted = _QUOTED_CELL.sub("x", sample) if '"' in sample else sample
    # Text within a cell has commas, bars and spaces, but hardly ever tabs.
    if _rows_split_alike(unquoted, "\t"):
        return "\t"
    splits = {mark: _rows_split_alike(unquoted, mark) for mark in (";", ",", WHITESPACE, "|")}
    if splits["|"] <= max(splits[","], splits[";"]):  # the bars are within ids, as in TP53|7157
        del splits["|"]
    candidates = [mark for mark, rows in splits.items() if rows]
    if len(candidates) <= 1:
        return next(iter(candidates), "\t")
    return _most_consistent(sample, candidates)


def _most_consistent(sample: str, separators: list[str]) -> str:
    # Imported here, since it takes longer than reading most tables and is seldom needed.
    from clevercsv import field_size_limit
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    field_size_limit(_LONGEST_CELL)
    sample = sample[: sample.find("\n", _SAMPLE_CHARACTERS) % (len(sample) + 1)]
    dialects = [SimpleDialect(mark, '"', "") for mark in separators]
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


def head(text: str, separator: str, is_header: HeaderTest) -> tuple[list[Record], int]:
    """Return the table's first rows, from below any title, and the width of its body."""
    rows: list[Record] = []
    comment = None
    for record in records(text, separator):
        if record.is_comment or (len(record.cells) == 1 and _is_marked(record)):
            comment = comment if rows else record
        else:
            rows.append(record)
        if rows and _is_enough(len(rows), record.offset - rows[0].offset):
            break
    if not rows:
        return [], 0
    width, _ = _commonest_width([row for row in rows if not _is_marked(row)] or rows)
    above = comment
    while len(rows) > 1 and _is_title(rows[0], rows[1:], width, separator, is_header):
        above = rows.pop(0)
    if above and _is_data(rows[0], rows[1:]):
        names = _names_within(above, width, separator)
        if names and is_header(names):
            return [replace(above, cells=names), *rows], width
    return rows, width


def numeric_columns(rows: list[Record]) -> Iterator[int]:
    """Yield the columns that hold numbers, and otherwise only missing values, from the last."""
    for index in reversed(range(max((len(row.cells) for row in rows), default=0))):
        cells = [row.cells[index] for row in rows if index < len(row.cells)]
        values = [cell for cell in cells if cell.lower() not in MISSING]
        if values and all(map(is_number, values)):
            yield index


def _is_enough(rows: int, characters: int) -> bool:
    return rows >= (_FEWEST_HEAD_ROWS if characters > _HEAD_CHARACTERS else _HEAD_ROWS)


def _first_lines(text: str) -> str:
    """Return the first rows that are not comments, with any quoted prose as one word."""

    def shortened(cell: re.Match[str]) -> str:
        return "x" if "\n" in cell[0] or len(cell[0]) > _LONGEST_QUOTED else cell[0]

    lines: list[str] = []
    for match in _ROW.finditer(text):
        lines.append(_QUOTED_CELL.sub(shortened, match[0]) if '"' in match[0] else match[0])
        if _is_enough(len(lines), sum(map(len, lines))):
            break
    return "\n".join(lines)


def _commonest_width(rows: list[Record]) -> tuple[int, int]:
    # Reversed, so that a tie goes to the body and not to a title.
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0]


def _rows_split_alike(sample: str, separator: str) -> int:
    rows = list(records(collapse_spaces(sample) if separator == WHITESPACE else sample, separator))
    width, count = _commonest_width(rows) if rows else (0, 0)
    return count if width > 1 else 0


def _is_marked(row: Record) -> bool:
    return row.cells[0].startswith(COMMENT_MARKS)


def _has_date(row: Record) -> bool:
    return any(map(_DATE.fullmatch, row.cells))


def _heads_ids(row: Record) -> bool:
    return bool(_ID_HEADING.fullmatch(row.cells[0]))


def _is_data(row: Record, below: list[Record]) -> bool:
    return row.has_numbers or _recurs(row, below)


def _recurs(row: Record, below: list[Record]) -> bool:
    """Whether a word of the row comes again in its column, as groups do and column names do not."""
    return any(
        cell and cell == again and not is_number(cell)
        for other in below
        for cell, again in zip(row.cells, other.cells, strict=False)
    )


def _names_groups(row: Record, below: list[Record]) -> bool:
    """Whether a cell of the row is alone above a column in which every value comes again."""
    counts = map(Counter, zip(*(other.cells for other in below), strict=False))
    return any(
        cell not in count and min(count.values()) > 1 and not is_number(cell)
        for cell, count in zip(row.cells, counts, strict=False)
    )


def _names_within(row: Record, width: int, separator: str) -> list[str] | None:
    """Return the column names in what looked like a comment or a title, if they fit."""
    if row.is_comment and separator != WHITESPACE and row.filled == len(row.cells) == width > 1:
        return row.cells
    words = " ".join(row.cells).removeprefix("# ").split()
    # "FID IID height", typed with spaces above columns with tabs, or behind "# ".
    if len(words) == width > 1 and words[0].lower().endswith("id"):
        return words
    # R's header for one column beside the row names.
    is_one_name = len(words) == 1 and width == 2 and separator in ("\t", WHITESPACE)
    return words if is_one_name and not _is_marked(row) else None


def _is_title(
    row: Record, below: list[Record], width: int, separator: str, is_header: HeaderTest
) -> bool:
    """Decide with care: a kept title causes an error, but a lost row causes none."""
    fullest = max(min(other.filled, width) for other in below)
    length = len(row.cells)
    if length == width and not row.cells[0] and (row.cells[-1] or row.filled >= fullest - 1):
        return False  # the corner above row names is blank
    if row.filled == 1:
        return fullest > 1
    if 2 * length < fullest or (row.filled == 2 and _has_date(row) and not _has_date(below[-1])):
        return True
    sparse = 2 * row.filled <= fullest
    # A title may have several lines.
    following, *body = dropwhile(lambda other: sparse and 2 * other.filled <= fullest, below)
    prose = row.spaced and not following.spaced
    if (prose and length != width) or (_is_marked(row) and abs(length - width) > 1):
        return True
    if separator == WHITESPACE and length > width and not row.has_numbers:
        return True
    if not is_header(following.cells) or _recurs(following, body):
        return False
    if separator == WHITESPACE and length not in (width - 1, width):
        return True
    if _heads_ids(following) and not _heads_ids(row) and body:
        return True
    if prose and _names_groups(following, body):
        return True
    if prose or separator == WHITESPACE or row.filled < following.filled:
        names_numbers = any(
            index < len(following.cells) and following.cells[index].lower() not in MISSING
            for index in numeric_columns(body)
        )
        if not following.has_numbers and (names_numbers or row.has_numbers):
            return True
    return sparse and length != width - 1
