"""How alignment's time grows with its input: on ordinary networks, and on awkward ones."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.alignment import (
    Fuse,
    Problem,
    align,
    find_orthologs,
    read_problem,
    read_references,
    score_alignments,
    simulate_networks,
)
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.settings import simulated_files
from genesieve.results import write_table
from tests.benchmarks.growth import Call, publish_growth

SEED = 808
SHARES = (0.4, 0.25, 0.2, 0.15)
PROTEINS = 20_000
FUSE_PROTEINS = 4_000
SEARCHED_PROTEINS = 2_000
FUSE = {"max_iterations": 30}
ALL_PAIRS = 100
# A family of m proteins a species has m^2 hits, and an optimal matching of them takes m^3 steps.
ONE_FAMILY = 32

METHOD = f"""
The usual input is four networks with {PROTEINS:,} proteins in all, about as many as the five real
ones have. Hits are in BLAST's twelve columns; there are GAF files, an OBO file, true families and
another program's alignment. `Fuse`, the rules and the awkward inputs start from {FUSE_PROTEINS:,}
proteins, so that ten times that is the size in FUSE's paper. Fits stop after
{FUSE["max_iterations"]} iterations. The search is of two species with 1,300 random proteins.

FUSE keeps the top 5% of the scores of all pairs, so ten times the proteins need {ALL_PAIRS} times
the work. Scores are computed a block at a time; only the kept ones are held.

The awkward inputs each grow tenfold in one respect, and are aligned by all four methods that need
no factorisation:

- Hubs: three proteins of each network interact with half of it.
- One family: each of its proteins hits all others. Its hits grow tenfold, so the optimal matching
  needs {ONE_FAMILY} times the steps.
