"""The levels of a sheet's column, and which of them is the reference."""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.source import listed
from genesieve.tables import MISSING

_CONTROL = re.compile(
    r"controls?|ctrl|ctl|normal|healthy|untreated|untrt|vehicle|dmso|pbs|saline|mock|sham|placebo"
    r"|wt|wild.?type|parental|naive|before|baseline|pre(.?treatment)?|reference"
    r"|(un|non.?)(affected|infected|stimulated|stim|exposed|induced|treated|tumou?r)"
    r"|(si|sh|sg).?(ctrl|ctl|control|nc|nt|scr|scrambled?|gfp|luc)|scrambled?"
    r"|0|no|none|false"
)
_CONTROL_WORD = re.compile(r"(?<![a-z])(?<!non.)(control|ctrl|normal|healthy)(?![a-z])")
# "None" and "-" are fair names for an untreated group.
_NO_LEVEL = MISSING - {"none", "-"}
_BATCH = re.compile(
    r"(?i)(?<![a-z])(batch|run|lane|plate|flow.?cell|chip|slide|site|cent(er|re)|lab|operator|date"
    r"|block|litter|cage|cohort|rep|replicate)(es|s|id)?(?![a-z])"
)
_SUBJECT = re.compile(
    r"(?i)(?<![a-z])(patient|subject|donor|individual|participant|person|mouse|animal|pair"
    r"|cell.?line)(s|id)?(?![a-z])"
)


def is_named_like_batch(column: str) -> bool:
    return bool(_BATCH.search(column))


def is_named_like_subject(column: str) -> bool:
    return bool(_SUBJECT.search(column))


def levels_of(cells: pd.Series) -> pd.Series:
    """Return the cells in one spelling for each level, whatever their case; NaN where missing."""
    spelling = {_folded(cell): cell for cell in sorted(set(cells))}
    known = {key: level for key, level in spelling.items() if key not in _NO_LEVEL}
    return cells.map(_folded).map(known).astype(object)


def _folded(level: str) -> str:
    return unicodedata.normalize("NFKC", level).casefold()


def spelt_as(wanted: str, levels: Sequence[str], column: str) -> str:
    """Return the level that a setting names."""
    for level in levels:
        if _folded(level) == _folded(wanted):
            return level
    raise InputError(
        f"none of the matrix's samples is in {column} {wanted!r}; they are in {listed(levels)}"
    )


def control_among(levels: Sequence[str]) -> str | None:
    """Return the one level that is named like a control, if there is exactly one."""
    for is_control in (_CONTROL.fullmatch, _CONTROL_WORD.search):
        if found := [level for level in levels if is_control(level.casefold())]:
            return found[0] if len(found) == 1 else None
    return None
