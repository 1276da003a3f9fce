"""Turn a sheet of an Excel or OpenDocument workbook into the text that saving it would give."""

import csv
import io
import zipfile
from datetime import datetime, time
from typing import Any

import python_calamine as calamine

from genesieve.errors import InputError

# A zip archive (xlsx, xlsm, xlsb, ods) or a compound file (xls). Many an ".xls" is plain text.
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 2**30


def sheet_text(content: bytes, file: str, name: str | None) -> str:
    """Return a sheet as tab-separated text, with each row on the line of its number.

    Without a ``name``, the workbook must have just one visible sheet that is not empty.
    """
    try:
        _check_size(content, file)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _only_sheet(book, file) if name is None else _named_sheet(book, file, name)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{file}: not a text file, nor a readable workbook: {error}") from error
    text = io.StringIO()
    if sheet.start is not None:
        text.write("\n" * sheet.start[0])
        rows = (map(_as_text, row) for row in sheet.to_python(preserve_errors=True))
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _check_size(content: bytes, file: str) -> None:
    if content.startswith(SIGNATURES[0]):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{file}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB a "
                    "workbook; save the sheet as CSV"
                )


def _named_sheet(book: calamine.CalamineWorkbook, file: str, name: str) -> calamine.CalamineSheet:
    for known in book.sheet_names:
        if known.strip().casefold() == name.strip().casefold():
            return book.get_sheet_by_name(known, load_merged_cells=False)
    raise InputError(f"{file}: no sheet {name!r}; its sheets are: {', '.join(book.sheet_names)}")


def _only_sheet(book: calamine.CalamineWorkbook, file: str) -> calamine.CalamineSheet:
    sheets = (
        book.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    )
    filled = (sheet for sheet in sheets if sheet.start is not None)
    first, second = next(filled, None), next(filled, None)
    if first is None:
        raise InputError(f"{file}: no visible sheet holds data")
    if second is not None:
        raise InputError(
            f"{file}: several sheets hold data; name one, as in '{file}#{first.name}'. "
            f"Its sheets are: {', '.join(book.sheet_names)}"
        )
    return first


def _as_text(cell: Any) -> str:
    """Spell a cell's value. A workbook stores the id 7157 as 7157.0, and a date as its midnight."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time.min:
        return str(cell.date())
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)
