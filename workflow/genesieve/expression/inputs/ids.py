"""Find the gene ids in a table, and tell them from other things in their column."""

import pandas as pd

from genesieve.genes.names import human_symbols, read_gene_names

SYMBOL_COLUMNS = ("symbol", "gene symbol", "gene name", "hgnc symbol", "external gene name")
ID_COLUMNS = (
    *("gene", "genes", "gene id", "geneid", "id", "id ref", "probe", "probe id"),
    *("ensembl", "ensembl id", "ensembl gene id", "entrez", "entrez id", "entrezid"),
)

_MONTH = "(?:jan|feb|m[a\u00e4]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = rf"(?i)\d\d?[-. ]+{_MONTH}(?:-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d.*|\d+/\d+/\d{{4}}"


def with_symbols(genes: pd.DataFrame, aliases: str | None) -> pd.DataFrame:
    """Return the genes with a `symbol` for each id that `aliases` or the human table knows.

    Symbols that the study's own files give are kept.
    """
    own = genes.get("symbol", pd.Series("", genes.index))
    if (own != "").all():
        return genes
    find = read_gene_names(aliases).symbols if aliases else human_symbols
    symbols = own.where(own != "", find(genes["gene"]))
    if "symbol" in genes or (symbols == "").all():
        return genes.assign(symbol=symbols) if "symbol" in genes else genes
    return pd.concat([genes.iloc[:, :2], symbols.rename("symbol"), genes.iloc[:, 2:]], axis=1)


def look_like_dates(ids: pd.Series) -> pd.Series:
    """Mark what a spreadsheet makes of symbols such as SEPT2 and MARCH1."""
    return ids.astype("string[pyarrow]").str.fullmatch(f"(?:{_DATE})").astype(bool)
