"""Make jobs depend on what their inputs hold, where Snakemake would look only at dates.

A stamp is a small file that is written again when, and only when, its subject changes. Jobs take
the stamps of their study and of the user's files as further inputs.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from genesieve.errors import InputError
from genesieve.runs.checksums import checksum, read_state, state_file, write_state
from genesieve.runs.folders import StudyFolder


def stamp_of(folder: StudyFolder, subject: str | Path) -> Path:
    """Return a study's stamp of a user's file, or of its own folder."""
    # A folder for each study: Snakemake lists a folder once, and would miss stamps added later.
    return state_file(f"stamps/{folder.analysis}/{folder.name}", subject)


def stamp_study(folder: StudyFolder, files: Iterable[str]) -> None:
    """Bring the stamps of a study and of the user's `files` up to date.

    A file's stamp holds its checksum. The study's own is renewed if this working directory has no
    record of its results, as after they were copied here.
    """
    for path in files:
        if read_state(stamp_of(folder, path)) != (found := _checksum(path)):
            write_state(stamp_of(folder, path), found)
    own = stamp_of(folder, folder.path)
    if not (own.exists() and folder.is_known()):
        write_state(own, str(time.time_ns()))


def stamps_for(folder: StudyFolder, files: Iterable[str], inputs: list[Any]) -> list[str]:
    """Return the stamps of the study, and of those of its `files` that a job has as `inputs`."""
    read = set(map(Path, files)).intersection(map(Path, _flatten(inputs)))
    return [str(stamp_of(folder, subject)) for subject in [folder.path, *sorted(read)]]


def _checksum(path: str) -> str:
    if Path.cwd().is_relative_to(Path(path).resolve()):
        raise InputError(f"{path!r} holds the results too; put your files in a folder of their own")
    try:
        return checksum(path)
    except FileNotFoundError:
        where = "" if Path(path).is_absolute() else f" in {Path.cwd()}"
        raise InputError(f"no file {path!r}{where}") from None
    except OSError as error:
        raise InputError(f"cannot read {error.filename!r}: {error.strerror}") from None


def _flatten(item: Any) -> Iterator[str | Path]:
    if isinstance(item, str | Path):
        yield item
    else:
        for part in item.values() if isinstance(item, Mapping) else item:
            yield from _flatten(part)
