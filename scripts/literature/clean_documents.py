"""Clean each distinct document on Spark, and find its variants."""

from genesieve.jobs import Job, run
from genesieve.literature.corpus.cleaning import clean_corpus
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.spark.context import spark_context
from genesieve.literature.study.checks import check_study


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    check_study(corpus.rows, **job.params.preflight)
    with spark_context(threads=job.threads, **job.params.spark) as context:
        clean_corpus(context, corpus, job.output.cleaned)


if __name__ == "__main__":
    run(main)
