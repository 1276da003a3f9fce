"""Record how a study was run, and write its page."""

import json
from importlib import import_module
from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.pages.study import render_study
from genesieve.runs.configuration import plan_of
from genesieve.runs.folders import StudyFolder
from genesieve.runs.provenance import checksums_as_read, describe_run


def main(job: Job) -> None:
    folder = StudyFolder(job.wildcards.analysis, job.wildcards.study)
    plan, settings = plan_of(folder.analysis), job.params.settings
    study = plan.Study(**settings)
    page = import_module(f"genesieve.{folder.analysis}.study.page").describe(folder.path, study)
    checksums = checksums_as_read(folder, job.input.sources, job.input)
    record = describe_run(folder, seed=job.params.seed, settings=settings, checksums=checksums)
    record |= {"simulated": plan.is_simulated(study), "headline": page.headline}
    Path(job.output.provenance).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
    html = render_study(page, record, folder.path, plan.tables(study))
    Path(job.output.page).write_text(html, "utf-8")


if __name__ == "__main__":
    run(main)
