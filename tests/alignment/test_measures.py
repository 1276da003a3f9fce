import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from genesieve.alignment import read_problem, score_alignments
from genesieve.alignment.evaluation.measures import conservation, consistency, correctness, coverage
from genesieve.alignment.evaluation.transfer import hidden_precision, propose
from genesieve.alignment.figures import plot_coverage
from genesieve.alignment.paper.claims import judge_claims
from genesieve.alignment.references import References, Terms


@pytest.fixture(scope="module")
def triangle():
    """Three species; a protein's digit is its cluster. c lacks 3, and the edge between 1 and 2."""
    networks = {
        "a": [("a1", "a2"), ("a2", "a3"), ("a1", "a3")],
        "b": [("b1", "b2"), ("b2", "b3")],
        "c": [("c1", "c1"), ("c2", "c2")],
    }
    problem, _ = read_problem(networks, [("a1", "b1", 0)])
    return problem, np.array([int(name[1]) - 1 for name in problem.proteins])


def test_scores_of_the_peers_alignments_equal_those_on_record(five_species):
    problem, _, references = five_species
    columns = [
        "complete_clusters",
        "bp_consistent",
        "bp_annotated",
        "bp_complete_consistent",
        "conserved_edges",
    ]
    metrics = score_alignments(problem, references.peers, references).set_index("method")[columns]
    assert metrics.T.to_dict("list") == {
        "FUSE.exe": [782, 810, 2923, 112, 500],
        "SMETANA": [151, 1039, 2093, 30, 5996],
        "NetCoffee": [156, 1054, 2003, 40, 787],
    }


def test_conservation_by_hand(triangle):
    # 1-2: two edges, in 2 of 3 species. 2-3: two edges, in both species. 1-3: one edge.
    assert conservation(*triangle) == {
        "conserved_edges": 4,
        "ciq": pytest.approx((2 * 2 / 3 + 2) / 5),
    }


def test_coverage_by_hand(triangle):
    table = coverage(triangle[0], {"x": triangle[1]})
    assert table[["species", "clusters", "proteins", "share_of_proteins"]].to_numpy().tolist() == [
        [2, 1, 2, 0.25],
        [3, 2, 6, 0.75],
    ]


def test_consistency_needs_one_term_in_all_annotated_members():
    terms = [[1, 1, 0], [0, 1, 1], [1, 0, 1], [1, 0, 0], [1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0]]
    found = consistency(
        np.array([0, 0, 0, 1, 1, 1, 2, 2]), sparse.csr_array(np.array(terms, float))
    )
    assert found == pytest.approx(
        {"annotated": 2, "consistent": 1, "share": 0.5, "proteins": 2, "entropy": 0.5}
    )


def test_correctness_by_hand():
    found = correctness(np.array([0, 0, 0, 1, 1, 1, -1]), np.array([0, 0, -1, 1, 1, 0, 1]))
    entropy = -(np.log(2 / 3) * 2 / 3 + np.log(1 / 3) / 3) / np.log(2) / 2
    assert list(found.values()) == pytest.approx([2, 0.5, entropy, 2 / 4, 2 / 6])


def test_transfer_never_sees_the_hidden_proteins_own_terms(triangle):
    problem, labels = triangle
    known = [("a1", "x"), ("b1", "x"), ("b1", "y"), ("a3", "z")]
    rows = pd.DataFrame(
        [(list(problem.proteins).index(p), t) for p, t in known], columns=["protein", "term"]
    )
    # Hidden, a1 gets x and y, b1 gets x, and a3 gets nothing.
    assert hidden_precision(labels, Terms.from_rows(rows, problem.size).matrix) == pytest.approx(
        2 / 3
    )


@given(st.lists(st.tuples(st.integers(-1, 1), st.sets(st.integers(0, 2))), min_size=1))
def test_proposed_terms_are_those_of_most_annotated_mates(proteins):
    expected = set()
    for protein, (cluster, _) in enumerate(proteins):
        others = proteins[:protein] + proteins[protein + 1 :]
        mates = [terms for other, terms in others if other == cluster >= 0 and terms]
        expected |= {(protein, t) for t in range(3) if 2 * sum(t in m for m in mates) > len(mates)}
    matrix = np.array([[term in terms for term in range(3)] for _, terms in proteins], np.float32)
    found = propose(np.array([cluster for cluster, _ in proteins]), sparse.csr_array(matrix))
    assert set(zip(found["protein"], found["term"], strict=True)) == expected


def test_the_coverage_of_many_species_is_drawn_in_a_few_bands():
    table = pd.DataFrame({"method": "x", "species": range(2, 65), "clusters": 1, "proteins": 2})
    axes = plot_coverage(table, "study").axes[0]
    assert [bar.get_width() for bar in axes.patches] == [9] * 7
    assert axes.get_legend_handles_labels()[1][::6] == ["56 to 64", "2 to 10"]


@pytest.mark.parametrize(("labelled", "judged"), [(["a1", "a3"], False), (["a1", "b1"], True)])
def test_labels_in_one_species_judge_no_alignment(triangle, labelled, judged):
    problem, labels = triangle
    truth = np.isin(problem.proteins, labelled) - 1
    rows = pd.DataFrame({"protein": np.flatnonzero(truth == 0), "term": "x", "name": ""})
    references = References({"BP": Terms.from_rows(rows, problem.size)}, truth, {})
    metrics = score_alignments(problem, {"x": labels}, references)
    assert ("bp_consistent" in metrics, "correct_nodes" in metrics) == (judged, judged)


@pytest.mark.parametrize(("fuse", "verdict"), [(200, "reproduced"), (101, "not reproduced")])
def test_verdicts_follow_the_figures(fuse, verdict):
    metrics = pd.DataFrame(
        {"method": ["fuse", "sequence", "shuffled"], "correct_nodes": [fuse, 50, 100]}
    )
    claims = {claim.claim: claim.verdict for claim in judge_claims({"metrics": metrics}, "other")}
    assert claims == {"Fusing networks with sequence improves the alignment": verdict}
    assert judge_claims({"metrics": metrics}, "simulated") == []
