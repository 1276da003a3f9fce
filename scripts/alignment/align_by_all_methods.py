"""Align a study's networks by all methods that need no factorisation."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_table
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.problem import Problem
from genesieve.results import write_table


def main(job: Job) -> None:
    hits = Hits(Problem.load(job.input.problem))
    for path in job.output.clusters:
        labels = ALIGNERS[Path(path).parent.name](hits)
        write_table(cluster_table(hits, labels), path)


if __name__ == "__main__":
    run(main)
