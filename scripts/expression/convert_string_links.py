"""Turn the STRING download into a table of links."""

import gc

from genesieve.jobs import Job, run

from genesieve.expression.paper.public import string_links
from genesieve.results import write_table


def main(job: Job) -> None:
    gc.disable()  # the parser keeps millions of objects, which the collector would search in vain
    write_table(string_links(job.input.archive), job.output.links)


if __name__ == "__main__":
    run(main)
