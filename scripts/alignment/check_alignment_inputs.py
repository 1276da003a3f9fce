"""Refuse a study's wrong files before any long job."""

from genesieve.jobs import Job, run

from genesieve.alignment.settings import Study
from genesieve.alignment.study.checks import check_files


def main(job: Job) -> None:
    check_files(Study(**job.params.study))


if __name__ == "__main__":
    run(main)
