"""Assemble the samples of a study, with their principal components and relatives."""

from genesieve.jobs import Job, run

from genesieve.gwas.cohort.cohort import read_cohort
from genesieve.gwas.cohort.describe import describe_cohort
from genesieve.gwas.genotypes.reading import read_genotypes, reading_counts
from genesieve.gwas.settings import Phenotyping, Structure
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    cohort, relatives = describe_cohort(
        read_genotypes(job.input.genotypes),
        read_cohort(Phenotyping(**job.params.phenotyping | {"genotypes": job.input.genotypes})),
        Structure(**job.params.structure),
        seed=job.params.seed,
    )
    cohort.save(job.output.cohort)
    write_table(cohort.samples.join(cohort.components), job.output.samples)
    write_table(relatives, job.output.relatives)
    write_summary(cohort.summary | reading_counts(job.input.genotypes), job.output.summary)


if __name__ == "__main__":
    run(main)
