import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from genesieve.gwas import Genotypes, marginal_tests, principal_components, read_genotypes
from genesieve.gwas.cohort.relatedness import family_folds, find_relatives
from genesieve.gwas.cohort.structure import independent_snps
from genesieve.gwas.genotypes.bitplanes import (
    correlate,
    count_opposites,
    kinships,
    sample_planes,
    snp_planes,
)
from genesieve.gwas.marginal.tests import genomic_inflation
from genesieve.gwas.study.linkage import ld_proxies
from tests.gwas.cohorts import plink2, random_dosages, read_report, two_populations, write_bed


def child_of(first, second, random):
    return random.binomial(1, first / 2) + random.binomial(1, second / 2)


@given(st.integers(2, 300), st.integers(0, 99), st.sampled_from([0, 0.3]))
def test_correlations_by_bits_equal_pandas(n, seed, missing):
    dosages = random_dosages(n, 5, seed=seed, missing=missing)
    r = np.empty(5)
    correlate(snp_planes(Genotypes.from_dosages(dosages), np.arange(5)), 0, np.arange(5), r)
    np.testing.assert_allclose(r, pd.DataFrame(dosages).corr()[0], atol=1e-12)


@given(st.integers(30, 300), st.integers(0, 99), st.sampled_from([0, 0.3]))
def test_opposite_homozygotes_and_kinships_by_bits_equal_their_definitions(p, seed, missing):
    dosages = random_dosages(6, p, seed=seed, missing=missing, low=0.4, high=0.6)
    planes = sample_planes(Genotypes.from_dosages(dosages), np.arange(p))
    differences = dosages[:, None] - dosages
    opposites = np.zeros((6, 6), np.int64)
    count_opposites(planes, np.ascontiguousarray(planes.T), opposites)
    np.testing.assert_array_equal(opposites, (abs(differences) == 2).sum(axis=2))

    heterozygous = ((dosages == 1) & ~np.isnan(differences)).sum(axis=2)
    fewer = np.minimum(heterozygous, heterozygous.T)
    found = np.empty(np.count_nonzero(fewer))
    kinships(planes, np.ascontiguousarray(np.argwhere(fewer)), 0.0, found)
    distances = np.nansum(differences**2, axis=2)
    np.testing.assert_allclose(found, 0.5 - distances[fewer > 0] / (4 * fewer[fewer > 0]))


def test_pruning_keeps_one_of_each_linked_set():
    dosages = np.repeat(random_dosages(500, 60, seed=0, low=0.2, high=0.8), 3, axis=1)
    dosages[:, 1::3] = 2 - dosages[:, 1::3]
    np.testing.assert_array_equal(
        independent_snps(Genotypes.from_dosages(dosages)), range(0, 180, 3)
    )


def test_components_equal_an_exact_svd():
    dosages = np.vstack([two_populations(150, 1500, seed=seed)[0] for seed in (1, 2)])
    genotypes = Genotypes.from_dosages(dosages)
    components = principal_components(genotypes, 3)
    left, singular, _ = np.linalg.svd(genotypes.columns(components.snps), full_matrices=False)
    np.testing.assert_allclose(abs(components.scores), abs(left[:, :3]) * 300**0.5, atol=1e-3)
    shares = singular**2 / np.sum(singular**2)
    np.testing.assert_allclose(components.variance_explained, shares[:3], rtol=1e-5)


def test_components_remove_the_inflation_from_ancestry():
    dosages, population = two_populations(600, 3000, seed=3)
    genotypes = Genotypes.from_dosages(dosages)
    y = population + np.random.default_rng(4).normal(size=600)
    assert genomic_inflation(marginal_tests(genotypes, y)["p"]) > 4
    adjusted = marginal_tests(genotypes, y, principal_components(genotypes).scores)
    assert 0.9 < genomic_inflation(adjusted["p"]) < 1.1


def test_components_leave_an_inversion_and_its_signal_alone():
    n, random = 1000, np.random.default_rng(5)
    dosages = random_dosages(n, 3000, seed=6)
    inversion = random.binomial(2, 0.4, n)
    # Each SNP tags the inversion so weakly that pruning by pairs keeps them all.
    for snp in range(1000, 1050):
        dosages[:, snp] = random.binomial(inversion, 0.75) + random.binomial(2 - inversion, 0.25)
    genotypes = Genotypes.from_dosages(dosages)
    naive = np.linalg.svd(genotypes.columns(independent_snps(genotypes)), full_matrices=False)[0]
    assert abs(np.corrcoef(naive[:, 0], inversion)[0, 1]) > 0.9
    components = principal_components(genotypes)
    assert abs(np.corrcoef(inversion, components.scores.T)[0, 1:]).max() < 0.15
    assert 0 < components.n_long_range_ld < 200


