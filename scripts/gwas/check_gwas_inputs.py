"""Check a study's files without reading the genotypes."""

from genesieve.jobs import Job, run

from genesieve.gwas.settings import Study
from genesieve.gwas.study.checks import check_files


def main(job: Job) -> None:
    check_files(Study(**job.params.study))


if __name__ == "__main__":
    run(main)
