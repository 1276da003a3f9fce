from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, sparse

from genesieve.alignment import Fuse, read_problem
from genesieve.alignment.aligners.baselines import align_sequence
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.fuse.factors import Associations, Factors
from genesieve.alignment.fuse.nmtf import factorise, random_start
from genesieve.alignment.fuse.ranks import choose_ranks
from genesieve.alignment.paper.associations import classify_pairs, cumulative_agreement
from genesieve.alignment.references import Terms
from genesieve.errors import InputError
from tests.alignment.datasets import nmtf_oracle
from tests.alignment.plain_nmtf import plain_nmtf


@pytest.fixture(scope="module")
def factors(problem):
    return Fuse(ranks=12, max_iterations=30).factorise(problem, seed=1)[0]


@pytest.fixture(autouse=True)
def several_blocks_of_rows(monkeypatch):
    monkeypatch.setattr("genesieve.alignment.fuse.factors.BLOCK_ROWS", 64)


def reconstruction(factors):
    loadings = linalg.block_diag(*factors.loadings)
    return loadings @ factors.links @ loadings.T


def kept_pairs(problem, associations):
    kept = np.zeros((problem.size, problem.size))
    for species, span in enumerate(problem.spans[1:], start=1):
        for rows, scores in associations.towards_earlier(species):
            kept[span][rows, : span.start] = scores.toarray()
    return kept


@pytest.mark.parametrize("iterations", [1, 25])
def test_factors_equal_those_of_the_authors_code(shared, iterations):
    problem, oracle = nmtf_oracle(shared)
    start, expected = list(map(np.array, oracle["G0"])), oracle["after"][str(iterations)]
    factors, _ = factorise(problem, start, gamma=oracle["gamma"], max_iterations=iterations)
    for ours, theirs in zip(factors.loadings, expected["G"], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)
    np.testing.assert_allclose(factors.links, expected["S"], rtol=0, atol=1e-10)


