"""Prior knowledge about SNPs: groups and weights. With None for `snps`, rows stay the file's."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.records import SNP_IDS
from genesieve.tables import Table, read_table


def read_weights(path: str, snps: pd.Series | None) -> NDArray[np.float64]:
    """The column `weight` for each SNP id; NaN if the file does not list it."""
    table = read_table(path)
    weights = table.numbers("weight")
    if len(wrong := np.flatnonzero(~(weights > 0))):
        raise InputError(f"{table.place(wrong[0], 'weight')}: a weight must be above 0")
    return pd.Series(weights).reindex(_rows(table, snps)).to_numpy()


def frequency_weights(frequencies: NDArray[np.float64], largest: float) -> NDArray[np.float64]:
    """MendelIHT's weights that favour rare alleles: 1 / (2 sqrt(f (1 - f))), up to `largest`."""
    return np.clip(0.5 / np.sqrt(frequencies * (1 - frequencies)), 1, largest)


def read_groups(path: str, snps: pd.Series | None, *, sizes_allowed: bool) -> pd.DataFrame:
    """`group`, and `k` if the file has it, for each SNP id; NaN if the file does not list it."""
    table = read_table(path)
    groups = pd.DataFrame({"group": table.text("group", "gene", "block")})
    if table.find("k") is not None:
        if not sizes_allowed:
            raise InputError(
                f"{path}: sizes in a column k cannot be cross-validated. Set the study's k, "
                "which then applies to the SNPs that this file does not list."
            )
        sizes = groups["k"] = table.numbers("k")
        differs = groups["k"] != groups.groupby("group")["k"].transform("first")
        if len(wrong := np.flatnonzero(differs | (sizes < 0) | (sizes % 1 != 0))):
            raise InputError(
                f"{table.place(wrong[0], 'k')}: k must be one whole number for the whole group"
            )
    return groups[groups["group"] != ""].reindex(_rows(table, snps)).reset_index(drop=True)


def _rows(table: Table, snps: pd.Series | None) -> NDArray[np.intp]:
    ids = pd.Index(table.text(*SNP_IDS))
    if len(repeated := np.flatnonzero(ids.duplicated())):
        raise InputError(f"{table.place(repeated[0])}: a second row for {ids[repeated[0]]!r}")
    if snps is None:
        return np.arange(len(ids))
    rows = ids.get_indexer(snps)
    if (rows < 0).all():
        raise InputError(
            f"{table.path}: names none of the SNPs. Ids are like {ids[0]!r} here, and like "
            f"{snps.iloc[0]!r} in the genotypes."
        )
    return rows
