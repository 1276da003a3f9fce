"""Refuse a literature study's wrong input, before any long job starts."""

from genesieve.jobs import Job, run
from genesieve.literature import plan
from genesieve.literature.settings import Study
from genesieve.literature.study.checks import check_new_rows, check_training


def main(job: Job) -> None:
    study = Study(**job.params.study)
    if plan.trains(study) and not study.simulate:
        check_training(plan.training_rows(study), splits=study.splits, pmi_genes=study.pmi_genes)
    if study.predict:
        check_new_rows(study.predict)


if __name__ == "__main__":
    run(main)
