"""Count on Spark how often the user's terms share a document."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.pmi.cooccurrence import term_pmi
from genesieve.literature.spark.tasks import context_for
from genesieve.results import write_table

MEGABYTES_A_SECOND = 200


def main(job: Job) -> None:
    corpus = Corpus.open(job.input.corpus)
    searches = sum(map(len, job.params.terms))
    seconds = searches * corpus.megabytes() / MEGABYTES_A_SECOND
    with context_for(seconds, threads=job.threads, **job.params.spark) as context:
        table = term_pmi(context, corpus, job.params.terms, count=job.params.counted)
    write_table(table, job.output.terms)


if __name__ == "__main__":
    run(main)
