"""Refuse a study's wrong input before a job starts Spark.

Other rules make these checks too, but with spare cores they run beside the Spark jobs. Waiting for
their output would train the models again whenever the variants to predict change.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from genesieve.literature.corpus.writer import scan_texts
from genesieve.literature.evaluation.splits import check_splits
from genesieve.literature.inputs.sources import read_papers
from genesieve.literature.pmi.catalogue import list_variants


def check_study(
    rows: pd.DataFrame,
    *,
    splits: Sequence[str],
    pmi_genes: Sequence[str] | None,
    predict: Mapping[str, str],
) -> None:
    """Check the settings against the training rows, and the files of the variants to `predict`."""
    check_splits(rows, splits)
    list_variants(rows, pmi_genes)
    # A missing file is one that another rule has yet to make.
    if predict and all(Path(path).exists() for path in predict.values()):
        scan_texts(read_papers(predict, labelled=False), keep=len)
