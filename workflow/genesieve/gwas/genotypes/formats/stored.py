"""Genotypes converted from another format: a folder with rows, two tables and a manifest.

The rows are a .bed up to the first block that has a fractional dosage, and 16-bit dosages from
there on. Version 1 has the .bed alone.
"""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from numpy.typing import NDArray

from genesieve.accelerate import kernel
from genesieve.errors import InputError
from genesieve.gwas.genotypes.dosages import encode
from genesieve.gwas.genotypes.files import MANIFEST
from genesieve.gwas.genotypes.formats.plink import BED_HEADER
from genesieve.gwas.genotypes.formats.records import (
    MAX_VARIANTS,
    VARIANT_SCHEMA,
    Block,
    check_size,
    stored_file,
    variant_table,
)
from genesieve.progress import tracked

FORMAT_VERSION = 2
BED, DOSAGES = "genotypes.bed", "dosages.uint16"
VARIANTS, SAMPLES = "variants.parquet", "samples.parquet"
WHOLE_WITHIN = 1e-4  # of a whole number
CERTAIN_WITHIN = 0.1  # PLINK 2's threshold for a hard call
VARIANTS_PER_WRITE = 100_000


def write_stored(
    folder: Path,
    blocks: Iterable[Block],
    *,
    samples: pd.DataFrame,
    counts: Counter[str],
    rounded: bool = False,
) -> int:
    """Write `blocks` one at a time, and return the number of variants."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).unlink(missing_ok=True)
    n_variants, n_with_dosages, pending = 0, 0, [VARIANT_SCHEMA.empty_table()]
    with ExitStack() as stack:
        bed, fractions = (
            stack.enter_context((folder / name).open("wb")) for name in (BED, DOSAGES)
        )
        table = stack.enter_context(
            pyarrow.parquet.ParquetWriter(folder / VARIANTS, VARIANT_SCHEMA)
        )
        bed.write(BED_HEADER)
        for variants, dosages in tracked(blocks, "blocks of variants converted"):
            rows = np.empty((len(dosages), -(-len(samples) // 4)), np.uint8)
            within = np.float32(CERTAIN_WITHIN if rounded else WHOLE_WITHIN)
            if n_with_dosages or ((n_uncertain := _pack(dosages, within, rows)) and not rounded):
                fractions.write(encode(np.where(dosages < 0, np.nan, dosages).clip(max=2)).data)
                n_with_dosages += len(dosages)
            else:
                counts["uncertain_dosages_rounded"] += n_uncertain
                bed.write(rows.data)
            n_variants += len(variants)
            check_size(folder, n_variants, "variants", MAX_VARIANTS)
            if n_variants % VARIANTS_PER_WRITE < len(variants):
                table.write_table(pa.concat_tables(pending))
                pending.clear()
            pending.append(variants)
        table.write_table(pa.concat_tables(pending))
    samples.to_parquet(folder / SAMPLES)
    counts["variants_stored_as_dosages"] = n_with_dosages
    # Last, so that a folder with a manifest is complete.
    shape = {"samples": len(samples), "variants": n_variants}
    (folder / MANIFEST).write_text(
        json.dumps({"version": FORMAT_VERSION, **shape, "counts": counts})
    )
    return n_variants


def read_counts(folder: Path) -> Counter[str]:
    """Return what the conversion split, rounded or left out."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: a folder, but not one of completely converted genotypes")
    with stored_file(folder / MANIFEST):
        manifest = json.loads((folder / MANIFEST).read_text())
        if manifest["version"] not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{folder}: format version {manifest['version']}, but this genesieve reads up to "
                f"version {FORMAT_VERSION}. Delete the folder and convert the genotypes again."
            )
        return Counter(manifest["counts"])


def read_samples(folder: Path) -> pd.DataFrame:
    """Return the samples, as their file gave them."""
    read_counts(folder)
    with stored_file(folder / SAMPLES):
        return pd.read_parquet(folder / SAMPLES)


def read_variants(folder: Path) -> pd.DataFrame:
    """Return the variants, in the order of their rows."""
    with stored_file(folder / VARIANTS):
        return variant_table(pd.read_parquet(folder / VARIANTS))


def map_rows(folder: Path, *, n_variants: int, n_samples: int) -> list[np.ndarray]:
    """Return the .bed rows and then the rows of dosages, mapped read-only, if there are any."""
    n_with_dosages = read_counts(folder)["variants_stored_as_dosages"]
    parts: list[np.ndarray] = []
    for name, dtype, offset, shape in (
        (BED, np.uint8, len(BED_HEADER), (n_variants - n_with_dosages, -(-n_samples // 4))),
        (DOSAGES, np.uint16, 0, (n_with_dosages, n_samples)),
    ):
        if shape[0]:
            with stored_file(folder / name):
                parts.append(np.memmap(folder / name, dtype, "r", offset).reshape(shape))
    return parts


@kernel
def _pack(dosages: NDArray[np.int8 | np.float32], within: float, rows: NDArray[np.uint8]) -> int:
    """Write the nearest calls to `rows`, and count the dosages further than `within` from them."""
    codes = np.zeros(4 * rows.shape[1], np.uint8)
    quads, uncertain = codes.view(np.uint32), 0
    for variant in range(len(rows)):
        own, row = dosages[variant], rows[variant]
        for i in range(len(own)):
            dosage = np.float32(own[i])
            called = dosage >= 0
            codes[i] = 2 * (dosage >= np.float32(0.5)) + ((dosage > np.float32(1.5)) | (not called))
            uncertain += called & (abs(dosage - np.rint(dosage)) > within)
        for i in range(len(row)):
            row[i] = quads[i] | quads[i] >> 6 | quads[i] >> 12 | quads[i] >> 18
    return uncertain
