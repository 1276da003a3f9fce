"""Read CIViC's clinical evidence summaries, of any release."""

import pandas as pd

from genesieve.literature.inputs.papers import Papers, keep_labelled, unique_ids
from genesieve.tables import Table, read_table
from genesieve.tables.files import FilePath

# Complex profiles join variants with AND, OR and NOT; a few names do so in lower case.
_SEVERAL_VARIANTS = r"(?:^|[\s(])(?:AND|and|OR|NOT)\s"


def read_civic(path: FilePath) -> Papers:
    """Return reviewed, supporting evidence on single variants, grouped by cited paper.

    The class is the significance. Evidence that "Does Not Support" it means the opposite.
    """
    table = read_table(path)
    genes, variations = _genes_and_variations(table)
    ids = unique_ids(table, ("evidence_id",))
    rows = pd.DataFrame(
        {
            "id": ids,
            "gene": genes,
            "variation": variations,
            "class": table.text("significance", "clinical_significance"),
            "group": _cited_papers(table, ids),
        }
    )
    status = _optional(table, "evidence_status").str.lower()
    faults = {
        "rejected": status == "rejected",
        "not_reviewed": status == "submitted",
        "not_supporting": table.text("evidence_direction").str.lower() != "supports",
        "several_variants": (genes + " " + variations).str.contains(_SEVERAL_VARIANTS)
        | (genes == "")
        | (variations == ""),
    }
    left_out = {}
    for reason, faulty in faults.items():
        left_out[reason] = int(faulty[rows.index].sum())
        rows = rows[~faulty[rows.index]]

    texts = zip(rows["id"], table.text("evidence_statement")[rows.index], strict=True)
    return keep_labelled(Papers(rows, texts, table.path, left_out), table.path)


def _genes_and_variations(table: Table) -> tuple[pd.Series, pd.Series]:
    if table.find("molecular_profile") is None:  # releases before 2023
        return table.text("gene"), table.text("variant")
    parts = table.text("molecular_profile").str.partition(" ")
    return parts[0], parts[2].str.strip()


def _cited_papers(table: Table, ids: pd.Series) -> pd.Series:
    citations = table.text("citation_id", "pubmed_id")
    sources = _optional(table, "source_type").replace("", "PubMed")
    return (sources + " " + citations).where(citations != "", "evidence " + ids)


def _optional(table: Table, name: str) -> pd.Series:
    return pd.Series([""] * len(table)) if table.find(name) is None else table.text(name)
