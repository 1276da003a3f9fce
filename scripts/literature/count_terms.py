"""Count on Spark how often the user's terms share a document."""

from genesieve.jobs import Job, run
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.pmi.cooccurrence import term_pmi
from genesieve.literature.spark.context import spark_context
from genesieve.literature.study.checks import check_study
from genesieve.results import write_table


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    check_study(corpus.rows, **job.params.preflight)
    with spark_context(threads=job.threads, **job.params.spark) as context:
        table = term_pmi(context, corpus, job.params.terms, count=job.params.counted)
    write_table(table, job.output.terms)


if __name__ == "__main__":
    run(main)