def test_single_precision_follows_the_plain_equations(problem):
    start = random_start(problem, [6, 7, 8], seed=1)
    factors, _ = factorise(problem, start, gamma=0.7, max_iterations=20)
    expected, _ = plain_nmtf(problem, start, gamma=0.7, iterations=20)
    for ours, theirs in zip(factors.loadings, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_the_curve_is_the_dense_objective_and_falls(problem):
    start = random_start(problem, [6, 7, 8], seed=1)
    first, _ = factorise(problem, start, gamma=0.7, max_iterations=1)
    residual = problem.similarity - reconstruction(Factors(start, first.links))
    loadings = linalg.block_diag(*start)
    penalty = np.trace(loadings.T @ (sparse.csgraph.laplacian(problem.adjacency) @ loadings))
    _, curve = factorise(problem, start, gamma=0.7, max_iterations=40)
    assert curve["objective"][0] == pytest.approx((residual**2).sum() + 0.7 * penalty, rel=1e-4)
    assert curve["objective"].is_monotonic_decreasing


def test_collinear_factors_move_the_fit_to_double_precision(problem):
    start = random_start(problem, [15, 15, 15], seed=1)
    single, double = (
        factorise(problem, [part.astype(dtype) for part in start], gamma=1e3, max_iterations=400)
        for dtype in (np.float32, np.float64)
    )
    assert single[0].loadings[0].dtype == np.float64
    np.testing.assert_allclose(single[1]["relative_error"], double[1]["relative_error"], atol=0.01)


def test_the_fit_stops_once_it_has_settled(problem):
    start = random_start(problem, [6, 7, 8], seed=1)
    _, curve = factorise(problem, start, gamma=0.01, max_iterations=1000, tolerance=1e-2)
    assert 10 <= len(curve) < 200


def test_threads_change_no_bit_and_the_seed_does(problem, factors):
    model = Fuse(ranks=12, max_iterations=30)
    assert np.array_equal(model.factorise(problem, seed=1, threads=2)[0].links, factors.links)
    assert not np.allclose(model.factorise(problem, seed=2)[0].links, factors.links)


def test_a_pair_is_kept_if_either_protein_ranks_it_in_its_top_share(problem, factors):
    scores = reconstruction(factors)
    wanted = np.zeros(scores.shape, bool)
    for protein, row in enumerate(scores):
        wanted[protein, np.argsort(-row)[: max(1, int(0.05 * (row > 1e-5).sum() + 0.5))]] = (
            row.max() > 1e-5
        )
    wanted, kept = np.tril(wanted | wanted.T), kept_pairs(problem, Associations(factors, top=0.05))
    assert (kept[wanted] > 0).all()
    assert (kept[~wanted] > 0).sum() < 0.002 * wanted.sum()  # ties at a threshold
    np.testing.assert_allclose(kept[wanted], scores[wanted], atol=1e-5)


def test_shuffling_keeps_the_scores_and_moves_them(factors):
    real, shuffled = reconstruction(factors), reconstruction(factors.shuffled(seed=1))
    np.testing.assert_allclose(np.sort(real, axis=None), np.sort(shuffled, axis=None), atol=1e-9)
    assert np.corrcoef(real.ravel(), shuffled.ravel())[0, 1] < 0.2


def test_alpha_of_one_is_sequence_alone(problem, factors):
    sequence = align_sequence(Hits(problem))
    assert np.array_equal(Fuse(alpha=1).match(problem, factors), sequence)
    assert not np.array_equal(Fuse().match(problem, factors), sequence)


def test_one_minus_e_weights():
    networks = {"a": [("a1", "a2")], "b": [("b1", "b2")]}
    problem, _ = read_problem(networks, [("a1", "b1", 0.25), ("a2", "b2", 1e-50)], max_evalue=1)
    model = Fuse(weights="one_minus_evalue")
    assert sorted(model.sequence_weights(problem).data) == pytest.approx([0.75, 0.75, 1, 1])
    with pytest.raises(InputError, match="needs E-values"):
        model.sequence_weights(replace(problem, score="bitscore"))


def test_pca_ranks_agree_with_a_dense_decomposition(problem):
    for span, rank in zip(problem.spans, choose_ranks(problem, "pca", seed=1), strict=True):
        rows = problem.similarity[span].toarray()
        rows = rows[rows.any(axis=1)]
        variance = np.cumsum(linalg.svdvals(rows - rows.mean(axis=0))[:100] ** 2)
        assert rank == pytest.approx(np.argmax(variance >= 0.9 * variance[-1]) + 2, abs=1)


def test_coclusters_recover_planted_blocks():
    networks = {s: [(f"{s}{i}", f"{s}{i + 3}") for i in range(27)] for s in "ab"}
    hits = [(f"a{i}", f"b{j}", 1e-180) for i in range(30) for j in range(i % 3, 30, 3)]
    problem, _ = read_problem(networks, hits)
    strongest, _ = Fuse().factorise(problem, seed=1)[0].coclusters()
    found = {
        (name[0], int(name[1:]) % 3, k) for name, k in zip(problem.proteins, strongest, strict=True)
    }
    assert len(found) == len({(species, k) for species, _, k in found}) == 6


def test_kinds_of_pair_against_dense_arithmetic(problem, factors):
    associations = Associations(factors, top=0.05)
    kept, hit = kept_pairs(problem, associations) > 0, problem.similarity.toarray() > 0
    similar = problem.adjacency @ hit @ problem.adjacency
    kinds = [kept & hit, kept & ~hit, np.tril(hit) & ~kept]
    table = classify_pairs(problem, associations)
    assert table["count"].tolist() == [kind.sum() for kind in kinds]
    np.testing.assert_allclose(
        table["similar_neighbours"], [similar[kind].mean() for kind in kinds], rtol=1e-5
    )


def test_agreement_curves_against_dense_arithmetic(problem, factors):
    has_term = np.random.default_rng(1).random((problem.size, 6)) < 0.2
    terms = Terms(sparse.csr_array(has_term.astype(np.float32)), np.arange(6), np.arange(6))
    associations = Associations(factors, top=0.05)
    annotated = np.outer(has_term.any(axis=1), has_term.any(axis=1))
    scores = kept_pairs(problem, associations) * annotated * (problem.similarity.toarray() == 0)
    agrees = (has_term @ has_term.T).ravel()[np.argsort(-scores, axis=None)]
    curve = cumulative_agreement(problem, associations, {"BP": terms}).query("pairs == 'new'")
    assert curve["associations"].max() == np.count_nonzero(scores)
    expected = [agrees[:count].mean() for count in curve["associations"]]
    np.testing.assert_allclose(curve["share_agreeing"], expected)
