"""Run a rule's script: its log, its threads and its errors."""

import errno
import gc
import logging
import os
import sys
from collections.abc import Callable
from typing import Any, Protocol, TextIO

from genesieve import progress
from genesieve.errors import FAILURE_PREFIX, InputError
from genesieve.threads import limit_threads

# Looking for garbage among freshly imported modules takes a third of a short job's time. Scripts
# import this module first, and `run` turns the collector on again.
if hasattr(sys.modules["__main__"], "snakemake"):
    gc.disable()


class Job(Protocol):
    """What scripts use of the object that Snakemake hands them."""

    input: Any
    output: Any
    params: Any
    wildcards: Any
    resources: Any
    log: Any
    config: dict[str, Any]
    threads: int
    rule: str


def run(main: Callable[[Job], None]) -> None:
    """Call ``main`` with all output in the log; the terminal gets warnings, progress and errors."""
    job: Job = sys.modules["__main__"].snakemake  # set by Snakemake's preamble to the script
    gc.freeze()
    gc.enable()
    with os.fdopen(os.dup(2), "w") as terminal:
        _redirect_output(job.log[0])
        _show_messages(terminal, job)
        limit_threads(job.threads)
        try:
            main(job)
        except Exception as error:
            logging.exception("%s failed", job.rule)
            message = FAILURE_PREFIX + _explain(error, job)
            print(f"\n{message}", file=sys.stderr)
            print(_over_the_bar(terminal) + message, file=terminal)
            raise SystemExit(1) from None
    gc.freeze()  # the process ends, so a last collection would free nothing of use


def _explain(error: Exception, job: Job) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{job.rule} ran out of disk space. Free some and run the same command again."
    cause = str(error).strip().partition("\n")[0]
    return f"{job.rule} failed with {type(error).__name__}: {cause} (details in {job.log[0]})"


def _redirect_output(path: str) -> None:
    # By descriptor, so that the JVM and C libraries write to the log too.
    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.getLogger("genesieve").setLevel(logging.INFO)
    logging.getLogger("__main__").setLevel(logging.INFO)
    logging.captureWarnings(True)


def _show_messages(terminal: TextIO, job: Job) -> None:
    handler = logging.StreamHandler(terminal)
    handler.addFilter(
        lambda line: line.levelno >= logging.WARNING or line.name == progress.__name__
    )
    study = job.wildcards.get("study", job.rule)
    prefix = {"prefix": f"{_over_the_bar(terminal)}genesieve: {study}: "}
    handler.setFormatter(logging.Formatter("%(prefix)s%(message)s", defaults=prefix))
    logging.getLogger("genesieve").addHandler(handler)


def _over_the_bar(terminal: TextIO) -> str:
    """Clears the line, where the run's progress bar may be."""
    return "\r\x1b[K" if terminal.isatty() else ""
