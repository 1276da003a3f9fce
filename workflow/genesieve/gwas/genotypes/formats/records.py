"""What every format hands to the converter: samples, and variants with a dosage per sample."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.tables import MISSING, Table

MALE, FEMALE, UNKNOWN_SEX = 1, 2, 0
NO_FAMILY = "0"
MAX_SAMPLES, MAX_VARIANTS = 2_000_000, 50_000_000
GENOTYPES_PER_BLOCK = 2**18  # few enough to stay in the processor's cache
SNP_IDS = ("snp", "rsid", "rs", "marker", "markers", "snp id", "marker id", "variant", "id")
CHROMOSOMES, POSITIONS = ("chrom", "chr", "chromosome"), ("pos", "position", "bp", "mbp")
SEX_CODES = {"1": MALE, "m": MALE, "male": MALE, "2": FEMALE, "f": FEMALE, "female": FEMALE}


class Variant(NamedTuple):
    """One allele of a site: dosages count `effect_allele` against all the site's other alleles."""

    chrom: str
    snp: str
    pos: int
    other_allele: str
    effect_allele: str
    multiallelic: bool


VARIANT_SCHEMA = pa.schema(
    zip(Variant._fields, ("str", "str", "int64", "str", "str", "bool"), strict=True)
)
# Dosages run from 0 to 2, also for haploid calls; a missing one is negative or NaN.
Record = tuple[Variant, NDArray[np.int8 | np.float32]]


class Block(NamedTuple):
    """Some variants, with the fields of `Variant`, and their (variants, samples) dosages."""

    variants: pa.Table
    dosages: NDArray[np.int8 | np.float32]

    @classmethod
    def of(cls, variants: pd.DataFrame, dosages: NDArray[np.int8 | np.float32]) -> "Block":
        """Return the block of the variants in a data frame."""
        return cls(pa.table(dict(variants.items()), VARIANT_SCHEMA), dosages)


def in_blocks(records: Iterator[Record], n_samples: int) -> Iterator[Block]:
    """Yield the records of a reader that gives one at a time, put together."""
    while some := list(islice(records, 1 + GENOTYPES_PER_BLOCK // n_samples)):
        variants, rows = zip(*some, strict=True)
        columns = [list(column) for column in zip(*variants, strict=True)]
        yield Block(pa.table(columns, schema=VARIANT_SCHEMA), np.stack(rows))


def variant_table(variants: pd.DataFrame) -> pd.DataFrame:
    """Return the fields of `Variant`, naming those without an id `chrom:pos:other:effect`."""
    table = variants[list(Variant._fields)].astype({"pos": np.int64})
    unnamed = table[table["snp"].isin([".", ""])]
    parts = unnamed[["pos", "other_allele", "effect_allele"]].astype(str)
    table.loc[unnamed.index, "snp"] = unnamed["chrom"].str.cat(parts, sep=":")
    return table


def text_variants(table: Table, *, snp: int, chrom: int | None, pos: int | None) -> pd.DataFrame:
    """Return `chrom snp pos` from these columns of a table, with 0 for what is not known."""
    chroms = pd.Series("0", range(len(table))) if chrom is None else table.text(chrom)
    positions = np.zeros(len(table)) if pos is None else np.nan_to_num(table.numbers(pos))
    if (positions % 1).any():  # centimorgans or megabases, whose order must survive
        positions *= 1e6
    return pd.DataFrame(
        {
            "chrom": chroms.map({label: _chromosome(label) for label in chroms.unique()}),
            "snp": table.text(snp),
            "pos": np.rint(positions).astype(np.int64),
        }
    )


def _chromosome(label: str) -> str:
    """pandas writes chromosome 1 as 1.0 if another is missing."""
    return "0" if label.lower() in MISSING else label.removesuffix(".0")


def sample_table(columns: pd.DataFrame) -> pd.DataFrame:
    """Return `fid`, `iid` and `sex`, filling in what a format lacks, then any other columns."""
    table = pd.DataFrame({"fid": NO_FAMILY, "iid": columns["iid"], "sex": ""}, dtype=object)
    table[list(columns)] = columns
    table["sex"] = sex_codes(table["sex"].astype(str))
    return table.reset_index(drop=True)


def sex_codes(labels: pd.Series) -> NDArray[np.int8]:
    """PLINK's codes for labels such as `1`, `F` or `male`."""
    return labels.str.lower().map(SEX_CODES).fillna(UNKNOWN_SEX).to_numpy(np.int8)


def check_size(path: Path, count: int, unit: str, limit: int) -> None:
    if count > limit:
        raise InputError(f"{path}: more than the limit of {limit:,} {unit}")


def check_variants(path: Path, count: int) -> None:
    if not count:
        raise InputError(f"{path}: holds no variants, or none that passed its FILTER")


def existing(path: Path) -> Path:
    """Return `path`, or say that it is not there."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return path


@contextmanager
def stored_file(path: str | Path) -> Iterator[None]:
    """Turn a failure to read one of genesieve's own files into an `InputError` that names it."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = "is damaged or cut short" if Path(path).exists() else "is missing"
        raise InputError(
            f"{path}: the file {cause}. Delete what is left, and run again."
        ) from error


def read_fields(path: Path, *, skip_lines: int = 0) -> pd.DataFrame:
    """Read a whitespace-separated companion file (.fam, .bim, .psam, .sample) as text."""
    try:
        fields = pd.read_csv(
            existing(path),
            sep=r"\s+",
            header=None,
            skiprows=skip_lines,
            dtype=str,
            na_filter=False,
            quoting=csv.QUOTE_NONE,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {str(error).strip()}") from error
    short = np.flatnonzero(fields.iloc[:, -1] == "")
    if short.size:
        raise InputError(
            f"{path}, row {short[0] + 1 + skip_lines}: fewer than {fields.shape[1]} fields"
        )
    return fields
