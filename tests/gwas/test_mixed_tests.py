import numba
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from genesieve.errors import InputError
from genesieve.gwas import (
    Genotypes,
    Kinship,
    MixedIHT,
    estimate_heritability,
    marginal_tests,
    mixed_tests,
    read_genotypes,
    simulate_genotypes,
)
from genesieve.gwas.marginal.tests import genomic_inflation
from genesieve.gwas.mixed.saddlepoint import upper_tail
from tests.gwas import mice, pedigree
from tests.gwas.pedigree import heritable, sibling_cohort


@pytest.fixture(scope="module")
def genotypes():
    return sibling_cohort()


def read_case(shared, name):
    folder = shared / "studies" / "gwas" / "cases" / name
    return read_genotypes(folder / "g.bed"), pd.read_csv(folder / "y.tsv", sep="\t")["y"]


@pytest.mark.parametrize(("loco", "given"), [(False, []), (True, []), (True, [10, 900])])
def test_tests_are_generalised_least_squares(genotypes, loco, given):
    age = np.random.default_rng(3).normal(50, 10, 400)
    y, design = heritable(genotypes) + age / 10, np.column_stack([np.ones(400), age])
    tests = mixed_tests(genotypes, y, age, loco=loco, given=given)

    whole = pedigree.kinship_matrix(genotypes)
    assert_allclose(tests.attrs["heritability"], pedigree.reml_heritability(y, design, whole), 1e-4)
    share = pedigree.reml_heritability(
        y, np.column_stack([design, genotypes.dosages(given)]), whole
    )
    for snp in (11, 500, 1199):
        elsewhere = (genotypes.snps["chrom"] != genotypes.snps["chrom"][snp]).to_numpy()
        kinship = pedigree.kinship_matrix(genotypes, elsewhere) if loco else whole
        columns = genotypes.dosages([*(each for each in given if elsewhere[each]), snp])
        coef, se = pedigree.generalised_least_squares(
            y, np.column_stack([design, columns]), pedigree.covariance_at(share, kinship)
        )
        p = 2 * stats.t.sf(abs(coef[-1] / se[-1]), 400 - len(coef))
        assert_allclose(tests.loc[snp, ["beta", "se", "p"]].tolist(), [coef[-1], se[-1], p], 1e-3)


def test_logistic_tests_are_those_of_penalised_quasi_likelihood(genotypes):
    y = (heritable(genotypes, share=0.7) > 0.3).astype(float)
    tests = mixed_tests(genotypes, y, family="bernoulli", loco=False)
    kinship, x = pedigree.kinship_matrix(genotypes), genotypes.dosages()
    variance, precision, residuals = pedigree.logistic_mixed_model(y, np.ones((400, 1)), kinship)
    z = residuals @ x / np.sqrt(np.vecdot(x, precision @ x, axis=0))
    assert variance > 0.3
    assert_allclose(tests["beta"] / tests["se"], z, rtol=0.03, atol=0.03)


@pytest.mark.parametrize(
    ("family", "loco"),
    [("normal", False), ("normal", True), ("bernoulli", True), ("poisson", False)],
)
def test_without_the_matrix_the_tests_are_the_same(genotypes, family, loco):
    values, rng = heritable(genotypes, share=0.6), np.random.default_rng(0)
    y = {"normal": values, "bernoulli": values > 0, "poisson": rng.poisson(np.exp(values))}[family]
    exact, implicit = (
        mixed_tests(genotypes, y, family=family, loco=loco, kinship=Kinship.of(genotypes, exact=e))
        for e in (True, False)
    )
    assert abs(implicit.attrs["heritability"] - exact.attrs["heritability"]) < 0.03
    assert_allclose(implicit["neg_log10_p"], exact["neg_log10_p"], rtol=0.15, atol=0.1)


def test_a_kinship_notices_a_trait_that_was_changed_in_place(genotypes):
    y, kinship = heritable(genotypes, share=0.8), Kinship.of(genotypes)
    assert estimate_heritability(genotypes, y, kinship=kinship).p < 1e-6
    np.random.default_rng(0).shuffle(y)
    assert estimate_heritability(genotypes, y, kinship=kinship).p > 0.01


def test_the_saddlepoint_follows_exact_tails():
    """Twenty carriers: the score is a binomial or a Poisson count, less its mean."""
    x = np.ones(20)
    for mean, excess, tail in ((0.01, -0.01, stats.binom(20, 0.01)), (0.1, 1e-7, stats.poisson(2))):
        deviate, _ = upper_tail(8 - 20 * mean, x, x * mean, x * excess, True)
        assert tail.sf(8) < special.ndtr(-deviate) < tail.sf(7)
    deviate, _ = upper_tail(20.0, x, x, x, False)
    assert_allclose(special.ndtr(-deviate), stats.gamma(20).sf(40), 0.01)


