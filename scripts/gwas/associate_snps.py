"""Test each SNP alone against one trait."""

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import select_trait
from genesieve.gwas.genotypes.reading import read_genotypes
from genesieve.gwas.study.association import associate
from genesieve.jobs import Job, run
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    cohort, name = Cohort.load(job.input.cohort), job.params.trait["name"]
    data = select_trait(read_genotypes(job.input.genotypes), cohort, [name], **job.params.filters)
    tests, summary = associate(
        data, family=cohort.families[name], link=job.params.trait["link"], r=job.params.r
    )
    write_table(tests, job.output.tests, digits=6)
    write_summary(data.summary | summary, job.output.summary)


if __name__ == "__main__":
    run(main)
