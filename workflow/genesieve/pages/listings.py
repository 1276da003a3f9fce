"""Turn a listing into the JSON that the page's script shows."""

import json
from typing import Any

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from genesieve.pages.content import Listing

MAX_ROWS = 70_000  # every gene of a genome

_DIGITS = 4
_PROSE_CHARACTERS = 40  # a column with longer cells wraps them
_ROWS_AT_ONCE = 500


def listing_content(listing: Listing, room: int) -> tuple[dict[str, Any], int]:
    """Return the `columns`, as many `rows` as fit in `room` bytes, and the bytes that they take."""
    frame = listing.rows.head(MAX_ROWS)
    marked, *bounds = listing.marked or (None,)
    columns, cells = [], []
    for name, column in frame.drop(columns=bounds).items():
        if name == marked:
            kind, values = "prose", list(map(_marked, column, *(frame[key] for key in bounds)))
        else:
            kind, values = _cells(column)
        columns.append({"name": str(name), "kind": kind})
        cells.append(values)

    rows, kept, size, step = list(zip(*cells, strict=True)), 0, 0, _ROWS_AT_ONCE
    while step and kept < len(rows):
        more = len(htmlsafe_json_dumps(rows[kept : kept + step], json.dumps, separators=(",", ":")))
        if size + more > room:
            step //= 2
        else:
            kept, size = kept + step, size + more
    return {"columns": columns, "rows": rows[:kept]}, size


def _cells(column: pd.Series) -> tuple[str, list[Any]]:
    if pd.api.types.infer_dtype(column) == "boolean":
        column = column.map({True: "yes", False: "no"})
    if pd.api.types.is_numeric_dtype(column):
        return "number", list(map(_number, column.to_numpy(float, na_value=np.nan).tolist()))
    text = column.astype("string").fillna("").tolist()
    return "prose" if max(map(len, text), default=0) > _PROSE_CHARACTERS else "text", text


def _number(value: float) -> float | str | None:
    """Counts and positions keep all their digits."""
    if not np.isfinite(value):
        return None if np.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    is_whole = value.is_integer() or abs(value) >= 10**_DIGITS
    return round(value) if is_whole else float(f"{value:.{_DIGITS}g}")


def _marked(text: object, start: float, end: float) -> list[str] | str:
    """Cut the text here, since JavaScript counts characters in another way."""
    if not isinstance(text, str):
        return ""
    if pd.isna(start) or pd.isna(end):
        return text
    return [text[: int(start)], text[int(start) : int(end)], text[int(end) :]]
