"""Every function of the library refuses wrong arguments by name, as the workflow does files."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from genesieve import gwas
from genesieve.errors import InputError
from tests.gwas.cohorts import random_dosages

N, P = 60, 30
DOSAGES = random_dosages(N, P, seed=0)
Y, AGE, OTHER_TRAIT = np.random.default_rng(0).normal(size=(3, N))


def with_infinity(array):
    spoilt = array.copy()
    spoilt[6] = -np.inf
    return spoilt


def fit_jointly(model, genotypes, y, covariates):
    return model.fit(genotypes, np.column_stack([OTHER_TRAIT[: len(y)], y]), covariates)


REGRESSIONS = {
    "IHT": gwas.IHT().fit,
    "IHTCV": gwas.IHTCV().fit,
    "MultivariateIHT": partial(fit_jointly, gwas.MultivariateIHT()),
    "MultivariateIHTCV": partial(fit_jointly, gwas.MultivariateIHTCV()),
    "marginal_tests": gwas.marginal_tests,
}


@pytest.mark.parametrize("name", REGRESSIONS)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((with_infinity(DOSAGES), Y, AGE), "genotypes .* without infinite values"),
        ((DOSAGES, with_infinity(Y), AGE), "trait: row 7 holds a missing or infinite"),
        ((DOSAGES, Y, with_infinity(AGE)), "covariates: row 7 holds a missing or infinite"),
        ((DOSAGES, Y[1:], AGE), "trait: 59 rows for 60 samples"),
        ((DOSAGES, Y, AGE[1:]), "covariates: 59 rows for 60 samples"),
        ((DOSAGES, Y, np.ones((N, 2, 2))), "covariates: 3 dimensions"),
        ((DOSAGES[:0], Y[:0], None), "(no|0) samples"),
        ((DOSAGES, np.ones(N), AGE), "the same .*in all samples"),
        ((DOSAGES, Y, np.column_stack([AGE, AGE - Y])), "covariates determine it entirely"),
    ],
)
def test_regressions_refuse_wrong_data(name, arguments, message):
    with pytest.raises(InputError, match=message):
        REGRESSIONS[name](*arguments)


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize(
    "regress",
    [
        gwas.IHT(family="bernoulli").fit,
        gwas.IHTCV(family="bernoulli").fit,
        partial(gwas.marginal_tests, family="bernoulli"),
    ],
)
def test_one_class_is_refused(regress, label):
    with pytest.raises(InputError, match=f"one class only: it is {label} in all samples"):
        regress(DOSAGES, np.full(N, label))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gwas.IHTCV(31).fit(DOSAGES, Y), "k = 31 is above the number of SNPs, 30"),
        (lambda: fit_jointly(gwas.MultivariateIHT(61), DOSAGES, Y, None), "above the number"),
        (lambda: fit_jointly(gwas.MultivariateIHTCV(61), DOSAGES, Y, None), "above the number"),
        (lambda: gwas.IHT().fit(DOSAGES, Y).predict(DOSAGES[:, 1:]), "30 SNPs .* given 29"),
        (lambda: gwas.marginal_tests(DOSAGES, Y, r=-1), "r must be positive"),
        (lambda: gwas.principal_components(with_infinity(DOSAGES)), "infinite"),
        (lambda: gwas.principal_components(DOSAGES, -1), "count must be a whole number"),
        (lambda: gwas.principal_components(DOSAGES, snps=[30]), "of the 30 SNPs"),
        (lambda: gwas.find_relatives(DOSAGES, [True, False]), "of the 30 SNPs"),
        (lambda: gwas.Genotypes.from_dosages([0, 1, 2]), "samples-by-SNPs array"),
        (lambda: gwas.Genotypes.from_dosages([["AA", "AG"]]), "array of numbers"),
        (lambda: gwas.simulate_ld_genotypes(0, 5, seed=0), "n must be a whole number from 1"),
        (lambda: gwas.simulate_genotypes(99, 5, seed=0, frequencies=30), "between 0 and 1"),
        (lambda: gwas.simulate_genotypes(99, 5, seed=0, frequencies=[0.1, 0.2]), "2 rows for 5"),
        (lambda: gwas.simulate_trait(DOSAGES, seed=0, k=31), "31 causal SNPs among 30"),
        (lambda: gwas.simulate_trait(DOSAGES, seed=0, effects=np.ones(3)), "3 rows for 30 SNPs"),
        (lambda: gwas.simulate_trait(DOSAGES, seed=0, offset=with_infinity(AGE)), "offset: row 7"),
    ],
)
def test_wrong_options_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_snps_may_be_a_list_or_a_mask_and_genotypes_an_array():
    dosages = random_dosages(N, 600, seed=1)
    dosages[7] = dosages[3]
    genotypes, mask = gwas.Genotypes.from_dosages(dosages), np.arange(600) % 3 > 0
    indices = np.flatnonzero(mask)
    scores = gwas.principal_components(genotypes, snps=indices).scores
    relatives = gwas.find_relatives(genotypes, indices)
    for snps in (mask, indices.tolist()):
        np.testing.assert_array_equal(gwas.principal_components(dosages, snps=snps).scores, scores)
        pd.testing.assert_frame_equal(gwas.find_relatives(dosages, snps), relatives)
    assert gwas.find_relatives(dosages).to_numpy().tolist() == [[3, 7, 0.5]]
