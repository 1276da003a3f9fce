"""Give pasilla's sample sheet the names that its counts have."""

from genesieve.jobs import Job, run

from genesieve.expression.paper.public import pasilla_sheet
from genesieve.results import write_table


def main(job: Job) -> None:
    write_table(pasilla_sheet(job.input.sheet), job.output.sheet)


if __name__ == "__main__":
    run(main)
