import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from genesieve.errors import InputError
from genesieve.expression import KernelCCA
from genesieve.expression.kcca.cholesky import PivotedCholesky
from genesieve.expression.kcca.kernels import Kernel, median_distance
from genesieve.expression.kcca.lowrank import FeatureMoments
from tests.expression.dense import DenseCCA, gram
from tests.expression.studies import colon, experiment, oracle_input, views


def simulated_views(genes, samples=(5, 4)):
    data = experiment(genes=genes, samples=samples)
    return views(data.values, data.design)


@pytest.mark.parametrize(
    ("kernel", "kappa"),
    [
        ("gaussian", 1e-5),
        ("gaussian", 1e-3),
        ("gaussian", 0.1),
        ("linear", 0.1),
        ("polynomial", 0.01),
    ],
)
def test_influences_are_the_derivatives_of_a_dense_solution(kernel, kappa):
    x, y = simulated_views(100)
    model = KernelCCA(kappa=kappa, kernel=kernel).fit(x, y)
    dense = DenseCCA(x, y, kappa=kappa, kernel=kernel)
    genes = [0, 41, int(np.abs(model.influence_).argmax())]
    for gene, on_f, on_g in zip(genes, *model.variate_influence(genes), strict=True):
        rho_squared, f, g = dense.differences(gene, model.x_scores_)
        assert model.influence_[gene] == pytest.approx(rho_squared, abs=1e-6)
        assert np.linalg.norm(on_f - f) < 1e-6 * np.linalg.norm(f)
        assert np.linalg.norm(on_g - g) < 1e-6 * np.linalg.norm(g)


def test_low_rank_is_within_its_tolerance_of_the_dense_solution():
    x, y = simulated_views(700, (15, 15))
    exact = DenseCCA(x, y).influence()
    model = KernelCCA().fit(x, y)
    assert max(model.ranks_) < 700
    assert np.linalg.norm(model.influence_ - exact) < model.tolerance * np.linalg.norm(exact)
    np.testing.assert_allclose(KernelCCA(tolerance=0).fit(x, y).influence_, exact, atol=1e-8)


def test_colon_ranks_genes_as_the_exact_solution_does(shared):
    data = colon()
    model = KernelCCA().fit(*views(np.log2(data.values), data.samples.design))
    exact = pd.read_csv(shared / "data/expression/oracles/colon_log2_kcca_kappa1e-3_own.csv")
    assert spearmanr(np.abs(model.influence_), exact["if_exact"].abs()).statistic >= 0.999


def test_result_depends_on_neither_threads_nor_gene_order():
    x, y = simulated_views(2500)
    one, two = (KernelCCA(n_jobs=threads).fit(x, y).influence_ for threads in (1, 2))
    assert np.array_equal(one, two)
    order = np.random.default_rng(0).permutation(len(x))
    np.testing.assert_allclose(
        KernelCCA().fit(x[order], y[order]).influence_, one[order], atol=1e-6
    )


def test_streamed_features_give_the_stored_ones_answer():
    x, y = simulated_views(3000)
    factors = [
        PivotedCholesky(v, Kernel.for_view(v, "gaussian"), stored_genes=1500) for v in (x, y)
    ]
    for factor in factors:
        factor.grow(400)
    streamed = FeatureMoments(*factors, loss="square").solve(kappa=1e-3).influence
    stored = KernelCCA(tolerance=1e-3).fit(x, y).influence_
    assert np.linalg.norm(streamed - stored) < 0.01 * np.linalg.norm(stored)


@pytest.mark.parametrize("genes", [60, 61, 62, 300])
def test_bandwidth_is_the_median_of_the_non_zero_distances(genes):
    view = simulated_views(genes)[0]
    view[:10] = view[0]
    squared = pdist(view, "sqeuclidean")
    assert median_distance(view) ** 2 == pytest.approx(np.median(squared[squared > 0]), rel=1e-12)


@pytest.mark.parametrize(("loss", "rho"), [("huber", 0.948417551), ("hampel", 0.905851433)])
def test_robust_weights_give_rkums_correlation(shared, loss, rho):
    values, second = oracle_input(shared / "data/expression", "sim")
    x, y = values[:, ~second], values[:, second]
    weights = KernelCCA(loss=loss).fit(x, y).weights_
    identity = np.eye(len(x))
    mx, my = (
        (identity - w) @ gram(v) @ (identity - w).T for v, w in ((x, weights.x), (y, weights.y))
    )
    reference = pd.read_csv(shared / "data/expression/oracles/sim_rkum.csv")
    np.testing.assert_allclose(
        np.diag(mx), reference[f"{loss.title()}_centred_gram_x_diag"], atol=1e-8
    )

    def block(a, b):
        return (a + 1e-5 * identity) * weights.joint @ b

    def whitener(m):
        return np.linalg.inv(
            np.linalg.cholesky((block(m, m) + block(m, m).T) / 2 + 1e-6 * identity)
        )

    found = np.linalg.norm(whitener(mx) @ block(mx, my) @ whitener(my).T, 2)
    assert found == pytest.approx(rho, abs=1e-6)


def test_hampel_loss_ignores_a_cluster_of_wild_genes():
    x, y = simulated_views(300)
    clean = KernelCCA().fit(x, y).x_scores_[15:]
    x[:15], y[:15] = 40 + x[:15] / 100, -40 + y[:15] / 100

    def agreement(loss):
        return abs(np.corrcoef(KernelCCA(loss=loss).fit(x, y).x_scores_[15:], clean)[0, 1])

    assert agreement("hampel") > 0.9 > agreement("square")


def test_transform_reproduces_the_fitted_variates_and_clone_keeps_settings():
    x, y = simulated_views(1200)
    model = clone(KernelCCA(kappa=0.01)).fit(x, y)
    assert model.get_params()["kappa"] == 0.01
    np.testing.assert_allclose(model.transform(x, y), [model.x_scores_, model.y_scores_], atol=1e-7)


def test_a_rank_too_low_for_the_tolerance_is_reported():
    with pytest.warns(ConvergenceWarning, match="max_rank=20"):
        KernelCCA(max_rank=20).fit(*simulated_views(200))


@pytest.mark.parametrize(
    ("spoil", "settings", "message"),
    [
        (lambda x: x[:-1], {}, "one row per gene"),
        (lambda x: np.where(x > 10, np.nan, x), {}, "missing or infinite"),
        (np.ones_like, {}, "same values"),
        (np.copy, {"kappa": 0}, "kappa must be positive"),
        (np.copy, {"kernel": "rbf"}, "Unknown kernel"),
        (np.copy, {"loss": "cauchy"}, "Unknown loss"),
    ],
)
def test_bad_input_is_refused(spoil, settings, message):
    x, y = simulated_views(100)
    with pytest.raises(InputError, match=message):
        KernelCCA(**settings).fit(spoil(x), y)
