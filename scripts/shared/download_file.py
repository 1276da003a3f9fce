"""Fetch one public file."""

from pathlib import Path

from genesieve.jobs import Job, run

from genesieve.runs.downloads import download


def main(job: Job) -> None:
    download(
        job.wildcards.name,
        Path(job.output.file),
        url=job.params.url,
        sha256=job.params.sha256,
        mirror=job.config["mirror"],
    )


if __name__ == "__main__":
    run(main)
