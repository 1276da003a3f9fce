"""What happens before a run's first job and after its last. `dag` is Snakemake's graph of jobs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from genesieve.errors import FAILURE_PREFIX
from genesieve.runs.folders import RESULTS, StudyFolder

CHECKED = "inputs_checked"


def begin_run(dag: Any) -> None:
    """Clear each study's folder of outdated results, and let its check go first."""
    for folder, jobs in _jobs_by_study(dag).items():
        to_run = [job for job in jobs if dag.needrun(job)]
        if not to_run:
            continue
        planned = _outputs(jobs, folder)
        folder.begin(
            planned=planned,
            to_make=_outputs(to_run, folder),
            is_whole=str(folder.path / "study.html") in planned,
        )
        for job in to_run:
            if str(folder.path / CHECKED) in job.output:
                _put_first(dag, job, to_run)


def end_run(dag: Any, run_logs: Iterable[str]) -> list[str]:
    """Record how each study ended. Returns the messages of failures that no study waited for."""
    by_log = _failures(run_logs)
    # A job that failed and then passed on a retry has finished.
    failures = {
        job: by_log[str(log)]
        for job in dag.jobs
        for log in job.log
        if str(log) in by_log and not dag.finished(job)
    }
    reported = set()
    for folder, jobs in _jobs_by_study(dag).items():
        if any(dag.needrun(job) or dag.finished(job) for job in jobs):
            causes = {failures[job] for job in dag.bfs(dag.dependencies, *jobs) if job in failures}
            folder.end("\n".join(sorted(causes)))
            reported |= causes
    return sorted(set(failures.values()) - reported)


def studies_in(dag: Any) -> list[StudyFolder]:
    """Return the studies that the run's targets lead to."""
    return list(_jobs_by_study(dag))


def _jobs_by_study(dag: Any) -> dict[StudyFolder, list[Any]]:
    jobs = defaultdict(list)
    for job in dag.jobs:
        if "study" in job.wildcards_dict and job.output:
            analysis, name, *_ = Path(job.output[0]).relative_to(RESULTS).parts
            jobs[StudyFolder(analysis, name)].append(job)
    return jobs


def _outputs(jobs: list[Any], folder: StudyFolder) -> list[str]:
    return [str(file) for job in jobs for file in job.output if folder.path in Path(file).parents]


def _put_first(dag: Any, check: Any, jobs: list[Any]) -> None:
    """Make jobs wait for a check, without its running again being a reason for them to.

    Snakemake has no such edge. `ancient()` comes close, but while the check is due, Snakemake
    overlooks the changed settings and inputs of every job below it, which leaves stale results.
    """
    ahead = set(dag.bfs(dag.dependencies, check))
    for job in jobs:
        if job not in ahead and check not in dag.dependencies[job]:
            dag.dependencies[job][check] = dag.depending[check][job] = set()
            dag._n_until_ready[job] += 1
    dag._ready_jobs.clear()
    dag.update_ready()


def _failures(run_logs: Iterable[str]) -> dict[str, str]:
    """The last words of each job that Snakemake's own logs show to have failed, by its log."""
    run = "".join(Path(log).read_text(errors="replace") for log in run_logs)
    failures = {}
    for log in re.findall(r"^ *log: (.*?\.log)(?:, .*)? \(check log", run, re.MULTILINE):
        text = Path(log).read_text(errors="replace") if Path(log).exists() else ""
        _, found, message = text.rpartition(f"\n{FAILURE_PREFIX}")
        failures[log] = message.strip() if found else _without_last_words(log)
    return failures


def _without_last_words(log: str) -> str:
    return (
        f"{Path(log).stem} ended without a message, as a job does when it is killed or runs out "
        f"of memory (its log is {log})"
    )
