"""Clean each distinct document on Spark, and find its variants."""

from genesieve.jobs import Job, run
from genesieve.literature.cleaning import clean_corpus
from genesieve.literature.corpus import Corpus
from genesieve.literature.preflight import check_study
from genesieve.literature.spark import spark_context


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    check_study(corpus.rows, **job.params.preflight)
    with spark_context(threads=job.threads, **job.params.spark) as context:
        clean_corpus(context, corpus, job.output.cleaned)


if __name__ == "__main__":
    run(main)
