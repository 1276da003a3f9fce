"""Genotypes converted from another format: a folder with a .bed, two tables and a manifest."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from genesieve.accelerate import kernel
from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.plink import BED_HEADER
from genesieve.gwas.genotypes.formats.records import MAX_VARIANTS, Record, check_size, variant_table

FORMAT_VERSION = 1
BED, MANIFEST = "genotypes.bed", "manifest.json"
CERTAIN_WITHIN = 0.1  # of a whole number; PLINK 2's threshold for a hard call


def write_stored(
    folder: Path, records: Iterable[Record], *, samples: pd.DataFrame, counts: Counter[str]
) -> int:
    """Pack `records` one at a time, rounding dosages to whole calls. Returns their number."""
    folder.mkdir(parents=True, exist_ok=True)
    variants = []
    codes = np.zeros(-(-len(samples) // 4) * 4, np.uint8)
    row = np.empty(len(codes) // 4, np.uint8)
    with (folder / BED).open("wb", buffering=2**20) as bed:
        bed.write(BED_HEADER)
        for variant, dosages in tqdm(records, unit=" variants", delay=5, mininterval=5):
            counts["uncertain_dosages_rounded"] += _pack(np.ascontiguousarray(dosages), codes, row)
            bed.write(row.data)
            variants.append(variant)
            check_size(folder, len(variants), "variants", MAX_VARIANTS)
    variant_table(variants).to_parquet(folder / "variants.parquet")
    samples.to_parquet(folder / "samples.parquet")
    # Last, so that a folder with a manifest is complete.
    (folder / MANIFEST).write_text(json.dumps({"version": FORMAT_VERSION, "counts": counts}))
    return len(variants)


def read_counts(folder: Path) -> Counter[str]:
    """What the conversion split, rounded or left out."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: a folder, but not one of completely converted genotypes")
    manifest = json.loads((folder / MANIFEST).read_text())
    if manifest["version"] != FORMAT_VERSION:
        raise InputError(
            f"{folder}: format version {manifest['version']}, but this genesieve reads version "
            f"{FORMAT_VERSION}. Delete the folder and convert the genotypes again."
        )
    return Counter(manifest["counts"])


def read_samples(folder: Path) -> pd.DataFrame:
    read_counts(folder)
    return pd.read_parquet(folder / "samples.parquet")


def read_variants(folder: Path) -> pd.DataFrame:
    return pd.read_parquet(folder / "variants.parquet")


@kernel
def _pack(dosages: NDArray[np.float32], codes: NDArray[np.uint8], row: NDArray[np.uint8]) -> int:
    """Write the nearest calls to `row`, by way of `codes`, and count the uncertain ones."""
    uncertain = 0
    for i in range(len(dosages)):
        dosage = dosages[i]
        called = dosage >= 0
        codes[i] = 2 * (dosage >= np.float32(0.5)) + ((dosage > np.float32(1.5)) | (not called))
        uncertain += called & (abs(dosage - np.rint(dosage)) > np.float32(CERTAIN_WITHIN))
    quads = codes.view(np.uint32)
    for i in range(len(row)):
        row[i] = quads[i] | quads[i] >> 6 | quads[i] >> 12 | quads[i] >> 18
    return uncertain
