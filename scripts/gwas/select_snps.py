"""Select the SNPs of one trait, or of several jointly."""

from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.traits import select_trait
from genesieve.gwas.genotypes.reading import read_genotypes
from genesieve.gwas.study.checks import check_before_long_job
from genesieve.gwas.study.selection import select_snps
from genesieve.jobs import Job, run
from genesieve.results import write_summary, write_table


def main(job: Job) -> None:
    check_before_long_job(**job.params.check)
    cohort = Cohort.load(job.input.cohort)
    names = [trait["name"] for trait in job.params.traits]
    data = select_trait(read_genotypes(job.input.genotypes), cohort, names, **job.params.filters)
    options = {**job.params.options, "link": job.params.traits[0]["link"]}
    selection = select_snps(data, cohort, options, seed=job.params.seed)
    write_table(selection.selected, job.output.selected)
    write_table(selection.proxies, job.output.proxies)
    write_table(selection.covariates, job.output.covariates)
    write_table(selection.cross_validation, job.output.cross_validation)
    write_table(selection.model.score_table(), job.output.score)
    selection.model.save(job.output.model)
    write_summary(data.summary | selection.summary, job.output.summary)


if __name__ == "__main__":
    run(main)
