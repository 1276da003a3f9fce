"""What linked variants say together: which share papers, and which genes have any."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genesieve.genes.names import human_symbols
from genesieve.literature.linking.keys import ANY_PARTNER
from genesieve.literature.pmi.cooccurrence import count_pairs, pair_table

MAX_VARIANTS_PER_GENE = 1000
"""The most cited ones. A screen of every residue would give millions of pairs from one paper."""


def linked_pmi(sightings: pd.DataFrame, genes: Sequence[str] | None) -> tuple[pd.DataFrame, int]:
    """Return the PMI of each pair of a gene's variants that share a paper, over the gene's papers.

    `sightings` has a row for each `gene`, `variant` and paper's `number`. Also returns how many
    variants were over the limit.
    """
    seen = sightings[sightings["gene"].isin(genes) if genes else sightings["gene"] != ""]
    variants = seen.groupby(["gene", "variant"]).size().reset_index(name="n")
    variants["n_documents"] = variants["gene"].map(seen.groupby("gene")["number"].nunique())
    ranks = variants.groupby("gene")["n"].rank(method="first", ascending=False)
    counted = seen.merge(variants[ranks <= MAX_VARIANTS_PER_GENE].reset_index(names="row"))
    # A paper is a document of its own for each gene, so that no pair spans two genes.
    documents = counted.groupby(["gene", "number"]).ngroup().to_numpy()
    counts = (
        count_pairs(documents, counted["row"].to_numpy()) if len(counted) else np.empty((0, 3), int)
    )
    first, second, together = counts[counts[:, 0] != counts[:, 1]].T
    a, b = (variants.loc[side].reset_index(drop=True) for side in (first, second))
    pairs = pair_table(a, b, together).sort_values(
        ["n_ab", "gene", "variant_a", "variant_b"], ascending=[False, True, True, True]
    )
    return pairs, int((ranks > MAX_VARIANTS_PER_GENE).sum())


def gene_evidence(sightings: pd.DataFrame, measured: Sequence[str]) -> pd.DataFrame:
    """Return a row for each `measured` gene, with its linked `variants` and their `papers`.

    A fusion counts for both its genes.
    """
    seen = sightings.assign(partner=sightings["gene"].str.split("::")).explode("partner")
    counts = pd.DataFrame(
        {
            "variants": seen.drop_duplicates(["partner", "gene", "variant"])[
                "partner"
            ].value_counts(),
            "papers": seen.groupby("partner")["number"].nunique(),
        }
    )
    partners = {part for gene in (*measured, *counts.index) for part in gene.split("::")}
    counts = counts.reindex(sorted(partners - set(ANY_PARTNER)), fill_value=0)
    genes = counts.sort_values(["papers", "variants"], ascending=False, kind="stable")
    genes = genes.rename_axis("gene").reset_index()
    genes.insert(1, "symbol", human_symbols(genes["gene"]))
    genes.insert(2, "supported", genes["variants"] > 0)
    return genes
