import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from genesieve.errors import InputError
from genesieve.gwas import Genotypes, Kinship, MixedIHT, cross_validate, mixed_tests, simulate_trait
from tests.gwas import pedigree
from tests.gwas.cohorts import two_populations
from tests.gwas.pedigree import heritable, sibling_cohort

EFFECTS = {110: 0.5, 650: -0.45, 1010: 0.4}


@pytest.fixture(scope="module")
def genotypes():
    return sibling_cohort()


@pytest.fixture(scope="module")
def kinship(genotypes):
    return Kinship.of(genotypes)


@pytest.fixture(scope="module")
def y(genotypes):
    return heritable(genotypes, EFFECTS)


@pytest.mark.parametrize(("exact", "tolerance"), [(True, 1e-3), (False, 0.03)])
def test_effects_and_probabilities_follow_from_the_textbook_model(genotypes, y, exact, tolerance):
    fit = MixedIHT().fit(genotypes, y, kinship=Kinship.of(genotypes, exact=exact))
    assert fit.support_.tolist() == list(EFFECTS)
    matrix = pedigree.kinship_matrix(genotypes)
    design = np.column_stack([genotypes.columns(fit.support_), np.ones(400)])
    covariance = pedigree.covariance_at(pedigree.reml_heritability(y, design, matrix), matrix)
    coef, se = pedigree.generalised_least_squares(y, design, covariance)
    assert_allclose([fit.coef_[fit.support_], fit.se_], [coef[:3], se[:3]], tolerance)
    assert all(snp in found for snp, found in zip(EFFECTS, fit.credible_sets_, strict=True))


def test_a_credible_set_shares_out_the_bayes_factors(genotypes, y):
    dosages, rng = genotypes.dosages(), np.random.default_rng(0)
    dosages[:, 111] = 2 - dosages[:, 110]
    dosages[:, 112] = np.where(rng.random(400) < 0.99, dosages[:, 110], 1)
    fit = MixedIHT().fit(dosages, y)
    covariance = pedigree.covariance_at(
        fit.residual_heritability_, pedigree.kinship_matrix(Genotypes.from_dosages(dosages))
    )
    evidence = []
    for snp in (110, 111, 112):
        design = np.column_stack([dosages[:, [snp, 650, 1010]], np.ones(400)])
        coef, se = pedigree.generalised_least_squares(y, design, covariance)
        evidence.append(396 * np.log1p((coef[0] / se[0]) ** 2 / 396) / 2)
    order = np.argsort(fit.credible_sets_[0])
    assert fit.credible_sets_[0][order].tolist() == [110, 111, 112]
    assert_allclose(fit.credible_pips_[0][order], special.softmax(evidence), 0.05)


def test_without_loci_the_predictor_is_gblup(genotypes, kinship):
    sex = np.arange(400) % 2
    y, design = heritable(genotypes) + 3 * sex + 100, np.column_stack([np.ones(400), sex])
    fit = MixedIHT().fit(genotypes, y, np.column_stack([sex, 2 * sex]), kinship=kinship)
    matrix = pedigree.kinship_matrix(genotypes)
    covariance = pedigree.covariance_at(fit.heritability_, matrix)
    coef, _ = pedigree.generalised_least_squares(y, design, covariance)
    genetic = fit.heritability_ * matrix @ np.linalg.solve(covariance, y - design @ coef)
    restored = pickle.loads(pickle.dumps(fit))
    predicted = restored.predict(genotypes[:7], np.column_stack([sex, 2 * sex])[:7])
    assert not len(fit.support_)
    assert_allclose(predicted, (design @ coef + genetic)[:7], atol=1e-4)


def test_components_take_nothing_from_the_predictor(genotypes, kinship):
    y, components = heritable(genotypes), np.linalg.eigh(pedigree.kinship_matrix(genotypes))[1]
    plain = MixedIHT().fit(genotypes, y, kinship=kinship)
    adjusted = MixedIHT().fit(genotypes, y, components=components[:, -10:], kinship=kinship)
    assert_allclose(adjusted.predict(genotypes), plain.predict(genotypes))


def test_held_out_accuracy_beats_the_loci_alone(genotypes, kinship):
    y, folds = heritable(genotypes, {110: 0.5}, share=0.8), np.arange(400) % 4
    table = cross_validate(MixedIHT(), genotypes, y, folds=folds, kinship=kinship)
    held = folds == 0
    predicted = MixedIHT().fit(genotypes[~held], y[~held]).predict(genotypes[held])
    assert_allclose(table["r2"][0], np.corrcoef(predicted, y[held])[0, 1] ** 2)
    assert table["r2"].mean() > np.corrcoef(genotypes.columns([110])[:, 0], y)[0, 1] ** 2 + 0.1


