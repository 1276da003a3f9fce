"""Write result tables, and read them back for later rules."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SIGNIFICANT_DIGITS = 8

# What a spreadsheet would run as a formula, behind any number of apostrophes.
_FORMULA = r"'*(?:[=@]|[-+].*[^\d.eE+-])"
_NEEDS_QUOTES = r'["\t\r\n]'
_ROWS_PER_WRITE = 100_000

Verdict = Literal["reproduced", "not reproduced", "not testable"]


@dataclass(frozen=True)
class Claim:
    """What a source says, beside what a study measured."""

    claim: str
    measured: str
    verdict: Verdict
    reason: str = ""


def verdict(holds: object) -> Verdict:
    """Return the verdict on a claim that a study could test."""
    return "reproduced" if holds else "not reproduced"


def write_table(
    frame: pd.DataFrame, path: str | PathLike[str], *, digits: int = SIGNIFICANT_DIGITS
) -> None:
    """Write tab-separated text with a header and no index; a missing value is an empty cell.

    Floats keep ``digits`` significant digits. Text that a spreadsheet would run as a formula gets
    a leading apostrophe, which `read_result` takes off again.
    """
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        names = _format_text(pa.array(map(str, frame.columns), pa.string()))
        file.write("\t".join(names.to_pylist()) + "\n")
        for start in range(0, len(frame), _ROWS_PER_WRITE):
            block = frame.iloc[start : start + _ROWS_PER_WRITE]
            cells = [_format(column, digits) for _, column in block.items()]
            rows = pc.binary_join_element_wise(*cells, "\t", null_handling="replace")
            file.write("\n".join(rows.to_pylist()) + "\n")


def read_result(path: str | PathLike[str], *, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_table` wrote. Name id columns in ``text``, so that ``007`` stays text."""
    text = list(text)
    frame = pd.read_csv(
        path, sep="\t", dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""]
    )
    frame.columns = _unguard(frame.columns.to_series())
    for name in frame.select_dtypes(object):
        if name in text:
            frame[name] = frame[name].fillna("")
        if pd.api.types.infer_dtype(frame[name]) == "string":
            frame[name] = _unguard(frame[name])
    return frame


def write_summary(summary: Mapping[str, object], path: str | PathLike[str]) -> None:
    """Write a study's counts and notes as the columns ``item`` and ``value``."""
    values = [_format_value(value) for value in summary.values()]
    write_table(pd.DataFrame({"item": list(summary), "value": values}), path)


def read_summary(path: str | PathLike[str]) -> dict[str, str]:
    """Read what `write_summary` wrote, every value as text."""
    frame = read_result(path, text=["item", "value"])
    return dict(zip(frame["item"], frame["value"], strict=True))


def write_claims(claims: Iterable[Claim], path: str | PathLike[str]) -> None:
    """Write one row per claim."""
    columns = [field.name for field in fields(Claim)]
    write_table(pd.DataFrame(map(asdict, claims), columns=columns), path)


def _format_value(value: object) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_format_value, value))
    return "" if value is None else str(value)


def _format(column: pd.Series, digits: int) -> pa.Array:
    if pd.api.types.is_float_dtype(column):
        values = _round(column.to_numpy(np.float64, na_value=np.nan), digits)
        return pa.array(values, from_pandas=True).cast(pa.string())
    if pd.api.types.is_integer_dtype(column):
        return pa.array(column).cast(pa.string())
    return _format_text(pa.array(column.astype("string"), pa.string()))


def _round(values: np.ndarray, digits: int) -> np.ndarray:
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0**places
        rounded = np.rint(values * scale) / scale
    # Beyond these, powers of ten are inexact and the division leaves stray digits.
    inexact = (places < 0) | (places > 22)
    rounded[inexact] = [float(f"{value:.{digits}g}") for value in values[inexact]]
    return rounded + 0.0  # no negative zero


def _format_text(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(cells, rf"^{_FORMULA}|{_NEEDS_QUOTES}")).as_py():
        return cells
    cells = pc.replace_substring_regex(cells, rf"^({_FORMULA})", r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, _NEEDS_QUOTES), quoted, cells)


def _unguard(cells: pd.Series) -> pd.Series:
    text = pa.array(cells, pa.large_string(), from_pandas=True)
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return cells
    return cells.str.replace(rf"^'(?={_FORMULA})", "", regex=True)
