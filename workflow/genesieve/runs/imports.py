"""Trace the library files that a script reaches, so that editing one reruns just its rules."""

import re
from functools import cache
from pathlib import Path

_LIBRARY_PARENT = Path(__file__).parents[2]
# A pattern and not `ast`, which would add half a second to every start of the workflow.
_IMPORT = re.compile(
    r"^ *(?:import (genesieve[\w.]*)|from (genesieve[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE
)


def library_files(script: Path, *modules: str) -> list[str]:
    """Return the library's source files that ``script`` imports, directly or through others.

    `modules` are those that it imports by a name that it computes.
    """
    reached = {file for module in modules for file in _files_of(module)}
    frontier = {script, *reached}
    while frontier:
        frontier = {file for source in frontier for file in _imported_by(source)} - reached
        reached |= frontier
    shipped = {file for folder in {each.parent for each in reached} for file in _data_of(folder)}
    return sorted(map(str, reached | shipped))


@cache
def _data_of(package: Path) -> list[Path]:
    return list(package.glob("data/*.gz"))


@cache
def _imported_by(source: Path) -> set[Path]:
    modules = set()
    for whole, parent, names in _IMPORT.findall(source.read_text("utf-8")):
        modules.add(whole or parent)
        for name in re.findall(r"\w+", names):
            modules.add(f"{parent}.{_lazy_exports(parent).get(name, name)}")
    return {file for module in modules for file in _files_of(module)}


@cache
def _files_of(module: str) -> list[Path]:
    path = _LIBRARY_PARENT.joinpath(*module.split("."))
    return [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]


@cache
def _lazy_exports(package: str) -> dict[str, str]:
    """The module behind each name that a package's stub offers, such as `genesieve.gwas.IHT`."""
    stub = _LIBRARY_PARENT.joinpath(*package.split("."), "__init__.pyi")
    text = stub.read_text("utf-8") if stub.is_file() else ""
    return {
        name: module for module, name in re.findall(r"from \.([\w.]+) import \(?\s*(\w+)", text)
    }
