"""Predict new variants' classes from a saved model, with the sentences that support them."""

from functools import partial
from pathlib import Path

import pandas as pd

from genesieve.literature.best.descriptions import describe_rows, features_of
from genesieve.literature.best.model import BestClassifier
from genesieve.literature.corpus.shards import Corpus, Shard
from genesieve.literature.spark.tasks import Context, map_tasks

SENTENCE_SEPARATOR = " | "


def predict_classes(
    context: Context, model: str | Path, corpus: Corpus, *, sentences: int = 3
) -> pd.DataFrame:
    """A line per row: the `predicted` class, each class's probability, and the `evidence`.

    The evidence is up to `sentences` sentences, quoted from the row's text, strongest first.
    """
    predict = partial(_predict_shard, path=Path(model).absolute(), sentences=sentences)
    return pd.concat(map_tasks(context, predict, corpus.shards())).loc[corpus.rows.index]


def _predict_shard(shard: Shard, *, path: Path, sentences: int) -> pd.DataFrame:
    model, rows, texts = BestClassifier.load(path), shard.rows, shard.texts()
    probabilities = model.predict_proba(features_of(rows, describe_rows(rows, texts)))
    table = rows[["id", "gene", "variation"]].assign(
        predicted=model.classes_[probabilities.argmax(axis=1)],
        **{f"p_{label}": p for label, p in zip(model.classes_, probabilities.T, strict=True)},
        has_text=(~rows["filled"]).astype(int),
    )

    finder = model.evidence_finder()
    subjects = list(zip(table["gene"], table["variation"], table["predicted"], strict=True))
    evidence = [""] * len(rows)
    for position, citing in rows.groupby("position").indices.items():
        found = finder.find(texts[position], [subjects[row] for row in citing], limit=sentences)
        for row, quotations in zip(citing, found, strict=True):
            evidence[row] = SENTENCE_SEPARATOR.join(quotations)
    return table.assign(evidence=pd.Series(evidence, rows.index).mask(rows["filled"], ""))
