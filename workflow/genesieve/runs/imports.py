"""Trace the library files that a script reaches, so that editing one reruns just its rules."""

import re
from functools import cache
from pathlib import Path

_LIBRARY_PARENT = Path(__file__).parents[2]
# A pattern and not `ast`, which would add half a second to every start of the workflow.
_IMPORT = re.compile(
    r"^ *(?:import (genesieve[\w.]*)|from (genesieve[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE
)


def library_files(script: Path) -> list[str]:
    """Return the library's source files that ``script`` imports, directly or through others."""
    reached: set[Path] = set()
    frontier = {script}
    while frontier:
        frontier = {file for source in frontier for file in _imported_by(source)} - reached
        reached |= frontier
    return sorted(map(str, reached))


@cache
def _imported_by(source: Path) -> set[Path]:
    files = set()
    for whole, parent, names in _IMPORT.findall(source.read_text("utf-8")):
        submodules = (f"{parent}.{name}" for name in re.findall(r"\w+", names))
        for module in (whole or parent, *submodules):
            path = _LIBRARY_PARENT.joinpath(*module.split("."))
            files |= {
                file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()
            }
    return files
