"""Read a literature study's own tables back."""

from pathlib import Path

import pandas as pd

from genesieve.results import read_result

_TEXT_COLUMNS = (
    *("id", "gene", "variation", "class", "predicted", "evidence"),
    *("variant", "variant_a", "variant_b", "name", "ID", "Class"),
    *("paper", "file", "title", "note", "section", "sentence", "written", "symbol"),
    *("names", "listed_as", "likely_effect"),
)


def read_saved(path: str | Path) -> pd.DataFrame:
    """Read any of the tables, with ids, names and classes as text."""
    return read_result(path, text=_TEXT_COLUMNS)
