"""Accuracy of gene links, alterations, variant lists and likely effects, on real data."""

import re
from bisect import bisect_left
from functools import partial

import numpy as np
import pandas as pd

from genesieve.literature.articles.files import read_articles
from genesieve.literature.inputs.civic import read_civic
from genesieve.literature.linking.genes import tag_genes
from genesieve.literature.linking.keys import name_row
from genesieve.literature.linking.linker import LinkedMention, link_variants
from genesieve.literature.linking.proteins import read_proteins
from genesieve.literature.linking.roles import likely_effects, read_roles
from genesieve.literature.linking.rows import quote_rows
from genesieve.literature.mentions.finder import find_variants
from genesieve.literature.mentions.names import normalise_variant
from tests.benchmarks.harness import Measurement, publish
from tests.literature import link_corpora as corpora
from tests.literature.best_studies import read_study
from tests.runs import REFERENCE_DATA

DATA = REFERENCE_DATA / "studies/literature/data"
EFFECT_OF_CLASS = {1: "loss", 4: "loss", 2: "gain", 7: "gain", 8: "gain", 9: "gain"}
METHOD = """
A link is scored for each annotated variant that `find_variants` finds; a mention without a gene
costs recall. In Kaggle's 42 distinct full texts, every mention of a variant that has a row belongs
to that row's gene; the linker is not told the gene. Those texts cover only ten genes. The baseline
gives each mention the nearest official symbol. A third of each corpus (PMIDs, evidence ids or
checksums divisible by 3) was set aside before the linker was written, and its texts and errors were
never read. Its scores were seen five times, first at 0.963 (Kaggle), 1.000 (SETH), 0.873 (tmVar 3)
and 0.882 (fusions). The weights and word lists were set on the other two thirds and on twelve open
papers, among them the two that are compared as PDF and JATS. The held-out Kaggle texts share genes,
and some passages, with the others.

A fusion is found if both its genes are, in either order; some statements do not name it at all. Its
precision is a lower bound: the share of distinct fusions in each statement that CIViC lists
anywhere. Likely effects are compared with Kaggle's loss (1, 4) and gain or switch (2, 7, 8, 9)
classes, and a row without one counts as wrong. The rule was set on the training rows.
"""


def at_least(what, value, target, peer=""):
    return Measurement(what, f"{value:.3f}", peer, target=f"≥ {target}", met=value >= target)


def nearest_symbol(text):
    tags = [tag for tag in tag_genes(text) if text[tag.start : tag.end] == tag.gene]
    linked = []
    for mention in find_variants(text):
        after = bisect_left(tags, (mention.start,))
        gaps = {
            max(mention.start - tag.end, tag.start - mention.end): tag.gene
            for tag in tags[max(after - 1, 0) : after + 1]
        }
        linked.append(LinkedMention(*mention, gaps[min(gaps)] if gaps else None, mention.name))
    return linked


def links():
    proteins = read_proteins(DATA / "cancer_proteins.fasta.gz")
    rows, details = [], []
    for name, read, sequences, targets in (
        ("Kaggle's full texts", corpora.read_kaggle_texts, None, (0.88, 0.88)),
        ("the same with `proteins`", corpora.read_kaggle_texts, proteins, (0.91, 0.92)),
        ("SETH", corpora.read_seth, None, (0.92, 0.92)),
        ("tmVar 3", corpora.read_tmvar3, None, (0.82, 0.82)),
    ):
        documents = read(REFERENCE_DATA)
        parts = {"all": documents, "held-out third": [it for it in documents if it.held_out]}
        for (part, chosen), target in zip(parts.items(), targets, strict=True):
            score = corpora.score_links(chosen, partial(link_variants, proteins=sequences))
            baseline = f"nearest symbol: {corpora.score_links(chosen, nearest_symbol).f1:.3f}"
            rows.append(at_least(f"F1 of gene links, {name}, {part}", score.f1, target, baseline))
            details.append(
                {
                    "Corpus": f"{name}, {part}",
                    "Mentions": score.gold,
                    "Precision": round(score.correct / score.found, 3),
                    "Recall": round(score.correct / score.gold, 3),
                }
            )
    return rows, pd.DataFrame(details)


def has_site_of(variation, written):
    """Whether a mention has the variant's residue number, or that of a base in its codon."""
    site = int(re.search(r"[0-9]+", variation)[0])
    numbers = set(map(int, re.findall(r"[0-9]+", written)))
    return bool(numbers & {site, 3 * site - 2, 3 * site - 1, 3 * site})


