"""IHT and its cross-validation against a textbook implementation, brute force and statsmodels."""

from itertools import combinations

import numba
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from genesieve.errors import InputError
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht import solver
from genesieve.gwas.iht.estimators import IHT, IHTCV
from genesieve.gwas.simulate import simulate_genotypes, simulate_ld_genotypes, simulate_trait
from tests.gwas import textbook

N, P = 501, 1500
CAUSAL = [10, 400, 777, 1200, 1499]


@pytest.fixture(scope="module")
def genotypes():
    frequencies = np.random.default_rng(0).uniform(0.1, 0.9, P)
    return simulate_genotypes(N, P, frequencies=frequencies, seed=1)


@pytest.fixture(scope="module")
def linked():
    return simulate_ld_genotypes(N, P, stay=0.9, seed=1)


def trait(genotypes, family="normal", **options):
    effects = np.zeros(genotypes.n_snps)
    effects[CAUSAL] = 1.0, -0.9, 0.8, -0.8, 0.9
    effects /= 3 if family in ("poisson", "negative_binomial") else 1
    return simulate_trait(genotypes, effects=effects, family=family, seed=3, **options).y


def like_textbook(k, family):
    return IHT(k, family=family, r=1 if family == "negative_binomial" else None)


def residual_sum(x, y):
    return sm.OLS(y, sm.add_constant(x, has_constant="add")).fit().ssr


@pytest.mark.parametrize("family", textbook.FAMILIES)
def test_equals_textbook_iht_when_the_signal_is_clear(genotypes, family):
    y = trait(genotypes, family)
    loglik, effects = textbook.textbook_iht(genotypes.columns(), y, 5, family)
    fit = like_textbook(5, family).fit(genotypes, y)
    assert fit.support_.tolist() == CAUSAL
    np.testing.assert_allclose(fit.coef_, effects, atol=1e-3)
    assert fit.loglik_ == pytest.approx(loglik, abs=1e-4)


@pytest.mark.parametrize("family", textbook.FAMILIES)
@pytest.mark.parametrize("k", [3, 12])
def test_textbook_iht_on_the_whole_matrix_cannot_improve_a_fit(linked, family, k, monkeypatch):
    monkeypatch.setattr(solver, "SHORTLIST", 1)  # so that only the checks can find what is missing
    y = trait(linked, family)
    fit = like_textbook(k, family).fit(linked, y)
    start = fit.intercept_, fit.coef_ * 1.001  # at the maximum, the textbook's step is 0 / 0
    assert (
        textbook.textbook_iht(linked.columns(), y, k, family, start=start)[0] < fit.loglik_ + 0.01
    )


