"""A study under its default settings: the mixed model, transforms and the filters."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from genesieve.errors import InputError
from genesieve.gwas import MixedIHT, ScoreModel, mixed_tests, read_genotypes
from genesieve.gwas.genotypes.quality import hardy_weinberg_p
from genesieve.gwas.settings import Simulation
from genesieve.gwas.study.annotation import Annotation
from genesieve.gwas.study.simulated_cohort import simulate_cohort
from genesieve.results import write_table
from genesieve.runs.configuration import load_yaml
from tests.gwas.cohorts import (
    analyse,
    open_tables,
    plink2,
    random_dosages,
    read_report,
    two_populations,
    write_bed,
    write_traits,
)
from tests.gwas.test_formats import write_vcf

N, P = 240, 400
NOISE = np.random.default_rng(0).normal(size=(3, N))
CHROMOSOMES = {"chromosome": (1 + np.arange(P) // 100).astype(str)}


@pytest.fixture
def dosages():
    return random_dosages(N, P, seed=1, low=0.2, high=0.45)


@pytest.fixture
def polygenic(dosages):
    return (dosages - dosages.mean(axis=0)) @ np.random.default_rng(2).normal(0, 0.12, P)


@pytest.fixture
def study(tmp_path, dosages):
    def run(y, *, columns=None, bim=None, **settings):
        bed = write_bed(tmp_path / "a.bed", dosages, **CHROMOSOMES | (bim or {}))
        table = write_traits(tmp_path / "traits.tsv", y=y, **columns or {})
        return analyse(**{"genotypes": bed, "phenotypes": table, "traits": "y", "cv": 2} | settings)

    return run


def test_the_study_gives_what_the_library_gives(study, dosages, polygenic, tmp_path):
    dosages[:, 200:] = 2 - dosages[:, 200:]
    age = 50 + 10 * NOISE[1]
    y = 2 * dosages[:, 7] + polygenic + 0.1 * age + NOISE[0]
    result = study(y, columns={"age": age}, covariates="age")
    genotypes = read_genotypes(tmp_path / "a.bed")
    fit = MixedIHT().fit(genotypes, y, age)
    assert list(result.selected["row"] - 1) == list(fit.support_) == [7]
    assert result.summary["heritability"] == pytest.approx(fit.heritability_)
    np.testing.assert_allclose(result.selected["p"], fit.p_, rtol=1e-3)
    np.testing.assert_allclose(
        result.tests.table["p"], mixed_tests(genotypes, y, age)["p"], rtol=1e-3
    )

    result.model.save(tmp_path / "model.json")
    model = ScoreModel.load(tmp_path / "model.json")
    new = read_genotypes(
        write_bed(tmp_path / "new.bed", random_dosages(N, P, seed=3), **CHROMOSOMES)
    )
    prediction = model.predict(new, open_tables(tmp_path / "new.bed", tmp_path / "traits.tsv"))
    np.testing.assert_allclose(prediction.predicted["y"], fit.predict(new, age), atol=1e-3)
    assert len(model.snps) == P
    write_table(model.score_table(), tmp_path / "score.tsv")
    plink2(tmp_path, "--bfile new --out new --score score.tsv 1 2 3 header cols=scoresums")
    theirs = read_report(tmp_path / "new.sscore")["SCORE1_SUM"]
    np.testing.assert_allclose(prediction.scores["y"], theirs, atol=2e-5)


def test_components_take_nothing_from_the_prediction(study, dosages, tmp_path):
    dosages[:], population = two_populations(N, P, seed=4, fst=0.1)
    result = study(3 * population + NOISE[0], pcs=2)
    assert result.summary["components_adjusted_for"] == 2
    predicted = result.model.predict(read_genotypes(tmp_path / "a.bed")).predicted["y"]
    assert np.ptp(predicted.groupby(population).mean()) > 2.7


def test_snps_without_ids_score_alike_in_plink2(study, dosages, tmp_path):
    model = study(dosages[:, 7] + NOISE[0], bim={"sid": ["."] * P}).model
    write_table(model.score_table(), tmp_path / "score.tsv")
    ids = "--set-missing-var-ids @:#:$a:$r"
    plink2(tmp_path, f"--bfile a {ids} --score score.tsv 1 2 3 header cols=scoresums")
    ours = model.predict(read_genotypes(tmp_path / "a.bed")).scores["y"]
    np.testing.assert_allclose(
        ours, read_report(tmp_path / "plink2.sscore")["SCORE1_SUM"], atol=2e-5
    )


def test_settings_reach_the_mixed_model(study, dosages, tmp_path):
    y = dosages[:, :4] @ [2.2, 1.8, 1, 1] + NOISE[0]
    path = tmp_path / "prior.csv"

    def chosen(text="", **settings):
        path.write_text(text)
        result = study(y, **settings)
        assert result.summary["model"] == "mixed"
        return set(result.selected["snp"])

    assert chosen(k=1) == {"rs0"}
    assert chosen(max_k=2) == {"rs0", "rs1"}
    assert chosen("snp,weight\nrs3,10\n", k=2, weights=path) == {"rs0", "rs3"}
    assert chosen("snp,group\nrs0,a\nrs1,a\nrs2,a\n", k=1, groups=path, max_groups=2) == {
        "rs0",
        "rs3",
    }
    recessive = study(3 * (dosages[:, 9] == 2) + NOISE[0], coding="recessive", loco=False)
    assert recessive.selected["beta_per_allele"].item() == pytest.approx(3, abs=0.5)
    assert recessive.tests.summary["loco"] is False


def test_x_and_y_are_tested_but_do_not_stand_in_for_sex(study, dosages):
    male = np.arange(N) // 2 % 2 == 0
    dosages[male, -20:] = 2 * (dosages[male, -20:] > 0)
    dosages[~male, -5:] = np.nan
    bim = {"chromosome": [*CHROMOSOMES["chromosome"][:-20], *"X" * 15, *"Y" * 5]}
    result = study(3 * male + dosages[:, -10] + NOISE[0], bim=bim)
    assert list(result.selected["snp"]) == [f"rs{P - 10}"]
    assert list(result.tests.table["n"][-6:]) == [N] + [N // 2] * 5
    assert list(np.flatnonzero(result.tests.table["p"] < 1e-4)) == [P - 10]


@pytest.mark.parametrize(
    "settings",
    [
        {"path": [1, 2]},
        {"covariates": "w", "competing": "w"},
        {"traits": ["y", "w"], "multivariate": True},
    ],
)
def test_plain_model_stands_in_only_where_kinship_explains_nothing(
    study, dosages, polygenic, settings
):
    settings = {"columns": {"w": NOISE[1]}, "max_k": 2} | settings
    result = study(dosages[:, 0] + NOISE[0], **settings)
    assert result.summary["model"] == "plain"
    assert "rs0" in set(result.credible_sets["snp"])
    with pytest.raises(
        InputError, match=f"kinship explains .* Remove {[*settings][-1]}, or set kinship"
    ):
        study(2 * polygenic + NOISE[0], **settings)


def test_plain_fits_have_errors_and_credible_sets_too(study, dosages):
    dosages[:, 1] = dosages[:, 0]
    y = dosages[:, 0] + dosages[:, 5] + NOISE[0]
    result = study(y, kinship="none", pcs=0, k=2)
    fit = sm.OLS(y, sm.add_constant(dosages[:, [0, 5]])).fit()
    np.testing.assert_allclose(
        result.selected[["se", "p"]].T, [fit.bse[1:], fit.pvalues[1:]], rtol=1e-4
    )
    sets = result.credible_sets
    assert sets[["set", "snp"]].to_numpy().tolist() == [[1, "rs0"], [1, "rs1"], [2, "rs5"]]
    np.testing.assert_allclose(sets["pip"], [0.5, 0.5, 1], atol=1e-3)


def test_a_skewed_trait_is_ranked_and_predicted_in_its_own_units(study, dosages, tmp_path, caplog):
    y = 100 * np.exp(dosages[:, 0] + NOISE[0])
    result = study(y)
    assert (result.summary["transform"], list(result.selected["snp"])) == (["rank_normal"], ["rs0"])
    assert "is skewed" in caplog.text
    result.model.save(tmp_path / "model.json")
    genotypes = read_genotypes(tmp_path / "a.bed")
    for model in (ScoreModel.load(tmp_path / "model.json"), study(y, transform="log").model):
        medians = model.predict(genotypes).predicted["y"].groupby(dosages[:, 0]).median()
        np.testing.assert_allclose(medians, 100 * np.exp([0, 1, 2]), rtol=0.3)
    with pytest.raises(InputError, match="has no logarithm"):
        study(NOISE[0], transform="log")
    with pytest.raises(InputError, match="transform is for the normal family"):
        study(NOISE[0] > 0, transform="log")


def test_a_trait_that_is_mostly_zero_gives_no_false_hits(study, dosages):
    dosages[:] = random_dosages(N, P, seed=7, low=0.015, high=0.03)
    y = np.where(NOISE[0] > 1.3, np.exp(NOISE[0]), 0)
    assert study(y, transform="none").tests.summary["snps_significant_alone"] > 0
    assert study(y).tests.summary["snps_significant_alone"] == 0


def test_skew_that_a_major_gene_causes_leaves_the_trait_as_it_is(study, dosages):
    dosages[:, 0] = np.arange(N) % 12 == 0
    result = study(8 * dosages[:, 0] + NOISE[0])
    assert result.summary["transform"] == ["none"]
    assert result.selected["beta_per_allele"].item() == pytest.approx(8, abs=0.5)


def test_hardy_weinberg_filter_takes_failed_assays_but_no_recessive_cause(study, dosages):
    dosages[:, 1] = np.arange(N) % 20 > 0
    dosages[:, 2] = 2 * (NOISE[1] > 0)
    kept = study(NOISE[0], kinship="none", k=0).data.snps["snp"]
    assert {f"rs{snp}" for snp in range(P)} - set(kept) == {"rs1", "rs2"}
    dosages[: N // 2, 3] = 2
    cases = study(np.arange(N) < N // 2, kinship="none", k=0, min_hwe_p=1e-6)
    assert "rs3" in set(cases.data.snps["snp"])


@pytest.mark.parametrize("inbreeding", [-1 / 3, 0, 0.3, 0.98, 1])
def test_hardy_weinberg_filter_spares_crosses_mixtures_and_inbred_lines(inbreeding):
    random = np.random.default_rng(5)
    f = random.uniform(0.25, 0.3 if inbreeding < 0 else 0.75, 2000)
    half = f * (1 - f) * (1 - inbreeding)
    shares = np.column_stack([1 - f - half, 2 * half, f - half, 0 * f]).clip(0)
    assert hardy_weinberg_p(random.multinomial(5000, shares)).min() > 1e-6


def test_a_dosage_that_never_reaches_a_half_is_found(dosages, tmp_path):
    dosages[:, 3] = np.random.default_rng(6).uniform(0, 0.49, N).round(2)
    sites = (
        f"{j // 100 + 1} {j + 1} rs{j} A G . . . DS {' '.join(map(str, row))}"
        for j, row in enumerate(dosages.T)
    )
    vcf = write_vcf(tmp_path / "a.vcf", [f"s{i}" for i in range(N)], *sites)
    y = 8 * dosages[:, 3] + NOISE[0]
    result = analyse(
        genotypes=vcf, phenotypes=write_traits(tmp_path / "y.tsv", y=y), traits="y", cv=2
    )
    fit = sm.OLS(y, sm.add_constant(dosages[:, 3])).fit()
    assert list(result.selected["snp"]) == ["rs3"]
    assert result.selected["beta_per_allele"].item() == pytest.approx(fit.params[1], rel=0.02)


def test_planted_genes_hold_the_largest_simulated_effects(tmp_path):
    design = Simulation(samples=50, snps=200, causal=4, planted=["GENE101", "GENE102"])
    _, truth, gtf = simulate_cohort(tmp_path / "a.bed", design, family="auto", link=None, seed=0)
    (tmp_path / "genes.gtf").write_text(gtf)
    snps = read_genotypes(tmp_path / "a.bed").snps
    genes = Annotation(str(tmp_path / "genes.gtf"), snps["chrom"], autosomes=None).nearest(snps)
    largest = truth["true_beta"].abs().groupby(genes["gene"]).max().nlargest(2)
    assert list(largest.index) == design.planted
    with pytest.raises(InputError, match="no chromosome in common"):
        Annotation(str(tmp_path / "genes.gtf"), pd.Series(["scaffold_1"]), autosomes=None)


@pytest.mark.parametrize(
    ("case", "snps", "column", "value"),
    [
        ("sibships_null", [], "", 0),
        ("skewed_null", [], "", 0),
        ("mendelian", ["s10"], "neg_log10_p", 72.16),
        ("hapmap", ["s5"], "beta_per_allele", 0.978),
        ("replicates", ["s50"], "beta_per_allele", 0.906),
        ("inbred_scaffolds", ["s100"], "beta", 0.34),
    ],
)
def test_awkward_cohorts_come_out_right(shared, monkeypatch, case, snps, column, value):
    monkeypatch.chdir(shared / "studies/gwas/cases" / case)
    (settings,) = load_yaml(shared / "studies/gwas/cases" / case / "mine.yaml")["gwas"].values()
    result = analyse(**settings, cv=2)
    assert list(result.selected["snp"]) == snps
    assert bool(result.tests.summary["snps_significant_alone"]) == bool(snps)
    if snps:
        assert list(result.tests.table.nlargest(1, "neg_log10_p")["snp"]) == snps
        assert result.selected[column].item() == pytest.approx(value, abs=0.03)
