"""Simulate a cohort, and write it as a user would bring it."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.gwas.settings import Simulation
from genesieve.gwas.study.simulated_cohort import simulate_cohort
from genesieve.results import write_table


def main(job: Job) -> None:
    phenotypes, effects, genes = simulate_cohort(
        Path(job.output.bed),
        Simulation(**job.params.design),
        family=job.params.family,
        link=job.params.link,
        seed=job.params.seed,
    )
    write_table(phenotypes, job.output.phenotypes)
    write_table(effects, job.output.effects)
    Path(job.output.genes).write_text(genes, "utf-8")


if __name__ == "__main__":
    run(main)
