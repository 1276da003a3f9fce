"""Projections and exchanges against brute force over all supports."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from genesieve.gwas.iht.exchanges import best_exchanges
from genesieve.gwas.iht.sparsity import Grouped, TopK


def random_constraint(rng, p):
    groups = np.unique(rng.integers(4, size=p), return_inverse=True)[1]
    return Grouped(groups, rng.integers(4, size=groups.max() + 1), int(rng.integers(1, 4)))


def is_feasible(constraint, snps):
    held = Counter(constraint.groups[list(snps)])
    return len(held) <= constraint.max_groups and all(
        count <= constraint.capacities[group] for group, count in held.items()
    )


def supports(p):
    return (list(support) for size in range(p + 1) for support in combinations(range(p), size))


@pytest.mark.parametrize("seed", range(40))
def test_grouped_projection_is_the_nearest_feasible_point(seed):
    rng = np.random.default_rng(seed)
    constraint, snps = random_constraint(rng, 10), rng.permutation(10)[:8]
    magnitudes = rng.integers(5, size=8) / 2  # with ties and zeros
    chosen = constraint.project(magnitudes, snps)
    feasible = [support for support in supports(8) if is_feasible(constraint, snps[support])]
    assert chosen.tolist() in feasible
    assert (magnitudes[chosen] ** 2).sum() == max((magnitudes[s] ** 2).sum() for s in feasible)
    assert magnitudes[chosen].all()
    assert constraint.size == max(len(s) for s in supports(10) if is_feasible(constraint, s))


@pytest.mark.parametrize("seed", range(40))
def test_exchangeable_marks_exactly_the_feasible_exchanges(seed):
    rng = np.random.default_rng(seed)
    constraint, snps = random_constraint(rng, 10), np.arange(10)
    inside = constraint.project(rng.integers(2, size=10) * rng.random(10), snps)
    allowed = constraint.exchangeable(inside, snps)
    for place in range(len(inside)):
        for snp in np.setdiff1d(snps, inside):
            after = [*np.delete(inside, place), snp]
            assert allowed[place, snp] == is_feasible(constraint, after)


@pytest.mark.parametrize("seed", range(20))
def test_the_exchange_proposed_for_each_snp_is_the_best_by_least_squares(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(30, 9)) + rng.normal(size=(30, 1)), rng.normal(size=30)
    inside, places, gram = rng.permutation(9)[:4], np.arange(4), x.T @ x
    coef, (residual_sum,), *_ = np.linalg.lstsq(x[:, inside], y)
    inverse, gradient = np.linalg.inv(gram[np.ix_(inside, inside)]), x.T @ y - coef @ gram[inside]
    allowed = np.ones((4, 9), bool)
    gains, partners = np.empty(4), np.empty(4, np.intp)
    model = inside, coef, places, gram[inside], inverse, gram.diagonal().copy(), gradient
    best_exchanges(*model, np.ones(9), allowed, gains, partners)
    for place in places:
        others = np.delete(inside, place)
        sums = {
            snp: np.linalg.lstsq(x[:, [*others, snp]], y)[1][0]
            for snp in np.setdiff1d(range(9), others)
        }
        best = min(sums, key=sums.get)
        assert gains[place] == pytest.approx((residual_sum - sums[best]) / 2, abs=1e-9)
        assert best == inside[place] or partners[place] == best


@pytest.mark.parametrize("seed", range(20))
def test_top_k_keeps_the_largest_and_breaks_ties_by_position(seed):
    rng = np.random.default_rng(seed)
    magnitudes = rng.integers(4, size=12).astype(float)
    for k in range(14):
        expected = [i for i in np.argsort(-magnitudes, kind="stable")[:k] if magnitudes[i]]
        assert TopK(k).project(magnitudes, np.arange(12)).tolist() == sorted(expected)
