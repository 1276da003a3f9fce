import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from genesieve.alignment.aligners.matching import match_progressively, max_weight_matching
from genesieve.alignment.products import product_at


def assert_optimal(weights):
    partner = max_weight_matching(sparse.csr_array(weights))
    rows = np.flatnonzero(partner >= 0)
    assert len(set(partner[rows])) == len(rows)
    assert (weights[rows, partner[rows]] > 0).all()
    best = weights[linear_sum_assignment(weights, maximize=True)].sum()
    assert weights[rows, partner[rows]].sum() == pytest.approx(best, rel=1e-6)


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.integers(0, 3),
        fill=st.nothing(),
    )
)
def test_matching_is_optimal_among_ties_and_gaps(weights):
    assert_optimal(weights)


@pytest.mark.parametrize("shape", [(200, 200), (300, 80), (80, 300)])
def test_matching_is_optimal_when_all_rows_want_the_same_columns(shape):
    generator = np.random.default_rng(1)
    low_rank = generator.random((shape[0], 2)) @ generator.random((2, shape[1]))
    assert_optimal(low_rank * (generator.random(shape) < 0.3))


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 100))
def test_matching_is_optimal_along_the_long_paths_of_a_sparse_web(rows, columns, seed):
    generator = np.random.default_rng(seed)
    weights = generator.integers(5, 8, (rows, columns))
    assert_optimal(weights * (generator.random(weights.shape) < 3 / columns))


def test_a_cluster_attracts_by_the_sum_over_its_members():
    # 0 and 2 pair up; together they outbid 1 for protein 3, though neither does alone.
    links = sparse.csr_array(([1, 0.4, 0.4, 0.6], ([2, 3, 3, 3], [0, 0, 2, 1])), shape=(4, 4))
    spans = [slice(0, 2), slice(2, 3), slice(3, 4)]
    labels = match_progressively(spans, lambda i: [links[spans[i], : spans[i].start]])
    assert labels.tolist() == [0, 1, 0, 0]


@given(st.lists(st.integers(1, 12), min_size=4, max_size=4), st.integers(0, 100))
def test_chosen_entries_equal_those_of_the_dense_product(sizes, seed):
    a, b, c, d = sizes
    generator = np.random.default_rng(seed)
    pairs, left, middle, right = (
        sparse.random_array(shape, density=0.4, format="csr", rng=generator)
        for shape in [(a, d), (a, b), (b, c), (d, c)]
    )
    dense = left.toarray() @ middle.toarray() @ right.toarray().T
    expected = dense[pairs.tocoo().coords]
    np.testing.assert_allclose(product_at(pairs, left, middle, right), expected, rtol=1e-5)
