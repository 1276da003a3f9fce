"""A study of papers without labels: settings in, tables out."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from genesieve.literature.index.lookup import (
    count_variants,
    matched_mentions,
    reading_list,
    write_mentions,
)
from genesieve.literature.index.on_spark import PaperIndex
from genesieve.literature.index.tallies import gene_evidence, linked_pmi
from genesieve.literature.inputs.variant_lists import read_variant_list
from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.linking.roles import likely_effects
from genesieve.literature.settings import VariantList

_ONE_DIGIT = re.compile(r"[A-Z][0-9][A-Z*]")
_FILES_NAMED = 3

logger = logging.getLogger(__name__)


def listed_variants(settings: VariantList) -> pd.DataFrame | None:
    """Return the study's variant list, if it has one."""
    if settings.variant_list is None:
        return None
    return read_variant_list(settings.variant_list, x_means=settings.x_means)


def hints_from(listed: pd.DataFrame | None) -> dict[str, set[str]]:
    """Return what only a list lets the linker find: unknown `genes`, and `known` names like M1I."""
    if listed is None:
        return {"genes": set(), "known": set()}
    genes = {partner for gene in listed["gene"].unique() for partner in gene.split("::")}
    return {
        "genes": {gene for gene in genes if gene and gene not in lexicon().papers},
        "known": {
            name for names in listed["names"] for name in names if _ONE_DIGIT.fullmatch(name)
        },
    }


def look_up_variants(
    index: PaperIndex,
    mentions: str | Path,
    *,
    listed: pd.DataFrame | None = None,
    roles: pd.DataFrame | None = None,
    pmi_genes: Sequence[str] | None = None,
) -> tuple[dict[str, pd.DataFrame], dict[str, object]]:
    """Write the table of `mentions`, and return the other tables by name, and the summary.

    `listed` is from `read_variant_list`, and `roles` from `read_roles`.
    """
    sightings = write_mentions(matched_mentions(index, listed), mentions)
    variants = count_variants(sightings, listed)
    if roles is not None:
        variants.insert(
            5, "likely_effect", likely_effects(variants["gene"], variants["variant"], roles)
        )
    chosen = [lexicon().symbol(gene) for gene in pmi_genes or ()]
    if absent := sorted(set(chosen) - set(sightings["gene"])):
        logger.warning("pmi_genes: no variant was found of %s", ", ".join(absent))
    pairs, left_out = linked_pmi(sightings, chosen)
    papers = index.papers[["paper", "file", "format", "title", "status", "note", "characters"]]
    found = sightings.groupby("number").size().reindex(papers.index, fill_value=0)
    measured = index.genes if listed is None else listed["gene"][listed["names"].map(bool)]
    tables = {
        "variants": variants,
        "papers": papers.assign(variants=found),
        "reading_list": reading_list(matched_mentions(index, listed), variants),
        "pmi": pairs,
        "gene_evidence": gene_evidence(sightings, list(set(measured))),
    }
    summary = _count(tables["papers"], variants, listed)
    return tables, summary | {"pmi_pairs": len(pairs), "pmi_variants_left_out_over_limit": left_out}


def warn_of_unreadable(papers: pd.DataFrame) -> None:
    """Name the first files that could not be read."""
    unreadable = papers[papers["status"] == "unreadable"]
    for file, note in unreadable[["file", "note"]][:_FILES_NAMED].to_numpy():
        logger.warning("%s is left out: %s", file, note)
    if len(unreadable) > _FILES_NAMED:
        logger.warning("papers.tsv names %d more such files", len(unreadable) - _FILES_NAMED)


def _count(
    papers: pd.DataFrame, variants: pd.DataFrame, listed: pd.DataFrame | None
) -> dict[str, object]:
    statuses = papers["status"].value_counts()
    is_linked = (variants["gene"] != "") | (listed is not None)
    counts: dict[str, object] = {
        "files": papers["file"].nunique(),
        "files_left_out_unreadable": statuses.get("unreadable", 0),
        "papers": statuses["read"],
        "papers_left_out_duplicate": statuses.get("duplicate", 0),
        "papers_with_variants": (papers["variants"] > 0).sum(),
        "variants_found": (variants["papers"][is_linked] > 0).sum(),
        "mentions": variants["mentions"][is_linked].sum(),
        "mentions_negated": variants["negated"][is_linked].sum(),
    }
    if listed is None:
        return counts | {"mentions_without_gene": variants["mentions"][~is_linked].sum()}
    return counts | {
        "listed_rows": listed["rows"].sum(),
        "listed_variants": len(listed),
        "listed_variants_left_out_no_name": (~listed["names"].map(bool)).sum(),
        "listed_genes_unknown": len(hints_from(listed)["genes"]),
    }
