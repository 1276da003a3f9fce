"""The packed matrix against plain NumPy on dense copies, over awkward shapes."""

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from hypothesis import example, given, settings
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.gwas.genotypes.matrix import Genotypes


def random_dosages(rng, n, p):
    dosages = rng.binomial(2, rng.uniform(0, 1, p), (n, p)).astype(float)
    dosages[rng.random((n, p)) < 0.1] = np.nan
    dosages[:, 0], dosages[:, 1], dosages[:, 2], dosages[:, 3] = 0, 1, 2, np.nan
    return dosages


def standardise(dosages, coding="additive"):
    coded = {"additive": dosages, "dominant": dosages > 0, "recessive": dosages == 2}[coding]
    coded = np.ma.masked_array(coded, np.isnan(dosages), dtype=float)
    mean = coded.mean(axis=0).filled(0)
    sd = np.sqrt(mean * (1 - mean / 2) if coding == "additive" else mean * (1 - mean))
    return ((coded - mean) / np.where(sd > 0, sd, 1)).filled(0)


@pytest.mark.parametrize("coding", ["additive", "dominant", "recessive"])
@settings(max_examples=15)
@given(n=st.integers(1, 300), p=st.integers(4, 150))
@example(n=1, p=4)
@example(n=64, p=7)
@example(n=1029, p=260)
@example(n=35, p=2100)
def test_views_of_several_parts_equal_the_dense_matrix(n, p, coding):
    rng = np.random.default_rng([n, p])
    dosages = random_dosages(rng, n, p)
    parts = np.split(Genotypes.from_dosages(dosages).packed(), [p // 3, p // 3, p - 1])
    whole = Genotypes(parts, n, coding=coding)
    samples, snps = rng.permutation(n)[: n - n // 3], rng.permutation(p)[: p - p // 4]

    for view, calls in ((whole, dosages), (whole[samples, snps], dosages[samples][:, snps])):
        dense = standardise(calls, coding)
        left, right = rng.normal(size=(len(dense), 3)), rng.normal(size=(dense.shape[1], 3))
        right[::2] = 0
        counts = [(calls == 0), (calls == 1), (calls == 2), np.isnan(calls)]
        np.testing.assert_array_equal(view.counts, np.sum(counts, axis=1).T)
        np.testing.assert_array_equal(view.dosages(), calls)
        np.testing.assert_array_equal(Genotypes(view.packed(), len(calls)).dosages(), calls)
        np.testing.assert_allclose(view.columns(), dense, atol=1e-12)
        np.testing.assert_allclose(view.transpose_dot(left), dense.T @ left, atol=1e-10)
        np.testing.assert_allclose(view.transpose_dot(left[:, 0]), dense.T @ left[:, 0], atol=1e-10)
        np.testing.assert_allclose(view.dot(right), dense @ right, atol=1e-10)
        np.testing.assert_allclose(view.dot(right[:, 0]), dense @ right[:, 0], atol=1e-10)
        np.testing.assert_allclose(
            view.transpose_dot(left.astype(np.float32), values=np.array([0, 0, 0, 1])),
            np.isnan(calls).T @ left,
            atol=1e-4,
        )


def test_counts_the_second_allele_of_a_mapped_bed_file(tmp_path):
    dosages = random_dosages(np.random.default_rng(0), 37, 11)
    to_bed(tmp_path / "x.bed", dosages, count_A1=False)
    mapped = np.memmap(tmp_path / "x.bed", np.uint8, "r", offset=3, shape=(11, 10))
    genotypes = Genotypes(mapped, 37)
    np.testing.assert_array_equal(genotypes.dosages(), dosages)
    assert np.shares_memory(genotypes[::2, 2:9].stored_rows(slice(None)), mapped)


def test_padding_bits_are_not_samples():
    genotypes = Genotypes(np.full((1, 1), 0xFF, np.uint8), 3)
    assert genotypes.counts.tolist() == [[0, 0, 3, 0]]


def test_subsets_carry_their_tables_and_recompute_means():
    genotypes = Genotypes.from_dosages(
        [[0, 2], [1, 2], [2, 0]],
        snps=pd.DataFrame({"snp": ["a", "b"]}),
        samples=pd.DataFrame({"iid": ["x", "y", "z"]}),
    )
    assert genotypes.means == pytest.approx([1, 4 / 3])
    view = genotypes.subset(samples=[2, 0], snps=np.array([False, True]))
    assert (view.snps.snp.tolist(), view.samples.iid.tolist()) == (["b"], ["z", "x"])
    assert view.means == pytest.approx([1])
    assert genotypes.recode("recessive").means == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Genotypes(np.zeros((3, 2), np.uint8), 9), "3 bytes"),
        (lambda: Genotypes(np.zeros((3, 2), np.uint8), 8, snps=pd.DataFrame()), "3 SNPs"),
        (lambda: Genotypes.from_dosages([[2.5]]), "between 0 and 2"),
        (lambda: Genotypes.from_dosages([[0]]).recode("codominant"), "Unknown coding"),
        (lambda: Genotypes.from_dosages([[0], [1]])[[0, 0]], "twice"),
    ],
)
def test_refuses(make, message):
    with pytest.raises(InputError, match=message):
        make()
