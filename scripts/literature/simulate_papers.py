"""Simulate variants and papers in Kaggle's format."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.literature.simulate import simulate_papers


def main(job: Job) -> None:
    simulate_papers(Path(job.output.truth).parent, **job.params.design, seed=job.params.seed)


if __name__ == "__main__":
    run(main)
