"""The errors that users are meant to read."""

import re
from collections.abc import Iterable
from pathlib import Path

FAILURE_PREFIX = "genesieve: "


class InputError(ValueError):
    """A fault the user can fix. The message names the file, the place and the cause."""


def failure_messages(run_logs: Iterable[str]) -> list[str]:
    """Return the last words of each job that Snakemake's own logs show to have failed."""
    run = "".join(Path(log).read_text(errors="replace") for log in run_logs)
    failed = map(Path, re.findall(r"^ *log: (.*?\.log)(?:, .*)? \(check log", run, re.MULTILINE))
    logs = (log.read_text(errors="replace") for log in failed if log.exists())
    endings = (log.rpartition(f"\n{FAILURE_PREFIX}") for log in logs)
    return sorted({FAILURE_PREFIX + message.strip() for _, found, message in endings if found})
