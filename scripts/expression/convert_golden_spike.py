"""Turn the Golden Spike download into tables."""

from genesieve.jobs import Job, run

from genesieve.expression.paper.public import golden_spike_tables
from genesieve.results import write_table


def main(job: Job) -> None:
    matrix, samples, truth = golden_spike_tables(job.input.archive)
    write_table(matrix, job.output.matrix, digits=15)
    write_table(samples, job.output.samples)
    write_table(truth, job.output.truth)


if __name__ == "__main__":
    run(main)
