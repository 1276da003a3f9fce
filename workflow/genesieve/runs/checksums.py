"""The sha256 of users' files, computed again only after one was touched."""

import hashlib
import json
import logging
import os
from pathlib import Path

STATE = Path(".snakemake", "genesieve")

_LARGE_BYTES = 2**31

logger = logging.getLogger(__name__)


def checksum(path: str | Path) -> str:
    """Return a file's sha256, or for a folder that of its files' names and checksums."""
    files = files_in(Path(path))
    # `mv`, `unzip` and `cp -p` keep a file's date, but nothing can keep its ctime.
    statuses = [(file.stat(), str(file)) for file in files]
    signature = _digest([(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s, name in statuses])
    memo = state_file("checksums", path)
    seen, _, known = read_state(memo).partition(" ")
    if seen == signature:
        return known
    if sum(status.st_size for status, _ in statuses) > _LARGE_BYTES:
        logger.warning("genesieve: reading %s once, to record its checksum", path)
    sums = [(str(file.relative_to(path)), _sha256(file)) for file in files]
    found = _digest(sums) if Path(path).is_dir() else sums[0][1]
    write_state(memo, f"{signature} {found}")
    return found


def files_in(path: Path) -> list[Path]:
    """Return the files that a reader finds below a folder, in order; or else the file itself."""
    if not path.is_dir():
        return [path]
    files = []
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(filter(Path.is_file, files))


def state_file(kind: str, subject: str | Path) -> Path:
    """Return where a fact of this kind is kept about a path."""
    return STATE / kind / _digest(str(Path(subject)))[:16]


def read_state(file: Path) -> str:
    """Return a state file's text, which is empty if there is none."""
    return file.read_text("utf-8") if file.is_file() else ""


def write_state(file: Path, text: str) -> None:
    """Replace a state file in one step, since jobs may read it at any time."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    draft.write_text(text, "utf-8")
    draft.replace(file)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
