"""Accuracy of the aligners beside their peers, and what each kind of evidence contributes."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment import Fuse, read_problem, read_references, score_alignments
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_support
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.aligners.refined import align_refined
from genesieve.alignment.clusters import drop_unaligned, membership
from genesieve.alignment.evaluation.measures import consistency, measure
from genesieve.alignment.fuse.nmtf import factorise
from tests.alignment import datasets
from tests.benchmarks.harness import Measurement, publish
from tests.runs import REFERENCE_DATA

# Fixed before any constant of the aligners was chosen.
TUNING = "v1_5way_CG v1_5way_DMC v1_8way_DMR v2_5way_DMR v2_5way_STICKY v2_8way_CG v2_8way_DMC"
HELD_OUT = "v1_5way_DMR v1_8way_CG v1_8way_DMC v2_5way_CG v2_5way_DMC v2_8way_DMR v2_8way_STICKY"
GO_COLUMNS = {
    "method": "method",
    "proteins": "proteins",
    "complete_clusters": "5-species clusters",
    "bp_consistent": "BP-consistent",
    "bp_share": "BP share",
    "bp_proteins": "proteins in those",
    "mf_consistent": "MF-consistent",
    "mf_share": "MF share",
    "conserved_edges": "conserved edges",
}
# 5-species, BP-consistent and BP-annotated clusters, and conserved edges, by an independent scorer.
ON_RECORD = {
    "FUSE.exe": (782, 810, 2923, 500),
    "SMETANA": (151, 1039, 2093, 5996),
    "NetCoffee": (156, 1054, 2003, 787),
}


def oracle_error():
    problem, oracle = datasets.nmtf_oracle(REFERENCE_DATA)
    start, expected = list(map(np.array, oracle["G0"])), oracle["after"]["25"]
    factors, _ = factorise(problem, start, gamma=oracle["gamma"], max_iterations=25)
    pairs = zip([*factors.loadings, factors.links], [*expected["G"], expected["S"]], strict=True)
    error = max(np.abs(ours - theirs).max() for ours, theirs in pairs)
    what = "Largest difference in G and S after 25 iterations, float64"
    return Measurement(what, f"{error:.1e}", "the authors' code", None, "1e-10", error <= 1e-10)


def variants_of_refined(problem, factors):
    """`refined` with one kind of evidence taken away, and with NMTF scores added in two ways."""
    yield "refined", align_refined(Hits(problem))
    no_edges = sparse.csr_array(problem.adjacency.shape, dtype=np.float32)
    yield "without interactions", align_refined(Hits(replace(problem, adjacency=no_edges)))
    hits = Hits(problem)
    hits.agreement = np.ones_like(hits.weights)
    yield "without third species", align_refined(hits)
    for name, source in (("NMTF", factors), ("shuffled NMTF", factors.shuffled(seed=1))):
        hits = Hits(problem)
        loadings = sparse.block_diag(source.loadings, format="csr")
        scores = hits.sandwich(loadings, sparse.csr_array(source.links), loadings).clip(1e-6)
        mixed = hits.matrix(0.6 * hits.weights + 0.4 * scores)
        hits.evidence = hits.evidence * np.sqrt(1 + hits.relative(scores))
        yield f"raised by the relative {name} score", align_refined(hits)
        yield (
            f"{name} mixed in as FUSE does",
            align_refined(Hits(replace(problem, similarity=mixed))),
        )


def by_support(problem, labels, terms):
    """The share of consistent or pure clusters, by their members' mean support."""
    labels = drop_unaligned(labels, problem.species_of)
    members = membership(labels)
    mean = ((cluster_support(Hits(problem), labels) @ members) / members.sum(axis=0))[labels]
    bands = np.digitize(mean, [0.3, 0.6, 0.9])
    names = ["under 0.3", "0.3 to 0.6", "0.6 to 0.9", "0.9 or more"]
    found = [consistency(np.where(bands == band, labels, -1), terms) for band in range(4)]
    cells = [f"{x['share']:.2f} of {x['annotated']}" if x["annotated"] else "" for x in found]
    return dict(zip(names, cells, strict=True))


def five_species(folder):
    problem, _ = read_problem(*datasets.five_species(REFERENCE_DATA, folder))
    references = datasets.five_species_references(REFERENCE_DATA, problem)
    model = Fuse(ranks=datasets.PAPER_RANKS)
    factors, _ = model.factorise(problem, seed=1)
    alignments = {name: aligner(Hits(problem)) for name, aligner in ALIGNERS.items()}
    alignments["fuse"] = model.match(problem, factors)
    alignments["shuffled"] = model.match(problem, factors.shuffled(seed=1))
    metrics = score_alignments(problem, alignments | references.peers, references)
    variants = score_alignments(problem, dict(variants_of_refined(problem, factors)), references)
    support = [
        {"alignment": f"five species, {name}: BP-consistent"}
        | by_support(problem, alignments[name], references.terms["BP"].matrix)
        for name in ("refined", "families", "fuse")
    ]
    return metrics, variants, support


