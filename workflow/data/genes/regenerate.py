"""Rebuild the package's table of human genes; README.md beside that table says how."""

import argparse
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

TABLE = Path(__file__).parents[2] / "genesieve/genes/data/human.tsv.gz"

# Enhancers and mapped traits have Entrez ids too, and some share a gene's symbol.
GENES = """
    SELECT _id, gene_id AS id, symbol, gene_name AS name, gene_type AS type,
        (SELECT COUNT(DISTINCT pubmed_id) FROM pubmed WHERE pubmed._id = genes._id) AS papers,
        _id IN (SELECT _id FROM chromosomes WHERE chromosome = 'MT') AS is_mitochondrial
    FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type NOT IN ('biological-region', 'unknown') OR _id IN (SELECT _id FROM ensembl)
    ORDER BY CAST(gene_id AS INTEGER)
"""
LISTS = {
    "aliases": "SELECT _id, alias_symbol FROM alias",
    # Ensembl's own links, which are looser, only for the ids on which NCBI is silent.
    "ensembl_genes": """
        SELECT _id, ensembl_id FROM ncbi2ensembl UNION SELECT _id, ensembl_id FROM ensembl
        WHERE ensembl_id NOT IN (SELECT ensembl_id FROM ncbi2ensembl)
    """,
    "ensembl_proteins": "SELECT _id, prot_id FROM ensembl_prot",
    "uniprot": "SELECT _id, uniprot_id FROM uniprot",
}


def mitochondrial_symbol(symbol: str) -> str:
    """Return HGNC's symbol for NCBI's, whose COX2 is what most papers call PTGS2."""
    return "MT-" + re.sub("^TRN", "T", symbol).replace("COX", "CO").replace("CYTB", "CYB")


def read_genes(database: Path) -> pd.DataFrame:
    """Return one row a gene, with its further names listed between bars."""
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        genes = pd.read_sql(GENES, connection, index_col="_id")
        renamed = genes.pop("is_mitochondrial") == 1
        genes.loc[renamed, "symbol"] = genes.loc[renamed, "symbol"].map(mitochondrial_symbol)
        for column, query in LISTS.items():
            names: dict[int, set[str]] = {key: set() for key in genes.index}
            for key, name in connection.execute(query):
                names.get(key, set()).add(name)
            genes[column] = [
                "|".join(sorted(names[key] - {symbol})) for key, symbol in genes["symbol"].items()
            ]
    return genes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="org.Hs.eg.sqlite")
    genes = read_genes(parser.parse_args().database)
    genes.to_csv(TABLE, sep="\t", index=False, compression={"method": "gzip", "mtime": 0})


if __name__ == "__main__":
    main()
