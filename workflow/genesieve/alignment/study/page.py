"""What an alignment study's page says."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from genesieve.alignment import plan
from genesieve.alignment.settings import Study
from genesieve.pages.content import Listing, Page, Picture, counted
from genesieve.results import read_result, read_summary

MOST_ROWS, MOST_NAMED = 20_000, 8
SURE = 0.9
# With a smaller share of its proteins hit, a species' results are called incomplete.
FEW_HITS = 0.2

_TEXT = ["species", "protein", "symbol", "method", "term", "name", "evidence"]
_TEXT += [f"{column}_{end}" for column in _TEXT[:3] for end in "ab"]
_PICTURES = {
    "modules": (
        "Conserved complexes",
        "Each row is one complex, drawn for up to three species. Orthologs are at the same place "
        "on their circles. A blue interaction is also known between their orthologs.",
    ),
    "orthologs": (
        "Orthologs",
        "Pairs for each two species. One to many means that a gene was duplicated in one of them "
        "after they parted, so each copy is an ortholog.",
    ),
    "quality": (
        "The aligners compared",
        "Counts on the left, shares on the right; longer is better. Blue methods are for use, "
        "orange is FUSE as published, and grey ones are baselines and other programs.",
    ),
    "coverage": (
        "Coverage of the aligners",
        "Clusters and proteins by the number of species in the cluster. More is not better by "
        "itself, since wrong partners fill clusters too.",
    ),
    "factorisation": (
        "FUSE's factorisation",
        "Its convergence; which sequence hits it keeps and loses; and, with annotations, how "
        "often its strongest pairs share a GO term, beside chance.",
    ),
    "sweep": (
        "FUSE's settings",
        "The result with one setting changed at a time. The grey band spans two random starts, "
        "so only a change beyond it matters.",
    ),
}
_SEARCHES = {
    "diamond": (
        "DIAMOND (--very-sensitive)",
        "Buchfink B, Reuter K, Drost HG (2021). Sensitive protein alignments at tree-of-life "
        "scale using DIAMOND. Nature Methods 18:366-368.",
    ),
    "phmmer": (
        "phmmer",
        "Larralde M, Zeller G (2023). PyHMMER: a Python library binding to HMMER for efficient "
        "sequence analysis. Bioinformatics 39:btad214.",
    ),
}
_MCL = "van Dongen S (2000). Graph clustering by flow simulation. PhD thesis, Utrecht University."
_FUSE = (
    "Gligorijević V, Malod-Dognin N, Pržulj N (2016). Fuse: multiple network alignment via data "
    "fusion. Bioinformatics 32:1195-1203."
)


def describe(folder: Path, study: Study) -> Page:
    """Return the page of the study whose tables are in `folder`."""
    summary = read_summary(folder / "summary.tsv")
    species = plan.species(plan.with_simulated_files(study, ""))
    orthologs, modules, interactions = (
        read_result(folder / f"{name}.tsv", text=_TEXT)
        for name in ("orthologs", "modules", "interactions")
    )
    complexes = _one_row_each(modules)
    references = [_SEARCHES[study.search][1]] * bool(plan.searches(study))
    return Page(
        headline=f"{counted(len(orthologs), 'pair')} of orthologs, "
        f"{counted(len(complexes), 'conserved complex', 'conserved complexes')} and "
        f"{counted(len(interactions), 'predicted interaction')}",
        answer=list(_answer(summary, species, orthologs, complexes, interactions)),
        notices=list(_notices(summary, species, study, orthologs)),
        pictures=[Picture(stem, *_PICTURES[stem]) for stem in plan.figures(study)],
        listings=list(_listings(folder, study, orthologs, complexes, interactions)),
        methods=_methods(study, summary["score"]),
        references=[*references, _MCL, *[_FUSE] * plan.is_factorised(study)],
    )


def _answer(
    summary: dict[str, str],
    species: list[str],
    orthologs: pd.DataFrame,
    complexes: pd.DataFrame,
    interactions: pd.DataFrame,
) -> Iterator[str]:
    proteins = sum(int(summary[f"{name}_proteins"]) for name in species)
    named = f"{', '.join(species[:-1])} and {species[-1]}"
    named = named if len(species) <= MOST_NAMED else f"{len(species)} species"
    pairs = counted(len(orthologs), "pair is", "pairs are")
    yield (
        f"Among {proteins:,} proteins of {named}, {pairs} "
        f"likely orthologs, {(orthologs['probability'] > SURE).sum():,} with a probability above "
        f"{SURE}."
    )
    if summary.get("orthologs_pair_precision", "nan") != "nan":
        yield (
            f"They include {float(summary['orthologs_pair_recall']):.0%} of the true pairs. Where "
            "the truth lists both proteins, "
            f"{float(summary['orthologs_pair_precision']):.0%} of them are right."
        )
    conserved = counted(
        int(summary["conserved_interactions"]), "interaction is", "interactions are"
    )
    yield (
        f"{conserved} also known between the orthologs in another species, which marks "
        f"{counted(len(complexes), 'complex', 'complexes')} as conserved."
    )
    if len(interactions):
        best = interactions.iloc[0]
        first, second = (best[f"symbol_{end}"] or best[f"protein_{end}"] for end in "ab")
        yield (
            f"The best supported interaction that your networks lack is {first} with {second} in "
            f"{best['species']}, from {best['evidence'].partition('; ')[0]}."
        )


def _notices(
    summary: dict[str, str], species: list[str], study: Study, orthologs: pd.DataFrame
) -> Iterator[str]:
    for name in species:
        with_hit, proteins = (
            int(summary[f"{name}_{x}"]) for x in ("proteins_with_hit", "proteins")
        )
        if with_hit < FEW_HITS * proteins:
            yield f"Only {with_hit:,} of the {proteins:,} proteins of {name} have a sequence hit."
        if lacking := int(summary.get(f"{name}_network_proteins_without_sequence", 0)):
            yield (
                f"The FASTA file of {name} lacks {counted(lacking, 'protein')} of its network, "
                "which therefore have no orthologs."
            )
    if unknown := int(summary["hits_left_out_unknown_protein"]):
        yield f"{counted(unknown, 'hit')} to proteins of no known species could not be used."
    is_networks_only = all(
        summary[f"{x}_proteins"] == summary[f"{x}_network_proteins"] for x in species
    )
    if is_networks_only and not (study.sequences or plan.is_simulated(study)):
        yield (
            "The hits cover only proteins in the networks. Where an ortholog is in no network, a "
            "paralog may take its place; whole proteomes, given as sequences, prevent that."
        )
    if len(orthologs) and not plan.is_simulated(study) and not orthologs["symbol_a"].any():
        yield "Some proteins have no symbols here; the settings aliases or annotations give them."


def _one_row_each(modules: pd.DataFrame) -> pd.DataFrame:
    """Return each module's size, and its members species by species."""
    labels = modules["symbol"].where(modules["symbol"] != "", modules["protein"])
    parts = labels.sort_values().groupby([modules["module"], modules["species"]]).agg(", ".join)
    parts = parts.reset_index(name="members")
    described = (parts["species"] + ": " + parts["members"]).groupby(parts["module"])
    columns = {
        "species": described.size(),
        "proteins": modules.groupby("module").size(),
        "members": described.agg("; ".join),
    }
    return pd.DataFrame(columns).reset_index()


