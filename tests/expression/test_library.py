"""The public functions on the arrays and data frames that callers really have."""

import pickle

import numpy as np
import pandas as pd
import pytest

from genesieve import expression
from genesieve.errors import InputError
from genesieve.expression import Design, KernelCCA
from tests.expression.studies import as_dataset, experiment

DATA = experiment(genes=120, samples=(5, 5), counts=True)
DESIGN = DATA.design


def halves(values):
    rows = values.iloc if isinstance(values, pd.DataFrame) else values
    return rows[:, :5], rows[:, 5:]


SCORES = {
    "fit_groups": lambda values: expression.fit_groups(values, DESIGN).difference,
    "pcout": lambda values: expression.pcout(values).weight,
    "linear_influence": lambda values: expression.linear_influence(*halves(values)),
    "KernelCCA": lambda values: KernelCCA().fit(*halves(values)).influence_,
    "calibrate_discordance": lambda values: (
        expression.calibrate_discordance(values, DESIGN, permutations=20).discordance
    ),
}


@pytest.mark.parametrize("score", SCORES.values(), ids=SCORES)
def test_frames_and_integers_score_as_floats_do_and_stay_unchanged(score):
    floats, frame = DATA.values.copy(), pd.DataFrame(DATA.values.copy()).add_prefix("g", axis=0)
    expected = score(floats)
    for values in (frame, frame.astype("Int64"), floats.astype(np.uint32)):
        np.testing.assert_allclose(score(values), expected, rtol=1e-5, atol=1e-8)
    assert np.array_equal(floats, DATA.values)
    assert np.array_equal(frame, DATA.values)


@pytest.mark.parametrize("score", SCORES.values(), ids=SCORES)
def test_infinities_and_ids_among_the_values_are_refused(score):
    values = DATA.values.copy()
    values[7, 2] = -np.inf
    with pytest.raises(InputError, match=r"\[7, 2\] is .*infinite"):
        score(values)
    with pytest.raises(InputError, match="ids as the index"):
        score(pd.DataFrame(DATA.values).add_prefix("g", axis=0).reset_index())


def test_misaligned_arguments_are_refused():
    x, y = halves(pd.DataFrame(DATA.values))
    with pytest.raises(InputError, match="same order"):
        KernelCCA().fit(x, y[::-1])
    with pytest.raises(InputError, match="each of the 10 samples"):
        expression.fit_groups(DATA.values.T, DESIGN)
    with pytest.raises(InputError, match="they have 10 and 0"):
        Design.of([False] * 10)
    with pytest.raises(InputError, match="between 0 and 1"):
        expression.calibrate_discordance(DATA.values, DESIGN, fdr=5)
    with pytest.raises(InputError, match="of one size"):
        experiment(samples=(3, 5), paired=True)


@pytest.mark.parametrize("patients", [[1, 2, np.nan] * 2, ["a", "b", None] * 2])
def test_samples_without_a_patient_are_not_each_others_partners(patients):
    assert Design.of([0, 0, 0, 1, 1, 1], patients).complete_blocks == 2


def test_a_model_fitted_on_threads_can_be_pickled():
    x, y = halves(DATA.values)
    model = KernelCCA(n_jobs=2).fit(x, y)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform(x, y), model.transform(x, y))


def test_a_whole_analysis_leaves_its_dataset_unchanged():
    dataset = as_dataset(DATA.values.copy(), DESIGN)
    expression.shave_genes(expression.prepare_dataset(dataset), dataset.samples, KernelCCA())
    assert np.array_equal(dataset.values, DATA.values)
    assert dataset.genes.equals(as_dataset(DATA.values, DESIGN).genes)


@pytest.mark.parametrize("counts", [False, True])
def test_planted_genes_are_selected(counts):
    planted = ["GENE101", "GENE102", "GENE103"]
    matrix, sheet, _ = experiment(genes=500, planted=planted, counts=counts).tables()
    genes = expression.find_changed_genes(matrix, sheet)
    assert set(planted) <= set(genes["gene"][genes["selected"]])