- Dense hits: the same proteins in superfamilies ten times as large.
- One web: five equal hits for each protein join all into one component.
- Many species: 2, 6 and 18, which is about ten times the pairs of species.
"""


def simulate(proteins, **options):
    sizes = [int(share * proteins) for share in SHARES]
    return simulate_networks(proteins=sizes, **{"superfamily_size": 8, **options}, seed=SEED)


def save_study(simulation, folder):
    """The arguments of `read_problem` and those of `read_references`, as files."""
    simulation.write(folder)
    files = simulated_files(len(simulation.networks), str(folder))
    hits = simulation.similarity
    bits = (30 - 3.3 * np.log10(hits["evalue"])).round(1)
    unused = dict(enumerate([45.5, 300, 160, 4, 1, 300, 1, 300]))
    blast = pd.DataFrame({**hits[["query", "subject"]], **unused, "e": hits["evalue"], "b": bits})
    path = Path(files["similarity"][0])
    write_table(blast, path, digits=4)
    path.write_text(path.read_text().partition("\n")[2])  # BLAST writes no header

    terms = pd.concat(simulation.annotations.values())[["aspect", "term"]].drop_duplicates()
    roots = {"P": "GO:0008150", "F": "GO:0003674"}
    stanzas = [f"[Term]\nid: {root}\nname: root\n" for root in roots.values()]
    stanzas += [f"[Term]\nid: {term}\nis_a: {roots[aspect]}\n" for aspect, term in terms.to_numpy()]
    (folder / "go.obo").write_text("\n".join(["ontology: simulated\n", *stanzas]))
    truth = pd.concat(simulation.truth.values()).sort_values("family")
    lines = truth["protein"] + np.where(truth["family"].duplicated(keep="last"), " ", "\n")
    (folder / "peer.txt").write_text("".join(lines))

    inputs = {key: files.pop(key) for key in ("networks", "similarity")}
    files |= {"ontology": str(folder / "go.obo"), "compare": {"peer": str(folder / "peer.txt")}}
    return inputs, files | {"bp_depth": 1, "mf_depth": 1}


def save_sequences(simulation, folder):
    """A study of two of the species, in whose families a third of the residues differ."""
    simulation.write(folder)
    networks = dict(list(simulated_files(len(SHARES), str(folder))["networks"].items())[:2])
    generator, residues = np.random.default_rng(SEED), list("ACDEFGHIKLMNPQRSTVWY")
    ancestors = generator.choice(residues, (len(simulation.truth["simulated1"]) + 1, 300))
    for species in networks:
        truth = simulation.truth[species]
        own = ancestors[truth["family"]]
        own = np.where(
            generator.random(own.shape) < 0.2, generator.choice(residues, own.shape), own
        )
        records = (
            f">{name}\n{''.join(x)}\n" for name, x in zip(truth["protein"], own, strict=True)
        )
        (folder / f"{species}.fa").write_text("".join(records))
    sequences = {species: str(folder / f"{species}.fa") for species in networks}
    return {"networks": networks, "sequences": sequences, "methods": ["refined"]}


def awkward_inputs(scale):
    """Each input's name, its simulation, and how much more work ten times the size is."""
    generator = np.random.default_rng(SEED)
    grown, fixed = simulate(FUSE_PROTEINS * scale), simulate(FUSE_PROTEINS)
    names = {species: truth["protein"].to_numpy() for species, truth in grown.truth.items()}

    def with_hubs(edges, proteins):
        ends = [
            generator.choice(among, 3 * len(proteins) // 2) for among in (proteins[:3], proteins)
        ]
        return np.vstack([edges, np.column_stack(ends)])

    networks = {species: with_hubs(grown.networks[species], names[species]) for species in names}
    yield "hubs", replace(grown, networks=networks), 10

    members = [truth["protein"][: int(150 * scale**0.5)] for truth in fixed.truth.values()]
    family = pd.concat(
        pd.MultiIndex.from_product(pair, names=["query", "subject"]).to_frame(index=False)
        for pair in combinations(members, 2)
    )
    family["evalue"] = 10 ** -generator.uniform(50, 200, len(family))
    yield "one family", replace(fixed, similarity=pd.concat([fixed.similarity, family])), ONE_FAMILY

    yield "dense hits", simulate(FUSE_PROTEINS, superfamily_size=20 * scale), 10

    web = pd.concat(
        pd.DataFrame({"query": b.repeat(5), "subject": generator.choice(a, 5 * len(b))})
        for a, b in combinations(names.values(), 2)
    )
    yield "one web", replace(grown, similarity=web.assign(evalue=0.0)), 10

    species = {0.1: 2, 1: 6, 10: 18}[scale]
    yield "many species", simulate_networks(proteins=[1000] * species, seed=SEED), 10


def align_all_ways(problem):
    return {method: aligner(Hits(problem)) for method, aligner in ALIGNERS.items()}


def calls(scale, folder):
    yield Call("simulate_networks", partial(simulate, PROTEINS * scale))
    inputs, files = save_study(simulate(PROTEINS * scale), folder)
    yield Call("read_problem", partial(read_problem, **inputs))
    problem, _ = read_problem(**inputs)
    yield Call("Problem.save", partial(problem.save, folder / "problem.npz"))
    yield Call("Problem.load", partial(Problem.load, folder / "problem.npz"))
    yield Call("read_references", partial(read_references, problem, **files))
    for method in ("refined", "families", "isorank"):
        yield Call(f"align, {method}, from files", partial(align, **inputs, method=method))
    yield Call("find_orthologs, from files", partial(find_orthologs, **inputs))
    references, _ = read_references(problem, **files)
    alignments = {**references.peers, "one cluster": np.zeros(problem.size, int)}
    yield Call("score_alignments", partial(score_alignments, problem, alignments, references))

    small, model = simulate(FUSE_PROTEINS * scale), Fuse(**FUSE)
    problem, _ = read_problem(small.networks, small.similarity)
    yield Call("Fuse.factorise", partial(model.factorise, problem, seed=SEED, threads=2))
    factors, _ = model.factorise(problem, seed=SEED, threads=2)
    yield Call("Fuse.match", partial(model.match, problem, factors), ALL_PAIRS)

    for name, simulation, needed in awkward_inputs(scale):
        problem, _ = read_problem(simulation.networks, simulation.similarity)
        yield Call(f"align, {name}", partial(align_all_ways, problem), needed)


def studies(scale, folder):
    inputs, files = save_study(simulate(FUSE_PROTEINS * scale), folder / "inputs")
    sweep = {"gamma": [0.01], "alpha": [0.6], "ranks": [10], "max_iterations": 5}
    sizes = [int(share * FUSE_PROTEINS * scale) for share in SHARES]
    return {
        "files": inputs | files | {"fuse": FUSE, "sweep": sweep},
        "simulated": {"simulate": {"proteins": sizes}, "methods": ["sequence"]},
        "sequences": save_sequences(simulate(SEARCHED_PROTEINS * scale), folder / "sequences"),
    }


if __name__ == "__main__":
    publish_growth(
        "alignment",
        "Alignment: growth",
        calls,
        studies,
        method=METHOD,
        needed=dict.fromkeys(
            ["match_associations", "compare_associations", "sweep_fuse"], ALL_PAIRS
        ),
        untimed={"unpack_five_species": "unpacks one published archive of fixed size."},
    )