def _listings(
    folder: Path,
    study: Study,
    orthologs: pd.DataFrame,
    complexes: pd.DataFrame,
    interactions: pd.DataFrame,
) -> Iterator[Listing]:
    def listing(title: str, reading: str, name: str, rows: pd.DataFrame | None = None) -> Listing:
        rows = read_result(folder / f"{name}.tsv", text=_TEXT) if rows is None else rows
        filled = [column for column in rows if not len(rows) or (rows[column] != "").any()]
        return Listing(title, reading, rows[filled].head(MOST_ROWS), f"{name}.tsv", len(rows))

    yield listing(
        "Orthologs",
        "Every pair that is more likely than not. A protein is in several rows if the other "
        "species has recent copies of it.",
        "orthologs",
        orthologs,
    )
    yield listing(
        "Conserved complexes",
        "The most conserved first. modules.graphml has their interactions, for Cytoscape.",
        "modules",
        complexes,
    )
    yield listing(
        "Predicted interactions",
        "The best pairs that no network joins, but whose orthologs interact: at most twice as many "
        "as there are proteins. The score ranks these candidates, and is no probability.",
        "interactions",
        interactions,
    )
    if "transferred_annotations" in plan.optional_tables(study):
        yield listing(
            "Predicted GO terms",
            "For proteins without a term of that aspect. The expected precision is how often "
            "terms of this score were right for annotated proteins.",
            "transferred_annotations",
        )
    yield listing(
        "The aligners compared",
        "One row for each method. Its clusters are in <method>/clusters.tsv.",
        "metrics",
    )


def _methods(study: Study, score: str) -> str:
    hits = "Sequence hits between the species were supplied"
    if plan.searches(study):
        hits = (
            "The longest isoform of each gene was searched against each other species with "
            + _SEARCHES[study.search][0]
        )
    elif study.simulate:
        hits = "Networks and sequence hits were simulated from one ancestor"
    cut = f", and kept up to an E-value of {study.max_evalue:g}" * (score == "evalue")
    transfer = (
        " GO terms were scored by a weighted vote of a protein's hits and network neighbours."
        * ("transferred_annotations" in plan.optional_tables(study))
    )
    return (
        f"{hits}{cut}. genesieve gave each pair with a hit a probability of orthology, by a "
        "logistic model on how it compares with both proteins' other hits, in which conserved "
        "interactions break near ties; pairs above 0.5 were called orthologs. Interactions were "
        "predicted from those between a pair's orthologs, weighted by their shared neighbours. "
        "Each network was cut into complexes by Markov clustering, and complexes were matched "
        f"across species by their conserved interactions.{transfer} The networks were aligned by "
        f"the methods {', '.join(study.methods)}, beside reciprocal best hits."
    )
