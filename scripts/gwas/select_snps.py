"""Select the SNPs of one trait, and test each SNP alone."""

from genesieve.jobs import Job, run

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import select_trait
from genesieve.gwas.genotypes.reading import read_genotypes
from genesieve.gwas.settings import Association, Filters, Fitting, Trait
from genesieve.gwas.study.analysis import analyse_trait


def main(job: Job) -> None:
    cohort, trait = Cohort.load(job.input.cohort), Trait(**job.params.trait)
    filters = Filters(**job.params.filters)
    selection, tests = analyse_trait(
        select_trait(read_genotypes(job.input.genotypes), cohort, [trait], filters),
        cohort,
        Fitting(**job.params.fitting),
        Association(**job.params.association),
        seed=job.params.seed,
    )
    selection.save(job.output)
    tests.save(job.output.tests, job.output.tests_summary)


if __name__ == "__main__":
    run(main)
