"""Select the SNPs of all traits in one multivariate model."""

from genesieve.jobs import Job, run

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import select_trait
from genesieve.gwas.genotypes.reading import read_genotypes
from genesieve.gwas.settings import Filters, Fitting, Phenotyping
from genesieve.gwas.study.analysis import relate, select_snps


def main(job: Job) -> None:
    cohort, filters = Cohort.load(job.input.cohort), Filters(**job.params.filters)
    traits = Phenotyping(**job.params.phenotyping).complete_traits()
    data = select_trait(read_genotypes(job.input.genotypes), cohort, traits, filters)
    fitting = Fitting(**job.params.fitting)
    data, kinship = relate(data, fitting)
    select_snps(data, cohort, fitting, kinship, seed=job.params.seed).save(job.output)


if __name__ == "__main__":
    run(main)
