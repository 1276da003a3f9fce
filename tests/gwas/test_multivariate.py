"""Multivariate IHT against generalised least squares and the one-trait estimator."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, stats

from genesieve.errors import InputError
from genesieve.gwas.iht.estimators import IHT
from genesieve.gwas.iht.multivariate import MultivariateIHT, MultivariateIHTCV
from genesieve.gwas.simulate import simulate_genotypes

N, P = 300, 800
COVARIANCE = np.array([[1, 0.9, 0.3], [0.9, 1, 0.2], [0.3, 0.2, 1]])


@pytest.fixture(scope="module")
def study():
    rng, genotypes = np.random.default_rng(0), simulate_genotypes(N, P, frequencies=0.3, seed=0)
    effects, age = np.zeros((3, P)), rng.uniform(20, 80, N)
    effects[[0, 0, 1, 1, 2], [5, 100, 100, 700, 799]] = 0.8, 0.7, -0.7, 0.2, 0.6
    noise = rng.multivariate_normal([1, 2, 3], COVARIANCE, N)
    return (
        genotypes,
        genotypes.dot(effects.T) + np.outer(age, [0.02, 0, -0.01]) + noise,
        age,
        effects,
    )


def test_is_the_maximum_likelihood_fit_of_the_true_effects(study):
    genotypes, y, age, effects = study
    fit = MultivariateIHT(5).fit(genotypes, y, age)
    np.testing.assert_array_equal(fit.coef_ != 0, effects != 0)
    residuals = y - fit.predict(genotypes, age)
    np.testing.assert_allclose(fit.covariance_, residuals.T @ residuals / N)
    density = stats.multivariate_normal(cov=fit.covariance_)
    assert fit.loglik_ == pytest.approx(density.logpdf(residuals).sum())
    designs = [np.column_stack([np.ones(N), age, genotypes.columns(row != 0)]) for row in effects]
    gls = sm.GLS(
        y.T.ravel(), linalg.block_diag(*designs), np.kron(fit.covariance_, np.eye(N))
    ).fit()
    np.testing.assert_allclose(gls.resid, residuals.T.ravel(), atol=1e-5)


def test_a_correlated_trait_reveals_an_effect_that_is_too_weak_alone(study):
    genotypes, (common, own) = study[0], np.random.default_rng(1).normal(size=(2, N))
    y = np.column_stack([common, common + 0.1 * own + 0.05 * genotypes.columns([700])[:, 0]])
    assert MultivariateIHTCV(3).fit(genotypes, y).support_.tolist() == [700]
    assert 700 not in IHT(10).fit(genotypes, y[:, 1]).support_


def test_the_units_of_the_traits_do_not_matter(study):
    genotypes, y, age, _ = study
    units = np.array([1e-4, 1, 1e4])
    plain, scaled = (MultivariateIHTCV(8).fit(genotypes, each, age) for each in (y, y * units))
    assert plain.k_ == 5
    np.testing.assert_allclose(scaled.cv_mean_, plain.cv_mean_, rtol=1e-6)
    np.testing.assert_allclose(scaled.coef_, plain.coef_ * units[:, None], rtol=1e-5)


def test_one_trait_is_ordinary_iht(study):
    genotypes, y, age, _ = study
    several, one = (
        MultivariateIHT(4).fit(genotypes, y[:, :1], age),
        IHT(4).fit(genotypes, y[:, 0], age),
    )
    np.testing.assert_allclose(several.coef_[0], one.coef_)
    assert (several.loglik_, *several.pve_) == pytest.approx((one.loglik_, one.pve_))


def test_refuses_a_trait_that_repeats_others(study):
    genotypes, y, _, _ = study
    with pytest.raises(InputError, match="Trait 4 is a linear combination"):
        MultivariateIHT().fit(genotypes, np.column_stack([y, y[:, 0] - y[:, 1]]))
