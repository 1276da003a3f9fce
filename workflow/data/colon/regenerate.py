"""Rebuild the tables in this folder from their origins; README.md says where to get those."""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

from genesieve.expression.paper.public import colon_accessions
from genesieve.results import write_table


def symbols_of(accessions: list[str], database: Path) -> pd.DataFrame:
    """Look up the accessions that belong to exactly one gene."""
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        query = "SELECT DISTINCT accession, symbol FROM accessions JOIN gene_info USING (_id)"
        known = pd.read_sql(query, connection)
    known = known[known["accession"].isin(accessions)]
    return known.drop_duplicates("accession", keep=False).sort_values("accession")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("colon", type=Path, help="plsgenomics' Colon.rda")
    parser.add_argument("database", type=Path, help="org.Hs.eg.sqlite")
    parser.add_argument("accessions", type=Path, help="the download colon/accessions.csv")
    arguments, folder = parser.parse_args(), Path(__file__).parent

    colon = rdata.read_rda(arguments.colon, default_encoding="utf-8")["Colon"]
    values = colon["X"].to_numpy().T
    genes = pd.Index([f"g{row + 1:04}" for row in range(len(values))], name="gene")
    samples = [f"s{column + 1:02}" for column in range(values.shape[1])]
    tables = {
        "matrix": pd.DataFrame(values, genes, samples).reset_index(),
        "samples": pd.DataFrame(
            {"sample": samples, "group": np.where(colon["Y"] == 1, "normal", "tumour")}
        ),
        "annotation": pd.DataFrame({"gene": genes, "probe": np.char.strip(colon["gene.names"])}),
        "symbols": symbols_of(
            colon_accessions(arguments.accessions, len(genes)), arguments.database
        ),
    }
    for name, table in tables.items():
        write_table(table, folder / f"{name}.tsv", digits=12)


if __name__ == "__main__":
    main()