@pytest.mark.parametrize(
    ("family", "link", "effect", "offset", "exact"),
    [
        ("bernoulli", None, 1.2, 0, False),
        ("bernoulli", "probit", 0.8, 0, True),
        ("poisson", None, 0.5, 0.5, True),
        ("negative_binomial", None, 0.5, 1, False),
        ("gamma", "identity", 1.2, 4, True),
        ("inverse_gaussian", None, 0.4, 0, True),
    ],
)
def test_every_family_finds_its_snp(genotypes, family, link, effect, offset, exact):
    effects = np.random.default_rng(0).normal(size=1200) * 0.005
    effects[650] = effect
    y = simulate_trait(
        genotypes, effects=effects, family=family, link=link, offset=offset, seed=2
    ).y
    fit = MixedIHT(family=family, link=link)
    fit.fit(genotypes, y, kinship=Kinship.of(genotypes, exact=exact))
    assert fit.support_.tolist() == [650]
    assert abs(fit.coef_[650] - effect) < 3 * fit.se_[0]
    assert_allclose(fit.predict(genotypes).mean(), y.mean(), 0.1)


def test_a_snp_that_separates_the_cases_is_kept_with_a_finite_effect(genotypes, kinship):
    y = genotypes.dosages([650])[:, 0] == 2
    fit = MixedIHT(family="bernoulli").fit(genotypes, y, kinship=kinship)
    assert fit.support_.tolist() == [650]
    assert fit.neg_log10_p_[0] > 50
    assert fit.coef_[650] < 20
    assert np.array_equal(fit.predict(genotypes) > 0.5, y)


@pytest.mark.parametrize("exact", [True, False])
def test_a_trait_that_is_a_snp_selects_it_alone(genotypes, exact):
    y = genotypes.dosages([650])[:, 0]
    fit = MixedIHT().fit(genotypes, y, kinship=Kinship.of(genotypes, exact=exact))
    assert fit.support_.tolist() == [650]
    assert_allclose(fit.predict(genotypes), y, atol=0.01)


@pytest.mark.parametrize("family", ["normal", "bernoulli", "poisson"])
def test_a_marker_of_ancestry_is_not_taken_for_a_gene(family):
    dosages, population = two_populations(400, 1000, seed=2, fst=0.1)
    dosages[:, 500], rng = 2 * population, np.random.default_rng(2)
    values = 2 * population + dosages[:, 7] + rng.normal(size=400)
    y = {"normal": values, "bernoulli": values > 2, "poisson": rng.poisson(np.exp(values / 2))}
    fit = MixedIHT(family=family).fit(dosages, y[family])
    assert np.isin([7, 500], fit.support_).tolist() == [True, False]
    assert mixed_tests(dosages, y[family], family=family)["p"][500] > 1e-3
    assert np.corrcoef(fit.linear_predictor(dosages), population)[0, 1] > 0.5


def test_more_than_twenty_snps_are_selected():
    genotypes, causal = sibling_cohort(600, 1200, seed=3), np.arange(10, 1200, 40)
    y = heritable(genotypes, dict.fromkeys(causal, 0.5), share=0.2)
    fit = MixedIHT().fit(genotypes, y, kinship=Kinship.of(genotypes, exact=False))
    assert 28 <= np.isin(causal, fit.support_).sum() <= len(fit.support_) <= 33


def test_k_max_k_and_groups_bound_the_model(genotypes, kinship, y):
    def selected(**settings):
        return MixedIHT(**settings).fit(genotypes, y, kinship=kinship).support_

    assert len(selected(k=0)) == 0
    assert len(six := selected(k=6)) == 6
    assert set(EFFECTS) < set(six)
    assert len(two := selected(max_k=2)) == 2
    assert set(two) < set(EFFECTS)
    groups = np.arange(1200) // 600
    assert {650, 1010} <= set(selected(groups=groups, max_groups=1)) <= set(range(600, 1200))
    assert np.bincount(groups[selected(k=[1, 3], groups=groups, max_groups=2)]).tolist() == [1, 3]


def test_weights_choose_between_identical_snps(genotypes, y):
    dosages, weights = genotypes.dosages(), np.ones(1200)
    dosages[:, 111], weights[111] = dosages[:, 110], 3
    fit = MixedIHT(weights=weights).fit(dosages, y)
    assert fit.credible_sets_[0].tolist() == [fit.support_[0], 110] == [111, 110]
    assert_allclose(fit.credible_pips_[0], [0.75, 0.25], 0.01)


def test_a_recessive_effect_is_fitted_as_such(genotypes, kinship):
    y = heritable(genotypes) + 2 * (genotypes.dosages([650])[:, 0] == 0)
    recessive = genotypes.recode("recessive", flipped=True)
    fit = MixedIHT().fit(recessive, y, kinship=kinship)
    assert fit.support_.tolist() == [650]
    assert abs(fit.coef_[650] - 2 * fit.scales_[650]) < 3 * fit.se_[0]
    assert np.corrcoef(fit.predict(recessive), y)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"k": 395}, "above the 394 SNPs"), ({"fdr": 0}, "fdr must"), ({"max_k": 0}, "max_k must")],
)
def test_refuses(genotypes, y, settings, message):
    with pytest.raises(InputError, match=message):
        MixedIHT(**settings).fit(genotypes, y)
