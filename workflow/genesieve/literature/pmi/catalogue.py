"""List the variants whose pairs get a PMI."""

from collections.abc import Sequence

import pandas as pd

from genesieve.errors import InputError
from genesieve.literature.mentions.names import normalise_variant

MAX_VARIANTS_PER_GENE = 10_000


def list_variants(rows: pd.DataFrame, genes: Sequence[str] | None = None) -> pd.DataFrame:
    """One row per `gene` and `variant` (as first spelt), with its normalised `name` and `class`.

    General mutations such as "Amplification" have an empty name, and take no part in PMI. A
    variant on several rows takes its commonest class, or of equals the first in sorted order.
    """
    if genes is not None:
        if unknown := sorted(set(genes) - set(rows["gene"])):
            raise InputError(f"pmi_genes: no row has the gene {', '.join(map(repr, unknown))}")
        rows = rows[rows["gene"].isin(genes)]
    name_of = {text: normalise_variant(text) or "" for text in rows["variation"].unique()}
    names = rows["variation"].map(name_of)
    rows = rows.assign(name=names, key=names.where(names != "", rows["variation"]))

    rows["variant"] = rows.groupby(["gene", "key"])["variation"].transform("first")
    votes = rows.groupby(["gene", "variant", "name", "class"]).size().reset_index(name="rows")
    votes = votes.sort_values(["gene", "variant", "rows"], ascending=[True, True, False])
    variants = votes.drop_duplicates(["gene", "variant"], ignore_index=True).drop(columns="rows")

    sizes = variants["gene"].value_counts()
    if sizes.iloc[0] > MAX_VARIANTS_PER_GENE:
        raise InputError(
            f"{sizes.index[0]} has {sizes.iloc[0]:,} variants, and the limit for PMI is "
            f"{MAX_VARIANTS_PER_GENE:,} a gene; leave it out of pmi_genes"
        )
    return variants
