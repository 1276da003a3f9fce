"""The study's lasso against its optimality conditions, and its verdicts on made-up counts."""

import numba
import numpy as np
import pandas as pd
import pytest
from scipy import special

from genesieve.gwas.paper.lasso import lasso_cv
from genesieve.gwas.paper.simulation_study import (
    compare_grouping,
    compare_methods,
    study_claims,
    summarise,
)
from genesieve.gwas.simulate import simulate_genotypes, simulate_trait


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setattr(numba, "get_num_threads", lambda: 1)


@pytest.mark.parametrize(
    ("family", "inverse_link"),
    [("normal", lambda eta: eta), ("bernoulli", special.expit), ("poisson", np.exp)],
)
def test_the_lasso_meets_its_optimality_conditions(family, inverse_link):
    genotypes = simulate_genotypes(400, 600, frequencies=0.3, seed=0)
    x, y = genotypes.columns(), simulate_trait(genotypes, k=5, family=family, seed=0).y
    effects, penalty = lasso_cv(genotypes, y, np.arange(400) % 3, family=family)
    intercepts = np.linspace(-2, 2, 4001)[:, None]
    residuals = min(y - inverse_link(intercepts + x @ effects), key=lambda each: abs(each.sum()))
    slopes = x.T @ residuals / 400 / penalty
    assert effects.any()
    np.testing.assert_allclose(slopes[effects != 0], np.sign(effects[effects != 0]), atol=0.02)
    assert np.abs(slopes).max() < 1.02


def test_a_small_comparison_of_methods():
    runs = compare_methods(runs=2, n=400, p=500, max_k=12, families=["normal"], seed=0)
    summary = summarise(runs).set_index("method")
    assert summary.runs.to_dict() == {"iht": 2, "lasso": 2, "marginal": 2}
    assert summary.true_positives.between(5, 10).all()
    assert summary.false_positives["iht"] <= 1 < summary.false_positives["lasso"]


def test_a_small_comparison_of_groupings_selects_fifteen_snps_each_time():
    runs = compare_grouping(runs=2, n=600, p=400, families=["poisson"], seed=0)
    assert runs.method.tolist() == ["ungrouped", "grouped"] * 2
    assert (runs.true_positives + runs.false_positives == 15).all()
    assert (runs.true_positives > 7).all()


@pytest.mark.parametrize(
    ("iht_true", "iht_false", "verdicts"),
    [
        ([9, 9, 8, 9], [0, 0, 0, 1], [True, True, True]),
        ([7, 7, 8, 7], [0, 0, 0, 0], [False, True, False]),
        ([9, 9, 9, 9], [30, 31, 30, 31], [False, False, True]),
    ],
)
def test_verdicts_follow_the_counts(iht_true, iht_false, verdicts):
    runs = pd.DataFrame(
        {
            "run": [1, 2, 3, 4] * 3,
            "family": "normal",
            "method": np.repeat(["iht", "lasso", "marginal"], 4),
            "true_positives": iht_true + [10] * 4 + [7] * 4,
            "false_positives": iht_false + [30] * 4 + [0] * 4,
        }
    )
    assert [claim.verdict == "reproduced" for claim in study_claims(summarise(runs))] == verdicts
