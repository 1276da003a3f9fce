"""The integer scan and the working set's kernels against dense double precision."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.glm.cholesky import Cholesky
from genesieve.gwas.iht import gram as gram_module
from genesieve.gwas.iht.design import Design, PackedSnps
from genesieve.gwas.iht.gram import Gram


def random_genotypes(rng, n, p):
    dosages = rng.binomial(2, rng.beta(0.4, 0.4, p), (n, p)).astype(float)
    dosages[rng.random((n, p)) < 0.03] = np.nan
    return Genotypes.from_dosages(dosages)


@pytest.mark.parametrize("coding", ["additive", "dominant", "recessive"])
@settings(max_examples=15)
@given(n=st.integers(5, 700), p=st.integers(1, 40), m=st.integers(1, 9))
@example(n=3073, p=10, m=101)
@example(n=7001, p=9, m=3)
def test_scan_gives_z_scores_to_two_decimals(n, p, m, coding):
    rng = np.random.default_rng([n, p])
    whole = random_genotypes(rng, n, p).recode(coding, flipped=rng.random(p) < 0.5)
    for genotypes in (whole, whole[rng.permutation(n)[: n - n // 5], ::-1]):
        residuals = rng.standard_t(3, (m, genotypes.n_samples))
        residuals /= np.linalg.norm(residuals, axis=1, keepdims=True)
        expected = residuals @ genotypes.columns()
        np.testing.assert_allclose(scan(genotypes, residuals), expected, atol=0.02)


def test_scan_does_not_overflow_when_every_product_is_the_largest():
    genotypes = Genotypes.from_dosages(np.append(np.full(12_287, 2), [0])[:, None] * [1, 1])
    residuals = np.append(np.ones(12_287), [0]) * np.array([[1], [-1], [0]])
    expected = residuals @ genotypes.columns()
    np.testing.assert_allclose(scan(genotypes, residuals), expected, rtol=0.01)


def mixed_design(rng, n):
    genotypes, dense = random_genotypes(rng, n, 12), rng.normal(size=(3, n))
    design = Design.from_dense(dense).extended(PackedSnps(genotypes).design(np.arange(12)))
    return design, np.hstack([dense.T, genotypes.columns()])


@settings(max_examples=20)
@given(n=st.integers(3, 1100))
@example(n=2048)
@example(n=4099)
def test_design_products(n):
    rng = np.random.default_rng(n)
    design, x = mixed_design(rng, n)
    left, right, weights = rng.permutation(15)[:6], rng.permutation(15)[:9], rng.random(n)
    coef, full = rng.normal(size=6), x.T * weights @ x
    np.testing.assert_allclose(design.dot(left, coef), x[:, left] @ coef, atol=1e-9)
    np.testing.assert_allclose(design.transpose_dot(left, weights), weights @ x[:, left], atol=1e-9)
    np.testing.assert_allclose(design.squares(left, weights), full.diagonal()[left], atol=1e-9)
    for rows, columns in ((left, right), (left[:1], right), (left, right[:1])):
        expected = full[np.ix_(rows, columns)]
        np.testing.assert_allclose(design.gram(rows, columns, weights), expected, atol=1e-9)


@pytest.mark.parametrize("capacity", [0, 1000])
def test_gram_cache_answers_any_sequence_of_requests(capacity, monkeypatch):
    monkeypatch.setattr(gram_module, "LEAST_CAPACITY", capacity)
    rng = np.random.default_rng(capacity)
    design, x = mixed_design(rng, 50)
    weights = rng.random(50)
    gram, full = Gram(Design.from_dense(design.dense), weights), x.T * weights @ x
    np.testing.assert_allclose(gram.block(np.array([2, 0])), full[[2, 0], :3])
    gram.extend(design)
    for _ in range(40):
        rows, columns = (rng.integers(15, size=rng.integers(1, 4)) for _ in range(2))
        np.testing.assert_allclose(
            gram.block(rows, columns), full[np.ix_(rows, columns)], atol=1e-9
        )


def test_cholesky_ignores_the_later_of_dependent_columns():
    a, b, c = np.random.default_rng(0).normal(size=(3, 30))
    x = np.column_stack([a, a, 1e6 * b, 0 * a, a - b, c])
    solver = Cholesky(x.T @ x)
    assert solver.independent.tolist() == [True, False, True, False, False, True]
    np.testing.assert_allclose(solver.solve(x.T @ (a + b + 2 * c)), [1, 0, 1e-6, 0, 0, 2])


@pytest.mark.parametrize(("n", "p", "m"), [(1, 1, 1), (67, 129, 3), (4003, 300, 9)])
def test_the_rough_product_has_four_digits(n, p, m):
    rng = np.random.default_rng(n)
    calls = rng.choice([0, 1, 2, np.nan], (n + 2, p), p=[0.5, 0.3, 0.19, 0.01])
    packed = Genotypes.from_dosages(calls).packed()
    view = Genotypes([packed[: p // 3], packed[p // 3 :]], n + 2)[1:, ::-1]
    effects = rng.normal(size=(p, m)) * np.logspace(-6, 6, m)
    expected = view.columns() @ effects
    assert (abs(view.dot(effects, exact=False) - expected) <= 1e-3 * expected.std(axis=0)).all()


def test_the_rough_product_cannot_overflow():
    genotypes = Genotypes.from_dosages(np.tile([[0], [2]], (1, 1000)))
    assert np.allclose(genotypes.dot(np.ones(1000), exact=False), genotypes.dot(np.ones(1000)))
