"""Predict new variants' classes from a saved model, on Spark."""

from genesieve.jobs import Job, run

from genesieve.literature.best.prediction import predict_classes
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.spark.tasks import context_for
from genesieve.results import write_table

MEGABYTES_A_SECOND = 2


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    with context_for(
        corpus.megabytes() / MEGABYTES_A_SECOND, threads=job.threads, **job.params.spark
    ) as context:
        table = predict_classes(
            context,
            job.input.model,
            corpus,
            sentences=job.params.sentences,
            proteins=job.params.proteins,
        )
    write_table(table, job.output.predictions)


if __name__ == "__main__":
    run(main)
