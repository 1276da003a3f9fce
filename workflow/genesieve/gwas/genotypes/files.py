"""Which files a genotype path stands for. Standard library only: the rules use it too."""

import glob
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from genesieve.errors import InputError

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

MANIFEST = "manifest.json"  # of a folder of converted genotypes
FORMATS = {
    ".bed": "plink",
    ".pgen": "pgen",
    ".vcf": "vcf",
    ".vcf.bgz": "vcf",
    ".bcf": "bcf",
    ".bgen": "bgen",
    **dict.fromkeys([".hmp", ".txt", ".tsv", ".csv", ".xlsx", ".raw", ".traw"], "text"),
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst|zip)$")


def genotype_files(paths: Paths) -> list[Path]:
    """Expand a path, a PLINK prefix, a pattern with `*`, or a list of those."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = [file for path in listed for file in _expand(os.fspath(path))]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError(f"{paths}: each genotype file must be listed exactly once")
    return files


def format_of(path: Path, *, default: str | None = None) -> str:
    """Return the format that the file's name announces. Without a `default`, it must have one."""
    for ending, name in FORMATS.items():
        bare = _COMPRESSED.sub("", path.name.lower()) if name in ("vcf", "text") else path.name
        if bare.lower().endswith(ending):
            return name
    if default is not None:
        return default
    cause = f"genotype files end in {', '.join(FORMATS)}" if path.exists() else "no such file"
    raise InputError(f"{path}: {cause}")


def is_packed(path: Path) -> bool:
    """Return whether the name says that the file is compressed."""
    return bool(_COMPRESSED.search(path.name.lower())) or path.suffix.lower() == ".xlsx"


def with_companions(path: Path) -> list[Path]:
    """The file, and those beside it that are read with it."""
    sample = path.with_suffix(".sample")
    companions = {
        "plink": [path.with_suffix(".bim"), path.with_suffix(".fam")],
        "pgen": [pvar_of(path), path.with_suffix(".psam")],
        "bgen": [sample] if sample.is_file() else [],
    }
    return [path, *companions.get(format_of(path), [])]


def pvar_of(pgen: Path) -> Path:
    """The variant file of a .pgen: compressed only if there is no plain one."""
    plain, compressed = pgen.with_suffix(".pvar"), pgen.with_suffix(".pvar.zst")
    return compressed if compressed.is_file() and not plain.is_file() else plain


def shape_of(path: Path) -> tuple[int, int]:
    """Return about how many samples and variants a .bed or a converted folder has; 0 if unknown."""
    try:
        if path.is_dir():
            manifest = json.loads((path / MANIFEST).read_text())
            return manifest["samples"], manifest["variants"]
        return _about_lines(path.with_suffix(".fam")), _about_lines(path.with_suffix(".bim"))
    except (OSError, ValueError, KeyError):  # a job has yet to make it, or will name the fault
        return 0, 0


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts chr2 before chr10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _about_lines(path: Path) -> int:
    with path.open("rb") as file:
        head = file.read(2**16)
    return path.stat().st_size * head.count(b"\n") // max(len(head), 1)


def _expand(path: str) -> list[Path]:
    if "*" in path:
        pattern = "*".join(map(glob.escape, path.split("*")))
        matches = sorted(glob.glob(pattern), key=natural_order)  # noqa: PTH207
        if not matches:
            raise InputError(f"{path}: no file matches")
        return [Path(match) for match in matches]
    filesets = [Path(path + ending) for ending in (".bed", ".pgen")]
    return [next((file for file in filesets if file.is_file()), Path(path))]
