"""Refuse a literature study's wrong input, before any long job starts."""

from genesieve.jobs import Job, run

from genesieve.literature import plan
from genesieve.literature.articles.files import list_files
from genesieve.literature.best.model import BestClassifier
from genesieve.literature.linking.proteins import read_proteins
from genesieve.literature.linking.roles import read_roles
from genesieve.literature.settings import Study
from genesieve.literature.study.checks import check_new_rows, check_training
from genesieve.literature.study.papers import listed_variants


def main(job: Job) -> None:
    study = Study(**job.params.study)
    if plan.trains(study) and not study.simulate:
        check_training(plan.training_rows(study), splits=study.splits, pmi_genes=study.pmi_genes)
    if study.predict:
        check_new_rows(study.predict)
    if study.model:
        BestClassifier.load(study.model)
    if study.papers:
        list_files(plan.paper_paths(study))
        listed_variants(study)
    if study.proteins:
        read_proteins(study.proteins)
    if study.roles:
        read_roles(study.roles)


if __name__ == "__main__":
    run(main)
