import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from genesieve.gwas import IHT, Genotypes, Kinship, MixedIHT, marginal_tests, mixed_tests
from genesieve.gwas.genotypes.dosages import encode
from genesieve.gwas.genotypes.scan import scan


@pytest.fixture(scope="module")
def dosages():
    """Poorly imputed: every dosage of SNP 7 would round to 0."""
    rng = np.random.default_rng(0)
    values = rng.beta(0.5, 1, (301, 600)) * 2
    values[:, 7] /= 5
    values[rng.random(values.shape) < 0.02] = np.nan
    return np.rint(values * 16384) / 16384


@pytest.fixture(scope="module")
def y(dosages):
    return np.nan_to_num(dosages[:, 7]) * 8 + np.random.default_rng(1).normal(size=301)


@pytest.mark.parametrize("samples", [slice(None), np.arange(300, 0, -3)])
@pytest.mark.parametrize(
    ("coding", "coded"),
    [("additive", lambda d: d), ("dominant", lambda d: np.minimum(d, 1))],
)
def test_products_use_the_unrounded_values(dosages, samples, coding, coded):
    view, values = Genotypes.from_dosages(dosages)[samples].recode(coding), coded(dosages[samples])
    x = np.nan_to_num(values - np.nanmean(values, axis=0)) / view.scales
    effects, vector = np.sin(np.arange(600)), np.cos(np.arange(len(x)))
    assert_allclose(view.dosages(), dosages[samples])
    assert_allclose(view.columns(), x, atol=1e-12)
    assert_allclose(view.squares, (x**2).sum(axis=0))
    assert_allclose(view.weighted_squares(vector**2), vector**2 @ x**2, 1e-5)
    assert_allclose(view.dot(effects), x @ effects, atol=1e-10)
    assert_allclose(scan(view, vector[None])[0], vector @ x, atol=1e-4)
    nearest = np.rint(dosages[samples] - 1) + 1
    assert np.array_equal(view.packed(), Genotypes.from_dosages(nearest).packed())


def test_calls_and_dosages_can_be_mixed(dosages):
    calls = np.rint(dosages[:, :5])
    parts = [Genotypes.from_dosages(calls).packed(), encode(dosages.T)]
    expected = np.hstack([calls, dosages])
    assert not Genotypes.from_dosages(calls).has_dosages
    for snps in ([1, 2], [9, 0, 5]):
        assert_allclose(Genotypes(parts, 301).dosages(snps), expected[:, snps])


@pytest.mark.parametrize("family", ["normal", "bernoulli"])
def test_marginal_tests_are_those_of_statsmodels(dosages, y, family):
    trait, model = (y, sm.OLS) if family == "normal" else ((y > 1).astype(float), sm.Logit)
    tests = marginal_tests(dosages, trait, family=family)
    for snp in (7, 8):
        fit = model(trait, sm.add_constant(dosages[:, snp]), missing="drop").fit()
        assert_allclose(tests.loc[snp, ["beta", "se"]].tolist(), [fit.params[1], fit.bse[1]], 1e-3)


def test_estimators_find_a_snp_that_rounding_would_lose(dosages, y):
    genotypes = Genotypes.from_dosages(dosages)
    plain = IHT(1).fit(genotypes, y)
    expected = np.polyfit(genotypes.columns([7])[:, 0], y, 1)[0]
    assert_allclose(plain.coef_[7], expected)
    for exact in (True, False):
        kinship = Kinship.of(genotypes, exact=exact)
        assert MixedIHT().fit(genotypes, y, kinship=kinship).support_.tolist() == [7]
        assert mixed_tests(genotypes, y, kinship=kinship)["neg_log10_p"][7] > 30
