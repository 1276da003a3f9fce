import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from genesieve.errors import InputError
from genesieve.gwas import ScoreModel, read_genotypes
from genesieve.gwas.scores.prediction import predict_cohort
from genesieve.gwas.settings import Trait
from genesieve.results import read_result, write_table
from tests.gwas.cohorts import analyse, open_tables, plink2, read_report, write_bed, write_traits

N, P = 600, 200
FREQUENCIES = np.append([0.2, 0.75, 0.3, 0.15, 0.49], np.linspace(0.1, 0.9, P - 5))
EFFECTS = np.array([1.0, -0.8, 0.9, 1.2, 0.7])
# SNPs 3 and 4 are strand-ambiguous, and the frequency of the second says nothing either.
ALLELES = {"allele_1": ["A"] * P, "allele_2": ["G"] * 3 + ["T"] * 2 + ["G"] * (P - 5)}


def draw(seed, n=N):
    return np.random.default_rng(seed).binomial(2, FREQUENCIES, (n, P)).astype(float)


def train(folder, dosages, y, *, bim=None, columns=None, **settings):
    bed = write_bed(folder / "training.bed", dosages, **ALLELES | (bim or {}))
    table = write_traits(folder / "training.tsv", y=y, **columns or {})
    return analyse(
        genotypes=bed,
        phenotypes=table,
        traits=["y"],
        **{"k": 5, "pcs": 0, "kinship": "none"} | settings,
    ).model


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model, and the same regression by statsmodels."""
    dosages = draw(0)
    y = dosages[:, :5] @ EFFECTS + np.random.default_rng(1).normal(size=N)
    folder = tmp_path_factory.mktemp("training")
    train(folder, dosages, y).save(folder / "model.json")
    return ScoreModel.load(folder / "model.json"), sm.OLS(y, sm.add_constant(dosages[:, :5])).fit()


def new_cohort(folder, dosages, *, swapped=(), flipped=(), **columns):
    """Write people with some SNPs' alleles in the other order, or on the other strand."""
    first, second = (np.array(ALLELES[name]) for name in ("allele_1", "allele_2"))
    swapped, flipped = (np.isin(range(P), snps) for snps in (swapped, flipped))
    first, second = np.where(swapped, second, first), np.where(swapped, first, second)
    complement = np.vectorize({"A": "T", "T": "A", "G": "C"}.get)
    first, second = (np.where(flipped, complement(side), side) for side in (first, second))
    dosages = np.where(swapped, 2 - dosages, dosages)
    columns = {"allele_1": first, "allele_2": second} | columns
    return read_genotypes(write_bed(folder / "new.bed", dosages, **columns))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"swapped": range(P)},
        {"flipped": range(P)},
        {"flipped": range(P), "swapped": range(0, P, 2)},
        {"flipped": [0, 3], "swapped": [1]},
        {"sid": [f"v{snp}" for snp in range(P)], "chromosome": ["chr1"] * P},
        {"bp_position": np.arange(P) + 7},
    ],
)
def test_predictions_survive_any_relabelling(trained, tmp_path, changes):
    (model, reference), dosages = trained, draw(2)
    result = model.predict(new_cohort(tmp_path, dosages, **changes)[:, ::-1])
    expected = reference.predict(sm.add_constant(dosages[:, :5]))
    np.testing.assert_allclose(result.predicted["y"], expected, atol=1e-8)


@pytest.mark.parametrize("swapped", [(), range(0, P, 3)])
def test_strands_are_found_when_every_snp_is_ambiguous(tmp_path, swapped):
    dosages, labels = draw(14), {"allele_2": ["T"] * P}
    y = dosages[:, :5] @ EFFECTS + np.random.default_rng(15).normal(size=N)
    model = train(tmp_path, dosages, y, bim=labels)
    new = np.where(np.isin(range(P), swapped), 2 - draw(16), draw(16))
    matches = model.predict(new_cohort(tmp_path, new, **labels)).matches["outcome"]
    assert list(matches[:4].str.startswith("other_strand")) == [snp in swapped for snp in range(4)]
    assert (matches[4] == "strand_unresolved") == bool(swapped)


def test_one_person_is_scored_as_in_a_cohort(trained, tmp_path):
    (model, reference), dosages = trained, draw(3, n=1)
    dosages[0, 0] = np.nan
    predicted = model.predict(new_cohort(tmp_path, dosages)).predicted["y"].item()
    dosages[0, 0] = reference.model.exog[:, 1].mean()
    assert predicted == pytest.approx(reference.predict([1, *dosages[0, :5]]).item())


def test_snps_that_cannot_be_matched_stay_at_their_mean_and_are_counted(trained, tmp_path):
    (model, reference), dosages = trained, draw(4)
    genotypes = new_cohort(tmp_path, dosages, flipped=range(1, P, 2))
    result = model.predict(genotypes[:, 1:])
    outcomes = ["absent", "other_strand", "same", "other_strand", "strand_unresolved"]
    assert [outcome.removesuffix("_swapped") for outcome in result.matches["outcome"]] == outcomes
    assert result.summary["new_cohort_snps_strand_unresolved"] == 1
    dosages[:, [0, 4]] = reference.model.exog[:, [1, 5]].mean(axis=0)
    expected = reference.predict(sm.add_constant(dosages[:, :5], has_constant="add"))
    np.testing.assert_allclose(result.predicted["y"], expected, atol=1e-8)
    with pytest.raises(InputError, match="only 1 of the model's 5 SNPs"):
        model.predict(genotypes[:, [2, *range(5, P)]])


