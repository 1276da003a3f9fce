"""The megabytes that a study's jobs declare. They follow the input, and double with each retry."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from genesieve.gwas.genotypes.files import format_of, is_packed, shape_of
from genesieve.gwas.layout import Layout

BASE = 1500
# Times a file's size. A table also takes 12 kB for each of its up to 500,000 columns.
UNPACKED, PER_BIM, PER_TABLE, COLUMNS_PER_TABLE, PER_OTHER_TEXT = 20, 20, 10, 100, 2
MOST_FOR_COLUMNS = 6000

Megabytes = Callable[[Any, int], int]


def for_cohort(
    layout: Layout, *, per_million_snps: int, per_million_samples: int = 0, per_trait: int = 0
) -> Megabytes:
    """Return the memory of a job that maps genotypes; `per_trait` is for a million SNPs too.

    The map itself takes none that the system cannot reclaim.
    """

    def megabytes(wildcards: Any, attempt: int) -> int:
        shapes = [
            [shape_of(Path(file)) for file in layout.mapped(wildcards, cohort)]
            for cohort in layout.cohorts(wildcards)
        ]
        snps = max(sum(p for _, p in files) for files in shapes)
        samples = max(n for files in shapes for n, _ in files)
        per_snp = per_million_snps + per_trait * len(layout.study(wildcards).traits)
        return _doubled((per_snp * snps + per_million_samples * samples) / 1e6, attempt)

    return megabytes


def for_reading(files: Callable[[Any], list[Any]]) -> Megabytes:
    """Return the memory of a job that reads the user's own files, one at a time."""
    return lambda wildcards, attempt: _doubled(
        max((_to_read(Path(file)) for file in files(wildcards)), default=0), attempt
    )


def _to_read(file: Path) -> float:
    kind = format_of(file, default="other")
    if not file.is_file() or kind not in ("text", "other"):  # mapped, or read in pieces
        return 0
    size = file.stat().st_size / 2**20 * (UNPACKED if is_packed(file) else 1)
    if kind == "text":
        return PER_TABLE * size + min(COLUMNS_PER_TABLE * size, MOST_FOR_COLUMNS)
    return size * (PER_BIM if file.suffix == ".bim" else PER_OTHER_TEXT)


def _doubled(beyond_base: float, attempt: int) -> int:
    return int((BASE + beyond_base) * 2 ** (attempt - 1))
