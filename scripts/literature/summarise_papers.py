"""Gather a literature study's counts, and judge the article's claims."""

from genesieve.jobs import Job, run

from genesieve.literature.study.summary import summarise
from genesieve.results import write_claims, write_summary


def main(job: Job) -> None:
    summary, claims = summarise(job.params.tables)
    write_summary(summary, job.output.summary)
    write_claims(claims, job.output.claims)


if __name__ == "__main__":
    run(main)