def test_few_cases_and_rare_alleles_give_no_false_hits():
    genotypes = simulate_genotypes(1000, 8000, frequencies=0.01, seed=0)
    y = np.arange(1000) < 10
    kinship = Kinship.of(genotypes, snps=np.arange(600))
    p = mixed_tests(genotypes, y, family="bernoulli", kinship=kinship)["p"]
    by_normal_theory = marginal_tests(genotypes, y)["p"]
    assert (p < 1e-3).mean() < 2e-3 < (by_normal_theory < 1e-4).mean()
    assert not len(MixedIHT(family="bernoulli").fit(genotypes, y, kinship=kinship).support_)


@pytest.mark.parametrize("exact", [True, False])
def test_auto_leaves_a_chromosome_out_unless_families_share_an_environment(genotypes, exact):
    kinship, rng = Kinship.of(genotypes, exact=exact), np.random.default_rng(0)
    assert mixed_tests(genotypes, heritable(genotypes), kinship=kinship).attrs["loco"]
    y = rng.normal(size=100).repeat(4) * 1.5 + rng.normal(size=400)
    tests = mixed_tests(genotypes, y, kinship=kinship)
    assert not tests.attrs["loco"]
    assert genomic_inflation(tests["p"]) < 1.1


@pytest.mark.parametrize(("p", "causal"), [(1, [0]), (30, [2, 9, 15, 21, 28])])
def test_a_small_panel_does_not_absorb_its_own_signal(p, causal):
    genotypes = simulate_genotypes(500, p, frequencies=0.3, seed=0)
    y = genotypes.columns(causal).sum(axis=1) + np.random.default_rng(1).normal(size=500)
    mixed, plain = (test(genotypes, y)["neg_log10_p"] for test in (mixed_tests, marginal_tests))
    assert_allclose(mixed[causal], plain[causal], 0.2)
    assert MixedIHT().fit(genotypes, y).support_.tolist() == causal


def test_scaffolds_and_snps_that_cannot_be_tested(genotypes):
    dosages = genotypes.dosages()
    dosages[:, 0], dosages[:40, 1], dosages[:, 3] = 1, np.nan, np.nan
    scaffolds = Genotypes.from_dosages(dosages, snps=pd.DataFrame({"chrom": np.arange(1200) // 5}))
    tests = mixed_tests(scaffolds, heritable(genotypes), dosages[:, 2], snps=[4, 3, 2, 1, 0])
    assert tests.attrs["loco"]
    assert tests["n"].tolist() == [400, 0, 400, 360, 400]
    assert tests["p"].isna().tolist() == [False, True, True, False, True]


@pytest.mark.parametrize("exact", [True, False])
def test_threads_change_no_bit(genotypes, exact):
    y, before, results = heritable(genotypes, {100: 0.5}), numba.get_num_threads(), []
    for threads in (1, numba.config.NUMBA_NUM_THREADS):
        numba.set_num_threads(threads)
        kinship = Kinship.of(genotypes, exact=exact)
        fit = MixedIHT().fit(genotypes, y, kinship=kinship)
        results.append([*mixed_tests(genotypes, y, kinship=kinship)["p"], *fit.score_coef_])
    numba.set_num_threads(before)
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loco": True}, "no chromosome can be left out"),
        ({"loco": "yes"}, "loco must be"),
        ({"given": [50]}, "indices or a mask"),
        ({"r": 2.0}, "negative_binomial family only"),
        ({"covariates": np.eye(12)[:, :8]}, "needs 14 samples"),
        ({"kinship": Kinship.of(2 * np.eye(12))}, "kinship is of other"),
    ],
)
def test_refuses(options, message):
    with pytest.raises(InputError, match=message):
        mixed_tests(np.eye(12), np.arange(12.0), **options)


def test_mice_agree_with_gemma(shared):
    genotypes, y = mice.with_trait("CD8")
    kinship = Kinship.of(genotypes)
    assert_allclose(
        estimate_heritability(genotypes, y, kinship=kinship)[:2], [0.60105, 0.033], 0, 5e-4
    )
    gemma = mice.oracle("gemma_CD8").set_index("rs").reindex(genotypes.snps["snp"])
    tests = mixed_tests(genotypes, y, loco=False, kinship=kinship)
    assert pd.Series(mice.chi_squares(tests)).corr(pd.Series(mice.chi_squares(gemma))) > 0.999


def test_sibships_without_effects_give_no_hit(shared):
    assert mixed_tests(*read_case(shared, "sibships_null"))["p"].min() > 1e-4


def test_a_mendelian_gene_comes_first_by_its_likelihood_ratio(shared):
    tests = mixed_tests(*read_case(shared, "mendelian"), family="bernoulli")
    best = tests["neg_log10_p"].nlargest(2)
    assert best.index.tolist() == [10, 11]
    assert_allclose(best, [72.2, 67.0], atol=0.1)