def test_components_and_tests_are_the_same_on_one_and_two_threads():
    dosages, population = two_populations(1100, 2500, seed=12)
    dosages[::50, ::3] = np.nan

    def run(threads):
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
        with threadpool_limits(threads):
            genotypes = Genotypes.from_dosages(dosages)
            scores = principal_components(genotypes, 3).scores
            y = np.arange(1100) % 3 == population
            tests = [
                marginal_tests(genotypes, y, scores, family=f) for f in ("normal", "bernoulli")
            ]
        return scores.tobytes(), *(table.to_numpy(float).tobytes() for table in tests)

    before = numba.get_num_threads()
    assert run(1) == run(2)
    numba.set_num_threads(before)


def test_few_snps_give_fewer_components():
    genotypes = Genotypes.from_dosages(random_dosages(300, 50, seed=7, low=0.2, high=0.8))
    assert principal_components(genotypes).scores.shape == (300, 2)
    assert principal_components(genotypes[:, :10]).scores.shape == (300, 0)


def test_relatives_equal_plink2s_despite_structure(tmp_path):
    (dosages, _), random = two_populations(600, 6000, seed=8, fst=0.1), np.random.default_rng(9)
    dosages[300] = dosages[0]
    dosages[302] = child_of(dosages[2], dosages[4], random)
    dosages[599] = child_of(child_of(dosages[1], dosages[3], random), dosages[5], random)
    dosages[random.random(dosages.shape) < 0.02] = np.nan
    genotypes = read_genotypes(write_bed(tmp_path / "a.bed", dosages))
    ours = find_relatives(genotypes, np.arange(6000)).set_index(["first", "second"])["kinship"]
    assert set(ours.index) == {(0, 300), (2, 302), (4, 302), (1, 599), (3, 599), (5, 599)}

    plink2(tmp_path, "--bfile a --make-king-table --king-table-filter 0.0884 --out a")
    theirs = read_report(tmp_path / "a.kin0")
    expected = {(int(r.IID2[1:]), int(r.IID1[1:])): r.KINSHIP for r in theirs.itertuples()}
    assert ours.to_dict() == pytest.approx(expected, abs=1e-5)


def test_inbred_lines_have_kinships_too():
    lines = 2.0 * np.random.default_rng(10).binomial(1, 0.4, (100, 4000))
    lines[1], lines[3, :2000] = lines[0], lines[2, :2000]
    pairs = find_relatives(Genotypes.from_dosages(lines), np.arange(4000))
    np.testing.assert_allclose(pairs, [[0, 1, 0.5], [2, 3, 0.25]], atol=0.02)


def test_few_snps_make_no_false_relatives():
    assert find_relatives(
        Genotypes.from_dosages(random_dosages(800, 300, seed=11)), np.arange(300)
    ).empty


def test_folds_keep_families_together_and_stay_even():
    siblings = np.array([[i, i + step] for i in range(0, 200, 4) for step in (1, 2, 3)])
    cases = (np.arange(500) >= 480) * 1.0
    folds = family_folds(siblings, cases, folds=5, seed=0)
    assert (folds[siblings[:, 0]] == folds[siblings[:, 1]]).all()
    assert list(np.bincount(folds)) == [100] * 5
    assert list(np.bincount(folds, cases)) == [4] * 5
    chain = np.column_stack([np.arange(499), np.arange(1, 500)])
    assert np.bincount(family_folds(chain, cases, folds=5, seed=0)).max() <= 125


def test_proxies_equal_brute_force_on_real_mice(shared):
    mice = read_genotypes(shared / "mirror/mouse/mouse_hs1940.bed")
    chrom, pos = mice.snps["chrom"].to_numpy(), mice.snps["pos"].to_numpy()
    selected = np.array([928, 11094, 11110])
    assert pos[11110] < 0
    proxies = ld_proxies(mice, selected, min_r2=0.5)
    for snp in selected:
        near = (abs(pos - pos[snp]) <= 1e6) | (pos < 0) | (pos[snp] < 0)
        others = np.setdiff1d(np.flatnonzero(near & (chrom == chrom[snp])), snp)
        with np.errstate(invalid="ignore"):
            r = pd.Series(np.corrcoef(mice.dosages([snp, *others]).T)[0, 1:], others)
        found = proxies[proxies["selected"] == snp].set_index("proxy")["r"]
        assert found.to_dict() == pytest.approx(r[r**2 >= 0.5].to_dict())
    assert len(proxies) > 10
