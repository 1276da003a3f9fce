"""Clean each distinct document on Spark, and find its variants."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.cleaning import clean_corpus
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.spark.tasks import context_for

MEGABYTES_A_SECOND = 8


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    with context_for(
        corpus.megabytes() / MEGABYTES_A_SECOND, threads=job.threads, **job.params.spark
    ) as context:
        clean_corpus(context, corpus, job.output.cleaned)


if __name__ == "__main__":
    run(main)
