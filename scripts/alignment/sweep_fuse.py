"""Measure FUSE at other values of its settings."""

from genesieve.jobs import Job, run

from genesieve.alignment.fuse.model import Fuse
from genesieve.alignment.paper.sweep import sweep_settings
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References
from genesieve.results import write_table


def main(job: Job) -> None:
    problem, references = Problem.load(job.input.problem), References.load(job.input.references)
    values = dict(job.params.sweep)
    model = Fuse(**{**job.params.options, "max_iterations": values.pop("max_iterations")})
    sweep = sweep_settings(
        problem, references, model, values, seed=job.params.seed, threads=job.threads
    )
    write_table(sweep, job.output.sweep)


if __name__ == "__main__":
    run(main)
