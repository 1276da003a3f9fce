"""Repeat one of the paper's simulation experiments."""

from genesieve.jobs import Job, run

from genesieve.gwas.paper import simulation_study
from genesieve.results import write_claims, write_summary, write_table


def main(job: Job) -> None:
    design = job.params.design
    grouping = design["compare"] == "grouping"
    experiment = simulation_study.compare_grouping if grouping else simulation_study.compare_methods
    runs = experiment(
        runs=design["runs"],
        n=design["samples"],
        p=design["snps"],
        families=design["families"],
        seed=job.params.seed,
    )
    comparison = simulation_study.summarise(runs)
    write_table(runs, job.output.runs)
    write_table(comparison, job.output.comparison)
    write_summary({"data": "simulated", **design}, job.output.summary)
    write_claims(simulation_study.study_claims(comparison), job.output.claims)


if __name__ == "__main__":
    run(main)
