"""Check the variants to predict, and store each of their distinct texts once."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.sources import read_rows
from genesieve.literature.settings import Rows
from genesieve.results import write_summary


def main(job: Job) -> None:
    papers = read_rows(Rows(**job.params.files))
    _, counts = write_corpus(papers, job.output.corpus)
    write_summary(counts, job.output.counts)


if __name__ == "__main__":
    run(main)
