"""Orthologs, predicted interactions, complexes and GO terms, against curated and later data."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from genesieve.alignment import read_problem
from genesieve.alignment.aligners import probability
from genesieve.alignment.aligners.baselines import align_reciprocal, reciprocal_best_hits
from genesieve.alignment.aligners.families import align_families
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.refined import align_refined
from genesieve.alignment.findings.annotations import TermScores
from genesieve.alignment.findings.tables import gather_findings, protein_symbols
from genesieve.genes.names import read_gene_names
from tests.alignment import datasets
from tests.benchmarks.harness import Measurement, publish
from tests.runs import REFERENCE_DATA

OTHERS = ("mouse", "fly", "worm", "yeast")
UNJUDGED_WEIGHT = 0.15
PROTEIN_BINDING = "GO:0005515"

METHOD = f"""
**Orthologs.** The truth is HCOP's consensus for human against each other species: three databases,
or two and the Alliance. It is built from sequence too. A pair is judged if both proteins have some
curated ortholog in each other's species, and it is not supported by two databases alone. Recall
counts all 6,386 true pairs, of which 6,069 have a hit. The calibration error is the mean gap
between probability and share right, in bands of 0.1, over the pairs above 0.05.

**What was chosen on what.** The probability is fitted to the judged pairs and, at a weight of
{UNJUDGED_WEIGHT}, to the other pairs of human proteins that the truth knows, as false. Every
five-species figure for orthologs and `refined` uses coefficients fitted without the species that
it scores. The features, and the thresholds of `refined` and `families`, were chosen with all four
species in view. The proteomes (yeast against a quarter of the human proteome, by DIAMOND, with
STRING's networks) are in no fit, but prompted the fifth feature and that weight. There, a protein
whose ortholog is among the missing three quarters often pairs with a paralog, as the last rows of
their table show. The constants for interactions were chosen on human, with mouse in view. Those
for complexes were chosen on both yeast networks, and those for GO on these five species.

**Interactions** are predicted from IntAct's networks of 2013, and judged by what IntAct added
later. Later edges favour what is studied, and are incomplete. **Complexes** are CYC2008's with
three or more proteins in the study; a module's yeast proteins, if three or more, match one if
overlap² / (size · size) ≥ 0.25. **GO:** 15% of the annotated proteins are hidden; Fmax is by
protein, on experimental terms with all ancestors, less the roots and protein binding. It is
of the scores of all terms, of which the table of a study lists the specific ones.
"""


def target(what, value, goal, peer="", style=".3f"):
    return Measurement(what, f"{value:{style}}", peer, None, f"{goal:,}", value >= goal)


def fit(hits, truth, species):
    """The coefficients and the intercept, from the pairs of these species with human."""
    rows = truth.human_is_listed & np.isin(truth.species, species)
    rows &= hits.relative(hits.evidence) > 0.4  # all but 8 of the true pairs
    weights = np.where(truth.judged, 1, UNJUDGED_WEIGHT)
    model = LogisticRegression(C=100, solver="newton-cholesky")
    model.fit(probability.pair_features(hits)[rows], truth.true[rows], weights[rows])
    return {"COEFFICIENTS": model.coef_[0], "INTERCEPT": model.intercept_[0]}


def together(hits, labels):
    return (labels[hits.first] == labels[hits.second]) & (labels[hits.first] >= 0)


def left_out(hits, truth):
    """Each pair's probability, and whether `refined` has it, by a fit without its species."""
    chances, aligned = np.zeros(len(truth.true)), np.zeros(len(truth.true), bool)
    for name in OTHERS:
        own = truth.species == name
        with patch.multiple(probability, **fit(hits, truth, [x for x in OTHERS if x != name])):
            chances[own] = probability.ortholog_probability(hits)[own]
            aligned[own] = together(hits, align_refined(hits))[own]
    return chances, aligned


def accuracy(called, true, total):
    right = int((called & true).sum())
    precision, f1 = right / called.sum(), 2 * right / (called.sum() + total)
    return {"right": right, "precision": precision, "recall": right / total, "F1": f1}


def calibration(chances, true):
    kept = chances > 0.05
    gaps = np.bincount(np.minimum(10 * chances[kept], 9).astype(int), (chances - true)[kept])
    return {
        "right above 0.9": true[chances > 0.9].mean(),
        "calibration error": np.abs(gaps).sum() / kept.sum(),
    }


def compare_methods(hits, chances, aligned, true, judged, total):
    """A row for each method, on the judged pairs."""
    best = reciprocal_best_hits(hits) & judged
    ranking = np.argsort(-np.where(aligned & judged, chances, -1), kind="stable")
    methods = {
        "orthologs.tsv": chances > 0.5,
        "families": together(hits, align_families(hits)),
        "refined": aligned,
        "refined, cut to as many pairs as the next": np.argsort(ranking) < best.sum(),
        "reciprocal best hits": best,
        "their cliques": together(hits, align_reciprocal(hits)),
    }
    rows = {name: accuracy(called & judged, true, total) for name, called in methods.items()}
    return pd.DataFrame(rows).T.astype({"right": int})


def five_species_orthologs(hits, tables):
    truth = datasets.CuratedPairs(REFERENCE_DATA, hits)
    chances, aligned = left_out(hits, truth)
    found = compare_methods(hits, chances, aligned, truth.true, truth.judged, truth.total.sum())
    tables["Five species: human against the others"] = found.reset_index(names="method")
    rows = []
    for name in OTHERS:
        own = truth.judged & (truth.species == name)
        many, one, best = (
            accuracy(called & own, truth.true, truth.total[name])
            for called in (chances > 0.5, aligned, reciprocal_best_hits(hits))
        )
        rows.append(
            {"left out": name, "F1": many["F1"], **calibration(chances[own], truth.true[own])}
            | {"refined": "{right:,} at {precision:.3f}".format(**one)}
            | {"reciprocal best hits": "{right:,} at {precision:.3f}".format(**best)}
        )
    tables["Each species, left out of the fit"] = pd.DataFrame(rows)

    fitted = fit(hits, truth, OTHERS)
    print(fitted)
    gap = max(np.abs(value - getattr(probability, name)).max() for name, value in fitted.items())
    what = "Largest gap between the coefficients in use and a new fit"
    yield Measurement(what, f"{gap:.3f}", target="0.01", met=gap <= 0.01)
    _, _, refined, cut, best, _ = found.to_dict("records")
    peer = "reciprocal best hits"
    yield target("`refined`: right pairs", refined["right"], 4080, f"{peer} {best['right']:,}", ",")
    yield target("`refined`: precision", refined["precision"], 0.93)
    what = "`refined`: precision at their coverage"
    yield target(what, cut["precision"], round(best["precision"], 3), peer)
    yield target("Many to many: F1", found["F1"].iloc[0], 0.84, f"{peer} {best['F1']:.3f}")
    sure, error = calibration(chances[truth.judged], truth.true[truth.judged]).values()
    yield target("Pairs above 0.9 that are right", sure, 0.95)
    worst = max(rows, key=lambda row: row["calibration error"])
    for what, value in {
        "all left-out species together": error,
        f"the worst left-out species ({worst['left out']})": worst["calibration error"],
    }.items():
        yield Measurement(
            f"Calibration error, {what}", f"{value:.3f}", "", None, "0.05", value <= 0.05
        )


def proteome_orthologs(hits, tables):
    truth = datasets.curated(REFERENCE_DATA, "proteomes/orthologs")
    proteins = hits.problem.proteins
    pairs = pd.DataFrame({"human": proteins[hits.first], "yeast": proteins[hits.second]})
    verdict = pairs.merge(truth, how="left")["ortholog"]
    true, total = (verdict == "yes").to_numpy(), (truth["ortholog"] == "yes").sum()
    has_alias = hits.problem.symbols[hits.first] != ""
    everything = (verdict != "unsure").to_numpy() & has_alias
    judged = everything & pairs.isin(truth[list(pairs)].to_dict("list")).all(axis=1).to_numpy()
    chances, aligned = probability.ortholog_probability(hits), together(hits, align_refined(hits))
    parts = []
    for name, rows in {"judged": judged, "all, the unlisted as false": everything}.items():
        found = compare_methods(hits, chances, aligned, true, rows, total).iloc[:-1]
        first = pd.DataFrame([calibration(chances[rows], true[rows])], found.index[:1])
        parts.append(found.join(first.map("{:.3f}".format)).fillna("").assign(pairs=name))
    tables["Proteomes: yeast against part of human"] = pd.concat(parts).reset_index(names="method")


def interactions(hits, predicted):
    problem = hits.problem
    later = datasets.curated(REFERENCE_DATA, "five_species/later_edges")
    best = hits.matrix(hits.weights * reciprocal_best_hits(hits))
    carried = sparse.triu(best @ problem.adjacency @ best, 1, format="csr")
    carried = (carried - carried * problem.adjacency).tocoo()
    plain = problem.describe(carried.row).assign(b=problem.proteins[carried.col], x=carried.data)
    plain = plain.sort_values("x", ascending=False, kind="stable")
    for name, goal in {"human": 0.2, "mouse": 0.06}.items():
        edges = set(map(frozenset, later[later["species"] == name].iloc[:, 1:].to_numpy()))
        ours, theirs = (
            np.mean([frozenset(pair) in edges for pair in own.iloc[:1000, 1:3].to_numpy()])
            for own in (table[table["species"] == name] for table in (predicted, plain))
        )
        what = f"Best 1,000 predicted interactions in {name}: share published later"
        yield target(what, ours, goal, f"interologs of reciprocal best hits {theirs:.3f}")


def complexes(modules, known, rename=list):
    """The share of the modules that match a complex, and the number of complexes found."""
    members = datasets.curated(REFERENCE_DATA, "five_species/yeast_complexes")
    members = members.assign(protein=rename(members["protein"])).query("protein in @known")
    real, found = (
        [proteins for proteins in groups["protein"].agg(set) if len(proteins) >= 3]
        for groups in (
            members.groupby("complex"),
            modules.query("species == 'yeast'").groupby("module"),
        )
    )
    matches = np.array([[len(a & b) ** 2 >= len(a) * len(b) / 4 for b in real] for a in found])
    return matches.any(axis=1).mean(), int(matches.any(axis=0).sum()), len(found)


def fmax(scores, true):
    """CAFA's measure: the best F1 of the means over proteins."""
    best = 0
    for threshold in np.arange(0.1, 0.8, 0.02):
        called = scores >= threshold
        right, counts = (called & true).sum(axis=1), called.sum(axis=1)
        if counts.any():
            precision = np.mean(right[counts > 0] / counts[counts > 0])
            recall = np.mean(right / true.sum(axis=1))
            best = max(best, 2 * precision * recall / (precision + recall))
    return best


def go_transfer(hits, references):
    for (aspect, terms), goal in zip(references.lineages.items(), (0.4, 0.52), strict=True):
        direct = terms.matrix[:, np.flatnonzero(terms.ids != PROTEIN_BINDING)]
        annotated = np.flatnonzero(np.diff(direct.indptr))
        hidden = np.random.default_rng(1).permutation(annotated)[: int(0.15 * len(annotated))]
        is_shown = np.isin(np.arange(hits.problem.size), np.setdiff1d(annotated, hidden))
        mask = sparse.diags_array(is_shown, dtype=np.float32)
        shown, true = (mask @ direct).tocsr(), direct[hidden].toarray() > 0
        scores = np.vstack([block for _, block in TermScores(hits, shown, aspect).blocks(hidden)])
        donors = hits.problem.similarity[hidden] @ mask
        copied = shown[donors.argmax(axis=1)].toarray() * (donors.sum(axis=1) > 0)[:, None]
        peer = f"the best hit {fmax(copied, true):.3f}"
        yield target(f"GO transfer: Fmax, {aspect}", fmax(scores, true), goal, peer)


def main(folder):
    problem, _ = read_problem(*datasets.five_species(REFERENCE_DATA, folder))
    hits, tables = Hits(problem), {}
    rows = list(five_species_orthologs(hits, tables))
    findings = gather_findings(hits, protein_symbols(problem))
    rows += interactions(hits, findings.interactions)
    share, found, _ = complexes(findings.modules, problem.proteins)
    rows.append(target("Yeast modules that match a curated complex", share, 0.35))
    rows.append(target("Curated yeast complexes found", found, 35, style=","))
    rows += go_transfer(hits, datasets.five_species_references(REFERENCE_DATA, problem))

    files = datasets.proteomes(REFERENCE_DATA)
    hits = Hits(read_problem(**files)[0])
    proteome_orthologs(hits, tables)
    modules = gather_findings(hits, hits.problem.symbols).modules
    rename = read_gene_names(files["aliases"]["yeast"]).ids
    share, found, count = complexes(modules, hits.problem.proteins, rename)
    what = "Proteomes: yeast modules that match a curated complex"
    rows.append(Measurement(what, f"{share:.3f} of {count}, finding {found} complexes"))
    title = "Alignment: orthologs, interactions, complexes and GO"
    publish("alignment_orthologs", title, rows, method=METHOD, tables=tables)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
