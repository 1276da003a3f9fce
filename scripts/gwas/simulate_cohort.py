"""Simulate a cohort, and write it as a user would bring it."""

from pathlib import Path

from genesieve.gwas.study.simulated_cohort import simulate_cohort
from genesieve.jobs import Job, run
from genesieve.results import write_table


def main(job: Job) -> None:
    phenotypes, effects = simulate_cohort(
        Path(job.output.bed),
        trait=job.params.trait,
        seed=job.params.seed,
        **job.params.design,
        **job.params.model,
    )
    write_table(phenotypes, job.output.phenotypes)
    write_table(effects, job.output.effects)


if __name__ == "__main__":
    run(main)
