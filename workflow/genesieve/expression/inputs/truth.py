"""Read which genes are known to have changed."""

from os import PathLike

import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.ids import ID_COLUMNS
from genesieve.tables import read_table

_ANSWERS = dict.fromkeys(("1", "1.0", "true", "yes"), 1) | dict.fromkeys(
    ("0", "0.0", "false", "no"), 0
)


def read_truth(path: str | PathLike[str], genes: pd.Series) -> pd.Series:
    """Return which genes really changed, `genes` among them: ids first, and 0 or 1 in `changed`."""
    table = read_table(path)
    changed = table.text("changed").str.lower().map(_ANSWERS)
    if changed.isna().any():
        raise InputError(f"{table.place(int(changed.isna().argmax()), 'changed')}: not 0 or 1")
    ids = table.text(int(table.has_row_numbers(*ID_COLUMNS) and table.position("changed") != 1))
    if len(unknown := genes[~genes.isin(ids)]):
        raise InputError(
            f"{path}: {len(unknown):,} of the matrix's genes are not in its first column, such as "
            f"{unknown.iloc[0]!r}; list the unchanged genes too"
        )
    return changed.astype(bool).groupby(ids.to_numpy(), sort=False).any()
