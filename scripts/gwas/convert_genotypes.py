"""Convert one genotype file for memory mapping."""

from genesieve.gwas.genotypes.reading import convert_genotypes
from genesieve.gwas.study.checks import check_before_long_job
from genesieve.jobs import Job, run


def main(job: Job) -> None:
    check_before_long_job(**job.params.check)
    convert_genotypes(job.input.source[0], job.output.folder)


if __name__ == "__main__":
    run(main)
