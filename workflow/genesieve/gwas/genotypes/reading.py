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
from genesieve.gwas.genotypes.dosages import encode
from genesieve.gwas.genotypes.files import Paths, format_of, genotype_files
from genesieve.gwas.genotypes.formats import plink, stored, text
from genesieve.gwas.genotypes.formats.records import (
    MAX_SAMPLES,
    check_size,
    check_variants,
    existing,
)
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.threads import spans

if TYPE_CHECKING:  # spelt out for `genesieve.runs.imports`, so that editing a reader converts again
    from genesieve.gwas.genotypes.formats import bcf, bgen, pgen, vcf  # noqa: F401

REORDERED_AT_ONCE = 2**24  # genotypes


def read_genotypes(path: Paths, *, snp_map: str | os.PathLike[str] | None = None) -> Genotypes:
    """Return the genotypes of a file, or of a folder from `convert_genotypes`.

    A .bed is mapped where it is. Other formats are first converted to a temporary file;
    `convert_genotypes` keeps that work.

    Parameters
    ----------
    path
        A .bed, .pgen, .vcf, .bcf or .bgen file, HapMap text or a numeric matrix. It may be a list,
        or a pattern with `*`, for a cohort with one file per chromosome. The first file decides
        the samples; those that a later file lacks have missing calls there.
    snp_map
        A table of SNP, chromosome and position, for a numeric matrix.

    Returns
    -------
    Genotypes
        Its `snps` has the columns `chrom snp pos other_allele effect_allele multiallelic`, and its
        `samples` has `fid iid sex`. `effect_allele` is counted: column 6 of a .bim, ALT, or the
        second allele of a BGEN or HapMap file.
    """
    files = genotype_files(path)
    if not files:
        raise InputError("No genotype file is given")
    opened = [_open(file, snp_map) for file in files]
    samples = opened[0][2]
    packed = [
        _reorder(rows, own, wanted=samples, file=file)
        for file, (parts, _, own) in zip(files, opened, strict=True)
        for rows in parts
    ]
    snps = pd.concat([variants for _, variants, _ in opened], ignore_index=True)
    return Genotypes(packed, len(samples), snps=snps, samples=samples)


def convert_genotypes(
    path: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    snp_map: str | os.PathLike[str] | None = None,
    rounded: bool = False,
) -> None:
    """Convert one genotype file other than a .bed into `folder`, for `read_genotypes`.

    Calls take 2 bits, and imputed dosages 16 unless they are `rounded` to the nearest call.
    Haploid calls count 0 or 2, and a multiallelic site becomes one variant per ALT allele.
    """
    (file,) = genotype_files(path)
    samples = read_samples(file)
    counts: Counter[str] = Counter()
    blocks = format_module(file).read_blocks(file, len(samples), counts)
    if snp_map:
        blocks = text.placed(blocks, os.fspath(snp_map), counts)
    n_variants = stored.write_stored(
        Path(folder), blocks, samples=samples, counts=counts, rounded=rounded
    )
    check_variants(file, n_variants)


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


def _open(
    file: Path, snp_map: str | os.PathLike[str] | None = None
) -> tuple[list[np.ndarray], pd.DataFrame, pd.DataFrame]:
    """The rows, variants and samples of one file."""
    module = format_module(file)
    if module not in (plink, stored):
        # A mapped file stays readable after its name is gone.
        with tempfile.TemporaryDirectory(prefix="genesieve-") as folder:
            convert_genotypes(file, folder, snp_map=snp_map)
            return _open(Path(folder))
    if snp_map:
        raise InputError(f"{file}: has its own map; snp_map is for a numeric matrix")
    samples, variants = read_samples(file), module.read_variants(file)
    shape = {"n_variants": len(variants), "n_samples": len(samples)}
    parts = stored.map_rows(file, **shape) if module is stored else [plink.map_bed(file, **shape)]
    return parts, variants, samples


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
            stored_kind = (
                encode(dosages.T) if part.has_dosages else Genotypes.from_dosages(dosages).packed()
            )
            copy.write(stored_kind.data)
        copy.flush()
        return np.memmap(copy, rows.dtype, "r").reshape(len(rows), -1)
