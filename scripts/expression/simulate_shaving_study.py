"""Run the paper's simulation study."""

from genesieve.jobs import Job, run

from genesieve.expression.paper.claims import simulation_claims
from genesieve.expression.paper.simulation_study import run_simulation_study
from genesieve.results import write_claims, write_summary, write_table


def main(job: Job) -> None:
    study = run_simulation_study(**job.params.grid, seed=job.params.seed, n_jobs=job.threads)
    write_table(study.contest, job.output.contest)
    write_table(study.metrics, job.output.metrics)
    write_table(study.runs, job.output.runs)
    write_table(study.roc, job.output.roc)
    write_summary(study.summary, job.output.summary)
    write_claims(simulation_claims(study.metrics, study.contest), job.output.claims)


if __name__ == "__main__":
    run(main)
