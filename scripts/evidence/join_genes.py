"""Join studies by gene, and compare their overlap with chance."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.evidence.settings import Study
from genesieve.evidence.study.join import join_studies
from genesieve.results import write_claims, write_summary, write_table


def main(job: Job) -> None:
    joined = join_studies(Study(**job.params.study), Path("results"))
    write_table(joined.genes, job.output.genes)
    write_table(joined.overlap, job.output.overlap)
    write_table(joined.studies, job.output.studies)
    write_table(joined.unmapped, job.output.unmapped)
    write_summary(joined.summary, job.output.summary)
    write_claims([], job.output.claims)


if __name__ == "__main__":
    run(main)
