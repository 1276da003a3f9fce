"""Fit FUSE's tri-factorisation."""

from genesieve.jobs import Job, run

import numpy as np

from genesieve.alignment.fuse.model import Fuse
from genesieve.alignment.problem import Problem
from genesieve.results import write_table


def main(job: Job) -> None:
    problem = Problem.load(job.input.problem)
    model = Fuse(**job.params.options)
    factors, convergence = model.factorise(problem, seed=job.params.seed, threads=job.threads)
    factors.save(job.output.factors)
    write_table(convergence, job.output.convergence, digits=6)

    strongest, share = factors.coclusters()
    coclusters = problem.describe(np.arange(problem.size)).assign(
        cocluster=strongest + 1, share=share, rank=np.array(factors.ranks)[problem.species_of]
    )
    write_table(
        coclusters.sort_values(["species", "cocluster", "protein"]), job.output.coclusters, digits=4
    )


if __name__ == "__main__":
    run(main)