def five_species_targets(metrics):
    metrics = metrics.set_index("method")
    for column, what, target, style in (
        ("bp_consistent", "BP-consistent clusters", 1400, ","),
        ("bp_share", "share of annotated clusters that are BP-consistent", 0.6, ".3f"),
    ):
        ours, peers = metrics.loc["refined", column], metrics.loc[["NetCoffee", "SMETANA"], column]
        others = ", ".join(f"{name} {value:{style}}" for name, value in peers.items())
        yield Measurement(
            f"`refined` on five species: {what}",
            f"{ours:{style}}",
            others,
            None,
            f"{target:,}",
            ours >= target,
        )
    columns = ["complete_clusters", "bp_consistent", "bp_annotated", "conserved_edges"]
    equal = metrics.loc[list(ON_RECORD), columns].to_numpy() == list(ON_RECORD.values())
    what = "Scores of the peers' alignments that equal those on record"
    yield Measurement(what, f"{equal.sum()} of {equal.size}", target="all", met=equal.all())


def load_napabench(name, folder):
    networks, similarity, files = datasets.napabench(REFERENCE_DATA, name, folder)
    problem, _ = read_problem(networks, similarity)
    return problem, read_references(problem, **files)[0]


def napabench(names, folder, targets):
    rows = []
    for name in names.split():
        problem, references = load_napabench(name, folder)
        alignments = {
            method: ALIGNERS[method](Hits(problem))
            for method in ("families", "refined", "sequence")
        }
        found = {
            method: measure(problem, labels, references)
            for method, labels in (alignments | references.peers).items()
        }
        cells = {
            method: "{correct_nodes:,} / {specificity:.3f} / {pair_recall:.2f}".format(**row)
            for method, row in found.items()
        }
        rows.append({"set": name, "labelled": (references.truth >= 0).sum(), "SMETANA": ""} | cells)
        if "SMETANA" in found:
            ours, theirs = found["families"], found["SMETANA"]
            ratio = (
                (1 - theirs["specificity"]) / (1 - ours["specificity"])
                if ours["specificity"] < 1
                else None
            )
            met = ours["correct_nodes"] >= theirs["correct_nodes"] and (ratio is None or ratio >= 2)
            what = f"`families` on {name} ({'tuning' if names == TUNING else 'held out'})"
            goal = "as many nodes, half the wrong clusters"
            targets.append(
                Measurement(
                    what, cells["families"], f"SMETANA {cells['SMETANA']}", ratio, goal, met
                )
            )
    return pd.DataFrame(rows)


def main(folder):
    metrics, variants, support = five_species(folder)
    targets = [oracle_error(), *five_species_targets(metrics)]
    tuning, held_out = (napabench(names, folder, targets) for names in (TUNING, HELD_OUT))

    problem, references = load_napabench("v1_5way_DMR", folder)
    factors, _ = Fuse(max_iterations=200).factorise(problem, seed=1)
    alignments = dict(variants_of_refined(problem, factors))
    simulated = score_alignments(problem, alignments, references)
    variants = variants[["method", "bp_consistent", "bp_share", "conserved_edges"]].rename(
        columns=GO_COLUMNS
    )
    variants[["correct nodes", "specificity"]] = simulated[["correct_nodes", "specificity"]]
    pure = by_support(problem, alignments["refined"], membership(references.truth))
    support.append({"alignment": "v1_5way_DMR, refined: pure"} | pure)

    publish(
        "alignment_accuracy",
        "Alignment: accuracy",
        targets,
        method="NAPAbench's networks are simulated. Its cells are correct nodes / specificity / "
        "share of true pairs found, and the ratio is that of the shares of wrong clusters. The "
        "constants of `refined` and `families` were chosen on the tuning sets and on the five "
        "species' GO scores and curated orthologs, "
        "so only the held-out sets are an unbiased test; no aligner reads GO "
        "or the truth. The peers' rows score saved alignments of FUSE.exe (on 1 - E weights), "
        "SMETANA and NetCoffee. GO is that of 2019 (yeast: 2020), with experimental evidence other "
        "than IPI, at depth 5 (BP) and 4 (MF). Small clusters are more often consistent, so the "
        "proteins in consistent clusters are given too.",
        tables={
            "Five species": metrics[list(GO_COLUMNS)].rename(columns=GO_COLUMNS),
            "NAPAbench, held-out sets": held_out,
            "NAPAbench, tuning sets": tuning,
            "What helps `refined`: five species, and v1_5way_DMR": variants,
            "Clusters by mean support": pd.DataFrame(support),
        },
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
