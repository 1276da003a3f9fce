"""Put the tables of a study's separate jobs together."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from genesieve.results import read_result, read_summary

TEXT_COLUMNS = (
    *("trait", "snp", "chrom", "effect_allele", "other_allele", "proxy", "proxy_allele"),
    *("fid", "iid"),
)


def read_saved(path: str) -> pd.DataFrame:
    """A saved GWAS table, with its ids as text."""
    return read_result(path, text=TEXT_COLUMNS)


def gather_selected(paths: Iterable[str], marginal: Mapping[str, str]) -> pd.DataFrame:
    """All selected SNPs, each with the p-value that it has alone; `marginal` is by trait."""
    selected = _stack(map(read_saved, paths))
    selected["marginal_neg_log10_p"] = np.nan
    for trait, rows in selected.groupby("trait")["row"]:
        tests = read_saved(marginal[trait]).set_index("row")
        selected.loc[rows.index, "marginal_neg_log10_p"] = rows.map(tests["neg_log10_p"])
    return selected


def gather_proxies(paths: Iterable[str], selected: pd.DataFrame) -> pd.DataFrame:
    """The proxies of each trait's SNPs."""
    proxies = _stack(map(read_saved, paths)).drop_duplicates(["snp", "effect_allele", "proxy"])
    return selected[["trait", "snp", "effect_allele"]].merge(proxies)


def gather_summaries(sections: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Join summaries, given as (prefix of its items, path)."""
    prefixes = [prefix for prefix, _ in sections]
    return {
        f"{prefix}: {item}" if prefix else item: value
        for prefix, path in sorted(sections, key=lambda section: prefixes.index(section[0]))
        for item, value in read_summary(path).items()
    }


def compare_with_truth(selected: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Every SNP that is causal or selected, with both effects for the truth's allele."""
    table = truth.merge(selected, "outer", "snp", suffixes=("", "_selected"))
    allele = table["effect_allele"].fillna(table["effect_allele_selected"])
    beta = table["beta"].where(allele == table["effect_allele_selected"], -table["beta"])
    table = table[["snp"]].assign(effect_allele=allele, true_beta=table["true_beta"], beta=beta)
    table = table.fillna({"true_beta": 0.0, "beta": 0.0})
    return table.sort_values("true_beta", key=abs, ascending=False, kind="stable")


def _stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    # The columns of an empty table have no types, and would take the others' away.
    tables = list(frames)
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
