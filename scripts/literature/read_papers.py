"""Check a study's labelled input, store each distinct text once, and count what is there."""

from genesieve.jobs import Job, run

from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs.sources import read_rows
from genesieve.literature.settings import LabelledRows
from genesieve.literature.study.exploration import explore
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    papers = read_rows(LabelledRows(**job.params.files))
    corpus, counts = write_corpus(papers, job.output.corpus)
    write_summary(counts | {"papers": corpus.rows["group"].nunique()}, job.output.counts)
    for name, table in explore(corpus.rows).items():
        write_table(table, job.output[name])


if __name__ == "__main__":
    run(main)
