"""A quiet terminal for a run: ``snakemake --logger genesieve``. The full log stays on disk."""

import logging
import sys

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

_BAR = "{percentage:3.0f}% |{bar:20}| {n} of {total} steps, {elapsed}{postfix}"
_LINES_WITHOUT_A_TERMINAL = 20
# Snakemake's words for a job's failure. The run's last lines give the cause.
_ECHOES = ("CalledProcessError", "Exiting because a job", "At least one job did not complete")


class LogHandler(LogHandlerBase):
    """Shows progress, what stops the whole run, and the closing words of the workflow's hooks."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._running: dict[int, str] = {}
        self._last_done = ""
        self._bar: tqdm | None = None

    def emit(self, record: logging.LogRecord) -> None:
        fields, text = vars(record), record.getMessage()
        match fields.get("event"):
            case LogEvent.RUN_INFO if sys.stderr.isatty():
                self._bar = tqdm(total=fields["stats"]["total"], bar_format=_BAR, leave=False)
            case LogEvent.JOB_INFO:
                study = fields["wildcards"].get("study")
                self._running[fields["jobid"]] = fields["rule_name"] + f" ({study})" * bool(study)
            case LogEvent.JOB_FINISHED:
                self._last_done = self._running.pop(fields["job_id"], "")
            case LogEvent.JOB_ERROR:
                self._running.pop(fields["jobid"], None)
            case LogEvent.PROGRESS:
                self._advance(fields["done"], fields["total"])
            case LogEvent.GROUP_ERROR:
                pass
            case _ if fields.get("is_closing"):
                self.close()
                _say(text)
            case _ if text.startswith("Nothing to be done"):
                _say("Nothing to be done: the results are up to date. Open results/index.html")
            case _ if text.startswith(("Terminating", "Cancelling")):
                _say(text)
            case _ if record.levelno >= logging.WARNING and not any(e in text for e in _ECHOES):
                _say(text)
        if self._bar is not None:
            self._bar.set_postfix_str(", ".join(self._running.values()))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
        super().close()

    def _advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif done % -(-total // _LINES_WITHOUT_A_TERMINAL) == 0 and done < total:
            _say(f"[{done}/{total}] {self._last_done}")


def _say(text: str) -> None:
    tqdm.write(text, sys.stderr)
