import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genesieve.alignment import align, read_problem, read_references, score_alignments
from genesieve.alignment.aligners.baselines import isorank_scores
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.evaluation.measures import correctness, measure
from genesieve.alignment.settings import METHODS
from genesieve.errors import InputError
from tests.alignment.datasets import napabench

QUICK = {"ranks": 10, "max_iterations": 20}


def groups(clusters, rename=lambda name: name):
    return {frozenset(map(rename, names)) for _, names in clusters.groupby("cluster")["protein"]}


@pytest.mark.parametrize("method", METHODS)
def test_names_and_order_do_not_matter(simulation, method):
    # Few distinct E-values, so that there are ties to break.
    hits = simulation.similarity.assign(
        evalue=np.where(simulation.similarity["evalue"] < 1e-50, 0, 1e-20)
    )
    generator = np.random.default_rng(1)
    names = pd.concat(simulation.truth.values())["protein"].tolist()
    alias = dict(zip(names, (f"x{k}" for k in generator.permutation(len(names))), strict=True))

    def disguise(table):
        rows = table.sample(frac=1, random_state=1).itertuples(index=False)
        return [(alias[b], alias[a], *rest) for a, b, *rest in rows]

    networks = {
        name[::-1]: disguise(edges) for name, edges in reversed(simulation.networks.items())
    }
    expected = groups(align(simulation.networks, hits, method, **QUICK), alias.get)
    assert groups(align(networks, disguise(hits), method, **QUICK)) == expected


@pytest.mark.parametrize("method", ["refined", "fuse", "sequence", "isorank"])
def test_equal_names_reveal_nothing(method):
    edges = [(f"hub{i}", f"leaf{i}_{j}") for i in range(4) for j in range(15)]
    hits = [
        (f"leaf{i}_{j}", f"leaf{i}_{k}", 1e-50)
        for i in range(4)
        for j in range(15)
        for k in range(15)
    ]
    clusters = align({"a": edges, "b": edges}, {("a", "b"): hits}, method, **QUICK)
    namesakes = sum(len(names) == 1 for names in groups(clusters) if "leaf" in min(names))
    assert len(clusters) >= 120
    assert namesakes < 15  # 4 by chance, 60 with a leak


def test_the_new_aligners_beat_sequence_on_simulated_networks(problem, truth):
    found = {name: correctness(aligner(Hits(problem)), truth) for name, aligner in ALIGNERS.items()}
    for method in ("refined", "families"):
        assert found[method]["correct_nodes"] > 1.2 * found["sequence"]["correct_nodes"]
        assert found[method]["specificity"] > found["sequence"]["specificity"] + 0.15
    assert found["families"]["pair_recall"] > found["refined"]["pair_recall"] + 0.2


def test_support_tells_orthologs_from_mistakes_and_fillers(simulation):
    family = pd.concat(simulation.truth.values()).set_index("protein")["family"]
    clusters = align(simulation.networks, simulation.similarity, "fuse", **QUICK)
    same = clusters.assign(family=family[clusters["protein"]].to_numpy()).groupby(
        ["cluster", "family"]
    )
    has_ortholog, support = same["protein"].transform("size") > 1, clusters["support"]
    assert support.between(0, 1).all()
    assert support[clusters["sequence_weight"] == 0].max() == 0
    assert has_ortholog[support > 0.5].mean() > 0.8
    assert has_ortholog[support < 0.1].mean() < 0.4


@pytest.mark.parametrize("method", ["refined", "families"])
def test_interactions_decide_between_equal_hits(method):
    networks = {s: [(f"{s}_kinase{i}", f"{s}_partner{i}") for i in (1, 2)] for s in "ab"}
    hits = [(f"a_kinase{i}", f"b_kinase{j}", 1e-60) for i in (1, 2) for j in (1, 2)]
    hits += [(f"a_partner{i}", f"b_partner{i}", 1e-60) for i in (1, 2)]
    assert {frozenset({f"a_kinase{i}", f"b_kinase{i}"}) for i in (1, 2)} < groups(
        align(networks, hits, method)
    )


@pytest.mark.parametrize("neighbour", ["a2", "a3"])
def test_only_families_keeps_a_duplicate(neighbour):
    networks = {"a": [("a1", "a2"), ("copy", neighbour), ("a2", "a3")], "b": [("b1", "b2")]}
    hits = [("a1", "b1", 1e-100), ("copy", "b1", 1e-95), ("a2", "b2", 1e-80)]
    assert frozenset({"a1", "copy", "b1"}) in groups(align(networks, hits, "families"))
    assert frozenset({"a1", "b1"}) in groups(align(networks, hits, "refined"))


def test_refined_does_not_chain_through_a_shared_partner():
    networks = {s: [(f"{s}1", f"{s}2")] for s in "abc"}
    clusters = align(networks, [("a1", "b1", 1e-90), ("b1", "c1", 1e-20), ("a2", "c2", 1e-90)])
    assert groups(clusters) == {frozenset({"a1", "b1"}), frozenset({"a2", "c2"})}


