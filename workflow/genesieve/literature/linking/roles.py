"""What a gene's role in cancer and a variant's kind suggest about its effect."""

import re

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.mentions.names import parse_variant
from genesieve.tables import read_table
from genesieve.tables.files import FilePath

ROLES = {"oncogene": "oncogene", "suppressor": "suppressor|tsg", "driver": "driver"}
CHANGES = ("truncating", "deletion", "fusion", "amplification", "missense", "in-frame", "other")

_CHANGE_OF_KIND = {
    "protein_substitution": "missense",
    **{
        f"protein_{kind}": "truncating"
        for kind in ("nonsense", "frameshift", "splice", "start_loss")
    },
    **{f"protein_{kind}": "in-frame" for kind in ("deletion", "insertion", "duplication", "indel")},
}
_CHANGE_OF_WORDS = {
    "fusion": re.compile(r"fusion|rearrang|::"),
    "truncating": re.compile(r"trunc|splice\Z|splice.site|frame.?shift|nonsense"),
    "in-frame": re.compile(r"exon.*(?:del|ins|skip)|duplication|\bitd|kdd|v[iv]+\Z|[0-9]ins"),
    "deletion": re.compile(r"deletion|loss|null|methylation|silencing|underexpression"),
    "amplification": re.compile(r"amplif|overexpression"),
    "missense": re.compile(r"codon|mutation|\A[a-z][0-9]+x?\Z"),
}
_EFFECT = {"truncating": "loss", "deletion": "loss", "fusion": "gain", "amplification": "gain"}


def read_roles(path: FilePath) -> pd.DataFrame:
    """Return each gene's citations as `oncogene`, `suppressor` and `driver`, by official symbol.

    The file is CancerMine's, or any table of `gene` and `role`, whose rows then count once each.
    """
    table = read_table(path)
    genes = table.text("gene_normalized", "gene", "gene symbol", "hugo symbol", "symbol")
    roles = table.text("role", "role in cancer").str.lower()
    counted = table.find("citation_count", "citations")
    citations = np.ones(len(table)) if counted is None else np.nan_to_num(table.numbers(counted))
    if (citations < 0).any():
        raise InputError(f"{table.place(int(citations.argmin()), counted)}: is negative")
    counts = pd.DataFrame({role: roles.str.contains(it) * citations for role, it in ROLES.items()})
    if not counts[["oncogene", "suppressor"]].any(axis=None):
        raise InputError(f"{path}: no row has the role Oncogene or Tumor_Suppressor")
    return counts.groupby(genes.map({it: lexicon().symbol(it) for it in genes.unique()})).sum()


def change_of(variation: str) -> str:
    """Return which of `CHANGES` a name or a description is."""
    if variant := parse_variant(variation):
        return _CHANGE_OF_KIND.get(variant.kind, "other")
    words = variation.lower()
    return next((it for it, pattern in _CHANGE_OF_WORDS.items() if pattern.search(words)), "other")


def likely_effects(genes: pd.Series, variations: pd.Series, roles: pd.DataFrame) -> pd.Series:
    """Return "gain", "loss" or "" for each variant of a gene, which has its official symbol.

    Truncations and deletions are losses, and fusions and amplifications gains. Other changes to the
    protein are losses if the gene is cited more as a suppressor than as an oncogene, and else
    gains, unless `roles` lacks the gene. This prior reads no paper, and never says neutral.
    """
    changes = variations.map({each: change_of(each) for each in variations.unique()})
    by_role = genes.map(
        (roles["suppressor"] > roles["oncogene"]).map({True: "loss", False: "gain"})
    )
    by_role = by_role.where(changes.isin(["missense", "in-frame"]))
    return (
        changes.map(_EFFECT).astype(object).where(changes.isin(list(_EFFECT)), by_role).fillna("")
    )
