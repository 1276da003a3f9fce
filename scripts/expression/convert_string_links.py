"""Turn the STRING download into a table of links."""

from genesieve.expression.public import string_links
from genesieve.jobs import Job, run
from genesieve.results import write_table


def main(job: Job) -> None:
    write_table(string_links(job.input.archive), job.output.links)


if __name__ == "__main__":
    run(main)
