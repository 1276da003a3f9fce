"""Read a study's saved tables back."""

from pathlib import Path

import pandas as pd

from genesieve.results import read_result

TEXT_COLUMNS = (
    *("trait", "snp", "chrom", "effect_allele", "other_allele", "proxy", "proxy_allele"),
    *("fid", "iid", "gene", "gene_id", "symbol"),
)


def read_saved(path: str | Path) -> pd.DataFrame:
    """Return a saved GWAS table, with its ids as text."""
    return read_result(path, text=TEXT_COLUMNS)


def compare_with_truth(selected: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Return every causal or selected SNP, with both effects for the truth's allele."""
    table = truth.merge(selected, "outer", "snp", suffixes=("", "_selected"))
    allele = table["effect_allele"].fillna(table["effect_allele_selected"])
    beta = table["beta"].where(allele == table["effect_allele_selected"], -table["beta"])
    table = table[["snp"]].assign(effect_allele=allele, true_beta=table["true_beta"], beta=beta)
    table = table.fillna({"true_beta": 0.0, "beta": 0.0})
    return table.sort_values("true_beta", key=abs, ascending=False, kind="stable")
