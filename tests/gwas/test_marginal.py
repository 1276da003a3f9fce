import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

from genesieve.errors import InputError
from genesieve.gwas import Genotypes, marginal_tests, read_genotypes
from genesieve.gwas.marginal.tests import genomic_inflation
from tests.gwas.cohorts import plink2, random_dosages, read_report, write_bed, write_traits

FAMILIES, LINKS = sm.families, sm.families.links


@pytest.mark.parametrize("missing", [0, 0.03])
@pytest.mark.parametrize("family", ["normal", "bernoulli"])
def test_equal_to_plink2(tmp_path, family, missing):
    n, random = 803, np.random.default_rng(0)
    dosages = random_dosages(n, 500, seed=1, missing=missing, low=0.004, high=0.1)
    dosages[:, 250:] = random_dosages(n, 250, seed=2, missing=missing)
    covariates = random.normal(size=(n, 3)) * (1, 10, 0.1) + (0, 50, 0)
    eta = covariates[:, 0] + np.nan_to_num(dosages[:, -1] - 1) - 2.5
    binary = family == "bernoulli"
    y = random.random(n) < special.expit(eta) if binary else eta + random.normal(size=n)
    write_traits(tmp_path / "y.tsv", y=y + binary * 1.0)
    write_traits(tmp_path / "z.tsv", **dict(zip("abc", covariates.T, strict=True)))
    genotypes = read_genotypes(write_bed(tmp_path / "a.bed", dosages))
    arguments = "--bfile a --pheno y.tsv --covar z.tsv --covar-variance-standardize --out a"
    plink2(tmp_path, arguments, "--glm", "hide-covar", "cols=+beta")
    theirs = read_report(next(tmp_path.glob("a.y.glm.*")))

    ours = marginal_tests(genotypes, y, covariates, family=family)
    beta = theirs["BETA"] * np.where(theirs["A1"] == "G", 1, -1)
    tolerance = 2e-3 if binary else 2e-5  # PLINK's logistic fits are in single precision
    np.testing.assert_array_equal(ours["n"], theirs["OBS_CT"])
    np.testing.assert_allclose(ours["beta"] / ours["se"], beta / ours["se"], tolerance, tolerance)
    np.testing.assert_allclose(ours["se"], theirs["SE"], tolerance)
    np.testing.assert_allclose(ours["neg_log10_p"], -np.log10(theirs["P"]), tolerance, tolerance)
    if binary:
        np.testing.assert_array_equal(ours["firth"], theirs["FIRTH?"] == "Y")
        assert ours["firth"].any()


@pytest.mark.parametrize(
    ("family", "link", "reference"),
    [
        ("bernoulli", "probit", FAMILIES.Binomial(LINKS.Probit())),
        ("bernoulli", "cloglog", FAMILIES.Binomial(LINKS.CLogLog())),
        ("poisson", "log", FAMILIES.Poisson()),
        ("poisson", "sqrt", FAMILIES.Poisson(LINKS.Sqrt())),
        ("negative_binomial", "log", FAMILIES.NegativeBinomial(alpha=1 / 4)),
        ("gamma", "log", FAMILIES.Gamma(LINKS.Log())),
        ("gamma", "inverse", FAMILIES.Gamma()),
        ("inverse_gaussian", "log", FAMILIES.InverseGaussian(LINKS.Log())),
    ],
)
@pytest.mark.filterwarnings("ignore:The .* link function does not respect")
def test_other_families_equal_statsmodels(family, link, reference):
    n, random = 600, np.random.default_rng(3)
    dosages = random_dosages(n, 12, seed=4, missing=0.02)
    z = random.normal(size=(n, 2))
    mean = np.exp(0.2 * z[:, 0] + 0.4 * np.nan_to_num(dosages[:, 0]))
    y = {
        "bernoulli": random.random(n) < mean / (2 + mean),
        "gamma": 1000 * random.gamma(5, mean),
        "inverse_gaussian": 1000 * random.wald(mean, 8),
    }.get(family, random.poisson(3 * mean))
    options = {"family": family, "link": link, "r": 4, "overdispersion": False}
    ours = marginal_tests(Genotypes.from_dosages(dosages), y, z, **options)

    scale = sm.GLM(1.0 * y, sm.add_constant(z), reference).fit(tol=1e-12).scale
    for snp, row in ours.iterrows():
        design = np.column_stack([dosages[:, snp], np.ones(n), z])
        fit = sm.GLM(1.0 * y, design, reference, missing="drop").fit(scale=float(scale), tol=1e-12)
        assert row["beta"] == pytest.approx(fit.params[0], abs=2e-3 * fit.bse[0])
        assert row["se"] == pytest.approx(fit.bse[0], rel=2e-3)


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_overdispersed_counts_do_not_inflate_the_tests(family):
    genotypes = Genotypes.from_dosages(random_dosages(1000, 2000, seed=5))
    y = np.random.default_rng(6).negative_binomial(2, 0.2, 1000)
    assert 0.85 < genomic_inflation(marginal_tests(genotypes, y, family=family)["p"]) < 1.15
    naive = marginal_tests(genotypes, y, family="poisson", overdispersion=False)
    assert genomic_inflation(naive["p"]) > 4


