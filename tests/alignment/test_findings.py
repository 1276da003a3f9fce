from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from genesieve.alignment import Problem, find_orthologs, read_problem, simulate_networks
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.findings.annotations import TermScores, transfer_annotations
from genesieve.alignment.findings.figures import plot_modules, plot_orthologs
from genesieve.alignment.findings.graphml import write_graphml
from genesieve.alignment.findings.modules import markov_clusters
from genesieve.alignment.products import strongest_products
from genesieve.alignment.references import References, Terms
from genesieve.alignment.work import WORK
from genesieve.storage import Store


def clique(species, numbers):
    return [(f"{species}{i}", f"{species}{j}") for i, j in combinations(numbers, 2)]


@pytest.fixture(scope="module")
def two_complexes():
    """Both have complexes 0-3 and 4-6, but b lacks one edge. Only a has 7-9. c has no network."""
    a = [
        *clique("a", range(4)),
        *clique("a", range(4, 7)),
        *clique("a", range(7, 10)),
        ("a0", "a4"),
    ]
    b = [*clique("b", range(4))[1:], *clique("b", range(4, 7)), ("b7", "b0")]
    return find_orthologs({"a": a, "b": b}, [(f"a{i}", f"b{i}", 1e-100) for i in range(10)])


def test_modules_are_the_complexes_that_both_species_have(two_complexes):
    members = two_complexes.modules.groupby("module")["protein"].agg(" ".join)
    assert members.tolist() == ["a0 a1 a2 a3 b0 b1 b2 b3", "a4 a5 a6 b4 b5 b6"]
    genes = two_complexes.gene_evidence.set_index("gene")["supported"]
    assert sorted(genes.index[~genes]) == ["a7", "a8", "a9", "b7"]  # b8 and b9 are in no network


def test_the_best_prediction_completes_a_complex_and_names_its_source(two_complexes):
    predicted = two_complexes.interactions.set_index(["protein_a", "protein_b"])
    assert predicted.index[0] == ("b0", "b1")
    assert predicted["evidence"].iloc[0] == "a0 with a1 in a"
    assert sorted(predicted.index) == sorted(
        [("a0", "a7"), ("b0", "b1"), ("b0", "b4"), *clique("b", range(7, 10))]
    )


def test_conserved_edges_are_those_that_a_plain_search_finds(simulation):
    found = find_orthologs(simulation.networks, simulation.similarity)
    orthologs = nx.from_pandas_edgelist(found.orthologs, "protein_a", "protein_b")
    edges = nx.Graph(pd.concat(simulation.networks.values()).to_numpy().tolist())
    expected = {
        (a, b, x, y)
        for a, b in map(sorted, edges.subgraph(orthologs).edges)
        for x in orthologs[a]
        for y in orthologs[b]
        if edges.has_edge(x, y) and a != b and x != y
    }
    columns = ["protein_a", "protein_b", "other_protein_a", "other_protein_b"]
    assert set(map(tuple, found.conserved_edges[columns].to_numpy())) == expected != set()
    assert not any(
        map(edges.has_edge, found.interactions["protein_a"], found.interactions["protein_b"])
    )


def test_the_graph_holds_each_modules_proteins_and_edges(two_complexes, tmp_path):
    write_graphml(two_complexes.modules, two_complexes.module_edges, tmp_path / "graph")
    graph = nx.read_graphml(tmp_path / "graph")
    assert sorted(dict(graph.nodes("name")).values()) == sorted(two_complexes.modules["protein"])
    kinds = pd.Series([kind for *_, kind in graph.edges(data="kind")]).value_counts()
    assert kinds.to_dict() == {"conserved": 16, "orthologs": 7, "interaction": 1}


def test_orthologs_are_drawn_at_the_same_place(two_complexes):
    axes = plot_modules(two_complexes.modules, two_complexes.module_edges, "x").axes
    places = {text.get_text(): text.get_position() for panel in axes for text in panel.texts}
    assert [places[f"a{i}"] for i in range(7)] == [places[f"b{i}"] for i in range(7)]


def test_a_study_with_no_finding_still_has_tables_and_figures(tmp_path):
    found = find_orthologs({"a": [("p", "p")], "b": [("q", "q")]}, [("p", "q", 1e-40)])
    assert found.modules.empty
    assert found.interactions.empty
    write_graphml(found.modules, found.module_edges, tmp_path / "graph")
    assert "no conserved" in plot_modules(found.modules, found.module_edges, "x").get_suptitle()
    assert not plot_orthologs(found.orthologs[:0], "x").axes[0].patches


