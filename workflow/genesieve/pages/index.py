"""How every study ended: for ``results/index.html``, and for the last lines of a run."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from genesieve.pages.environment import render
from genesieve.runs.configuration import ANALYSES
from genesieve.runs.folders import RESULTS, StudyFolder

INDEX = RESULTS / "index.html"


@dataclass(frozen=True)
class Outcome:
    """A study's headline if it has finished, or else its failure if it has one."""

    folder: StudyFolder
    headline: str
    failure: str
    is_simulated: bool

    @classmethod
    def of(cls, folder: StudyFolder) -> "Outcome":
        record = {}
        if not folder.failure and (folder.path / "study.html").exists():
            record = _read_record(folder) or {"headline": "Its page is ready."}
        return cls(
            folder, record.get("headline", ""), folder.failure, record.get("simulated", False)
        )


def write_index() -> None:
    """List every study that has a folder under ``results``."""
    by_analysis = {
        analysis: [Outcome.of(StudyFolder(analysis, path.name)) for path in folders]
        for analysis in ANALYSES
        if (folders := sorted(filter(lambda path: path.is_dir(), RESULTS.glob(f"{analysis}/*"))))
    }
    if by_analysis:
        INDEX.write_text(render("index.html", by_analysis=by_analysis), "utf-8")


def closing_words(folders: Iterable[StudyFolder]) -> list[str]:
    """Return each study's headline and page, or why it failed; failures come last."""
    outcomes = [Outcome.of(folder) for folder in folders]
    outcomes.sort(key=lambda o: (bool(o.failure), ANALYSES.index(o.folder.analysis), o.folder.name))
    lines = []
    for outcome in outcomes:
        name = f"{outcome.folder.analysis}/{outcome.folder.name}"
        if outcome.failure:
            lines.append(f"{name} FAILED: {outcome.failure}")
        elif outcome.headline:
            label = " (simulated)" * (outcome.is_simulated and "simulat" not in name.lower())
            lines += [f"{name}{label}: {outcome.headline}", f"    {outcome.folder.path}/study.html"]
    return [*lines, f"Open {INDEX.resolve()}"] if lines else []


def _read_record(folder: StudyFolder) -> dict | None:
    try:
        record = json.loads((folder.path / "provenance.json").read_text("utf-8"))
    except (OSError, ValueError):
        return None
    return record if "headline" in record else None
