"""The article's classifier: MLlib's multinomial logistic regression on TF-IDF of cleaned words."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import SparkContext
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.common import _py2java
from pyspark.ml.linalg import DenseMatrix, DenseVector, VectorUDT
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DoubleType, StructType
from scipy.special import softmax

from genesieve.literature.corpus.shards import Corpus, Shard
from genesieve.literature.evaluation.prior import with_unseen_classes
from genesieve.literature.evaluation.splits import Fold, assign_folds, groups_of
from genesieve.literature.paper.tuning import Start, tune
from genesieve.literature.paper.words import Vocabulary, choose_vocabulary
from genesieve.literature.spark.tasks import Context, map_tasks

TOLERANCE = 1e-3
# Partitions follow the data, not the cores. Fewer weights than this do not repay a task per step.
WEIGHTS_PER_PARTITION = 2_000_000
# MLlib adds partitions' gradients in the order they arrive, which moves the 15th digit. Rounding
# the coefficients hides that, and is far finer than the tolerance.
DECIMALS = 5

_TRAINING_SCHEMA = (
    StructType().add("label", DoubleType()).add("weight", DoubleType()).add("features", VectorUDT())
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ArticleModel:
    """`coefficients` has the shape (vocabulary, classes seen in training, sorted)."""

    vocabulary: Vocabulary
    coefficients: NDArray[np.float64]
    intercepts: NDArray[np.float64]


def evaluate_article(
    context: SparkContext, cleaned: Corpus, folds: Sequence[Fold], *, words: int, seed: int
) -> tuple[list[NDArray[np.float64]], list[float]]:
    """Each fold's held-out probabilities (rows, sorted classes), and the `regParam` it chose.

    The vocabulary of at most `words` words, its IDF and the penalty come from training rows alone.
    """
    spark = SparkSession(context)
    # One shard leaves nothing to share out but MLlib's own jobs.
    helpers = context if len(cleaned.shards()) > 1 else None
    classes, labels = np.unique(cleaned.rows["class"], return_inverse=True)

    def evaluate(fold: Fold) -> tuple[NDArray[np.float64], float]:
        rows = cleaned.rows.iloc[fold.train]
        vocabulary = choose_vocabulary(helpers, cleaned.select(rows), size=words)
        inner = assign_folds(labels[fold.train], groups_of(rows, fold.split), seed=seed)
        shards = cleaned.select(rows.assign(label=labels[fold.train], fold=inner)).shards()
        (start,) = map_tasks(helpers, partial(tune, vocabulary=vocabulary), [shards])
        penalty = start.penalty
        model = fit_article(spark, cleaned.select(rows), vocabulary, penalty=penalty, start=start)
        seen = predict_article(helpers, model, cleaned.select(cleaned.rows.iloc[fold.test]))
        logger.info("%s split, fold %d: regParam %.3g", fold.split, fold.number, penalty)
        return with_unseen_classes(seen, labels[fold.train], len(classes)), penalty

    # One more than the cores, since a fit also spends time on the driver.
    with ThreadPoolExecutor(min(context.defaultParallelism + 1, 8)) as pool:
        probabilities, penalties = zip(*pool.map(evaluate, folds), strict=True)
    return list(probabilities), list(penalties)


def fit_article(
    spark: SparkSession,
    cleaned: Corpus,
    vocabulary: Vocabulary,
    *,
    penalty: float,
    start: Start | None = None,
) -> ArticleModel:
    """Fit to the corpus's rows, with `penalty` as MLlib's `regParam`.

    MLlib iterates from `start`, or else from zero, until its own test of convergence is met.
    """
    labels = np.unique(cleaned.rows["class"], return_inverse=True)[1]
    if labels.max() == 0 or len(vocabulary) == 0:
        intercepts = np.log(np.bincount(labels))
        return ArticleModel(vocabulary, np.zeros((len(vocabulary), len(intercepts))), intercepts)

    # Rows of one document and one class are one weighted example.
    alike = cleaned.rows.assign(label=labels).groupby(["shard", "position", "label"])
    examples = cleaned.select(alike.size().reset_index(name="weight"))
    # Standardising would undo the IDF, and give the rarest words the most say.
    estimator = LogisticRegression(
        family="multinomial",
        regParam=penalty,
        weightCol="weight",
        standardization=False,
        tol=TOLERANCE,
    )
    if start is not None:
        _start_from(start, estimator, spark)
    fitted = estimator.fit(_training_frame(spark, examples, vocabulary))
    logger.info("MLlib took %d steps", fitted.summary.totalIterations)
    coefficients = fitted.coefficientMatrix.toArray().T.round(DECIMALS)
    return ArticleModel(vocabulary, coefficients, fitted.interceptVector.toArray().round(DECIMALS))


def predict_article(context: Context, model: ArticleModel, cleaned: Corpus) -> NDArray[np.float64]:
    """Probabilities of shape (the corpus's rows, classes seen in training)."""
    vocabulary, coefficients, intercepts = model.vocabulary, model.coefficients, model.intercepts

    def score(shard: Shard) -> pd.DataFrame:
        margins = vocabulary.weigh(shard) @ coefficients + intercepts
        return pd.DataFrame(margins, index=shard.rows.index)

    margins = pd.concat(map_tasks(context, score, cleaned.shards()))
    return softmax(margins.loc[cleaned.rows.index].to_numpy(), axis=1)


def _start_from(start: Start, estimator: Any, spark: Any) -> None:
    """Only MLlib's Scala class takes an initial model."""
    words, classes = start.coefficients.shape
    weights = DenseMatrix(classes, words, start.coefficients.ravel()), DenseVector(start.intercepts)
    model = spark._jvm.org.apache.spark.ml.classification.LogisticRegressionModel(
        "start", *(_py2java(spark.sparkContext, each) for each in weights), classes, True
    )
    estimator._java_obj.setInitialModel(model)


def _training_frame(spark: SparkSession, examples: Corpus, vocabulary: Vocabulary) -> DataFrame:
    shards = examples.shards()
    weights = len(examples.rows) * vocabulary.documents.sum() / vocabulary.n_documents
    partitions = min(len(shards), 1 + int(weights // WEIGHTS_PER_PARTITION))

    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in numbers:
            for number in batch["id"].to_pylist():
                yield vocabulary.training_batch(shards[number])

    return spark.range(len(shards), numPartitions=partitions).mapInArrow(read, _TRAINING_SCHEMA)
