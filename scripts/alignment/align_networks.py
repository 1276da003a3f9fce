"""Align a study's networks by one method."""

from genesieve.jobs import Job, run

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_table
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.problem import Problem
from genesieve.results import write_table


def main(job: Job) -> None:
    hits = Hits(Problem.load(job.input.problem))
    labels = ALIGNERS[job.wildcards.method](hits)
    write_table(cluster_table(hits, labels), job.output.clusters)


if __name__ == "__main__":
    run(main)
