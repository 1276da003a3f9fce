"""Read what a study's alignments are judged against."""

from genesieve.jobs import Job, run

from genesieve.alignment.inputs.references import read_references
from genesieve.alignment.problem import Problem
from genesieve.results import write_summary


def main(job: Job) -> None:
    references, counts = read_references(Problem.load(job.input.problem), **job.params.options)
    references.save(job.output.references)
    write_summary(counts, job.output.counts)


if __name__ == "__main__":
    run(main)
