"""BGEN 1.1 to 1.3 files, read with the bgen package."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from bgen import BgenReader
from bgen.reader import BgenVar
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import (
    Block,
    Record,
    Variant,
    existing,
    in_blocks,
    read_fields,
    sample_table,
)


def read_samples(path: Path) -> pd.DataFrame:
    """Samples of the .sample file of the same name if there is one, else of the BGEN's header."""
    with _open(path) as reader:
        n_samples, named = reader.header.nsamples, reader.header.has_sample_ids
        names = list(reader.samples)
    sample_file = path.with_suffix(".sample")
    if not sample_file.is_file():
        if not named:
            raise InputError(f"{path}: does not name its samples, and {sample_file} is missing")
        return sample_table(pd.DataFrame({"iid": names}))
    fields = read_fields(sample_file)
    columns = ["sex" if name.lower() == "sex" else name for name in fields.iloc[0]]
    ids = ["fid", "iid"] if columns[1:2] in (["ID_2"], ["id_2"]) else ["iid"]
    fields.columns = ids + columns[len(ids) :]
    rows = fields.iloc[2:]  # the second line gives the columns' types
    if len(rows) != n_samples:
        raise InputError(f"{sample_file}: {len(rows):,} samples, but {path} has {n_samples:,}")
    discrete = fields.columns[fields.iloc[1] == "D"].difference(["sex", *ids])
    samples = sample_table(rows).astype(dict.fromkeys(discrete, "category"))
    if named:
        _check_order(samples, pd.Index(names), path)
    return samples


def _check_order(samples: pd.DataFrame, names: pd.Index, path: Path) -> None:
    """A .sample may rename the samples, but its rows stand for the BGEN's by position alone."""
    spellings = [samples["iid"], samples["fid"] + "_" + samples["iid"], samples["fid"]]
    if any((ids == names).all() for ids in spellings):
        return
    for ids in spellings:
        if ids.is_unique and ids.isin(names).all():
            row = np.flatnonzero(ids != names)[0]
            raise InputError(
                f"{path.with_suffix('.sample')}: its samples are in another order than those of "
                f"{path}. Sample {row + 1} is {ids[row]!r} here, and {names[row]!r} there."
            )


def read_blocks(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Block]:
    """Yield the expected dosages of each allele after the first."""
    return in_blocks(_records(path, counts), n_samples)


def _records(path: Path, counts: Counter[str]) -> Iterator[Record]:
    n_read = 0
    with _open(path) as reader:
        try:
            for site in reader:
                first, *alts = site.alleles
                counts["multiallelic_sites_split"] += len(alts) > 1
                name = site.rsid if site.rsid not in ("", ".") else site.varid
                for alt, dosages in zip(alts, _dosages(site), strict=True):
                    yield Variant(site.chrom, name, site.pos, first, alt, len(alts) > 1), dosages
                n_read += 1
        except (ValueError, RuntimeError, IndexError) as error:
            raise InputError(f"{path}, site {n_read + 1}: {error}") from error
        if n_read != reader.header.nvariants:
            raise InputError(f"{path}: ends after {n_read:,} of {reader.header.nvariants:,} sites")


def _dosages(site: BgenVar) -> NDArray[np.float32]:
    """Dosages as (alleles after the first, samples)."""
    ploidy, n_alleles = site.ploidy, len(site.alleles)
    if n_alleles == 2 and not site.is_phased and (ploidy == 2).all():
        return site.alt_dosage[None]
    if (ploidy > 2).any():
        raise ValueError("has polyploid samples; give such genotypes as a VCF or a numeric matrix")
    probabilities = site.probabilities
    dosages = np.full((len(ploidy), n_alleles), np.nan, np.float32)
    for copies in {1, 2} & set(np.unique(ploidy)):
        outcomes = _outcomes(n_alleles, copies=copies, phased=site.is_phased)
        dosages[ploidy == copies] = probabilities[ploidy == copies, : len(outcomes)] @ outcomes
    return dosages.T[1:]


def _outcomes(n_alleles: int, *, copies: int, phased: bool) -> NDArray[np.float64]:
    """The dosage of each allele under each stored probability, in BGEN's order."""
    allele = np.eye(n_alleles)
    if copies == 1:
        return 2 * allele
    if phased:
        return np.vstack([allele, allele])
    later, earlier = np.tril_indices(n_alleles)
    return allele[earlier] + allele[later]


def _open(path: Path) -> BgenReader:
    name = str(existing(path))
    try:
        return BgenReader(name, delay_parsing=True)
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{path}: not a BGEN file: {error}") from error
