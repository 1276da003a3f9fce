"""A table of genotypes as numbers, with the samples or the SNPs in its rows."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import (
    CHROMOSOMES,
    GENOTYPES_PER_BLOCK,
    POSITIONS,
    SNP_IDS,
    Block,
    text_variants,
)
from genesieve.tables import Table
from genesieve.threads import spans

COUNTED, OTHER = "B", "A"  # for alleles that the table does not name
_ABOUT_SNPS = (*SNP_IDS, *CHROMOSOMES, *POSITIONS, "cm", "(c)m", "counted", "ref", "alt", "alleles")
_ABOUT_SAMPLES = ("fid", "iid", "sid", "pat", "mat", "sex", "phenotype")
_WITH_ALLELES = r"^(.+)_([^_(]+)(?:\(/(.+)\))?$"  # as `plink2 --export A` names a SNP
PLINK_MISSING = -9


def sample_columns(table: Table) -> pd.DataFrame:
    """Return the samples' ids, and the sex and trait of a .raw file."""
    if len(set(table.names)) < len(table.names) / 2:  # genotypes repeat, unlike names
        raise InputError(f"{table.path}: a numeric matrix needs a header, to name SNPs or samples")
    if _has_snps_in_rows(table):
        return pd.DataFrame({"iid": table.names[_n_fixed(table) :]})
    names = {"fid": "fid", "sex": "sex", "phenotype": "PHENO1"}
    others = {names[key]: table.text(key) for key in names if table.find(key) is not None}
    if not _n_fixed(table):
        return pd.DataFrame({"iid": range(1, len(table) + 1)}).astype(str)
    return pd.DataFrame({"iid": table.text("iid", 0), **others})


def blocks(table: Table, counts: Counter[str]) -> Iterator[Block]:
    """Yield the numbers as copies from 0 to 2."""
    columns = range(_n_fixed(table), len(table.names))
    if not columns:
        raise InputError(f"{table.path}: no column holds genotypes")
    values = np.empty((len(table), len(columns)), np.float32, order="F")
    for some in spans(len(columns), 1 + 16 * GENOTYPES_PER_BLOCK // len(table)):
        values[:, some] = table.matrix(columns[some])
    _to_copies(values, table, columns.start)
    if _has_snps_in_rows(table):
        variants = _variants_in_rows(table)
    else:
        variants, values = _variants_in_header(table, columns.start), values.T
    for rows in spans(len(values), 1 + GENOTYPES_PER_BLOCK // values.shape[1]):
        yield Block.of(variants.iloc[rows], np.ascontiguousarray(values[rows]))


def _has_snps_in_rows(table: Table) -> bool:
    named_like_snps = table.find(*(name for name in SNP_IDS if name != "id")) == 0
    return named_like_snps or table.find(*CHROMOSOMES) is not None


def _n_fixed(table: Table) -> int:
    """The number of columns before the genotypes."""
    names = _ABOUT_SNPS if _has_snps_in_rows(table) else _ABOUT_SAMPLES
    described = set(map(table.find, names))
    if not (table.holds_numbers(0) and pc.count_distinct(table.cells(0)).as_py() < len(table) / 2):
        described.add(0)  # ids, unlike genotypes, do not repeat
    return next(column for column in range(len(names) + 2) if column not in described)


def _to_copies(values: NDArray[np.float32], table: Table, first_column: int) -> None:
    """Turn -1/0/1, and 0/1 for absent and present, into 0 to 2. Beside a 2, -1 means missing."""
    values[values == PLINK_MISSING] = np.nan
    lowest, highest = (extreme.reduce(values, None, initial=0) for extreme in (np.fmin, np.fmax))
    if highest > 1:
        values[values == -1] = np.nan
    elif lowest < 0:
        values += 1
    elif table.find("counted", "pat") is None:  # PLINK always counts copies
        values *= 2
    if len(wrong := np.argwhere((values < 0) | (values > 2))):
        row, column = wrong[0, 0], first_column + wrong[0, 1]
        raise InputError(
            f"{table.place(row, column)}: {table.text(column)[row]!r} is no genotype. Write them "
            "from 0 to 2, from -1 to 1 or from 0 to 1, and NA where one is missing."
        )


def _variants_in_rows(table: Table) -> pd.DataFrame:
    snp = table.position(*SNP_IDS, 0)
    variants = text_variants(
        table, snp=snp, chrom=table.find(*CHROMOSOMES), pos=table.find(*POSITIONS)
    )
    for counted, other in (("counted", "alt"), ("alt", "ref")):
        if None not in (table.find(counted), table.find(other)):
            alleles = {"other_allele": table.text(other), "effect_allele": table.text(counted)}
            return variants.assign(**alleles, multiallelic=False)
    return variants.assign(other_allele=OTHER, effect_allele=COUNTED, multiallelic=False)


def _variants_in_header(table: Table, first_column: int) -> pd.DataFrame:
    names = pd.Series(table.names[first_column:])
    variants = pd.DataFrame({"chrom": "0", "snp": names, "pos": 0})
    parts = names.str.extract(_WITH_ALLELES)
    if table.find("pat") is None or parts[0].isna().any():
        return variants.assign(other_allele=OTHER, effect_allele=COUNTED, multiallelic=False)
    # As at a multiallelic site, an allele without a name cannot become the effect allele.
    alleles = {"other_allele": parts[2].fillna("."), "effect_allele": parts[1]}
    return variants.assign(snp=parts[0], **alleles, multiallelic=parts[2].isna())
