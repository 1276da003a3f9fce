"""HapMap text, as TASSEL and GAPIT write it: a row for each SNP, and calls such as AG or R."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import GENOTYPES_PER_BLOCK, Block, text_variants
from genesieve.tables import Table
from genesieve.threads import spans

N_FIXED = 11  # columns before the samples
ALLELES = "ACGTBID+-"  # B of a chip's A and B; I, D, + and - of indels
UNKNOWN = len(ALLELES)
_GAP = ALLELES.index("-")
_IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC", "0": "+-"}
_CALLS = {
    **{a + mark + b: a + b for a, mark, b in product(ALLELES + "N", ("", "/", "|"), ALLELES + "N")},
    **{allele: 2 * allele for allele in "ACGT+-"},
    **_IUPAC,
    **dict.fromkeys(["", "N", "N/A", "#N/A", "NAN", "NULL", ".", "./.", "?", "??", "00"], "NN"),
}
_PAIRS = np.array([[(ALLELES + "N").index(a) for a in pair] for pair in _CALLS.values()], np.uint8)


def is_hapmap(table: Table) -> bool:
    """Return whether the header is HapMap's."""
    return table.find("alleles") == 1 and table.find("strand") == 4


def sample_columns(table: Table) -> pd.DataFrame:
    """Return the samples' ids."""
    if len(table.names) <= N_FIXED:
        raise InputError(f"{table.path}: HapMap has {N_FIXED} columns before those of the samples")
    return pd.DataFrame({"iid": table.names[N_FIXED:]})


def blocks(table: Table, counts: Counter[str]) -> Iterator[Block]:
    """Yield the copies of each allele after the first that the column `alleles` lists."""
    codes = np.column_stack([_codes(table, column) for column in range(N_FIXED, len(table.names))])
    listing = pc.utf8_upper(table.cells(1))
    listing = pc.if_else(pc.match_substring_regex(listing, "^N/?A$"), "", listing)
    listed = np.column_stack([pc.find_substring(listing, allele) for allele in ALLELES])
    sites = text_variants(table, snp=0, chrom=2, pos=3)
    names = np.array([*ALLELES, "0"])
    for rows in spans(len(table), 1 + GENOTYPES_PER_BLOCK // codes.shape[1]):
        first, second = _PAIRS[:, 0][codes[rows]], _PAIRS[:, 1][codes[rows]]
        # "--" is a deletion where the site lists one, and otherwise no call.
        unknown = np.where(listed[rows, _GAP] < 0, _GAP, UNKNOWN).astype(np.uint8)[:, None]
        missing = np.maximum(first, second) >= unknown
        first[missing] = second[missing] = UNKNOWN
        order = _alleles_in_order(first, second, listed[rows])
        site, rank = np.nonzero((order[:, 1:] != UNKNOWN) | (np.arange(UNKNOWN - 1) == 0))
        counted, is_split = order[site, rank + 1], order[:, 2] != UNKNOWN
        counts["multiallelic_sites_split"] += int(is_split.sum())
        copies = np.add(
            *(side[site] == counted[:, None] for side in (first, second)), dtype=np.int8
        )
        copies[missing[site]] = -1
        alleles = {"other_allele": names[order[site, 0]], "effect_allele": names[counted]}
        variants = sites.iloc[rows.start + site].assign(**alleles, multiallelic=is_split[site])
        yield Block.of(variants, copies)


def _codes(table: Table, column: int) -> NDArray[np.uint16]:
    """Each cell's place in `_CALLS`."""
    cells = table.columns[column].combine_chunks().dictionary_encode()
    spelt = pc.utf8_upper(pc.utf8_trim_whitespace(cells.dictionary))
    codes = pc.index_in(spelt, pa.array(_CALLS)).take(cells.indices)
    if codes.null_count:
        row = pc.index(pc.is_null(codes), True).as_py()
        cell = table.columns[column][row].as_py()[:40]
        raise InputError(f"{table.place(row, column)}: {cell!r} is no call such as AG, R or NN")
    return codes.to_numpy().astype(np.uint16)


def _alleles_in_order(
    first: NDArray[np.uint8], second: NDArray[np.uint8], listed: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """Each site's alleles, padded with `UNKNOWN`: as listed, and unlisted ones commonest first.

    The calls overrule the list, which is often from the other strand.
    """
    copies = np.column_stack(
        [(first == allele).sum(1) + (second == allele).sum(1) for allele in range(UNKNOWN)]
    )
    seen, is_listed = copies > 0, listed >= 0
    trusts_list = (seen.sum(axis=1) < 2) & (is_listed | ~seen).all(axis=1)
    present = seen | (is_listed & trusts_list[:, None])
    order = np.lexsort((-copies, listed, ~is_listed, ~present))
    return np.where(np.take_along_axis(present, order, 1), order, UNKNOWN).astype(np.uint8)
