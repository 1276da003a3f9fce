"""The one reader for every table that users supply."""

from genesieve.tables.files import is_workbook, open_binary, open_text, read_text
from genesieve.tables.layout import WHITESPACE
from genesieve.tables.numbers import MISSING, is_number
from genesieve.tables.reader import EmptyTableError, read_table
from genesieve.tables.row_numbers import are_row_numbers
from genesieve.tables.table import Table

__all__ = [
    "MISSING",
    "WHITESPACE",
    "EmptyTableError",
    "Table",
    "are_row_numbers",
    "is_number",
    "is_workbook",
    "open_binary",
    "open_text",
    "read_table",
    "read_text",
]
