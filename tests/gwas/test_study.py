"""A study from files to tables, with every setting of the plain model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from genesieve.errors import InputError
from genesieve.gwas import plan
from genesieve.gwas.genotypes.chromosomes import inheritance
from genesieve.gwas.paper.claims import cohort_claims
from genesieve.gwas.settings import Study
from genesieve.gwas.study.saved import compare_with_truth
from tests.gwas.cohorts import (
    analyse,
    plink2,
    random_dosages,
    read_report,
    two_populations,
    write_bed,
    write_traits,
)

N, P = 500, 400
NOISE = np.random.default_rng(0).normal(size=(3, N))
MALE = np.arange(N) // 2 % 2 == 0


@pytest.fixture
def dosages():
    """G, which the file counts, is the minor allele of SNPs 0 to 4 and the major one of 5 to 9."""
    dosages = random_dosages(N, P, seed=1)
    dosages[:, :5] = random_dosages(N, 5, seed=2, low=0.3, high=0.4)
    dosages[:, 5:10] = random_dosages(N, 5, seed=3, low=0.6, high=0.7)
    return dosages


@pytest.fixture
def study(tmp_path, dosages):
    def run(y, *, columns=None, bim=None, **settings):
        bed = write_bed(tmp_path / "a.bed", dosages, **bim or {})
        table = write_traits(tmp_path / "traits.tsv", y=y, **columns or {})
        defaults = {"genotypes": bed, "phenotypes": table, "traits": ["y"], "pcs": 0}
        return analyse(**defaults | {"kinship": "none", "transform": "none"} | settings)

    return run


def test_effects_are_least_squares_per_minor_allele(study, dosages):
    age = 50 + 10 * NOISE[1]
    y = 0.8 * dosages[:, 0] + 0.7 * dosages[:, 5] + 0.1 * age + NOISE[0]
    result = study(y, columns={"age": age}, covariates=["age"], max_k=2)
    selected = result.selected
    assert list(selected["snp"] + selected["effect_allele"]) == ["rs0G", "rs5A"]
    assert list(selected["folds_selected"]) == [5, 5]
    fit = sm.OLS(y, np.column_stack([dosages[:, 0], 2 - dosages[:, 5], age, np.ones(N)])).fit()
    np.testing.assert_allclose(selected["beta_per_allele"], fit.params[:2])
    np.testing.assert_allclose(result.covariates["effect"], fit.params[2])
    spread = np.sqrt(2 * selected["frequency"] * (1 - selected["frequency"]))
    np.testing.assert_allclose(selected["beta"], fit.params[:2] * spread)


def test_results_do_not_depend_on_the_genotype_format(study, dosages, tmp_path):
    y = dosages[:, 0] + dosages[:, 5] + NOISE[0]
    from_bed = study(y, k=3, pcs=2)
    plink2(tmp_path, "--bfile a --export vcf bgz --out b")
    from_vcf = study(y, k=3, pcs=2, genotypes=tmp_path / "b.vcf.gz")
    pd.testing.assert_frame_equal(from_vcf.selected, from_bed.selected, rtol=1e-2)


def test_ancestry_does_not_pass_for_signal(tmp_path):
    dosages, population = two_populations(N, 2000, seed=4, fst=0.1)
    bed = write_bed(tmp_path / "a.bed", dosages)
    table = write_traits(tmp_path / "y.tsv", y=2 * population + 0.7 * dosages[:, 9] + NOISE[0])
    settings = {"genotypes": bed, "phenotypes": table, "traits": ["y"], "kinship": "none"}
    assert len(analyse(**settings, pcs=0).selected) > 10
    adjusted = analyse(**settings).selected
    assert list(adjusted.loc[adjusted["folds_selected"] == 5, "snp"]) == ["rs9"]
    assert len(adjusted) <= 2


def test_traits_without_signal_mostly_select_nothing(study):
    results = [study(np.random.default_rng(seed).normal(size=N), max_k=3) for seed in range(10, 20)]
    assert sum(result.selected.empty and result.model.snps.empty for result in results) >= 6


def test_filters_count_what_they_leave_out(study, dosages):
    y = dosages[:, 0] + NOISE[0]
    dosages[:, 10:14] = 0, 1, 2, 0
    dosages[:4, 13] = 1
    dosages[:100, 14] = np.nan
    dosages[:, 15] = np.arange(N) >= N - 50  # varies only in samples without the trait
    y[-50:] = np.nan
    dosages[7, 100:] = np.nan
    result = study(y, k=1)
    summary = result.cohort.summary | result.data.summary
    expected = {
        "samples_left_out_no_trait": 50,
        "samples_left_out_missing_calls": 1,
        "samples": N - 51,
        "snps_left_out_constant": 4,
        "snps_left_out_rare": 1,
        "snps_left_out_missing_calls": 1,
        "snps": P - 6,
    }
    assert {item: summary[item] for item in expected} == expected


def test_duplicate_snps_are_one_effect_and_its_proxies(study, dosages):
    dosages[:, 20], dosages[:, 21] = dosages[:, 0], 2 - dosages[:, 0]
    result = study(dosages[:, 0] + NOISE[0], k=3)
    (effect,) = result.selected[result.selected["snp"].isin(["rs0", "rs20", "rs21"])].itertuples()
    assert (effect.snp, effect.proxies) == ("rs0", 2)
    assert effect.beta_per_allele == pytest.approx(1, abs=0.15)
    assert list(result.proxies["proxy"] + result.proxies["proxy_allele"]) == ["rs20G", "rs21A"]


def test_inbred_lines(study, dosages):
    dosages[:] = 2 * np.random.default_rng(5).binomial(1, 0.3, dosages.shape)
    result = study(0.5 * dosages[:, 3] + NOISE[0], max_k=3, pcs=2)
    assert list(result.selected["snp"]) == ["rs3"]
    assert result.selected["beta_per_allele"].item() == pytest.approx(0.5, abs=0.1)
    assert result.relatives.empty


@pytest.mark.parametrize(("coding", "least"), [("dominant", 1), ("recessive", 2)])
def test_coding_is_in_the_minor_allele(study, dosages, coding, least):
    carriers = np.column_stack([dosages[:, 0], 2 - dosages[:, 5]]) >= least
    y = carriers @ [2, 1.5] + NOISE[0]
    fit = sm.OLS(y, sm.add_constant(1.0 * carriers)).fit()
    np.testing.assert_allclose(
        study(y, k=2, coding=coding).selected["beta_per_allele"], fit.params[1:]
    )


@pytest.mark.filterwarnings("ignore:The Sqrt link")
def test_family_link_and_r_reach_the_fit(study, dosages):
    counts = np.random.default_rng(6).negative_binomial(3, 3 / (3 + (1 + dosages[:, 0]) ** 2))
    result = study(counts, k=1, family="negative_binomial", link="sqrt", r=3)
    family = sm.families.NegativeBinomial(sm.families.links.Sqrt(), alpha=1 / 3)
    fit = sm.GLM(counts, sm.add_constant(dosages[:, 0]), family).fit()
    assert result.selected["beta_per_allele"].item() == pytest.approx(fit.params[1], rel=1e-4)
    estimated = study(counts, k=1, family="negative_binomial", link="sqrt", r_method="mm")
    assert 2 < estimated.summary["r"] < 4.5
    assert estimated.summary["r"] != 3


def test_weights_groups_and_competing_covariates_reach_the_fit(study, dosages, tmp_path):
    y = dosages[:, :4] @ [1.5, 1.2, 0.7, 0.7] + NOISE[0]
    path = tmp_path / "prior.csv"

    def chosen(text="", **settings):
        path.write_text(text)
        return set(study(y, columns={"z": y + NOISE[1]}, **settings).selected["snp"])

    assert chosen(k=2) == {"rs0", "rs1"}
    assert chosen("snp,weight\nrs3,10\n", k=2, weights=path) == {"rs0", "rs3"}
    grouping = {"k": 1, "groups": path, "max_groups": 2}
    assert chosen("snp,group\nrs0,a\nrs1,a\nrs2,a\n", **grouping) == {"rs0", "rs3"}
    sized = "snp,group,k\nrs0,a,2\nrs1,a,2\nrs2,a,2\n"
    assert chosen(sized, **grouping) == {"rs0", "rs1", "rs3"}
    assert len(chosen(k=1, covariates=["z"])) == 1
    assert chosen(k=1, covariates=["z"], competing=["z"]) == set()
    with pytest.raises(InputError, match="cannot be cross-validated"):
        chosen(sized, groups=path, max_groups=2)
    with pytest.raises(InputError, match="names none of the SNPs"):
        chosen("snp,weight\nchr1:5,2\n", weights=path)


def test_frequency_weights_favour_a_rare_allele(study, dosages):
    dosages[:, 1] = np.arange(N) % 10 == 0
    y = dosages[:, 0] + 1.6 * dosages[:, 1] + 0.3 * NOISE[0]
    assert study(y, k=1).selected["snp"].item() == "rs0"
    assert study(y, k=1, max_frequency_weight=2).selected["snp"].item() == "rs1"


def test_multivariate_effects_go_to_their_traits(study, dosages):
    other = dosages[:, 0] - dosages[:, 2] + NOISE[0] + NOISE[1]
    settings = {"columns": {"w": other}, "traits": ["y", "w"], "multivariate": True}
    result = study(dosages[:, 0] + NOISE[0], path=[1, 3], **settings)
    assert list(result.selected["trait"] + result.selected["snp"]) == ["yrs0", "wrs0", "wrs2"]
    np.testing.assert_allclose(result.selected["beta_per_allele"], [1, 1, -1], atol=0.25)
    assert list(result.model.score_table()) == ["snp", "effect_allele", "beta_y", "beta_w"]


def with_sex_chromosomes(dosages):
    """SNPs 0 to 9 on X, 10 to 14 on Y and 15 to 19 on MT, as PLINK stores them."""
    haploid = 2.0 * np.random.default_rng(7).binomial(1, 0.3, (N, 20))
    dosages[MALE, :10] = haploid[MALE, :10]
    dosages[:, 10:20] = haploid[:, 10:]
    dosages[~MALE, 10:15] = np.nan
    return {"chromosome": ["23"] * 10 + ["24"] * 5 + ["26"] * 5 + ["1"] * (P - 20)}


def test_x_y_and_mt_are_tested_as_by_plink2(study, dosages, tmp_path):
    bim = with_sex_chromosomes(dosages)
    y = 3 * MALE + np.nan_to_num(dosages[:, [0, 10, 15]]) @ [0.6, 0.6, -0.5] + NOISE[0]
    result = study(y, bim=bim, max_k=5)
    assert list(result.selected["snp"]) == ["rs0", "rs10", "rs15"]
    np.testing.assert_allclose(result.selected["beta_per_allele"], [0.6, 1.2, -1], atol=0.25)

    plink2(tmp_path, "--bfile a --pheno traits.tsv --glm hide-covar allow-no-covars --out a")
    theirs = read_report(tmp_path / "a.y.glm.linear")
    ours = result.tests.table.merge(theirs, left_on="snp", right_on="ID")
    assert len(ours) == P
    sign = np.where(ours["effect_allele"] == ours["A1"], 1, -1)
    np.testing.assert_allclose(ours["beta_per_allele"] * sign, ours["BETA"], rtol=1e-4)
    np.testing.assert_allclose(ours[["se", "p", "n"]], ours[["SE", "P", "OBS_CT"]], rtol=1e-4)


@pytest.mark.parametrize("sex_known", [True, False])
def test_x_and_y_do_not_stand_in_for_sex(study, dosages, sex_known):
    # Under dominant coding, fewer males than females carry any allele on X.
    dosages[MALE, 300:] = 2 * np.random.default_rng(8).binomial(1, dosages[MALE, 300:] / 2)
    dosages[:, 299] = 2 * (MALE & (NOISE[1] > -1))  # on Y, and wrongly called in females
    bim = {"chromosome": ["1"] * 299 + ["Y"] + ["X"] * 100} | (
        {} if sex_known else {"sex": [0] * N}
    )
    result = study(3 * MALE + NOISE[2], bim=bim, k=3, coding="dominant")
    assert result.summary["variance_explained_by_snps"][0] < 0.03
    assert result.data.summary["snps_left_out_y_outside_known_males"] == 1
    np.testing.assert_array_equal(result.cohort.samples["sex"], 2 - MALE)


def test_chromosome_numbers_follow_the_species():
    human = pd.Series(["chr1", "23", "chrY", "25", "M", "scaffold_9"])
    assert list(inheritance(human)) == ["autosome", "X", "Y", "autosome", "MT", "autosome"]
    assert list(inheritance(pd.Series(["23", "24", "29", "X"]))) == ["autosome"] * 3 + ["X"]
    assert list(inheritance(pd.Series(["19", "20"]), autosomes=19)) == ["autosome", "X"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": P + 1}, "k is 401, but the genotypes have only 400 SNPs"),
        ({"link": "logit"}, "normal family takes the links"),
        ({"covariates": ["twice"]}, "the covariates determine it entirely"),
        ({"competing": ["age"]}, "not among the covariates"),
        ({"multivariate": True}, "two or more traits"),
        ({"max_groups": 3}, "go together"),
        ({"traits": ["y", {"name": "y"}]}, "listed twice"),
        ({"genotypes": "chr*.bed"}, "no file matches"),
    ],
)
def test_impossible_studies_are_refused(study, settings, message):
    with pytest.raises(InputError, match=message):
        study(NOISE[0], columns={"twice": 2 * NOISE[0]}, **settings)


def test_traits_get_safe_and_distinct_folders():
    names = ["../a b", "___A_B", "joint"]
    study = Study(genotypes="a.bed", traits=names)
    assert list(plan.traits(study)) == ["___a_b", "___A_B_", "joint_"]


def test_claims_follow_the_data():
    truth = pd.DataFrame({"snp": ["a", "b"], "effect_allele": "G", "true_beta": [1.0, 0.1]})
    curve = pd.DataFrame({"k": [0, 1, 2], "chosen": [False, True, False]})

    def verdicts(curve, snps, alleles, betas):
        selected = pd.DataFrame({"snp": snps, "effect_allele": alleles, "beta": betas})
        claims = cohort_claims({"y": curve}, compare_with_truth(selected, truth))
        return [claim.verdict for claim in claims]

    assert verdicts(curve, ["a"], ["A"], [-0.98]) == ["reproduced"] * 4
    wrong = verdicts(curve[:2], ["b", "c"], ["G", "G"], [0.3, 0.3])
    assert wrong == ["not reproduced"] * 3


@pytest.mark.parametrize(("last", "inbred"), [("24", False), ("24", True), ("26", True)])
def test_autosomes_numbered_like_y_or_mt_are_not_guessed(study, dosages, last, inbred):
    if inbred:
        dosages[:] = 2 * (dosages > 1)
    bim = {"chromosome": ["1"] * (P - 50) + [last] * 50}
    y = 2 * dosages[:, -1] + NOISE[0]
    with pytest.raises(InputError, match=f"Chromosome {last} .* Set autosomes"):
        study(y, bim=bim, k=1)
    selected = study(y, bim=bim, k=1, autosomes=26).selected
    assert abs(selected["beta_per_allele"].item()) == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("inbred", [False, True])
def test_plinks_numbers_for_haploid_y_and_mt_need_no_setting(study, dosages, inbred):
    if inbred:
        dosages[:] = 2 * (dosages > 1)
    dosages[:, -4:] = 2 * (dosages[:, 5:9] > 1)
    dosages[~MALE, -4:-2] = np.nan
    positions = [*range(1, P - 1), 73, 16_519]
    bim = {"chromosome": ["1"] * (P - 4) + ["24", "24", "26", "26"], "bp_position": positions}
    summary = study(NOISE[0], bim=bim, k=1).data.summary
    assert (summary["snps_on_Y"], summary["snps_on_MT"]) == (2, 2)


def test_a_snp_that_separates_cases_is_marked_and_named(study, dosages, caplog):
    dosages[:, 0] = np.arange(N) < 40
    selected = study(((dosages[:, 0] > 0) | (NOISE[0] + dosages[:, 1] > 1.5)) * 1, k=2).selected
    assert selected.set_index("snp")["separates"].to_dict() == {"rs0": True, "rs1": False}
    assert 3 < selected["beta_per_allele"][0] < 8
    assert "no finite effect fits best for rs0" in caplog.text


def test_too_small_a_max_k_draws_a_warning(study, dosages, caplog):
    y = dosages[:, :3].sum(axis=1) + NOISE[0]
    study(y, max_k=8)
    assert "Raise max_k" not in caplog.text
    study(y, max_k=2)
    assert "Raise max_k" in caplog.text


def test_a_fault_in_the_cohort_to_predict_is_found_before_the_fit(study, tmp_path):
    table = write_traits(tmp_path / "new.tsv", age=["forty", *range(N - 1)])
    new = {"genotypes": str(tmp_path / "a.bed"), "phenotypes": str(table), "covariate_file": None}
    with pytest.raises(InputError, match=r"new\.tsv, line 501, column 'age': 'forty'"):
        study(NOISE[0], columns={"age": NOISE[1]}, covariates=["age"], predict=new)
