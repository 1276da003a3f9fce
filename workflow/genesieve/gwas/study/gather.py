"""Put the tables of a study's separate jobs together."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from genesieve.gwas.study.annotation import Annotation
from genesieve.gwas.study.saved import read_saved
from genesieve.results import read_summary


def gather_loci(
    selected: pd.DataFrame, regions: pd.DataFrame, sets: pd.DataFrame, tests: pd.DataFrame
) -> pd.DataFrame:
    """Return the SNPs around each of one trait's selected SNPs, and those of its credible set.

    Each has its own test, its `r2` with the selected SNP, and a `pip` if it is in the set.
    """
    keys = ["trait", "set", "row"]
    leads = selected[keys].rename(columns={"row": "selected_row"})
    near = leads.merge(regions.drop_duplicates(["selected_row", "row"]))[[*keys, "r2"]]
    members = selected[["trait", "set"]].merge(sets[[*keys, "pip"]])
    loci = near.merge(members, "outer", keys).astype({"row": int})
    return loci.merge(tests[["row", "snp", "chrom", "pos", "neg_log10_p"]])


def gather_traits(
    tables: Mapping[str, Sequence[str]],
    marginal: Mapping[str, str],
    genes: str | None,
    autosomes: int | None,
) -> dict[str, pd.DataFrame]:
    """Return the study's tables by name, from the fits' `tables` and each trait's tests."""
    selected, sets, proxies, regions = (
        _stack(map(read_saved, tables[name]))
        for name in ("selected", "credible_sets", "proxies", "regions")
    )
    selected["marginal_neg_log10_p"] = np.nan
    loci, places = [], pd.DataFrame(columns=["row", "chrom", "pos"])
    for trait, path in marginal.items():
        tests, own = read_saved(path), selected[selected["trait"] == trait]
        heights = tests.set_index("row")["neg_log10_p"]
        selected.loc[own.index, "marginal_neg_log10_p"] = own["row"].map(heights).astype(float)
        loci.append(gather_loci(own, regions, sets, tests))
        places = _stack([places, tests[places.columns]]).drop_duplicates("row")
    annotation = Annotation(genes, places["chrom"], autosomes=autosomes)
    sets = sets.join(annotation.nearest(sets))
    proxies = proxies.drop_duplicates(["snp", "effect_allele", "proxy"])
    return {
        "selected": selected.join(annotation.nearest(selected)),
        "credible_sets": sets,
        "proxies": selected[["trait", "snp", "effect_allele"]].merge(proxies),
        "loci": _stack(loci),
        "locus_genes": annotation.in_regions(_stack(loci)),
        "gene_evidence": annotation.evidence(places, sets),
    }


def gather_summaries(sections: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Join summaries, given as (prefix of its items, path)."""
    prefixes = [prefix for prefix, _ in sections]
    return {
        f"{prefix}: {item}" if prefix else item: value
        for prefix, path in sorted(sections, key=lambda section: prefixes.index(section[0]))
        for item, value in read_summary(path).items()
    }


def _stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    # The columns of an empty table have no types, and would take the others' away.
    tables = list(frames)
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
