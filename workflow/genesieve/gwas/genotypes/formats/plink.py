"""PLINK 1 filesets (.bed, .bim, .fam), which are used in place through a memory map."""

import re
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import (
    MAX_VARIANTS,
    POSITIONS,
    check_size,
    existing,
    read_fields,
    sample_table,
    variant_table,
)

BED_HEADER = b"\x6c\x1b\x01"
FAM_COLUMNS = ["fid", "iid", "father", "mother", "sex"]
# Column 6 is counted, as in MendelIHT; PLINK's own reports count column 5.
BIM_COLUMNS = ["chrom", "snp", "centimorgans", "pos", "other_allele", "effect_allele"]
_SEX = re.compile(
    r'"?(-?[0129](\.0)?|[fmu.?-]|(fe)?male|unknown|other|n/?an?|none)"?', re.IGNORECASE
)


def read_samples(bed: Path) -> pd.DataFrame:
    """Samples of the .fam beside `bed`."""
    return fam_samples(bed.with_suffix(".fam"))


def fam_samples(path: Path) -> pd.DataFrame:
    """Samples of a file in .fam layout; columns 6, 7, ... are named PHENO1, PHENO2, ..."""
    fields = read_fields(path)
    n_traits = fields.shape[1] - len(FAM_COLUMNS)
    if n_traits < 0:
        raise InputError(f"{path}: {fields.shape[1]} columns, where a .fam has 6 or more")
    fields.columns = FAM_COLUMNS + [f"PHENO{number + 1}" for number in range(n_traits)]
    # PLINK writes no header, but R and spreadsheets do; as a sample, it would shift all others.
    first, others = fields.iloc[0], fields["sex"][1:]
    if not (_SEX.fullmatch(first["sex"]) or first["father"] == "0" or first["sex"] in set(others)):
        fields = fields[1:]
    return sample_table(fields.drop(columns=["father", "mother"]))


def read_variants(bed: Path) -> pd.DataFrame:
    """Variants of the .bim beside `bed`."""
    path = bed.with_suffix(".bim")
    with existing(path).open("rb") as file:
        n_lines = sum(block.count(b"\n") for block in iter(lambda: file.read(2**24), b""))
    check_size(path, n_lines, "variants", MAX_VARIANTS)
    fields = read_fields(path)
    if fields.shape[1] == len(BIM_COLUMNS) - 1:  # PLINK lets the genetic position be left out
        fields.insert(2, "centimorgans", "0")
    if fields.shape[1] != len(BIM_COLUMNS):
        raise InputError(f"{path}: {fields.shape[1]} columns, where a .bim has 6")
    fields.columns = BIM_COLUMNS
    if fields["pos"][0].lower() in POSITIONS:  # a header
        fields = fields[1:].reset_index(drop=True)
    positions = pd.to_numeric(fields["pos"], errors="coerce")
    wrong = np.flatnonzero(~np.isfinite(positions))
    if wrong.size:
        raise InputError(
            f"{path}, row {wrong[0] + 1}: the position {fields['pos'][wrong[0]]!r} is not a number"
        )
    return variant_table(fields.assign(pos=positions, multiallelic=False))


def map_bed(bed: Path, *, n_variants: int, n_samples: int) -> NDArray[np.uint8]:
    """Map a .bed read-only as (variants, bytes), after checking that it has that shape."""
    with existing(bed).open("rb") as file:
        if file.read(len(BED_HEADER)) != BED_HEADER:
            raise InputError(
                f"{bed}: not a variant-major PLINK 1 .bed file; `plink2 --make-bed` writes one"
            )
    shape = (n_variants, -(-n_samples // 4))
    found, expected = bed.stat().st_size, len(BED_HEADER) + shape[0] * shape[1]
    if found != expected:
        raise InputError(
            f"{bed}: {found:,} bytes, but the {n_variants:,} variants of its .bim and the "
            f"{n_samples:,} samples of its .fam need {expected:,}. The .bed is truncated, or the "
            "three files do not belong together."
        )
    packed = np.memmap(bed, dtype=np.uint8, mode="r", offset=len(BED_HEADER), shape=shape)
    # A .fam that lost up to three rows still fits the size, but leaves calls in the padding.
    if n_samples % 4 and np.ptp(packed[:256, -1] >> 2 * (n_samples % 4)):
        raise InputError(f"{bed}: holds more samples than the {n_samples:,} of its .fam")
    return packed


def create_bed(bed: Path, *, n_variants: int, n_samples: int) -> np.memmap:
    """A new .bed, mapped for writing as (variants, bytes)."""
    row = bytes(-(-n_samples // 4))
    with bed.open("wb") as file:
        file.write(BED_HEADER)
        # Real zeros, since a full disk kills a process that fills a sparse file through a map.
        file.writelines(repeat(row, n_variants))
    return np.memmap(bed, np.uint8, "r+", len(BED_HEADER), (n_variants, len(row)))


def write_bim_and_fam(bed: Path, *, variants: pd.DataFrame, samples: pd.DataFrame) -> None:
    """Write the two tables that go beside `bed`."""
    bim = variants.assign(centimorgans=0)[BIM_COLUMNS]
    fam = samples.assign(father=0, mother=0)[FAM_COLUMNS].assign(trait=-9)
    for table, suffix in ((bim, ".bim"), (fam, ".fam")):
        table.to_csv(bed.with_suffix(suffix), sep="\t", header=False, index=False)
