"""Gather the traits' tables into the study's."""

from genesieve.gwas.paper.claims import cohort_claims
from genesieve.gwas.study import gather
from genesieve.jobs import Job, run
from genesieve.results import write_claims, write_summary, write_table


def main(job: Job) -> None:
    traits, models = job.params.traits, job.params.models
    marginal = dict(zip(traits, job.input.marginal, strict=True))
    selected = gather.gather_selected(job.input.selected, marginal)
    write_table(selected, job.output.selected)
    write_table(gather.gather_proxies(job.input.proxies, selected), job.output.proxies)

    sections = [
        ("", job.input.cohort_summary),
        *zip(models, job.input.selection_summary, strict=True),
        *zip(traits, job.input.marginal_summary, strict=True),
        *(("", path) for path in job.input.prediction_summary),
    ]
    write_summary(gather.gather_summaries(sections), job.output.summary)

    curves = dict(zip(models, map(gather.read_saved, job.input.cross_validation), strict=True))
    truth = None
    if job.input.effects:
        truth = gather.compare_with_truth(selected, gather.read_saved(job.input.effects[0]))
    write_claims(cohort_claims(curves, truth), job.output.claims)


if __name__ == "__main__":
    run(main)
