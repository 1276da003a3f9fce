"""Time the whole workflow as it predicts 1,000 variants from a saved model."""

import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import yaml

from genesieve.literature.best.on_spark import describe_corpus, train_best
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.papers import read_kaggle
from genesieve.literature.simulate import simulate_papers
from genesieve.literature.spark.context import spark_context
from genesieve.literature.study.saved import read_saved
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.benchmarks.literature_speed import KAGGLE_SHAPE, THREADS
from tests.runs import ROOT

VARIANTS = 1000
TARGET_SECONDS = 30

METHOD = f"""
A model is trained on a simulated corpus of Kaggle's size and shape. A study with only `model` and
`predict` then runs through `snakemake --cores {THREADS}`, on variants with full-length papers of
their own. The time is that of the whole command: Snakemake, reading, Spark's start, features,
probabilities, supporting sentences and the study's page.
"""


def train(folder):
    simulate_papers(folder, **KAGGLE_SHAPE, predict=VARIANTS, seed=1)
    papers = read_kaggle(folder / "training_variants", folder / "training_text")
    corpus, _ = write_corpus(papers, folder / "corpus")
    with spark_context(threads=THREADS) as context:
        described = describe_corpus(context, corpus, folder / "features")
        train_best(context, described, [], folder / "model.npz", seed=1)


def predict(folder):
    study = {"model": "model.npz", "predict": {"variants": "test_variants", "text": "test_text"}}
    (folder / "study.yaml").write_text(yaml.safe_dump({"literature": {"simulated": study}}))
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
    command += ["--cores", str(THREADS), "--configfile", "study.yaml"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        training, _ = best_time(lambda: train(folder), repeats=1)
        seconds, _ = best_time(lambda: predict(folder), repeats=1)
        predicted = len(read_saved(folder / "results/literature/simulated/predictions.tsv"))
        megabytes = (folder / "test_text").stat().st_size / 1e6

    measurements = [
        Measurement(
            f"Predicting {predicted:,} variants ({megabytes:.0f} MB of text), start-up included",
            f"{seconds:.1f} s",
            target=f"under {TARGET_SECONDS} s",
            met=seconds < TARGET_SECONDS,
        ),
        Measurement("Simulating the corpus and training the model", f"{training:.1f} s"),
    ]
    publish(
        "literature_prediction",
        "Literature: prediction",
        measurements,
        method=METHOD,
        versions={"PySpark": version("pyspark"), "Snakemake": version("snakemake")},
    )


if __name__ == "__main__":
    main()
