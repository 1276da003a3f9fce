"""Run the `best` classifier on Spark: a task per shard to read, and a task per fold to learn."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from genesieve.literature.best.descriptions import describe_rows, features_of
from genesieve.literature.best.model import BestClassifier
from genesieve.literature.corpus.shards import Corpus, Shard, write_parquet
from genesieve.literature.evaluation.splits import Fold, groups_of
from genesieve.literature.spark.tasks import Context, map_tasks


def describe_corpus(context: Context, corpus: Corpus, folder: str | Path) -> Corpus:
    """Write the features of a corpus that is not cleaned. They do not depend on the classes."""
    described = Corpus(Path(folder).absolute(), corpus.rows)
    described.folder.mkdir(parents=True, exist_ok=True)

    def describe(shard: Shard) -> None:
        table = pa.Table.from_pandas(describe_rows(shard.rows, shard.texts()), preserve_index=False)
        write_parquet(table, described.folder / shard.path.name)

    map_tasks(context, describe, corpus.shards())
    return described


def train_best(
    context: Context,
    described: Corpus,
    folds: Sequence[Fold],
    path: str | Path,
    *,
    seed: int,
    roles: pd.DataFrame | None = None,
) -> list[NDArray[np.float64]]:
    """Save a fit to all rows, and give each fold's held-out probabilities (rows, classes)."""
    fit = partial(_fit, described=described, path=Path(path).absolute(), seed=seed, roles=roles)
    everything = Fold("document", 0, np.arange(len(described.rows)), np.empty(0, np.intp))
    return map_tasks(context, fit, [everything, *folds])[1:]


def _fit(
    fold: Fold, *, described: Corpus, path: Path, seed: int, roles: pd.DataFrame | None
) -> NDArray[np.float64]:
    shards = described.shards()
    lines = pd.concat(s.read("paper", "row").to_pandas().set_index(s.rows.index) for s in shards)
    features = features_of(described.rows, lines.loc[described.rows.index])
    labels = described.rows["class"].to_numpy()
    groups = groups_of(described.rows.iloc[fold.train], fold.split)
    model = BestClassifier(seed=seed, roles=roles)
    model.fit(features[fold.train], labels[fold.train], groups=groups)
    if len(fold.test):
        return model.predict_proba(features[fold.test], classes=sorted(set(labels)))
    model.save(path)
    return np.empty(0)
