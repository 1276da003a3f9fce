"""List the variants whose pairs get a PMI."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.pmi.catalogue import list_variants
from genesieve.results import write_table


def main(job: Job) -> None:
    rows = Corpus.open(job.input.corpus).rows
    write_table(list_variants(rows, job.params.genes), job.output.variants)


if __name__ == "__main__":
    run(main)
