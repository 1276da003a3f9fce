"""The article's first look at the data: missing texts, class balance, genes and variants."""

import pandas as pd

# A class with fewer rows is missing from some held-out fold.
RARE_CLASS_ROWS = 5


def explore(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables `classes`, `genes`, `variations` and `missing_texts` of a corpus's rows."""
    classes = _frequencies(rows, "class", documents="group", genes="gene")
    return {
        "classes": classes.assign(rare=(classes["rows"] < RARE_CLASS_ROWS).astype(int)),
        "genes": _frequencies(rows, "gene", documents="group", variations="variation"),
        "variations": _frequencies(rows, "variation", genes="gene"),
        "missing_texts": rows.loc[rows["filled"], ["id", "gene", "variation", "class"]],
    }


def _frequencies(rows: pd.DataFrame, by: str, **distinct: str) -> pd.DataFrame:
    counts = {name: (column, "nunique") for name, column in distinct.items()}
    table = rows.groupby(by).agg(rows=("id", "size"), **counts).reset_index()
    table.insert(2, "share", table["rows"] / len(rows))
    return table.sort_values("rows", ascending=False, kind="stable", ignore_index=True)
