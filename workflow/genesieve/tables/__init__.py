"""The one reader for every table that users supply."""

from genesieve.tables.files import open_binary, open_text
from genesieve.tables.layout import WHITESPACE
from genesieve.tables.numbers import MISSING, is_number
from genesieve.tables.reader import EmptyTableError, read_table
from genesieve.tables.table import Table

__all__ = [
    "MISSING",
    "WHITESPACE",
    "EmptyTableError",
    "Table",
    "is_number",
    "open_binary",
    "open_text",
    "read_table",
]
