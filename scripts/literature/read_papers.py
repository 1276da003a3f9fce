"""Check a study's labelled input, store each distinct text once, and count what is there."""

from genesieve.jobs import Job, run
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.sources import read_papers
from genesieve.literature.study.exploration import explore
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    corpus, counts = write_corpus(read_papers(dict(job.input.items())), job.output.corpus)
    write_summary(counts | {"papers": corpus.rows["group"].nunique()}, job.output.counts)
    for name, table in explore(corpus.rows).items():
        write_table(table, job.output[name])


if __name__ == "__main__":
    run(main)
