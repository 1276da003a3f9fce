"""Simulate a study's input files."""

from genesieve.jobs import Job, run

from genesieve.alignment.simulate import simulate_networks


def main(job: Job) -> None:
    simulate_networks(**job.params.options, seed=job.params.seed).write(job.output.folder)


if __name__ == "__main__":
    run(main)
