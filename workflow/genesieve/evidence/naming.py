"""Give each study's genes the names by which they are joined: symbols, or else their own ids."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from genesieve.errors import InputError
from genesieve.genes.names import GeneNames, human_symbols


def name_genes(
    tables: Mapping[str, pd.DataFrame], aliases: GeneNames | None
) -> dict[str, pd.DataFrame]:
    """Return the studies' tables, each with a `name` column.

    A gene's symbol comes from `aliases`, or its own study, or another study that has the same id.
    Human symbols are brought up to date.
    """
    own = {study: _with_symbols(table, aliases) for study, table in tables.items()}
    pairs = pd.concat([table[["bare_id", "symbol"]] for table in own.values()]).drop_duplicates()
    # A plain number may be a row's number in one study and a gene's id in another.
    pairs = pairs[(pairs["symbol"] != "") & ~pairs["bare_id"].str.isdecimal()]
    pooled = pairs.drop_duplicates("bare_id", keep=False).set_index("bare_id")["symbol"]
    named = {}
    for study, table in own.items():
        symbols = table["symbol"].where(table["symbol"] != "", table["bare_id"].map(pooled))
        named[study] = table.assign(
            name=symbols.fillna(table["bare_id"]), symbol=symbols.fillna("")
        ).drop(columns="bare_id")
    return named


def check_one_species(tables: Mapping[str, pd.DataFrame]) -> None:
    """Refuse studies that have no gene in common, or whose symbols are those of two species."""
    names = {study: set(table["name"]) - {""} for study, table in tables.items() if len(table)}
    for a, b in combinations(names, 2):
        alike = {name.upper() for name in names[a]} & {name.upper() for name in names[b]}
        if len(alike) > 2 * len(names[a] & names[b]):
            raise InputError(
                f"{a} and {b} write their genes in different letter case, as mouse and human do. "
                "For two species, set `orthologs`; for one, set `aliases`"
            )
    if len(names) > 1 and not any(names[a] & names[b] for a, b in combinations(names, 2)):
        examples = "; ".join(
            f"{study} has {min(own, default='')!r}" for study, own in names.items()
        )
        raise InputError(
            f"the studies have no gene in common ({examples}). For ids of different kinds, set "
            "`aliases`; for different species, set `orthologs`"
        )


def _with_symbols(table: pd.DataFrame, aliases: GeneNames | None) -> pd.DataFrame:
    bare = table["gene"].str.replace(r"^(ENS[A-Z]*\d{11})\.\d+$", r"\1", regex=True)
    symbols = table["symbol"].copy()
    by_species = table.groupby("species") if "species" in table else [("", table)]
    for _, rows in by_species:
        best = rows["symbol"].where(rows["symbol"] != "", rows["gene"])
        found = aliases.symbols(list(best)) if aliases else human_symbols(list(best))
        symbols[rows.index] = [new or old for new, old in zip(found, rows["symbol"], strict=True)]
    return table.assign(symbol=symbols, bare_id=bare)