@pytest.mark.parametrize("family", ["normal", "bernoulli"])
def test_snps_that_cannot_be_tested_are_nan(family):
    dosages = random_dosages(200, 6, seed=7)
    dosages[:, :3] = 0, 1, np.nan
    y = np.arange(200) % 2
    covariates = np.column_stack([dosages[:, 3], 2 * dosages[:, 3], np.ones(200)])
    tests = marginal_tests(Genotypes.from_dosages(dosages), y, covariates, family=family)
    assert list(tests["p"].isna()) == [True, True, True, True, False, False]


def test_category_without_cases_changes_nothing():
    dosages, random = random_dosages(400, 30, seed=8, missing=0.02), np.random.default_rng(9)
    rare = np.arange(400) < 12
    y = (random.random(400) < 0.4) & ~rare
    genotypes = Genotypes.from_dosages(dosages)
    adjusted = marginal_tests(genotypes, y, rare, family="bernoulli")
    without = marginal_tests(genotypes[~rare], y[~rare], family="bernoulli")
    np.testing.assert_allclose(adjusted[["beta", "se"]], without[["beta", "se"]], atol=2e-4)


def test_tiny_p_values_do_not_underflow():
    dosages = random_dosages(2000, 1, seed=10, low=0.4, high=0.6)
    y = dosages[:, 0] + np.random.default_rng(11).normal(0, 0.2, 2000)
    (row,) = marginal_tests(Genotypes.from_dosages(dosages), y).itertuples()
    t = row.beta / row.se
    grid = np.linspace(t, 1.05 * t, 200_001)
    log_tail = special.logsumexp(stats.t.logpdf(grid, 1998)) + np.log(2 * (grid[1] - grid[0]))
    assert row.neg_log10_p == pytest.approx(-log_tail / np.log(10), abs=1e-3)
    assert row.neg_log10_p > 1000


def test_bad_input_is_refused():
    genotypes, y = Genotypes.from_dosages(random_dosages(50, 3, seed=0)), np.arange(50) % 2.0
    with pytest.raises(InputError, match="49 rows for 50 samples"):
        marginal_tests(genotypes, y[1:])
    with pytest.raises(InputError, match="must be numbers"):
        marginal_tests(genotypes, y, ["north", "south"] * 25)
    with pytest.raises(InputError, match="same in all samples"):
        marginal_tests(genotypes, np.ones(50))
    with pytest.raises(InputError, match="row 1 holds a missing"):
        marginal_tests(genotypes, y, np.full(50, np.nan))
    with pytest.raises(InputError, match="separate cases"):
        marginal_tests(genotypes, y, y + np.linspace(0, 0.5, 50), family="bernoulli")


def test_a_plain_array_of_calls_is_tested_too():
    dosages, y = random_dosages(50, 3, seed=0), np.random.default_rng(1).normal(size=50)
    slopes = [np.polyfit(snp, y, 1)[0] for snp in dosages.T]
    np.testing.assert_allclose(marginal_tests(dosages, y)["beta"], slopes, rtol=1e-4)
