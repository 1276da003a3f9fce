"""Record how a study was run."""

import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from genesieve import __version__
from genesieve.errors import InputError
from genesieve.runs.checksums import checksum, read_state
from genesieve.runs.folders import StudyFolder
from genesieve.runs.stamps import stamp_of

_PACKAGES = ("snakemake", "numpy", "scipy", "pandas", "pyarrow", "numba", "scikit-learn", "pyspark")


def describe_run(
    folder: StudyFolder, *, seed: int, settings: dict[str, Any], checksums: dict[str, str]
) -> dict[str, Any]:
    """Return what it takes to repeat a study: versions, seed, settings and input checksums."""
    versions = {"genesieve": __version__, "python": platform.python_version()}
    return {
        "analysis": folder.analysis,
        "study": folder.name,
        "seed": seed,
        "settings": settings,
        "inputs": checksums,
        "versions": versions | {package: version(package) for package in _PACKAGES},
    }


def checksums_as_read(
    folder: StudyFolder, sources: Iterable[str], job_inputs: Iterable[str]
) -> dict[str, str]:
    """Return the checksums of a study's `sources`.

    One whose stamp is among the `job_inputs` must still hold what it held before the first job.
    """
    checksums, stamps = {str(path): checksum(path) for path in sources}, set(map(Path, job_inputs))
    for path, found in checksums.items():
        stamp = stamp_of(folder, path)
        if stamp in stamps and read_state(stamp) != found:
            raise InputError(f"{path} changed while the study ran; run the same command again")
    return checksums
