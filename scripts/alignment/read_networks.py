"""Read a study's networks, sequences and hits."""

from genesieve.jobs import Job, run

from genesieve.alignment.inputs.study import read_problem
from genesieve.results import write_summary


def main(job: Job) -> None:
    searched = [{"file": path, "species": pair} for path, pair in job.params.searched.items()]
    options = job.params.options
    problem, counts = read_problem(**options | {"similarity": options["similarity"] + searched})
    problem.save(job.output.problem)
    write_summary(counts, job.output.counts)


if __name__ == "__main__":
    run(main)
