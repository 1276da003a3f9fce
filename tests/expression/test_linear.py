"""The linear models against limma, statsmodels and brute force, and the list's error rates."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import false_discovery_control

from genesieve.expression import Design, find_changed_genes, fit_groups, moderated_t
from genesieve.expression.linear import recommended
from genesieve.expression.linear.camera import camera
from genesieve.expression.linear.fit import fit_linear
from genesieve.expression.linear.lowess import lowess
from genesieve.expression.linear.moderation import q_values
from genesieve.expression.linear.recommended import Method, recommend
from genesieve.expression.linear.subjects import subject_correlation
from genesieve.expression.study.evaluate import list_metrics
from tests.expression import oracles
from tests.expression.studies import colon, experiment

COLON = colon()
LOGS, TUMOUR = np.log2(COLON.values), COLON.samples.design.second


@pytest.mark.parametrize("oracle", oracles.MODELS)
def test_every_model_matches_limma(shared, oracle):
    errors = oracles.errors(oracle)
    assert max(errors.values()) < oracles.tolerance(oracle), errors


@pytest.mark.parametrize("correlation", [0, 0.6, -0.2])
def test_missing_values_weights_and_subjects_match_statsmodels(correlation):
    generator = np.random.default_rng(0)
    second, subject, age = np.arange(12) % 2, np.arange(12) // 3, generator.normal(size=(12, 1))
    design = replace(Design.of(second).with_columns(age), subject=subject)
    values, weights = generator.normal(size=(6, 12)), generator.uniform(0.5, 2, (6, 12))
    values[generator.random(values.shape) < 0.15] = np.nan
    fit = fit_linear(values, design, weights=weights, correlation=correlation).contrast(0)
    between = np.where(subject[:, None] == subject, correlation, 0) + (1 - correlation) * np.eye(12)
    for gene, seen in enumerate(~np.isnan(values)):
        sigma = (between / np.sqrt(np.outer(weights[gene], weights[gene])))[seen][:, seen]
        expected = sm.GLS(values[gene, seen], np.c_[second, np.ones(12), age][seen], sigma).fit()
        found = fit.difference[gene], fit.standard_error[gene], fit.df[gene]
        assert found == pytest.approx((expected.params[0], expected.bse[0], expected.df_resid))


def test_a_gene_without_one_of_its_groups_has_no_estimate():
    values = np.random.default_rng(0).normal(size=(2, 8))
    values[0, :4] = np.nan
    assert list(np.isnan(fit_groups(values, Design.of(np.arange(8) > 3)).difference)) == [1, 0]


def test_a_known_correlation_is_found_despite_missing_values():
    generator, subject = np.random.default_rng(0), np.arange(40) // 4
    values = generator.normal(size=(500, 40)) + generator.normal(size=(500, 10))[:, subject]
    values[generator.random(values.shape) < 0.1] = np.nan
    design = replace(Design.of(subject > 4), subject=subject)
    assert subject_correlation(values, design) == pytest.approx(0.5, abs=0.05)


def test_the_smoother_and_the_q_values_match_statsmodels_and_scipy():
    x, y = LOGS.mean(axis=1), LOGS.std(axis=1)
    expected = sm.nonparametric.lowess(y, x, frac=0.5, delta=0.01 * np.ptp(x), return_sorted=False)
    np.testing.assert_allclose(np.interp(x, *lowess(x, y, span=0.5)), expected, atol=1e-5)
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(q_values(np.append(p, np.nan))[:-1], false_discovery_control(p))


def test_gene_sets_match_camera():
    test = moderated_t(fit_groups(LOGS, COLON.samples.design))
    sets = {"a": range(30), "b": range(4, 2000, 40), "c": [248, 492, 764, 1422, 244, 266], "d": [1]}
    found = camera(test.t, test.p, {name: np.array(rows) for name, rows in sets.items()})
    found = found.set_index("set").sort_index()
    # From limma 3.54.1.
    assert list(found["direction"]) == ["up", "down", "down"]
    np.testing.assert_allclose(
        found["p_value"], [1.58718477e-01, 9.38333548e-01, 2.19895216e-21], rtol=1e-4
    )


def rates(make, runs):
    """Return the mean false share of the recommended list, and its true genes over limma's."""
    false, ours, theirs = np.zeros((3, runs))
    for run in range(runs):
        values, design, changed = make(np.random.default_rng(run))
        listed = recommend(values, design, correlation=0)[0].q <= 0.05
        false[run], ours[run] = list_metrics(listed, changed)["listed_fdr"], changed[listed].sum()
        theirs[run] = changed[moderated_t(fit_groups(values, design)).q <= 0.05].sum()
    return false.mean(), ours.sum() / theirs.sum()


@pytest.mark.parametrize("kind", ["plain", "paired", "missing"])
def test_on_real_noise_the_list_is_longer_than_limmas_and_as_sound(kind):
    def make(generator):
        values = generator.permutation(LOGS[:, TUMOUR], axis=1)[:, :20]
        values -= values.mean(axis=0)
        changed = generator.random(2000) < 0.1
        values[changed, 10:] += generator.normal(0, 1.3, (changed.sum(), 1))
        if kind == "missing":
            values[generator.random(values.shape) < 0.05] = np.nan
        pairs = np.arange(20) % 10 if kind == "paired" else None
        return values, Design.of(np.arange(20) >= 10, pairs), changed

    false, gain = rates(make, 6)
    assert false < 0.08
    assert gain > 1.1


def test_a_small_noisy_group_does_not_fill_the_list_with_noise():
    def make(generator):
        data = experiment(generator.integers(99), genes=600, samples=(30, 10), spread_ratio=2)
        return (
            data.values - np.median(data.values - data.values[:, :1], axis=0),
            data.design,
            data.changed,
        )

    assert rates(make, 10)[0] < 0.08


def test_a_difference_that_adjustment_removes_is_left_to_limma_trend():
    centred = LOGS - LOGS.mean(axis=0)
    (test,) = recommend(centred, COLON.samples.design, correlation=0)
    by_limma = (moderated_t(fit_groups(centred, COLON.samples.design)).q <= 0.05).sum()
    assert test.method is Method.TREND
    assert (test.adjusted_q <= 0.05).sum() < by_limma / 2
    assert (test.q <= 0.05).sum() > (test.trend_q <= 0.05).sum() > 0.9 * by_limma


def test_a_study_too_large_to_adjust_gets_limma_trend(monkeypatch):
    monkeypatch.setattr(recommended, "MAX_SAMPLES", 10)
    data = experiment(genes=200)
    (test,) = recommend(data.values, data.design, correlation=0)
    expected = moderated_t(fit_groups(data.values, data.design), trend=True)
    np.testing.assert_allclose(test.p, expected.p)


@pytest.mark.parametrize("options", [{}, {"counts": True}])
def test_intervals_hold_the_true_change_95_times_in_100(options):
    matrix, sheet, _ = experiment(changed=0, samples=(4, 4), **options).tables()
    genes = find_changed_genes(matrix, sheet, limma="voom" if options else "auto")
    assert genes.eval("ci_low < 0 < ci_high").mean() == pytest.approx(0.95, abs=0.015)