@pytest.mark.parametrize("method", METHODS)
def test_the_smallest_problem(method):
    clusters = align({"a": [("p", "p")], "b": [("q", "q")]}, [("p", "q", 0)], method)
    assert clusters.iloc[:, :3].to_numpy().tolist() == [[1, "a", "p"], [1, "b", "q"]]


def test_a_hit_far_weaker_than_those_of_its_species_has_little_support():
    networks = {s: [(f"{s}{i}", f"{s}{i}") for i in range(4)] for s in "ab"}
    hits = [(f"a{i}", f"b{i}", 1e-150 if i else 1e-6) for i in range(4)]
    support = align(networks, hits, "sequence").set_index("protein")["support"]
    assert support["a0"] < 0.25 < 0.9 < support["a1"]


@settings(max_examples=15)
@given(st.data(), st.integers(2, 4))
def test_any_tiny_problem_gives_a_valid_alignment(data, species):
    nodes = st.integers(0, 4)
    networks = {
        s: [
            (f"{s}{u}", f"{s}{v}")
            for u, v in [(0, 0), *data.draw(st.lists(st.tuples(nodes, nodes)))]
        ]
        for s in "abcd"[:species]
    }
    proteins = st.sampled_from(
        sorted({name for edges in networks.values() for edge in edges for name in edge})
    )
    scores = st.sampled_from([0, 1e-50, 1e-4])
    hits = [("a0", "b0", 1e-50), *data.draw(st.lists(st.tuples(proteins, proteins, scores)))]
    for method in METHODS:
        clusters = align(networks, hits, method, max_iterations=30)
        assert len(clusters) >= 2
        assert clusters["protein"].is_unique
        assert clusters["support"].between(0, 1).all()
        assert (clusters.groupby("cluster")["species"].nunique() >= 2).all()
        assert method == "families" or not clusters.duplicated(["cluster", "species"]).any()


def test_isorank_solves_the_papers_equation():
    graphs = {"a": nx.wheel_graph(5), "b": nx.lollipop_graph(4, 2)}
    generator = np.random.default_rng(1)
    hits = [(u, v, generator.uniform(50, 500)) for u in graphs["a"] for v in graphs["b"]]
    problem, _ = read_problem(graphs, {("a", "b"): hits})
    a, b = problem.spans
    walks = [
        problem.adjacency[s, s].toarray() / problem.adjacency[s, s].sum(axis=0) for s in (a, b)
    ]
    prior = problem.similarity[a, b].toarray().ravel()
    expected = np.linalg.solve(np.eye(30) - 0.6 * np.kron(*walks), 0.4 * prior / prior.sum())
    np.testing.assert_allclose(isorank_scores(Hits(problem)), expected, rtol=1e-4)


def test_agreement_is_the_cosine_over_third_species(problem):
    hits, dense = Hits(problem), problem.similarity.toarray()
    for pair in range(0, len(hits.first), 97):
        u, v = hits.first[pair], hits.second[pair]
        third = ~np.isin(problem.species_of, problem.species_of[[u, v]])
        x, y = (np.append(dense[protein, third], dense[u, v]) for protein in (u, v))
        assert hits.agreement[pair] == pytest.approx(
            x @ y / np.linalg.norm(x) / np.linalg.norm(y), rel=1e-4
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "one of refined"),
        ({"alpha": 2}, "alpha"),
        ({"method": "fuse", "ranks": {"a": 1}}, "a, b"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        align({"a": [("p", "p")], "b": [("q", "q")]}, [("p", "q", 0)], **options)


def test_refined_beats_the_peers_on_five_species(five_species):
    problem, _, references = five_species
    found = measure(problem, ALIGNERS["refined"](Hits(problem)), references)
    assert found["bp_consistent"] >= 1400
    assert found["bp_share"] >= 0.6


@pytest.mark.parametrize("name", ["v1_5way_DMC", "v2_5way_DMC", "v2_8way_DMC"])
def test_families_beats_smetana_on_napabench(shared, tmp_path, name):
    networks, similarity, files = napabench(shared, name, tmp_path)
    problem, _ = read_problem(networks, similarity)
    references, _ = read_references(problem, **files)
    alignments = {"families": ALIGNERS["families"](Hits(problem)), **references.peers}
    ours, smetana = score_alignments(problem, alignments, references).itertuples()
    recorded = {
        "v1_5way_DMC": (7298, 0.910),
        "v2_5way_DMC": (7598, 0.954),
        "v2_8way_DMC": (7324, 0.946),
    }
    assert (smetana.correct_nodes, round(smetana.specificity, 3)) == recorded[name]
    assert ours.correct_nodes >= smetana.correct_nodes
    assert 1 - ours.specificity <= (1 - smetana.specificity) / 2
