"""Record how a study was run, and write its page."""

import json
from pathlib import Path

from genesieve.jobs import Job, run
from genesieve.runs.provenance import describe_run, render_page


def main(job: Job) -> None:
    record = describe_run(
        job.wildcards.analysis,
        job.wildcards.study,
        seed=job.params.seed,
        settings=job.params.settings,
        inputs=job.input.sources,
    )
    Path(job.output.provenance).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
    page = render_page(Path(job.input.template), record, [Path(t) for t in job.input.tables])
    Path(job.output.page).write_text(page, "utf-8")


if __name__ == "__main__":
    run(main)
