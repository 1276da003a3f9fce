"""Find the gene ids in a table, and tell them from other things in their column."""

import numpy as np
import pandas as pd

from genesieve.tables import Table

SYMBOL_COLUMNS = ("symbol", "gene symbol", "gene name", "hgnc symbol", "external gene name")
ID_COLUMNS = (
    *("gene", "genes", "gene id", "geneid", "id", "id ref", "probe", "probe id"),
    *("ensembl", "ensembl id", "ensembl gene id", "entrez", "entrez id", "entrezid"),
)

# What R, readr and pandas call a column that was saved without a name.
_NO_NAME = ("", "X", "...1", "Unnamed: 0")
_MONTH = "(?:jan|feb|m[a\u00e4]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = rf"(?i)\d\d?[-. ]+{_MONTH}(?:-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d.*|\d+/\d+/\d{{4}}"


def has_row_numbers(table: Table) -> bool:
    """Whether the first column is the row numbers that R and pandas write, and not Entrez ids."""
    if len(table.names) < 2 or table.names[0] not in _NO_NAME:
        return False
    first = table.text(0)
    if not first.str.isdecimal().all():
        return False
    # Sorting or filtering leaves gaps, and then only the next column's name tells.
    is_counting = first[0] in ("0", "1") and (np.diff(first.astype(float)) == 1).all()
    return bool(is_counting) or table.find(*ID_COLUMNS) == 1


def look_like_dates(ids: pd.Series) -> pd.Series:
    """Mark what a spreadsheet makes of symbols such as SEPT2 and MARCH1."""
    return ids.str.fullmatch(_DATE)
