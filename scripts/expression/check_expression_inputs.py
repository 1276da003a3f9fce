"""Refuse a study whose files do not fit together."""

from genesieve.expression.settings import Study
from genesieve.expression.study.checks import check_inputs
from genesieve.jobs import Job, run


def main(job: Job) -> None:
    check_inputs(Study(**job.params.study))


if __name__ == "__main__":
    run(main)
