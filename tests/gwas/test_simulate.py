"""The simulators against the distributions that they are meant to draw from."""

import numba
import numpy as np
import pytest
from scipy import special, stats

from genesieve.errors import InputError
from genesieve.gwas.simulate import (
    correlate_snps,
    grouped_effects,
    simulate_genotypes,
    simulate_ld_genotypes,
    simulate_trait,
    simulate_traits,
)


@pytest.fixture(scope="module")
def genotypes():
    return simulate_genotypes(20_001, 40, frequencies=0.3, seed=0)


def test_independent_snps_are_in_hardy_weinberg_equilibrium(genotypes):
    counts = genotypes.counts.sum(axis=0)
    assert stats.chisquare(counts[:3], counts.sum() * np.array([0.49, 0.42, 0.09])).pvalue > 0.01
    assert np.abs(np.corrcoef(genotypes.columns().T) - np.eye(40)).max() < 0.03


def test_frequencies_are_uniform_but_never_too_rare():
    copies = simulate_genotypes(1000, 2000, seed=0).counts @ (0, 1, 2, 0)
    assert copies.min() == 6
    assert stats.kstest(copies / 2000, stats.uniform(0, 0.5).cdf).pvalue > 0.01
    with pytest.raises(InputError, match="too few"):
        simulate_genotypes(5, 2, seed=0)


@pytest.mark.parametrize("stay", [0.6, 0.75])
def test_linkage_stays_within_blocks(stay):
    dosages = simulate_ld_genotypes(999, 2010, stay=stay, seed=0).dosages()
    neighbours = stats.pearsonr(dosages[:, :-1], dosages[:, 1:]).statistic
    across = np.arange(2009) % 20 == 19
    assert neighbours[~across].mean() == pytest.approx(2 * stay - 1, abs=0.02)
    assert neighbours[across].mean() == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("simulate", [simulate_genotypes, simulate_ld_genotypes])
def test_the_seed_alone_decides_the_genotypes(simulate, monkeypatch):
    out = np.zeros((2500, 501), np.uint8)
    monkeypatch.setattr(numba, "get_num_threads", lambda: 3)
    simulate(2001, 2500, seed=1, out=out)
    monkeypatch.setattr(numba, "get_num_threads", lambda: 1)
    np.testing.assert_array_equal(simulate(2001, 2500, seed=1).packed(), out)
    assert not np.array_equal(simulate(2001, 2500, seed=2).packed(), out)


def test_correlate_snps_changes_only_its_targets(genotypes):
    before, after = (
        genotypes.dosages(),
        correlate_snps(genotypes, 3, [4, 9], rho=0.7, seed=0).dosages(),
    )
    assert np.flatnonzero((before != after).any(axis=0)).tolist() == [4, 9]
    np.testing.assert_allclose(np.corrcoef(after.T)[3, [4, 9]], 0.7, atol=0.02)


@pytest.mark.parametrize(
    ("family", "inverse_link", "variance"),
    [
        ("normal", lambda eta: eta, lambda mean: 1),
        ("bernoulli", special.expit, lambda mean: mean * (1 - mean)),
        ("poisson", np.exp, lambda mean: mean),
        ("negative_binomial", np.exp, lambda mean: mean + mean**2 / 10),
        ("gamma", np.exp, lambda mean: mean**2),
        ("inverse_gaussian", np.exp, lambda mean: mean**3),
    ],
)
def test_traits_have_their_family_s_mean_and_variance(genotypes, family, inverse_link, variance):
    trait = simulate_trait(genotypes, k=3, family=family, offset=0.5, seed=1)
    mean = inverse_link(genotypes.columns() @ trait.effects + 0.5)
    residuals = (trait.y - mean) / np.sqrt(variance(mean))
    assert len(trait.causal) == 3
    assert (residuals.mean(), residuals.std()) == pytest.approx((0, 1), abs=0.04)


def test_several_traits_share_snps_and_noise(genotypes):
    traits = simulate_traits(genotypes, k=10, traits=3, shared=2, seed=0)
    assert np.bincount(np.count_nonzero(traits.effects, axis=0)).tolist() == [34, 4, 0, 2]
    noise = traits.y - genotypes.columns() @ traits.effects.T
    np.testing.assert_allclose(np.cov(noise.T), traits.covariance, atol=0.2)


def test_grouped_effects_fill_five_blocks():
    effects, groups, capacities = grouped_effects(1000, seed=0)
    per_block = np.bincount(groups, effects != 0)
    assert sorted(per_block[per_block > 0]) == [1, 2, 3, 4, 5]
    np.testing.assert_array_equal(capacities, np.maximum(per_block, 1))


def test_siblings_share_half_of_their_genome():
    related = np.corrcoef(simulate_ld_genotypes(400, 8000, sibships=1, seed=0).columns()[:8])
    assert np.allclose(related[np.triu_indices(4, 1)], 0.5, atol=0.12)
    assert abs(related[:4, 4:]).max() < 0.12