@pytest.mark.parametrize("coding", ["additive", "dominant", "recessive"])
def test_scores_equal_plink2s(tmp_path, coding):
    male = np.arange(N) // 2 % 2 == 0
    bim = {"chromosome": ["X", "Y", "MT"] + ["1"] * (P - 3)} if coding == "additive" else {}

    def cohort(seed):
        dosages = draw(seed)
        if bim:
            dosages[male, 0] = 2 * (dosages[male, 0] > 0)
            dosages[:, 1:3] = 2 * (dosages[:, 1:3] > 1)
            dosages[~male, 1] = np.nan
            dosages[:30, 3:5] = np.nan
        return dosages

    dosages = cohort(5)
    y = np.nan_to_num(dosages[:, :5]) @ EFFECTS + 0.3 * np.random.default_rng(6).normal(size=N)
    model = train(tmp_path, dosages, y, bim=bim, coding=coding)
    assert {"rs1", "rs2", "rs4"} <= set(model.snps["snp"])
    write_table(model.score_table(), tmp_path / "score.tsv")
    genotypes = new_cohort(tmp_path, cohort(7), swapped=[0, 1, 4], **bim)
    modifiers = ["header", "cols=scoresums"] + [coding] * (coding != "additive")
    plink2(tmp_path, "--bfile", "new", "--out", "new", "--score", "score.tsv", 1, 2, 3, *modifiers)
    theirs = read_report(tmp_path / "new.sscore")["SCORE1_SUM"]
    np.testing.assert_allclose(model.predict(genotypes).scores["y"], theirs, atol=2e-5)


def test_ids_like_formulas_stay_text_and_plink2_still_finds_them(tmp_path):
    ids = ["=1+1", "@SUM(A1)", "-rs2", "+rs3", "'=4"]
    bim = {"sid": ids + [f"rs{snp}" for snp in range(5, P)]}
    model = train(tmp_path, draw(0), draw(0)[:, :5] @ EFFECTS + draw(1)[:, 0], bim=bim)
    genotypes = new_cohort(tmp_path, draw(2), iid=[f"=A{i}" for i in range(N)], **bim)
    tables = open_tables(tmp_path / "new.bed")
    predictions, alleles, _ = predict_cohort([model], genotypes, tables, [Trait(name="y")])
    for name, table in {"score": model.score_table(), "y": predictions, "snps": alleles}.items():
        write_table(table, tmp_path / name)
        cells = re.split("[\t\n]", (tmp_path / name).read_text())
        assert not [cell for cell in cells if re.match(r"[=@]|[-+]\D", cell)]
    assert list(read_result(tmp_path / "snps")["snp"]) == ids
    assert read_result(tmp_path / "y")["iid"][7] == "=A7"
    plink2(tmp_path, "--bfile new --out new --score score 1 2 3 header cols=scoresums")
    theirs = read_report(tmp_path / "new.sscore")["SCORE1_SUM"]
    np.testing.assert_allclose(predictions["score"], theirs, atol=2e-5)


def test_risks_use_the_new_cohorts_covariates(tmp_path):
    random = np.random.default_rng(8)

    def cohort(seed):
        dosages, age, site = draw(seed), random.normal(50, 9, N), random.choice(["a", "b"], N)
        design = np.column_stack([dosages[:, :5], age, site == "b", np.ones(N)])
        y = design @ [*2 * EFFECTS, 0.1, 1, -7] > random.logistic(size=N)
        return dosages, design, 1 * y, {"age": age, "site": site}

    dosages, design, y, columns = cohort(9)
    model = train(tmp_path, dosages, y + 1, columns=columns, covariates=["age", "site"])
    reference = sm.Logit(y, design).fit(disp=False)
    dosages, new_design, y, columns = cohort(10)
    columns["site"][0], new_design[0, 6] = "c", design[:, 6].mean()
    genotypes = new_cohort(tmp_path, dosages)
    table = write_traits(tmp_path / "new.tsv", y=y, **columns)
    tables = open_tables(tmp_path / "new.bed", table)
    predictions, _, summary = predict_cohort([model], genotypes, tables, [Trait(name="y")])
    np.testing.assert_allclose(predictions["predicted"], reference.predict(new_design), atol=1e-6)
    assert summary["y: new_samples_at_mean_site"] == 1
    auc = roc_auc_score(y, predictions["score"])
    assert summary["y: new_cohort_auc_of_score"] == pytest.approx(auc)


def test_model_without_snps_predicts_the_mean(tmp_path):
    y = np.random.default_rng(11).normal(170, 9, N)
    train(tmp_path, draw(12), y, k=0).save(tmp_path / "model.json")
    result = ScoreModel.load(tmp_path / "model.json").predict(new_cohort(tmp_path, draw(13)))
    pd.testing.assert_series_equal(result.predicted["y"], pd.Series([y.mean()] * N, name="y"))


def test_model_of_another_version_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"version": 0}))
    with pytest.raises(InputError, match="format version"):
        ScoreModel.load(tmp_path / "model.json")


@pytest.mark.parametrize(("first_code", "at_mean"), [(0, N), (1, 0)])
def test_sex_of_a_fam_is_used_only_if_training_coded_it_alike(tmp_path, first_code, at_mean):
    female = np.arange(N) // 2 % 2
    y = 178 - 13 * female + np.random.default_rng(17).normal(size=N)
    model = train(
        tmp_path, draw(18), y, columns={"sex": female + first_code}, covariates=["sex"], k=0
    )
    genotypes = new_cohort(tmp_path, draw(19))
    result = model.predict(genotypes, open_tables(tmp_path / "new.bed"))
    assert result.predicted["y"].mean() == pytest.approx(y.mean())
    assert result.summary["new_samples_at_mean_sex"] == at_mean
