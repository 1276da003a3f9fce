import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.expression import (
    Design,
    KernelCCA,
    calibrate_discordance,
    prepare_dataset,
    shave_genes,
)
from genesieve.expression.kcca.diagnosis import Status
from genesieve.expression.kcca.labellings import distinct_splits, permuted
from genesieve.expression.simulate import simulate_paper
from genesieve.expression.study.evaluate import list_metrics
from tests.expression.studies import as_dataset, colon, experiment


def shave(values, design, **options):
    dataset = as_dataset(values, design)
    return shave_genes(prepare_dataset(dataset, **options), dataset.samples, KernelCCA())


@pytest.mark.parametrize(
    "options",
    [
        {"changed": 0.1},
        {"changed": 0.2, "up": 1},
        {"changed": 0.1, "samples": (8, 8), "paired": True},
        {"changed": 0.1, "counts": True},
        {"changed": 0.1, "samples": (30, 10), "spread_ratio": 2},
    ],
)
def test_false_discoveries_are_few_and_most_changes_are_found(options):
    rates = []
    for seed in range(30):
        data = experiment(seed, genes=500, **options)
        prepared = prepare_dataset(as_dataset(data.values, data.design))
        q = calibrate_discordance(prepared.values, data.design, permutations=100, n_jobs=1).q_value
        metrics = list_metrics(q <= 0.05, data.changed[prepared.genes["row"] - 1])
        rates.append([metrics["listed_fdr"], metrics["listed_tpr"]])
    fdr, power = np.mean(rates, axis=0)
    assert fdr <= 0.07
    assert power > 0.7


def test_colon_list_is_long_and_not_just_the_brightest_genes():
    data = colon()
    genes = shave_genes(prepare_dataset(data), data.samples, KernelCCA()).genes
    brightest = genes.nlargest(210, "mean_expression")
    assert genes["discordant"].sum() >= 50
    assert brightest["discordant"].sum() <= genes["discordant"].sum() / 4
    assert brightest["shaved"].sum() > genes["shaved"].sum() / 2


def test_pairing_finds_changes_that_differences_between_patients_hide():
    data = experiment(genes=1000, samples=(8, 8), paired=True)
    data.values[:] += np.random.default_rng(1).normal(size=(1000, 8))[:, data.design.block]
    paired, unpaired = (
        shave(data.values, design).genes["discordant"][data.changed].mean()
        for design in (data.design, Design.of(data.design.second))
    )
    assert paired > unpaired + 0.3


def three_against_three():
    return experiment(genes=500, samples=(3, 3))


def three_against_thirty():
    return experiment(genes=500, samples=(3, 30))


def flat_baseline():
    generator = np.random.default_rng(0)
    return simulate_paper(generator, reading="F", noise="normal", samples=15, changed=0.06)


def only_changed_genes_expressed():
    data = flat_baseline()
    data.values[data.changed] += 5
    return data


def centred_genes():
    data = experiment(genes=500, changed=0.1)
    data.values[:] -= data.values.mean(axis=1, keepdims=True)
    return data


@pytest.mark.parametrize(
    ("make", "status"),
    [
        (three_against_three, Status.TOO_FEW_PERMUTATIONS),
        (three_against_thirty, Status.GROUP_TOO_SMALL),
        (flat_baseline, Status.NOT_IDENTIFIED),
        (centred_genes, Status.NOT_IDENTIFIED),
        (only_changed_genes_expressed, Status.DRIVEN_BY_CHANGES),
    ],
)
def test_unsound_discordance_gives_no_list_and_the_recommended_one_stands(make, status):
    data = make()
    result = shave(data.values, data.design, scale="log2")
    assert result.summary["discordance_status"] == status
    assert "genes_discordant" not in result.summary
    assert result.genes[["discordant", "discordance_q"]].isna().all(axis=None)
    assert data.changed[result.selected["row"] - 1].mean() > 0.8


def test_scores_do_not_depend_on_threads():
    data = experiment(genes=2500)
    one, two = (
        calibrate_discordance(data.values, data.design, permutations=20, n_jobs=threads)
        for threads in (1, 2)
    )
    assert np.array_equal(one.discordance, two.discordance)


def test_too_many_permutations_are_refused():
    data = experiment(genes=1000)
    with pytest.raises(InputError, match="at most 500,000"):
        calibrate_discordance(data.values, data.design, permutations=10**6)


@given(pairs=st.integers(2, 7), lone=st.lists(st.booleans(), max_size=4), count=st.integers(1, 60))
def test_labels_move_only_within_patients(pairs, lone, count):
    second = np.array([False, True] * pairs + lone)
    patients = np.concatenate([np.repeat(range(pairs), 2), 100 + np.arange(len(lone))])
    design = Design.of(second, patients)
    masks = permuted(design, count, seed=0)
    assert np.array_equal(masks[0], second)
    assert len(masks) == min(count + 1, distinct_splits(design))
    assert (masks[:, : 2 * pairs].reshape(len(masks), pairs, 2).sum(axis=2) == 1).all()
    assert (masks.sum(axis=1) == second.sum()).all()
    assert len(np.unique(np.vstack([masks, ~masks]), axis=0)) == 2 * len(masks)
