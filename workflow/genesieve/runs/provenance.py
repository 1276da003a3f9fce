"""Record how a study was run, and gather its page for the report."""

import csv
import hashlib
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import jinja2

from genesieve import __version__

_PACKAGES = ("snakemake", "numpy", "scipy", "pandas", "pyarrow", "numba", "scikit-learn", "pyspark")
_SHOWN_ROWS = 25


def describe_run(
    analysis: str, study: str, *, seed: int, settings: dict[str, Any], inputs: Iterable[str]
) -> dict[str, Any]:
    """Return what it takes to repeat a study: versions, seed, settings and input checksums."""
    versions = {"genesieve": __version__, "python": platform.python_version()}
    return {
        "analysis": analysis,
        "study": study,
        "seed": seed,
        "settings": settings,
        "inputs": {str(path): _sha256(Path(path)) for path in inputs},
        "versions": versions | {package: version(package) for package in _PACKAGES},
    }


def render_page(template: Path, record: dict[str, Any], tables: list[Path]) -> str:
    """Return a study's page as HTML. ``tables`` starts with the main one."""
    by_name = {path.name: path for path in reversed(tables)}
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["readable"] = _readable
    return environment.from_string(template.read_text("utf-8")).render(
        record=record,
        simulated=any(
            key.startswith("simulat") and value not in (None, False)
            for key, value in record["settings"].items()
        ),
        summary=_rows(by_name["summary.tsv"]),
        claims=_rows(by_name["claims.tsv"]),
        main=_rows(tables[0], 1 + _SHOWN_ROWS),
        main_name=tables[0].name,
        shown_rows=_SHOWN_ROWS,
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _rows(path: Path, most: int | None = None) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(islice(csv.reader(file, delimiter="\t"), most))


def _readable(cell: str) -> str:
    return f"{float(cell):.4g}" if re.fullmatch(r"-?\d{1,3}\.\d{5,}(e-\d+)?", cell) else cell
