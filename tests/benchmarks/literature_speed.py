"""Time cleaning, PMI and one MLlib fit against plain Spark ML, and at ten times the size."""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from pyspark.ml import Pipeline, feature
from pyspark.ml.classification import LogisticRegression
from pyspark.sql import SparkSession, functions

from genesieve.literature.corpus.cleaning import clean_corpus
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.papers import read_kaggle
from genesieve.literature.paper.article import TOLERANCE, fit_article
from genesieve.literature.paper.words import MIN_DOCUMENTS, choose_vocabulary
from genesieve.literature.pmi.catalogue import list_variants
from genesieve.literature.pmi.cooccurrence import variant_pmi
from genesieve.literature.simulate import simulate_papers
from genesieve.literature.spark.context import DRIVER_MEMORY, spark_context
from tests.benchmarks.harness import Measurement, publish

THREADS = 2
VOCABULARY = 8192
KAGGLE_SHAPE = {"rows": 3321, "documents": 1920, "genes": 264, "words": 10_480}

METHOD = f"""
The corpus is simulated, in Kaggle's format and shape; the larger one has ten times the rows and
papers. Each run has a new process and a new Spark on {THREADS} threads, whose start is not timed.
genesieve is timed from the raw files to the fitted model ({VOCABULARY:,} words, `regParam` 0.1 /
rows), with {DRIVER_MEMORY} of driver memory at both sizes. The plain pipeline (RegexTokenizer,
StopWordsRemover, CountVectorizer, IDF, LogisticRegression) is timed for `fit` alone, on texts that
are already joined to their labels and cached, with 6g and Spark's own settings. It runs once with
MLlib's defaults, and once trimmed: genesieve's vocabulary size and tolerance, and a `regParam` of
1, at which it converges soonest.
"""


def run_genesieve(folder):
    seconds = {}

    def timed(step, function, *arguments, **options):
        start = time.perf_counter()
        result = function(*arguments, **options)
        seconds[step] = seconds.get(step, 0) + time.perf_counter() - start
        return result

    with spark_context(threads=THREADS, long_running=True) as context:
        spark = SparkSession(context)
        papers = timed("read", read_kaggle, folder / "training_variants", folder / "training_text")
        corpus, _ = timed("read", write_corpus, papers, folder / "corpus")
        cleaned = timed("clean", clean_corpus, context, corpus, folder / "cleaned")
        variants = timed("PMI", list_variants, corpus.rows)
        timed("PMI", variant_pmi, context, cleaned, variants)
        vocabulary = timed("fit", choose_vocabulary, context, cleaned, size=VOCABULARY)
        timed("fit", fit_article, spark, cleaned, vocabulary, penalty=0.1 / len(corpus.rows))
    return seconds, peak_megabytes()


def peak_megabytes():
    """Of this process alone. A Mac counts in bytes, and Linux in kilobytes."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def run_plain_pipeline(folder, trimmed):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.master": f"local[{THREADS}]",
        "spark.driver.memory": "6g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as spark:
        labels = spark.read.csv(str(folder / "training_variants"), header=True)
        parts = functions.split("value", r"\|\|", 2)
        texts = spark.read.text(str(folder / "training_text")).where("value != 'ID,Text'")
        rows = texts.select(parts[0].alias("ID"), parts[1].alias("text")).join(labels, "ID")
        rows = rows.select("text", (rows["Class"].cast("int") - 1).alias("label")).cache()
        rows.count()

        counting = {"vocabSize": VOCABULARY, "minDF": MIN_DOCUMENTS} if trimmed else {}
        fitting = {"regParam": 1.0, "tol": TOLERANCE} if trimmed else {}
        stages = [
            feature.RegexTokenizer(inputCol="text", outputCol="tokens", pattern="[^a-z0-9]+"),
            feature.StopWordsRemover(inputCol="tokens", outputCol="words"),
            feature.CountVectorizer(inputCol="words", outputCol="counts", **counting),
            feature.IDF(inputCol="counts", outputCol="features"),
            LogisticRegression(family="multinomial", **fitting),
        ]
        start = time.perf_counter()
        Pipeline(stages=stages).fit(rows)
        return time.perf_counter() - start


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def simulate(folder, scale):
    sizes = {key: scale * KAGGLE_SHAPE[key] for key in ("rows", "documents")}
    simulate_papers(folder, **KAGGLE_SHAPE | sizes, seed=1)
    return f"{sizes['rows']:,} rows, {(folder / 'training_text').stat().st_size / 1e6:,.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        usual, larger = Path(scratch, "usual"), Path(scratch, "larger")
        sizes = simulate(usual, 1), simulate(larger, 10)
        runs = [in_new_process(run_genesieve, folder) for folder in (usual, larger)]
        plain, trimmed = (in_new_process(run_plain_pipeline, usual, t) for t in (False, True))

    ours, tenfold = (sum(seconds.values()) for seconds, _ in runs)
    against = [("plain pipeline", plain), ("trimmed pipeline", trimmed)]
    measurements = [
        Measurement(
            f"Cleaning, PMI of all genes and one fit ({sizes[0]})",
            f"{ours:.1f} s",
            f"{name}, fit alone: {seconds:.1f} s",
            seconds / ours,
            "2x",
            seconds >= 2 * ours,
        )
        for name, seconds in against
    ]
    measurements.append(
        Measurement(
            f"The same on ten times the corpus ({sizes[1]})",
            f"{tenfold:.1f} s, {tenfold / ours:.1f} times as long",
            target="at most 11 times",
            met=tenfold <= 11 * ours,
        )
    )
    steps = pd.DataFrame(
        {"Corpus": size, **seconds, "Python driver's peak (MiB)": peak}
        for size, (seconds, peak) in zip(sizes, runs, strict=True)
    )
    publish(
        "literature_speed",
        "Literature: cleaning, PMI and MLlib",
        measurements,
        method=METHOD,
        versions={"PySpark": version("pyspark")},
        tables={"Seconds by step": steps.round(1)},
    )


if __name__ == "__main__":
    main()
