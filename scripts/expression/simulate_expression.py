"""Simulate one experiment with known truth."""

from genesieve.jobs import Job, run

import numpy as np

from genesieve.expression.simulate import simulate_experiment
from genesieve.results import write_table


def main(job: Job) -> None:
    data = simulate_experiment(np.random.default_rng(job.params.seed), **job.params.simulate)
    matrix, samples, truth = data.tables()
    write_table(matrix, job.output.matrix)
    write_table(samples, job.output.samples)
    write_table(truth, job.output.truth)


if __name__ == "__main__":
    run(main)
