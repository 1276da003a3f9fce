"""Test whether each set's genes move together."""

from genesieve.jobs import Job, run

from genesieve.expression.study.lists import gene_set_tests
from genesieve.expression.study.stored import load_tests
from genesieve.results import write_table


def main(job: Job) -> None:
    tables = load_tests(job.input.tests)[0]
    write_table(gene_set_tests(tables, job.params.gene_sets), job.output.gene_sets)


if __name__ == "__main__":
    run(main)