def test_no_snp_outside_the_working_set_would_enter_any_fold(genotypes, monkeypatch):
    monkeypatch.setattr(solver, "SHORTLIST", 1)
    x, y = genotypes.columns(), trait(genotypes)
    fit = IHTCV(path=[25], cv=3).fit(genotypes, y)
    for fold, support in enumerate(fit.fold_supports_):
        training = fit.folds_ != fold
        ols = sm.OLS(y[training], sm.add_constant(x[training][:, support])).fit()
        gradient = x[training].T @ ols.resid / training.sum()
        stepped = gradient.copy()
        stepped[support] = ols.params[1:]
        proposal = np.flatnonzero(textbook.keep_largest(stepped, 25))
        assert residual_sum(x[training][:, proposal], y[training]) >= ols.ssr * (1 - 1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_finds_the_best_subset_of_a_small_linked_problem(seed):
    genotypes = simulate_ld_genotypes(80, 12, block_length=6, seed=seed)
    x, y = genotypes.columns(), simulate_trait(genotypes, k=3, seed=seed).y
    best = min(residual_sum(x[:, support], y) for support in combinations(range(12), 3))
    assert IHT(3).fit(genotypes, y).dispersion_ * 80 == pytest.approx(best)


def test_large_models_beat_the_textbook(linked):
    y = simulate_trait(linked, k=100, seed=1).y
    fit = IHT(150).fit(linked, y)
    assert len(fit.support_) == 150
    assert fit.dispersion_ * N == pytest.approx(residual_sum(linked.columns(fit.support_), y))
    assert fit.loglik_ > textbook.textbook_iht(linked.columns(), y, 150)[0]


def test_selection_ignores_the_scale_and_mean_of_trait_and_covariates(genotypes):
    y, covariates = trait(genotypes), np.random.default_rng(0).normal(size=(N, 2))
    plain = IHT(8).fit(genotypes, y, covariates)
    for scale, shift in ((1e-6, 0), (1e6, 0), (1, 1e6)):
        fit = IHT(8).fit(genotypes, y * scale + shift, covariates * [1e-7, 1e7] + [0, 1e9])
        np.testing.assert_allclose(fit.coef_, plain.coef_ * scale, rtol=1e-6)


def test_duplicate_and_constant_snps_take_no_place(genotypes):
    dosages, y = genotypes.dosages(), trait(genotypes)
    dosages[:, 11], dosages[:, 12] = dosages[:, 10], 2 - dosages[:, 10]
    dosages[:, :4] = 0, 1, 2, np.nan
    for matrix in (Genotypes.from_dosages(dosages), dosages):
        assert IHT(5).fit(matrix, y).support_.tolist() == CAUSAL
        assert IHT(8).fit(matrix[:, [0, 1, 2, 3, 10, 11, 12, 400]], y).support_.tolist() == [4, 7]


def test_a_trait_without_noise_is_fitted_exactly(genotypes):
    fit = IHT(6).fit(genotypes, genotypes.columns(CAUSAL[:2]) @ [1, 2] + 3)
    np.testing.assert_allclose(fit.coef_, np.bincount(CAUSAL[:2], [1, 2], P), atol=1e-9)
    assert fit.pve_ == pytest.approx(1)


@pytest.mark.parametrize("share_of_others", [0, 0.3])
def test_a_snp_whose_carriers_are_all_cases_gets_half_a_sample_in_each_cell(
    genotypes, share_of_others
):
    """For a two-by-two table, that is what Firth's penalty comes to."""
    dominant = genotypes.recode("dominant")
    carrier = genotypes.dosages([400])[:, 0] > 0
    y = carrier | (np.random.default_rng(0).random(N) < share_of_others)
    fit = IHTCV(path=[0, 1], family="bernoulli").fit(dominant, y)
    assert fit.support_.tolist() == fit.separating_.tolist() == [400]
    risks = [(y[group].sum() + 0.5) / (group.sum() + 1) for group in (carrier, ~carrier)]
    np.testing.assert_allclose(fit.predict(dominant), np.where(carrier, *risks), rtol=1e-5)


@pytest.mark.parametrize(
    "reference",
    [
        sm.families.Binomial(),
        sm.families.Binomial(sm.families.links.Probit()),
        sm.families.Binomial(sm.families.links.CLogLog()),
        sm.families.Binomial(sm.families.links.Cauchy()),
        sm.families.Poisson(),
    ],
)
def test_separated_fits_maximise_the_likelihood_under_jeffreys_s_prior(genotypes, reference):
    family = "poisson" if isinstance(reference, sm.families.Poisson) else "bernoulli"
    link = type(reference.link).__name__.lower().replace("cauchy", "cauchit")
    x = np.column_stack([genotypes.dosages(CAUSAL[:2]), np.arange(N) < 25])
    y = trait(genotypes, family) * (1 - x[:, 2])
    fit = IHT(3, family=family, link=link).fit(x, y)
    assert fit.separating_.tolist() == [2]
    design = sm.add_constant(x)

    def loss(coef):
        means = reference.fitted(design @ coef)
        information = design.T * reference.weights(means) @ design
        return -reference.loglike(y, means) - np.linalg.slogdet(information).logabsdet / 2

    best = optimize.minimize(loss, np.zeros(4))
    np.testing.assert_allclose([fit.intercept_, *fit.coef_], best.x, rtol=1e-3, atol=1e-3)


def test_a_category_without_cases_leaves_the_snps_effects_unpenalised(genotypes):
    centre = np.arange(N) < 30
    y = trait(genotypes, "bernoulli") * ~centre
    fit = IHT(5, family="bernoulli").fit(genotypes, y, centre)
    assert fit.separating_.size == 0
    others = sm.Logit(y[~centre], sm.add_constant(genotypes.columns(fit.support_)[~centre]))
    np.testing.assert_allclose(fit.coef_[fit.support_], others.fit(disp=0).params[1:], rtol=1e-5)


def test_redundant_covariates_and_a_snp_they_explain_get_no_effect(genotypes):
    y, age = trait(genotypes), np.random.default_rng(0).normal(50, 9, N)
    covariates = np.column_stack([np.ones(N), age, 12 * age, genotypes.dosages([10])])
    fit = IHT(4).fit(genotypes, y, covariates)
    assert fit.support_.tolist() == CAUSAL[1:]
    assert (fit.covariate_coef_ != 0).tolist() == [False, True, False, True]


def test_competing_covariates_must_earn_their_place(genotypes):
    covariates = np.random.default_rng(0).normal(size=(N, 3))
    y = trait(genotypes, offset=covariates[:, 1])
    fit = IHT(6, competing=[True, True, False]).fit(genotypes, y, covariates)
    assert fit.support_.tolist() == CAUSAL
    assert (fit.covariate_coef_ != 0).tolist() == [False, True, True]


@pytest.mark.parametrize("grouping", [{}, {"groups": np.arange(P) // 20, "max_groups": 1}])
def test_prior_weights_change_the_ranking_but_not_the_effects(genotypes, grouping):
    y, weights = trait(genotypes), np.ones(P)
    assert IHT(1, **grouping).fit(genotypes, y).support_ != 777
    weights[777] = 2
    fit = IHT(1, weights=weights, **grouping).fit(genotypes, y)
    assert fit.support_.tolist() == [777]
    assert fit.coef_[777] == pytest.approx(stats.linregress(genotypes.columns([777]).T[0], y).slope)


def test_groups_limit_both_levels(linked):
    effects, genes = np.zeros(P), np.char.add("gene", (np.arange(P) // 20).astype(str))
    effects[[20, 30, 38, 605, 615, 900]] = 1, -1, 1, 1, -1, 0.5
    y = simulate_trait(linked, effects=effects, seed=0).y
    k = dict.fromkeys(genes, 1) | {"gene1": 3, "gene30": 2}
    by_gene = IHT(k, groups=genes, max_groups=2).fit(linked, y)
    assert by_gene.support_.tolist() == [20, 30, 38, 605, 615]
    scalar = IHT(2, groups=genes, max_groups=3).fit(linked, y)
    assert (scalar.support_ // 20).tolist() == [1, 1, 30, 30, 45, 45]
    assert IHTCV(6, groups=genes, max_groups=3).fit(linked, y).k_ == 3
    whole_groups = IHT(20, groups=genes, max_groups=1).fit(linked, y)
    assert set(whole_groups.support_ // 20) == {1}


def test_a_plain_array_gets_effects_per_unit(genotypes):
    y, dosages = trait(genotypes), genotypes.dosages()
    dosages[np.random.default_rng(0).random(dosages.shape) < 0.05] = np.nan
    packed = Genotypes.from_dosages(dosages)
    on_packed, on_array = IHT(5).fit(packed, y), IHT(5).fit(dosages, y)
    np.testing.assert_allclose(on_array.coef_, on_packed.coef_ / on_packed.scales_)
    np.testing.assert_allclose(on_array.predict(dosages), on_packed.predict(packed))
    with pytest.raises(InputError, match="both on Genotypes"):
        on_packed.predict(dosages)


@pytest.mark.parametrize("coding", ["additive", "dominant", "recessive"])
def test_new_samples_are_coded_and_standardised_like_the_training_ones(genotypes, coding):
    coded = genotypes.recode(coding, flipped=genotypes.means > 1)
    y = trait(coded)
    fit = IHT(5).fit(coded, y)
    reference = sm.OLS(y, sm.add_constant(coded.columns(CAUSAL))).fit()
    np.testing.assert_allclose(fit.predict(genotypes[:3]), reference.fittedvalues[:3])
    assert fit.pve_ == pytest.approx(reference.rsquared)


@pytest.mark.parametrize("family", ["normal", "bernoulli", "poisson", "negative_binomial"])
def test_cross_validation_recovers_the_causal_snps(genotypes, family):
    fit = IHTCV(10, family=family).fit(genotypes, trait(genotypes, family))
    assert (fit.k_, fit.support_.tolist()) == (5, CAUSAL)


def test_a_trait_without_signal_selects_nothing(genotypes):
    fit = IHTCV(5).fit(genotypes, np.random.default_rng(0).normal(size=N))
    assert (fit.k_, fit.support_.size, fit.pve_) == (0, 0, pytest.approx(0))


def test_the_curve_is_the_held_out_error_of_each_fold_s_own_model(genotypes):
    x, y, labels = genotypes.columns(), trait(genotypes), np.array(list("abc"))[np.arange(N) % 3]
    fit = IHTCV(8, cv=labels).fit(genotypes, y)
    errors = []
    for label, support in zip("abc", fit.fold_supports_, strict=True):
        design, held_out = sm.add_constant(x[:, support]), labels == label
        predicted = sm.OLS(y[~held_out], design[~held_out]).fit().predict(design[held_out])
        errors.append(np.mean((y[held_out] - predicted) ** 2))
    np.testing.assert_allclose(fit.cv_loss_[:, fit.k_], errors)
    assert fit.cv_mean_[fit.k_] == pytest.approx(np.mean(errors))
    assert fit.cv_se_[fit.k_] == pytest.approx(stats.sem(errors))


@pytest.mark.parametrize("family", ["normal", "negative_binomial"])
def test_held_out_responses_do_not_reach_a_fold_s_model(linked, family):
    y, folds = trait(linked, family), np.arange(N) % 3
    changed = np.where(folds == 0, 3 * simulate_trait(linked, family=family, seed=9).y, y)
    first, second = (IHTCV(path=[30], cv=folds, family=family).fit(linked, t) for t in (y, changed))
    np.testing.assert_array_equal(first.fold_supports_[0], second.fold_supports_[0])
    assert not np.array_equal(first.fold_supports_[1], second.fold_supports_[1])


@pytest.mark.parametrize("family", ["normal", "bernoulli"])
def test_results_do_not_depend_on_threads_or_on_how_passes_are_shared(linked, family, monkeypatch):
    y, fits = trait(linked, family), []
    for threads, scores_per_pass in ((1, 10**9), (3, 10**9), (2, 1)):
        monkeypatch.setattr(numba, "get_num_threads", lambda threads=threads: threads)
        monkeypatch.setattr(solver, "SCORES_PER_PASS", scores_per_pass)
        fits.append(IHTCV(10, family=family).fit(linked, y))
    for fit in fits[1:]:
        np.testing.assert_array_equal(fit.coef_, fits[0].coef_)
        np.testing.assert_array_equal(fit.cv_loss_, fits[0].cv_loss_)
    assert fits[0].n_passes_ < 10 < fits[2].n_passes_


def test_works_with_scikit_learn(genotypes):
    model = clone(IHT(2)).set_params(k=5)
    assert cross_val_score(model, genotypes, trait(genotypes), cv=3).min() > 0.7


ONE_CASE = np.arange(N) == 0


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        (IHT(P + 1), {}, "above the number of SNPs"),
        (IHT(N), {}, "training samples"),
        (IHT(-1), {}, "whole number"),
        (IHT(2.5), {}, "whole number"),
        (IHT(family="binomial"), {}, "Unknown family"),
        (IHT(link="logit"), {}, "takes the links"),
        (IHT(r=2), {}, "negative_binomial family only"),
        (IHT(family="bernoulli"), {"y": 1 + ONE_CASE}, "must be 0 or 1, but holds 2"),
        (IHT(family="poisson"), {}, "whole numbers"),
        (IHT(family="gamma"), {}, "must be positive"),
        (IHT(), {"y": np.ones(N)}, "same value"),
        (IHT(), {"y": np.ones(N - 1)}, "500 rows for 501 samples"),
        (IHT(), {"y": np.where(ONE_CASE, np.inf, 0)}, "row 1 holds a missing or infinite"),
        (IHT(), {"covariates": np.full(N, np.nan)}, "covariates: row 1"),
        (IHT(), {"covariates": ["male"] * N}, "must be numbers"),
        (IHT(weights=np.zeros(P)), {}, "positive"),
        (IHT(groups=np.zeros(P)), {}, "together"),
        (IHT({0: 1}, groups=np.arange(P), max_groups=1), {}, "no entry for the group 1"),
        (IHTCV(cv=1), {}, "from 2"),
        (IHTCV(cv=[0, 1]), {}, "one label for each"),
        (IHTCV(family="bernoulli"), {"y": ONE_CASE}, "outside one cross-validation fold"),
    ],
)
def test_refuses(genotypes, model, change, message):
    with pytest.raises(InputError, match=message):
        model.fit(genotypes, **{"y": trait(genotypes), **change})
