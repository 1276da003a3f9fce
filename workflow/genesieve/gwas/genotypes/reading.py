"""Open genotypes of any supported format as one memory-mapped matrix."""

import importlib
import os
import tempfile
from collections import Counter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.files import Paths, format_of, genotype_files
from genesieve.gwas.genotypes.formats import plink, stored
from genesieve.gwas.genotypes.formats.records import (
    MAX_SAMPLES,
    check_size,
    check_variants,
    existing,
)
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.threads import spans

if TYPE_CHECKING:  # spelt out for `genesieve.runs.imports`, so that editing a reader converts again
    from genesieve.gwas.genotypes.formats import bgen, pgen, vcf  # noqa: F401

REORDERED_AT_ONCE = 2**24  # genotypes


def read_genotypes(path: Paths) -> Genotypes:
    """Open a .bed, .pgen, .vcf(.gz), .bcf or .bgen file, or a folder from `convert_genotypes`.

    `path` may be a list, or a pattern with `*`, for a cohort with one file per chromosome. The
    first file decides the samples; those that a later file lacks have missing calls there.

    A .bed is mapped where it is. Other formats are first converted to a temporary file of
    samples x variants / 4 bytes; `convert_genotypes` keeps that work.

    The result's `snps` has the columns `chrom snp pos other_allele effect_allele multiallelic`,
    and its `samples` has `fid iid sex`. `effect_allele` is counted: column 6 of a .bim, ALT, or a
    BGEN's second allele.
    """
    files = genotype_files(path)
    if not files:
        raise InputError("No genotype file is given")
    parts = [_open(file) for file in files]
    samples = parts[0][2]
    packed = [
        _reorder(rows, own, wanted=samples, file=file)
        for file, (rows, _, own) in zip(files, parts, strict=True)
    ]
    snps = pd.concat([variants for _, variants, _ in parts], ignore_index=True)
    return Genotypes(packed, len(samples), snps=snps, samples=samples)


def convert_genotypes(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> None:
    """Convert one PGEN, VCF, BCF or BGEN file into `folder`, a variant at a time.

    Dosages are rounded to the nearest call, haploid calls count 0 or 2, and a multiallelic site
    becomes one variant per ALT allele.
    """
    (file,) = genotype_files(path)
    samples = read_samples(file)
    counts: Counter[str] = Counter()
    records = format_module(file).read_records(file, len(samples), counts)
    check_variants(file, stored.write_stored(Path(folder), records, samples=samples, counts=counts))


def reading_counts(path: Paths) -> dict[str, int]:
    """What opening these .bed files and converted folders splits, rounds or leaves out."""
    files = genotype_files(path)
    counts: Counter[str] = Counter()
    for folder in filter(Path.is_dir, files):
        counts.update(stored.read_counts(folder))
    if len(files) > 1:
        first, *later = (set(sample_keys(read_samples(file))) for file in files)
        counts["samples_not_in_first_genotype_file"] = len(set().union(*later) - first)
        counts["samples_absent_from_a_later_file"] = len(first - first.intersection(*later))
    return dict(sorted(counts.items()))


def format_module(path: Path) -> ModuleType:
    """The reader of a file; imported on demand, since each loads a compiled library."""
    name = "stored" if path.is_dir() else format_of(existing(path))
    return importlib.import_module(f"genesieve.gwas.genotypes.formats.{name}")


def read_samples(path: Path) -> pd.DataFrame:
    """`fid`, `iid`, `sex` and any trait columns of a genotype file, without reading genotypes."""
    samples = format_module(path).read_samples(path)
    check_size(path, len(samples), "samples", MAX_SAMPLES)
    repeated = samples[samples.duplicated(["fid", "iid"])]
    if len(repeated):
        raise InputError(f"{path}: the sample {sample_keys(repeated)[0]!r} occurs more than once")
    return samples


def sample_keys(samples: pd.DataFrame) -> pd.Index:
    """One key per sample, from both ids."""
    return pd.Index(samples["fid"] + " " + samples["iid"])


def match_files(samples: pd.DataFrame, first: pd.DataFrame, file: Path) -> NDArray[np.intp]:
    """For each sample of the `first` genotype file, its place among those of `file`, or -1."""
    places = sample_keys(samples).get_indexer(sample_keys(first))
    if (places < 0).all():
        raise InputError(
            f"{file}: no samples in common with the first genotype file. FID and IID are like "
            f"{sample_keys(samples)[0]!r} here, and like {sample_keys(first)[0]!r} there."
        )
    return places


def _open(file: Path) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """The packed rows, variants and samples of one file."""
    module = format_module(file)
    if module not in (plink, stored):
        # A mapped file stays readable after its name is gone.
        with tempfile.TemporaryDirectory(prefix="genesieve-") as folder:
            convert_genotypes(file, folder)
            return _open(Path(folder))
    samples, variants = read_samples(file), module.read_variants(file)
    bed = file / stored.BED if module is stored else file
    return plink.map_bed(bed, n_variants=len(variants), n_samples=len(samples)), variants, samples


def _reorder(
    rows: np.ndarray, samples: pd.DataFrame, *, wanted: pd.DataFrame, file: Path
) -> np.ndarray:
    """`rows` for the `wanted` samples, in a temporary file if they differ from `samples`."""
    if samples[["fid", "iid"]].equals(wanted[["fid", "iid"]]):
        return rows
    source = match_files(samples, wanted, file)
    part = Genotypes(rows, len(samples))
    with tempfile.TemporaryFile(prefix="genesieve-") as copy:
        for snps in spans(len(rows), 1 + REORDERED_AT_ONCE // max(len(samples), len(wanted))):
            dosages = part.dosages(snps, dtype=np.float32)[source]
            dosages[source < 0] = np.nan
            copy.write(Genotypes.from_dosages(dosages).packed().data)
        copy.flush()
        return np.memmap(copy, np.uint8, "r", shape=(len(rows), -(-len(wanted) // 4)))
