"""Unpack the files that the five-species study reads, and no others."""

import tarfile
from pathlib import Path

from genesieve.jobs import Job, run


def main(job: Job) -> None:
    wanted = {f"dataset/{Path(path).name}": Path(path) for path in job.output.files}
    with tarfile.open(job.input.archive) as archive:
        for member in archive:
            is_wanted = member.name in wanted and member.isfile()
            if is_wanted and (content := archive.extractfile(member)):
                wanted[member.name].write_bytes(content.read())


if __name__ == "__main__":
    run(main)
