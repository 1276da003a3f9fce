import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genesieve.expression import (
    Design,
    fit_groups,
    linear_influence,
    moderated_t,
    pcout,
    sam_d,
    student_t,
)
from genesieve.expression.inputs.normalise import log_cpm, median_offsets, tmm_factors
from genesieve.expression.outliers import boxplot_outliers
from genesieve.expression.plan import COLON
from tests.expression.studies import experiment, oracle_input

ROWS = [0, 699, 1999]


@pytest.fixture(scope="module")
def six_patients():
    """The colon matrix's first twelve columns: tumour and normal tissue of six patients."""
    return pd.read_table(COLON / "matrix.tsv", index_col=0).to_numpy()[:, :12]


@pytest.mark.parametrize("name", ["sim", "colon_raw", "colon_log2", "spike"])
def test_statistics_match_r(shared, name):
    folder = shared / "data/expression"
    values, second = oracle_input(folder, name)
    fit = fit_groups(values, Design.of(second))
    student, limma, outliers = student_t(fit), moderated_t(fit), pcout(values)
    ours = {
        "tests": {
            "diff": fit.difference,
            "student_t": student.t,
            "student_p": student.p,
            "sam_d": sam_d(fit),
            "limma_t": limma.t,
            "limma_p": limma.p,
            "limma_bh": limma.q,
        },
        "pcout": dict(zip(["wfinal", "dist_loc", "dist_scat"], outliers, strict=True)),
        "lcca": {"if_formula": linear_influence(values[:, ~second], values[:, second])},
    }
    for table, columns in ours.items():
        reference = pd.read_csv(folder / f"oracles/{name}_{table}.csv")
        for column, found in columns.items():
            np.testing.assert_allclose(found, reference[column], rtol=0, atol=1e-8, err_msg=column)


# From limma 3.54.1: t of three genes, and p of the first.
@pytest.mark.parametrize(
    ("options", "t", "p"),
    [
        ("paired", [0.67273789946215, 0.76703552233684, -0.08263928751455], 0.5150258384559),
        ("trend", [0.45857410140116, 0.47849009477529, -0.05355750919345], 0.6504738237615),
        ("missing", [0.2713051964873, 0.4039320008767, -0.1166734451695], 0.7884792295426),
        ("paired missing", [0.7303023314256, 0.6493201184985, -0.3588224002345], 0.4811605928568),
    ],
)
def test_moderated_t_matches_limma_in_other_designs(six_patients, options, t, p):
    values, sample = np.log2(six_patients), np.arange(12)
    if "missing" in options:
        values[np.arange(2000)[:, None] % 7 == sample] = np.nan
    design = Design.of(sample % 2 == 0, sample // 2 if "paired" in options else None)
    test = moderated_t(fit_groups(values, design), trend="trend" in options)
    np.testing.assert_allclose([*test.t[ROWS], test.p[0]], [*t, p], atol=1e-8)


def test_paired_t_matches_scipy():
    data = experiment(genes=100, samples=(6, 6), paired=True)
    expected = stats.ttest_rel(data.values[:, 6:], data.values[:, :6], axis=1)
    np.testing.assert_allclose(student_t(fit_groups(data.values, data.design)).p, expected.pvalue)


def test_equal_variances_are_pooled_completely():
    values = np.arange(100.0)[:, None] * [0, 0, 1, 1] + [-1, 1, -1, 1]
    test = moderated_t(fit_groups(values, Design.of([0, 0, 1, 1])))
    np.testing.assert_allclose(test.t, np.arange(100) / np.sqrt(2))


def test_tmm_and_log_cpm_match_edger(six_patients):
    counts = np.floor(six_patients / 50)
    factors = tmm_factors(counts)
    # From edgeR 3.40.2.
    np.testing.assert_allclose(
        factors[[0, 2, 10]], [1.0348576823306, 0.9200860053319, 1.1301562736933]
    )
    logs = log_cpm(counts, counts.sum(axis=0) * factors)
    np.testing.assert_allclose(logs[ROWS, 0], [13.780448483960, 9.296722918361, 7.130402549752])


@pytest.mark.parametrize("paired", [False, True])
def test_median_normalisation_is_not_pulled_by_genes_that_all_go_up(paired):
    data = experiment(genes=3000, changed=0.2, up=1, paired=paired)
    unchanged = (data.values - median_offsets(data.values, data.design))[~data.changed]
    assert abs(fit_groups(unchanged, data.design).difference.mean()) < 0.01


def test_boxplot_rule_uses_tukeys_hinges():
    # The hinges are 2 and 5, so the fence is 9.5; interpolated quartiles would put it at 8.5.
    assert not boxplot_outliers(np.array([1, 2, 3, 4, 5, 9.4])).any()
    assert list(np.flatnonzero(boxplot_outliers(np.array([1, 2, 3, 4, 5, 9.6])))) == [5]
