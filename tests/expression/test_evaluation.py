import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.metrics import roc_curve as sklearn_roc

from genesieve.errors import InputError
from genesieve.expression.figures.accuracy import draw_simulated_roc
from genesieve.expression.inputs.truth import read_truth
from genesieve.expression.paper.claims import comparison_claims, simulation_claims
from genesieve.expression.paper.simulation_study import run_simulation_study
from genesieve.expression.simulate import simulate_paper
from genesieve.expression.study.evaluate import ROC_GRID, ranking_metrics, roc_curve


@pytest.fixture(scope="module")
def study():
    grid = {"readings": ["T", "F"], "noises": ["t"], "samples": [3], "changed": [0.06]}
    return run_simulation_study(**grid, data_sets=15, genes=1000, seed=1)


@pytest.mark.parametrize("answers", [[1, 0, 1], [1.0, 0.0, 1.0], ["TRUE", "FALSE", "Yes"]])
def test_the_truth_is_read_as_r_and_spreadsheets_save_it(tmp_path, answers):
    path, ids = tmp_path / "truth.csv", ["007", "1e5", "NA"]
    pd.DataFrame({"gene": ids, "Changed": answers}).to_csv(path)
    assert list(read_truth(path, pd.Series(ids))[ids]) == [True, False, True]
    with pytest.raises(InputError, match=r"truth.csv: 1 of the matrix's genes.*'7'"):
        read_truth(path, pd.Series(["7", "NA"]))


def test_metrics_match_scikit_learn():
    generator = np.random.default_rng(0)
    changed = generator.random(500) < 0.1
    score = generator.normal(size=500) + changed
    found = ranking_metrics(score, changed)
    called = score >= np.sort(score)[-changed.sum()]
    tn, fp, fn, tp = confusion_matrix(changed, called).ravel()
    rates = [tp / (tp + fn), tn / (tn + fp), fp / (fp + tp), (fp + fn) / 500]
    assert [found[key] for key in ("tpr", "tnr", "fdr", "mer")] == pytest.approx(rates)
    assert found["auc"] == pytest.approx(roc_auc_score(changed, score))
    # Ranking every uncalled changed gene last makes the curve run flat.
    flat = np.where(changed & ~called, -100, score)
    assert found["auc_called"] == pytest.approx(roc_auc_score(changed, flat))
    fpr, tpr, _ = sklearn_roc(changed, score, drop_intermediate=False)
    np.testing.assert_allclose(roc_curve(score, changed), [tpr[fpr <= x].max() for x in ROC_GRID])


@pytest.mark.parametrize(("noise", "variance"), [("normal", 0.1), ("scaled_t", 0.1), ("t", 1.25)])
def test_simulated_data_has_the_stated_noise_and_changes(noise, variance):
    generator = np.random.default_rng(0)
    data = simulate_paper(generator, reading="M", noise=noise, samples=100, changed=0.06)
    assert data.values[:, :100].var(axis=1, ddof=1).mean() == pytest.approx(variance, rel=0.03)
    difference = data.values[:, 100:].mean(axis=1) - data.values[:, :100].mean(axis=1)
    assert np.array_equal(np.abs(difference) > 1, data.changed)
    assert data.changed.sum() == 60


def test_kernel_cca_wins_on_two_clusters_and_loses_on_a_flat_baseline(study):
    assert list(study.contest["outcome"]) == ["wins", "loses"]
    for rows, verdict in (([0], "reproduced"), ([1], "not reproduced")):
        claims = simulation_claims(study.metrics, study.contest.iloc[rows])
        assert [claim.verdict for claim in claims] == [verdict]


def test_each_panel_shows_the_setting_that_its_title_names(study):
    for axes in draw_simulated_roc(study.roc, title="simulated").axes:
        rows = study.roc[study.roc["reading"] == axes.get_title()[0]]
        expected = rows.query("method == 'kernel CCA' and fpr <= 0.2")["tpr"]
        assert np.array_equal(axes.lines[0].get_ydata(), expected)


def test_only_a_real_truth_can_judge_the_outliers():
    genes = pd.DataFrame({"shaved": True, "limma_selected": True, "mean_expression": [1, 2]})
    metrics = pd.DataFrame({"method": ["kernel CCA"], "listed_fdr": [1.0]})
    assert comparison_claims(genes) == []
    assert comparison_claims(genes, metrics=metrics)[0].verdict == "not reproduced"
    assert comparison_claims(genes, metrics=metrics, is_simulated=True) == []