def quotations():
    """Each row is asked for as it is, and again as a variant of a gene that its text also names."""
    rows = read_study(REFERENCE_DATA, ("kaggle_fulltext_75", None))
    rows = rows[rows["Variation"].map(normalise_variant).notna()]
    quoted = naming = found = decoys = 0
    for text, own in rows.groupby("Text"):
        subjects = list(zip(own["Gene"], own["Variation"], strict=True))
        for (_, variation), each in zip(subjects, quote_rows(text, subjects), strict=True):
            quoted, found = quoted + len(each), found + bool(each)
            naming += sum(has_site_of(variation, it.sentence[it.start : it.end]) for it in each)
        genes = pd.Series([tag.gene for tag in tag_genes(text) if tag.gene not in set(own["Gene"])])
        wrong = [(genes.mode()[0], variation) for _, variation in subjects]
        decoys += sum(map(bool, quote_rows(text, wrong)))
    yield Measurement(
        f"Quotations that name the variant, for {found} of Kaggle's {len(rows)} named rows",
        f"{naming:,} of {quoted:,}",
        target="all",
        met=naming == quoted,
    )
    yield Measurement(
        "The same rows given the text's commonest other gene: rows that get a quotation",
        f"{decoys} of {len(rows)}",
        target="none",
        met=decoys == 0,
    )


def formats():
    for name in ("ebm-251-10834", "fimmu-17-1744743"):
        pdf, jats = (
            {(it.gene, it.variant) for it in link_variants(next(read_articles(path)).text)}
            for path in (DATA / f"papers/{name}.pdf", DATA / f"papers/{name}.nxml.gz")
        )
        ours, peer = f"{len(pdf)}, {len(pdf & jats)} shared", f"JATS: {len(jats)}"
        yield Measurement(f"Variants in the PDF of {name}", ours, peer, None, "same", pdf == jats)


def alterations():
    evidence = read_civic(REFERENCE_DATA / "mirror/civic/evidence-2026-05.tsv")
    rows, texts = evidence.rows, dict(evidence.texts)
    named = [name_row(*row) for row in rows[["gene", "variation"]].to_numpy()]
    rows = rows.assign(genes=[frozenset(gene.split("::")) for gene, _ in named])
    rows["name"] = [name for _, name in named]
    rows["found"] = [
        {(frozenset(it.gene.split("::")), it.variant) for it in link_variants(text) if it.gene}
        for text in rows["id"].map(texts)
    ]
    rows["is_found"] = [(row.genes, row.name) in row.found for row in rows.itertuples()]
    fusions = rows[(rows["name"] == "fusion") & (rows["genes"].map(len) == 2)]
    held_out = fusions[fusions["id"].astype(int) % 3 == 0]
    for part, chosen in {"all": fusions, "held-out third": held_out}.items():
        what = f"CIViC's two-partner fusions found, {part} ({len(chosen)})"
        yield at_least(what, chosen["is_found"].mean(), 0.9)
    pairs = [genes for found in rows["found"] for genes, _ in found if len(genes) == 2]
    precision = np.mean(pd.Series(pairs).isin(set(fusions["genes"])))
    yield Measurement(f"Precision of the {len(pairs)} fusions found", f"at least {precision:.3f}")
    for kind in ("amplification", "exon", "codon"):
        chosen = rows[rows["name"].str.startswith(kind, na=False)]
        what = f"CIViC's {kind} rows found in their statements ({len(chosen)})"
        yield Measurement(what, f"{chosen['is_found'].mean():.3f}")
    yield Measurement(
        "CIViC's rows that have a name",
        f"{rows['name'].notna().mean():.3f}",
        f"HGVS alone: {rows['variation'].map(normalise_variant).notna().mean():.3f}",
    )


def tcga():
    changes = pd.read_csv(DATA / "variants/tcga_laml.maf.gz", sep="\t")["Protein_Change"].dropna()
    share = changes.map(normalise_variant).notna().mean()
    return at_least(f"TCGA's {len(changes):,} protein changes that get a name", share, 0.99)


def directions():
    folder = REFERENCE_DATA / "data/literature/kaggle_labels"
    solution = pd.read_csv(folder / "stage1_solution_filtered.csv", index_col="ID")
    test = pd.read_csv(folder / "test_variants", index_col="ID").loc[solution.index]
    test["Class"] = solution.to_numpy().argmax(axis=1) + 1
    roles = read_roles(REFERENCE_DATA / "mirror/cancermine/cancermine_collated.tsv")
    for part, rows in {"training": pd.read_csv(folder / "training_variants"), "test": test}.items():
        rows = rows[rows["Class"].isin(EFFECT_OF_CLASS)].reset_index(drop=True)
        named = pd.DataFrame(map(name_row, rows["Gene"], rows["Variation"]))
        effects = likely_effects(named[0], named[1].fillna(rows["Variation"]), roles)
        truth = rows["Class"].map(EFFECT_OF_CLASS)
        yield at_least(
            f"Right effect, Kaggle's {len(rows):,} {part} rows ({sum(effects == '')} get none)",
            (effects == truth).mean(),
            0.88,
            f"commoner class: {truth.value_counts(normalize=True).max():.3f}",
        )


if __name__ == "__main__":
    scores, table = links()
    publish(
        "literature_linking",
        "Literature: linking variants to genes",
        [*scores, *quotations(), *formats(), *alterations(), tcga(), *directions()],
        method=METHOD,
        tables={"Precision and recall of gene links": table},
    )
