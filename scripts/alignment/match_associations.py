"""Align by FUSE's predicted scores, or by the same scores shuffled."""

from genesieve.jobs import Job, run

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_table
from genesieve.alignment.fuse.factors import Factors
from genesieve.alignment.fuse.model import Fuse
from genesieve.alignment.problem import Problem
from genesieve.results import write_table


def main(job: Job) -> None:
    problem, factors = Problem.load(job.input.problem), Factors.load(job.input.factors)
    if job.wildcards.method == "shuffled":
        factors = factors.shuffled(seed=job.params.seed)
    labels = Fuse(**job.params.options).match(problem, factors)
    write_table(cluster_table(Hits(problem), labels), job.output.clusters)


if __name__ == "__main__":
    run(main)
