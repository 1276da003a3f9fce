"""Read numbers written with a decimal point or a decimal comma, and never guess between them."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = frozenset({"", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none"})

_USUAL_MISSING = pa.array(["", "NA", "null"])
_GROUP_SPACE = "[ '\u00a0\u202f\u2019]"  # between thousands, in French and Swiss spreadsheets
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"
_PERCENT = r"[\s\x{a0}\x{202f}]*%$"
_SPACED = rf"[1-9]\d{{0,2}}({_GROUP_SPACE}\d{{3}})+([.,]\d+)?"
_ANY_STYLE = re.compile(rf"[-+\u2212]?({_SPACED}|\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?(\s?%)?")
# What a person would call a number, though it cannot be read as one: "<0.5", "$12", "70 kg".
_QUANTITY = (
    "^[<>=~\u2264\u2265$\u20ac\u00a3 ]*[-+\u2212]?"
    rf"(?:\d+(?:(?:[.,]|{_GROUP_SPACE})\d{{3}}|,\d\d)*(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
    "[ \u00a0\u202f]*(?P<unit>[^\\d.,-][^.,]{0,11})?$"
)
_MOST_DOSES = 12  # so few values with a unit, such as 6h and 24h, are names of groups


class BadNumberError(ValueError):
    """The cell in ``row`` cannot be read as one number."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, in any style."""
    return bool(_ANY_STYLE.fullmatch(cell))


def are_mostly_numbers(cells: pa.ChunkedArray) -> bool:
    """Whether most of the filled cells, or of their distinct values, are meant as numbers."""
    values, counts = pc.value_counts(pc.drop_null(_without_missing(cells))).flatten()
    units = pc.struct_field(pc.extract_regex(values, _QUANTITY), "unit").to_pandas()
    is_measured = units.map(units.value_counts()) > _MOST_DOSES
    is_numeric = (units.isin(["", "%"]) | is_measured).to_numpy()
    counts = counts.to_numpy()
    return bool(2 * is_numeric.sum() > len(values) or 2 * counts[is_numeric].sum() > counts.sum())


def decimal_marks(cells: pa.ChunkedArray) -> set[str]:
    """Return the marks that some cell proves to be decimal: ``0,5`` does, ``1,500`` does not."""
    marks = set()
    for mark, other in (".,", ",."):
        decimal = _matches(cells, rf"^[-+]?[\d{other}]*[{mark}]\d+([eE][-+]?\d+)?$")
        proof = pc.and_not(decimal, _matches(cells, _grouped(mark)))
        other_groups = _matches(cells, rf"^[-+]?[1-9]\d{{0,2}}([{other}]\d{{3}}){{2,}}$")
        if pc.any(pc.or_(proof, other_groups)).as_py():
            marks.add(mark)
    return marks


def parse_numbers(
    cells: pa.ChunkedArray, table_marks: set[str], *, semicolons: bool
) -> pa.ChunkedArray:
    """Convert a column to float64, with nulls for missing values.

    ``table_marks`` are the decimal marks seen in the whole table. Without any, ``1.500`` is one
    and a half, except between ``semicolons`` or beside ``845``, where it may as well be fifteen
    hundred. ``13.4%`` is 13.4.
    """
    if (clean := parse_clean_numbers(cells, table_marks, semicolons=semicolons)) is not None:
        return clean
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
    cells = _without_percent_signs(_without_missing(cells))
    grouped = _matches(cells, rf"^[-+]?{_SPACED}$")
    cells = pc.if_else(grouped, pc.replace_substring_regex(cells, _GROUP_SPACE, ""), cells)
    is_doubtful = not table_marks and _mixes_points_and_counts(cells)
    if is_doubtful or _expects_comma(table_marks, semicolons) or _contains(cells, ","):
        # A list of ids such as "780,5982" elsewhere must not turn a column of 7.123 into 7123.
        unsure = table_marks == {","} and pc.all(_matches(cells, _grouped("."))).as_py()
        borrowed = set() if unsure and not semicolons else table_marks
        cells = _with_decimal_point(cells, decimal_marks(cells) or borrowed)
    _refuse(pc.invert(_matches(cells, _PLAIN)), "is not a number")
    return pc.cast(cells, pa.float64())


def parse_clean_numbers(
    cells: pa.ChunkedArray, table_marks: set[str], *, semicolons: bool
) -> pa.ChunkedArray | None:
    """`parse_numbers` for cells that need no patterns, whichever columns they are from; or None."""
    if _expects_comma(table_marks, semicolons):
        if table_marks != {","} or _contains(cells, "."):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    elif not table_marks and _mixes_points_and_counts(cells):
        return None
    with suppress(pa.ArrowInvalid):
        return pc.cast(cells, pa.float64())
    with suppress(pa.ArrowInvalid):
        return pc.cast(pc.if_else(pc.is_in(cells, _USUAL_MISSING), None, cells), pa.float64())
    return None


def _without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING)), None, cells)


def _without_percent_signs(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    is_percent = pc.ends_with(cells, "%")
    if not pc.any(is_percent).as_py():
        return cells
    is_bare = pc.and_not(_matches(cells, r"^[-+]?[\d.,]*[1-9][\d.,]*$"), is_percent)
    _refuse(is_bare, "has no percent sign, but others have")
    return pc.replace_substring_regex(cells, _PERCENT, "")


def _mixes_points_and_counts(cells: pa.ChunkedArray) -> bool:
    """Whether ``1.534`` may stand beside ``845``. Three decimals throughout would give ``845.000``.

    Zero and PLINK's -9 are written bare in any format.
    """
    if not _contains(cells, "."):
        return False
    bare = cells.filter(pc.invert(pc.match_substring(cells, ".")))
    return bool(pc.any(_matches(bare, r"^\s*[1-9]\d{0,2}\s*$")).as_py())


def _expects_comma(table_marks: set[str], semicolons: bool) -> bool:
    return "," in table_marks or (semicolons and not table_marks)


def _with_decimal_point(cells: pa.ChunkedArray, marks: set[str]) -> pa.ChunkedArray:
    if len(marks) != 1:
        doubtful = pc.or_(_matches(cells, _grouped(",")), _matches(cells, _grouped(".")))
        _refuse(doubtful, "may hold a decimal mark or a thousands separator; save it ungrouped")
        _refuse(_matches(cells, r"^[-+]?\d*,\d+"), "has a decimal comma, but others have a point")
        return cells
    (mark,) = marks
    other = "." if mark == "," else ","
    grouped = _matches(cells, rf"^[-+]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d+)?$")
    cells = pc.if_else(grouped, pc.replace_substring(cells, other, ""), cells)
    return pc.replace_substring(cells, mark, ".")


def _grouped(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _contains(cells: pa.ChunkedArray, mark: str) -> bool:
    """Whether any cell holds the ASCII character ``mark``."""
    # Searching the cells' bytes end to end is some ten times as fast as cell by cell.
    joined = cells.cast(pa.string()).combine_chunks()
    if joined.null_count:  # a null may keep the bytes that it replaced
        joined = joined.drop_null()
    _, offsets, content = joined.buffers()
    if not len(joined) or content is None:
        return False
    start, end = np.frombuffer(offsets, np.int32)[[joined.offset, joined.offset + len(joined)]]
    return bool((np.frombuffer(content, np.uint8)[start:end] == ord(mark)).any())


def _matches(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(cells, pattern)


def _refuse(faulty: pa.ChunkedArray, cause: str) -> None:
    if (row := pc.index(faulty, True).as_py()) >= 0:
        raise BadNumberError(row, cause)