def test_markov_clustering_parts_cliques_that_one_edge_joins():
    weights = nx.to_scipy_sparse_array(nx.connected_caveman_graph(5, 6), dtype=np.float32)
    assert markov_clusters(weights).tolist() == np.repeat(range(5), 6).tolist()


@given(seed=st.integers(0, 99), most=st.integers(1, 9))
def test_strongest_products_are_the_largest_of_the_dense_product(seed, most):
    left, right = (sparse.random_array((8, 8), density=0.4, rng=seed + i).tocsr() for i in (0, 1))
    dense = (left @ right).toarray()
    expected = dense * (dense >= np.sort(dense)[:, [-min(most, 8)]])
    np.testing.assert_allclose(strongest_products(left, right, most).toarray(), expected, rtol=1e-5)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_planted_genes_are_in_modules(seed):
    planted = [f"GENE{number}" for number in range(101, 106)]
    simulation = simulate_networks(proteins=[600, 800, 1000, 1200], planted=planted, seed=seed)
    genes = find_orthologs(simulation.networks, simulation.similarity).gene_evidence
    assert genes.set_index("gene").loc[planted, "supported"].all()
    assert genes["supported"].mean() < 0.5


@pytest.fixture(scope="module")
def annotated():
    """a1 hits b1, which has a term and its parent. a2 neighbours a3. The rest differ."""
    others = [(f"{s}{i}", f"{s}{i}") for s in "ab" for i in range(10, 20)]
    networks = {"a": [("a1", "a1"), ("a2", "a3"), *others[:10]], "b": [("b1", "b1"), *others[10:]]}
    problem, _ = read_problem(networks, [("a1", "b1", 1e-180)])
    known = [("b1", "child"), ("b1", "parent"), ("a3", "near"), *((p, "rest") for p, _ in others)]
    rows = pd.DataFrame(
        [(list(problem.proteins).index(p), t) for p, t in known], columns=["protein", "term"]
    )
    terms = Terms.from_rows(rows, problem.size)
    return Hits(problem), Terms(terms.matrix, terms.ids, terms.ids, np.array([[0, 2]]))


def test_terms_come_from_hits_and_neighbours_and_only_the_most_specific_is_listed(annotated):
    hits, terms = annotated
    transferred, _ = transfer_annotations(hits, np.full(hits.problem.size, -1), {"BP": terms})
    assert transferred[["protein", "term"]].to_numpy().tolist() == [["a1", "child"], ["a2", "near"]]
    weight = 0.99**2  # neither a1 nor b1 has an interaction
    by_hit, by_neighbour = weight / (weight + 0.05), 1 / 1.2
    expected = [by_hit / (by_hit + 0.3), (by_neighbour + 0.3 / 11) / (by_neighbour + 0.3)]
    assert transferred["score"].tolist() == pytest.approx(expected, rel=1e-5)


def test_a_proteins_own_terms_do_not_come_back_through_its_neighbours(annotated):
    hits, terms = annotated
    own = np.flatnonzero(hits.problem.proteins == "a3")
    ((_, scores),) = TermScores(hits, terms.matrix, "BP").blocks(own)
    assert scores[0, list(terms.ids).index("near")] == pytest.approx(1 / 11)


def test_work_files_of_version_1_open(annotated, tmp_path):
    (hits, terms), old = annotated, Store(WORK.what, WORK.remedy, version=1)
    parts = ("species", "offsets", "proteins", "adjacency", "similarity", "score")
    old.save(tmp_path / "problem", {part: getattr(hits.problem, part) for part in parts})
    arrays = {f"BP_{part}": getattr(terms, part) for part in ("matrix", "ids", "names")}
    old.save(tmp_path / "references", {"peers": [], "aspects": ["BP"], "peer_names": [], **arrays})
    problem, references = (
        Problem.load(tmp_path / "problem"),
        References.load(tmp_path / "references"),
    )
    assert problem.proteins.tolist() == hits.problem.proteins.tolist()
    transferred, _ = transfer_annotations(
        Hits(problem), np.zeros(problem.size, int), references.lineages
    )
    assert transferred["term"].tolist() == ["child", "parent", "near"]
