"""What the page of an evidence study says."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from genesieve.evidence.settings import LEVEL, Study
from genesieve.pages.content import Listing, Page, Picture, counted
from genesieve.results import read_result

_NAMED_GENES = 8

_SUPPORT = {
    "expression": "its expression changed",
    "gwas": "a GWAS credible set named it",
    "literature": "a paper mentioned one of its variants",
    "alignment": "it was in a conserved module",
}
_PICTURES = (
    Picture(
        "support",
        "The best-supported genes",
        "A filled circle is a study that supports the gene, and a ring is one that measured it and "
        "found nothing. Where there is neither, the study did not measure the gene.",
    ),
    Picture(
        "overlap",
        "Do the studies agree more than by chance?",
        "For each pair of studies, the bar counts the genes that both support. The black tick is "
        "the number that chance would give.",
    ),
)


def describe(folder: Path, study: Study) -> Page:
    """Return the page's content, from the study's saved tables."""
    ids = ["gene", *(f"{name}:id" for name in study.studies)]
    labels = [f"{name}:{key}" for name in study.studies for key in ("snp", "trait", "contrast")]
    genes = read_result(folder / "genes.tsv", text=ids + labels)
    overlap = read_result(folder / "overlap.tsv")
    studies = read_result(folder / "studies.tsv", text=["species"])
    several, most = int((genes["sources"] > 1).sum()), int(genes["sources"].max())
    headline = f"{counted(several, 'gene')} supported by two or more of {len(studies)} studies"
    if not several:
        headline = f"No gene is supported by more than one of the {len(studies)} studies"
    listings = [
        Listing(
            "Genes",
            "Ordered by sources, the number of studies that support the gene. Each study's own "
            "figures follow; they are not combined into one probability.",
            genes.drop(columns=[key for key in ids[1:] if _repeats_gene(genes, key)]),
            "genes.tsv",
        ),
        Listing(
            "Overlap of each pair of studies",
            "Among the background genes, those that each study supports, those that both do, and "
            "the chance of so many (adjusted_p allows for the number of pairs).",
            overlap,
            "overlap.tsv",
        ),
    ]
    return Page(
        headline=headline,
        answer=[*_leaders(genes, most, len(studies)), _agreement(overlap)],
        notices=list(_notices(studies)),
        pictures=_PICTURES,
        listings=listings,
        methods=_methods(study),
        references=["Fisher RA (1935). The logic of inductive inference. J R Stat Soc 98:39-82."],
    )


def _repeats_gene(genes: pd.DataFrame, column: str) -> bool:
    return bool((genes[column].eq(genes["gene"]) | genes[column].eq("")).all())


def _leaders(genes: pd.DataFrame, most: int, studies: int) -> Iterator[str]:
    if most > 1:
        names = genes.loc[genes["sources"] == most, "gene"]
        more = f" and {len(names) - _NAMED_GENES:,} more" * (len(names) > _NAMED_GENES)
        share = f"all {most}" if most == studies else f"{most} of the {studies}"
        yield f"Best supported, by {share} studies: {', '.join(names.head(_NAMED_GENES))}{more}."


def _agreement(overlap: pd.DataFrame) -> str:
    tested = overlap.dropna(subset="p_value")
    above = tested[tested["adjusted_p"] < LEVEL].sort_values("p_value", kind="stable")
    if tested.empty:
        return "The overlap cannot be tested: the studies support all or none of their genes."
    if above.empty:
        return "No two studies share more genes than chance would give."
    best = above.iloc[0]
    return (
        f"The overlap exceeds chance for {len(above)} of {counted(len(tested), 'tested pair')}. "
        f"It is clearest for {best.study_a} and {best.study_b}, which share "
        f"{counted(best.shared, 'gene')} where chance would give {best.expected:,.1f}."
    )


def _notices(studies: pd.DataFrame) -> Iterator[str]:
    lost = studies[studies["unmapped_supported"] > 0]
    if len(lost):
        counts = ", ".join(
            f"{row.unmapped_supported:,} in {row.study}" for row in lost.itertuples()
        )
        yield (
            f"Some supported genes have no symbol or no ortholog, so they can meet no other study: "
            f"{counts}. unmapped.tsv lists them."
        )
    if studies["study"].str.startswith(("literature/", "alignment/")).sum() > 1:
        yield (
            "Well-studied genes have more papers and more known interactions, which can raise the "
            "overlap of literature and networks without any shared biology."
        )


def _methods(study: Study) -> str:
    analyses = dict.fromkeys(name.partition("/")[0] for name in study.studies)
    carried = (
        f" Genes of another species were carried over by the orthologs of {study.bridge} that had "
        f"a probability of at least {study.min_probability:g}."
    )
    return (
        f"The studies {', '.join(study.studies)} were joined by gene symbol, or by id where no "
        f"symbol was known.{carried if study.bridge else ''} A study supported a gene if "
        f"{', or '.join(_SUPPORT[analysis] for analysis in analyses)}. Genes were ordered by the "
        "number of supporting studies. Each pair of studies was compared by a one-sided Fisher's "
        "exact test among the genes that both had measured (or, where one study was a plain list "
        "of genes, among those of the other), with Bonferroni's correction."
    )
