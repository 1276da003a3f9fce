"""Gather the traits' tables into the study's."""

from genesieve.jobs import Job, run

from genesieve.gwas.paper.claims import cohort_claims
from genesieve.gwas.study import gather
from genesieve.gwas.study.saved import compare_with_truth, read_saved
from genesieve.results import write_claims, write_summary, write_table


def main(job: Job) -> None:
    traits, models = job.params.traits, job.params.models
    marginal = dict(zip(traits, job.input.marginal, strict=True))
    genes = next(iter(job.input.genes), None)
    tables = gather.gather_traits(dict(job.input.items()), marginal, genes, job.params.autosomes)
    for name, table in tables.items():
        write_table(table, job.output[name])

    sections = [
        ("", job.input.cohort_summary),
        *zip(models, job.input.selection_summary, strict=True),
        *zip(traits, job.input.marginal_summary, strict=True),
        *(("", path) for path in job.input.prediction_summary),
    ]
    write_summary(gather.gather_summaries(sections), job.output.summary)

    curves = dict(zip(models, map(read_saved, job.input.cross_validation), strict=True))
    truth = None
    if job.input.effects:
        truth = read_saved(job.input.effects[0])
        truth = compare_with_truth(tables["selected"], truth)
    write_claims([] if job.params.is_mixed else cohort_claims(curves, truth), job.output.claims)


if __name__ == "__main__":
    run(main)
