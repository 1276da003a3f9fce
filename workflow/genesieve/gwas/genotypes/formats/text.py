"""Genotypes in a table, which its header shows to be HapMap or a numeric matrix; and SNP maps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from types import ModuleType

import pandas as pd

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats import hapmap, numeric
from genesieve.gwas.genotypes.formats.records import (
    CHROMOSOMES,
    POSITIONS,
    SNP_IDS,
    Block,
    existing,
    sample_table,
    text_variants,
)
from genesieve.tables import Table, open_text, read_table

MAX_COLUMNS = 500_000


def read_samples(path: Path) -> pd.DataFrame:
    """Return the samples that the header or the first column names."""
    layout, table = _open(path)
    return sample_table(layout.sample_columns(table))


def read_blocks(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Block]:
    """Yield the copies of each counted allele."""
    layout, table = _open(path)
    yield from layout.blocks(table, counts)
    _read.cache_clear()


def read_map(path: str) -> pd.DataFrame:
    """Return `chrom` and `pos` by SNP id, from a table with such columns."""
    table = read_table(path).without_row_numbers()
    snp, chrom, pos = (table.position(*names) for names in ((*SNP_IDS, 0), CHROMOSOMES, POSITIONS))
    places = text_variants(table, snp=snp, chrom=chrom, pos=pos).drop_duplicates()
    for row in places.index[places["snp"].duplicated()]:
        raise InputError(f"{table.place(row)}: a second place for {places['snp'][row]!r}")
    return places.set_index("snp")


def placed(blocks: Iterable[Block], map_path: str, counts: Counter[str]) -> Iterator[Block]:
    """Yield the blocks with their variants where the map has them."""
    places, n_found = read_map(map_path), 0
    for variants, dosages in blocks:
        frame = variants.to_pandas()
        rows = places.index.get_indexer(frame["snp"])
        for name, values in places.items():
            frame[name] = frame[name].mask(rows >= 0, values.to_numpy()[rows])
        n_found += (rows >= 0).sum()
        counts["snps_not_in_map"] += int((rows < 0).sum())
        yield Block.of(frame, dosages)
    if not n_found:
        raise InputError(
            f"{map_path}: names none of the SNPs. Ids are like {places.index[0]!r} here, and like "
            f"{frame['snp'].iloc[0]!r} in the genotypes."
        )


def _open(path: Path) -> tuple[ModuleType, Table]:
    status = existing(path).stat()
    table = _read(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    return hapmap if hapmap.is_hapmap(table) else numeric, table


@lru_cache(maxsize=1)
def _read(path: Path, version: tuple[int, ...]) -> Table:
    """Kept from reading the samples to reading the genotypes, since each needs the whole file."""
    with open_text(path) as text:
        header = text.readline(64 * MAX_COLUMNS)
    if max(map(header.count, "\t,; ")) > MAX_COLUMNS:
        raise InputError(f"{path}: over {MAX_COLUMNS:,} columns; put the SNPs in rows, or split it")
    table = read_table(path)
    has_ids_next = table.has_row_numbers() and not table.holds_numbers(1)
    is_id_next = table.find("iid", "taxa", *SNP_IDS) == 1
    return table.without_row_numbers() if has_ids_next or is_id_next else table
