"""Read a study's networks and sequence hits."""

from genesieve.alignment.inputs.study import read_problem
from genesieve.jobs import Job, run
from genesieve.results import write_summary


def main(job: Job) -> None:
    problem, counts = read_problem(**job.params.options)
    problem.save(job.output.problem)
    write_summary(counts, job.output.counts)


if __name__ == "__main__":
    run(main)
