"""Predict new variants' classes from a saved model, with the sentences that mention them."""

import logging
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.literature.best.descriptions import describe_rows, features_of
from genesieve.literature.best.model import BestClassifier
from genesieve.literature.best.paper import has_word_order
from genesieve.literature.corpus.quoting import quote_shard
from genesieve.literature.corpus.shards import Corpus, Shard
from genesieve.literature.linking.keys import ANY_PARTNER
from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.spark.tasks import Context, map_tasks

SENTENCE_SEPARATOR = " | "
FROM_TEXT, GUESS = "text", "guess from gene and variant"

logger = logging.getLogger(__name__)


def predict_classes(
    context: Context,
    model: str | Path,
    corpus: Corpus,
    *,
    sentences: int = 3,
    proteins: str | Path | None = None,
) -> pd.DataFrame:
    """Return a line per row: the `predicted` class, each class's probability, and the `evidence`.

    The evidence is up to `sentences` of those that mention the row's variant, for its gene, the
    strongest first. A row whose text has none gets no class, and its `basis` is a guess.
    """
    _warn_of_unknown_genes(BestClassifier.load(model), corpus.rows["gene"])
    predict = partial(
        _predict_shard,
        path=Path(model).absolute(),
        sentences=sentences,
        proteins=str(Path(proteins).absolute()) if proteins else None,
    )
    return pd.concat(map_tasks(context, predict, corpus.shards())).loc[corpus.rows.index]


def _predict_shard(
    shard: Shard, *, path: Path, sentences: int, proteins: str | None
) -> pd.DataFrame:
    model, rows, texts = BestClassifier.load(path), shard.rows.copy(), shard.texts()
    mentions = quote_shard(shard, proteins)
    is_mentioned = np.array(list(map(bool, mentions)))
    if model.version_ > 1:  # a guess reads what a row without text does
        guessed = rows[~is_mentioned]
        rows.loc[guessed.index, "position"] = len(texts) + np.arange(len(guessed))
        texts += list(guessed["gene"] + " " + guessed["variation"])
    described = describe_rows(rows, texts, negation=model.version_ > 1)
    probabilities = model.predict_proba(features_of(rows, described))
    labels = model.classes_[probabilities.argmax(axis=1)]

    finder = model.evidence_finder()
    evidence = [
        finder.rank(quoted, label)[: sentences * has_word_order(texts[position])]
        for quoted, label, position in zip(mentions, labels, rows["position"], strict=True)
    ]
    return rows[["id", "gene", "variation"]].assign(
        predicted=pd.Series(labels, rows.index, dtype=object).where(is_mentioned, ""),
        **{f"p_{label}": p for label, p in zip(model.classes_, probabilities.T, strict=True)},
        has_text=(~rows["filled"]).astype(int),
        evidence=[SENTENCE_SEPARATOR.join(it.sentence for it in each) for each in evidence],
        basis=np.where(is_mentioned, FROM_TEXT, GUESS),
        mentions=list(map(len, mentions)),
        negated=[sum(it.is_negated for it in each) for each in mentions],
        start=[each[0].start if each else 0 for each in evidence],
        end=[each[0].end if each else 0 for each in evidence],
    )


def _warn_of_unknown_genes(model: BestClassifier, genes: pd.Series) -> None:
    unknown = [
        gene
        for gene in genes.unique()
        if not model.has_seen(gene)
        and not all(
            part in ANY_PARTNER or lexicon().symbol(part) in lexicon().papers
            for part in gene.split("::")
        )
    ]
    if unknown:
        more = f" and {len(unknown) - 5:,} more" * (len(unknown) > 5)
        logger.warning(
            "unknown genes, neither human nor among the training rows: %s%s",
            ", ".join(unknown[:5]),
            more,
        )
