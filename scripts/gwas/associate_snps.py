"""Test each SNP alone against one trait of a multivariate study."""

from genesieve.jobs import Job, run

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import select_trait
from genesieve.gwas.genotypes.reading import read_genotypes
from genesieve.gwas.settings import Association, Filters, Trait
from genesieve.gwas.study.analysis import relate
from genesieve.gwas.study.association import associate


def main(job: Job) -> None:
    genotypes, cohort = read_genotypes(job.input.genotypes), Cohort.load(job.input.cohort)
    traits, filters = [Trait(**job.params.trait)], Filters(**job.params.filters)
    settings = Association(**job.params.association)
    data, kinship = relate(select_trait(genotypes, cohort, traits, filters), settings)
    associate(data, settings, kinship).save(job.output.tests, job.output.summary)


if __name__ == "__main__":
    run(main)
