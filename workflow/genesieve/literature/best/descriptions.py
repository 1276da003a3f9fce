"""The `best` classifier's features for the rows of one shard, reading each document once."""

from collections.abc import Sequence

import pandas as pd

from genesieve.literature.best.features import describe_document
from genesieve.literature.best.matrices import Features


def describe_rows(
    rows: pd.DataFrame, texts: Sequence[str], *, negation: bool = True
) -> pd.DataFrame:
    """For each row, the encoded features of its `paper` and of the `row` itself."""
    subjects = list(zip(rows["gene"], rows["variation"], strict=True))
    lines: dict[int, tuple[bytes, bytes]] = {}
    for position, citing in rows.groupby("position").indices.items():
        cited = [subjects[row] for row in citing]
        paper, own = describe_document(texts[position], cited, negation=negation)
        lines |= {row: (paper, blob) for row, blob in zip(citing, own, strict=True)}
    return pd.DataFrame([lines[row] for row in range(len(rows))], rows.index, ["paper", "row"])


def features_of(rows: pd.DataFrame, descriptions: pd.DataFrame) -> Features:
    """Decode what `describe_rows` gave for these rows."""
    columns = rows["gene"], rows["variation"], descriptions["paper"], descriptions["row"]
    return Features.from_blobs(*map(list, columns))
