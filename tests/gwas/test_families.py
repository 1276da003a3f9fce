"""Every family and link against statsmodels and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from genesieve.gwas.glm.families import FAMILIES, Family
from genesieve.gwas.glm.negative_binomial import SizeLikelihood
from genesieve.gwas.iht.estimators import IHT
from genesieve.gwas.simulate import simulate_genotypes, simulate_trait

pytestmark = pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.DomainWarning")

R = 10.0
# statsmodels' name for each link, with an intercept and a size of effect that suit it.
LINKS = {
    "identity": ("Identity", 3.0, 0.35),
    "log": ("Log", 1.0, 0.3),
    "sqrt": ("Sqrt", 2.0, 0.25),
    "inverse": ("InversePower", 0.4, 0.05),
    "inverse_square": ("InverseSquared", 0.2, 0.03),
    "logit": ("Logit", -0.5, 0.7),
    "probit": ("Probit", -0.3, 0.5),
    "cloglog": ("CLogLog", -0.5, 0.7),
    "cauchit": ("Cauchy", 0.2, 0.7),
}
STATSMODELS = {
    "normal": sm.families.Gaussian,
    "bernoulli": sm.families.Binomial,
    "poisson": sm.families.Poisson,
    "negative_binomial": lambda link, **options: sm.families.NegativeBinomial(
        link, 1 / R, **options
    ),
    "gamma": sm.families.Gamma,
    "inverse_gaussian": sm.families.InverseGaussian,
}
DENSITIES = {
    "normal": lambda mean, phi: stats.norm(mean, phi**0.5).logpdf,
    "bernoulli": lambda mean, phi: stats.bernoulli(mean).logpmf,
    "poisson": lambda mean, phi: stats.poisson(mean).logpmf,
    "negative_binomial": lambda mean, phi: stats.nbinom(R, R / (R + mean)).logpmf,
    "gamma": lambda mean, phi: stats.gamma(1 / phi, scale=mean * phi).logpdf,
    "inverse_gaussian": lambda mean, phi: stats.invgauss(mean * phi, scale=1 / phi).logpdf,
}


@pytest.fixture(scope="module")
def genotypes():
    return simulate_genotypes(20_000, 30, frequencies=0.4, seed=1)


@pytest.mark.parametrize(
    ("family", "link"), [(family, link) for family, links in FAMILIES.items() for link in links]
)
def test_finds_the_causal_snps_and_their_maximum_likelihood_effects(genotypes, family, link):
    name, intercept, size = LINKS[link]
    effects, age = np.zeros(30), np.random.default_rng(0).uniform(20, 80, 20_000)
    effects[[3, 20]] = size, -size
    offset = intercept + size * (age - 50) / 30
    y = simulate_trait(
        genotypes, effects=effects, family=family, link=link, offset=offset, seed=2
    ).y
    r = R if family == "negative_binomial" else None

    fit = IHT(2, family=family, link=link, r=r).fit(genotypes, y, age)

    assert fit.support_.tolist() == [3, 20]
    x = np.column_stack([np.ones(len(y)), age, genotypes.columns([3, 20])])
    theirs = STATSMODELS[family](getattr(sm.families.links, name)(), check_link=False)
    reference = sm.GLM(y, x, theirs).fit(start_params=[intercept, 0, 0, 0], tol=1e-12)
    ours = [fit.intercept_, *fit.covariate_coef_, *fit.coef_[[3, 20]]]
    np.testing.assert_allclose((ours - reference.params) / reference.bse, 0, atol=1e-3)
    np.testing.assert_allclose(fit.predict(genotypes, age), reference.mu, rtol=1e-4)
    density = DENSITIES[family](reference.mu, reference.deviance / len(y))
    assert fit.loglik_ == pytest.approx(density(y).sum(), abs=1e-5)


@pytest.mark.parametrize("link", FAMILIES["bernoulli"])
def test_extreme_predictors_leave_everything_finite(link):
    y, eta = np.array([0.0, 1, 0, 1]), np.array([-800.0, -800, 800, 800])
    results = Family.named("bernoulli", link).evaluate(y, eta, np.array([1, 1, 1, 0], bool), 1.0)
    assert all(np.isfinite(result).all() for result in results)


@pytest.mark.parametrize("method", ["newton", "mm"])
@pytest.mark.parametrize("start", [1e-3, 1.0, 1e5])
@pytest.mark.parametrize("true_r", [0.2, 3, 40])
def test_r_is_the_maximum_likelihood_estimate_from_any_start(true_r, start, method):
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(2, 0.5, 2000))
    y = rng.negative_binomial(true_r, true_r / (true_r + means)).astype(float)
    best = optimize.minimize_scalar(
        lambda r: -stats.nbinom.logpmf(y, r, r / (r + means)).sum(), bounds=(0.01, 500)
    )
    likelihood = SizeLikelihood(y, means, *np.unique(y, return_counts=True))
    assert likelihood.maximise(start, method) == pytest.approx(best.x, rel=1e-3)


@pytest.mark.parametrize("method", ["newton", "mm"])
def test_underdispersed_counts_give_the_poisson_fit(genotypes, method):
    y = np.random.default_rng(0).binomial(4, 0.5, 20_000)
    fit = IHT(1, family="negative_binomial", r_method=method).fit(genotypes, y)
    assert fit.loglik_ == pytest.approx(
        IHT(1, family="poisson").fit(genotypes, y).loglik_, abs=0.02
    )
