"""What a study may ask, and the studies that would mislead if they went through."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.expression import find_changed_genes, prepare_dataset, read_dataset
from genesieve.expression.inputs.formula import Formula
from genesieve.expression.settings import Layout
from genesieve.expression.study.sample_checks import check_samples
from tests.expression.oracles import files_of

NAMES = [f"s{number:02}" for number in range(24)]
SHEET = pd.DataFrame(
    {
        "sample": NAMES,
        "group": np.repeat(["control", "low", "high"], 8),
        "genotype": ["wt", "wt", "ko", "ko"] * 6,
        "age": np.random.default_rng(1).integers(20, 80, 24),
        "batch": [1, 2, 3] * 8,
    }
)


def matrix_with(*effects, seed=0):
    """Noise, in which each (genes, samples' weights) pair adds to those genes."""
    generator = np.random.default_rng(seed)
    values = generator.normal(9, 1.5, (300, 1)) + generator.normal(0, 0.3, (300, 24))
    for genes, weights in effects:
        values[genes] += np.outer(generator.choice([-2, 2], len(values[genes])), weights)
    return pd.DataFrame(values, [f"g{row}" for row in range(1, 301)], NAMES)


MATRIX = matrix_with((slice(10), SHEET["group"] != "control"))


def ols(formula):
    return smf.ols(f"y ~ {formula}", SHEET.assign(y=MATRIX.iloc[0].to_numpy())).fit()


GROUP, GENOTYPE = "C(group, Treatment('control'))", "C(genotype, Treatment('wt'))"


@pytest.mark.parametrize(
    ("settings", "contrast", "formula", "term"),
    [
        ({"covariates": ["batch", "age"]}, "low_vs_control", f"C(batch) + age + {GROUP}", "T.low"),
        (
            {"covariates": "batch", "continuous": "batch"},
            "low_vs_control",
            f"batch + {GROUP}",
            "T.low",
        ),
        ({"contrasts": "high_vs_low"}, "high_vs_low", "C(group, Treatment('low'))", "T.high"),
        (
            {"design": "~0 + group + factor(batch)"},
            "high_vs_control",
            f"C(batch) + {GROUP}",
            "T.high",
        ),
        ({"trait_column": "age", "covariates": "group"}, "age", "group + age", "age"),
        ({"design": "~ age + genotype"}, "ko_vs_wt", f"age + {GENOTYPE}", "T.ko"),
        (
            {"design": "genotype * group"},
            "low_vs_control_in_ko_vs_wt",
            f"{GENOTYPE} * {GROUP}",
            ":.*low",
        ),
        ({"design": "~ age * group"}, "high_vs_control_by_age", f"age * {GROUP}", "age:.*high"),
    ],
)
def test_each_way_of_asking_matches_statsmodels(settings, contrast, formula, term):
    genes = find_changed_genes(MATRIX, SHEET, all_contrasts=True, normalise="none", **settings)
    found, expected = genes[genes["contrast"] == contrast].iloc[0], ols(formula)
    assert found["log2_fold_change"] == pytest.approx(expected.params.filter(regex=term).item())
    assert found["t_p"] == pytest.approx(expected.pvalues.filter(regex=term).item())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covariates": "site"}, "cannot be told from 'site'"),
        ({"subject_column": "site"}, "each group has one site"),
        ({"covariates": "weight"}, "no column 'weight'"),
        ({"covariates": "sample"}, "cannot be told from 'sample'"),
        ({"design": "~ parity * group"}, r"`references: \{parity: even\}`"),
        ({"design": "~ log(age) + group"}, r"log\(age\) is not a column"),
        ({"design": "y ~ group"}, "only what follows the ~"),
        ({"design": "~ group + (1|batch)"}, "design: "),
        ({"design": "~ (a + b + c)**9"}, "no powers"),
        ({"contrasts": "high_vs_none"}, "no contrast 'high_vs_none'"),
        ({"subset": {"genotype": "het"}}, "holds ko, wt"),
        ({"group_column": "age"}, "which group is the reference"),
        ({"limma": "voom"}, "voom` is for counts"),
        ({"scale": "log2", "log2": True}, "says it has them"),
    ],
)
def test_a_question_without_an_answer_is_refused(settings, message):
    sheet = SHEET.assign(site=np.repeat(list("ABC"), 8), parity=["odd", "even"] * 12)
    with pytest.raises(InputError, match=message):
        find_changed_genes(MATRIX, sheet, **settings)


@given(st.text("ab g+*:~()-01`/|.", max_size=12))
def test_any_formula_is_understood_or_refused(text):
    try:
        formula = Formula.of(Layout(design=text))
    except InputError as error:
        message = str(error)
        assert message.startswith("design: ")
    else:
        assert formula.tested in formula.variables


def test_contrasts_get_distinct_names_that_are_safe_as_folders():
    sheet = SHEET.assign(group=np.repeat(["control", "../a b", "../a/b"], 8))
    names = [contrast.name for contrast in read_dataset(MATRIX, sheet).samples.design.contrasts]
    assert names == ["a_b_vs_control", "a_b_vs_control_2"]


def test_an_unused_batch_stops_the_run_until_the_study_says_what_to_do():
    sheet = SHEET[:16].assign(day=list("AAAAAAABABBBBBBB"), file=[f"{n}.bam" for n in range(16)])
    matrix = matrix_with(
        (slice(10), np.arange(24) > 7), (slice(50, 150), np.r_[sheet["day"] == "B", [0] * 8])
    )
    with pytest.raises(InputError, match=r"`covariates: \[day\]`.*`covariates: \[\]`"):
        find_changed_genes(matrix, sheet)
    assert find_changed_genes(matrix, sheet, covariates=[])["selected"].sum() > 50
    assert 9 <= find_changed_genes(matrix, sheet, covariates="day")["selected"].sum() <= 12


@pytest.mark.parametrize("patients", [range(101, 107), "abcdef"])
def test_a_repeated_subject_stops_the_run_and_then_counts_once(patients):
    sheet = SHEET.assign(who=np.repeat(list(patients), 4))
    matrix = matrix_with() + np.random.default_rng(2).normal(size=(300, 6)).repeat(4, axis=1)
    with pytest.raises(InputError, match="`subject_column: who`"):
        find_changed_genes(matrix, sheet)
    genes = find_changed_genes(matrix, sheet, subject_column="who", all_contrasts=True)
    assert genes["selected"].sum() <= 1


def test_columns_that_repeat_the_group_or_list_files_stop_nothing(caplog):
    sheet = SHEET.assign(dose=np.repeat([0, 1, 10], 8), fastq=[f"{name}.fq" for name in NAMES])
    assert find_changed_genes(MATRIX, sheet)["selected"][:10].all()
    assert not caplog.text
    find_changed_genes(MATRIX, sheet.rename(columns={"dose": "plate"}))
    assert "'plate' equals the groups" in caplog.text


def test_a_mistyped_or_empty_group_is_warned_of(caplog):
    sheet = SHEET[:16].replace("low", "tumour")
    sheet.loc[14:, "group"] = ["tumor", ""]
    assert read_dataset(MATRIX, sheet, groups=["control", "tumour"]).samples.design.sizes == (8, 6)
    assert "left out: s15" in caplog.text
    assert "is it 'tumour'?" in caplog.text
    with pytest.raises(InputError, match="'tumor' has 1"):
        read_dataset(MATRIX, sheet)


def test_odd_samples_are_named_and_no_others():
    matrix = matrix_with((slice(60), SHEET["group"] == "low"))
    matrix["s03"] += np.random.default_rng(4).normal(size=300)
    sheet = SHEET[:16].replace({"s01": "s12", "s12": "s01"})
    checks = check_samples(prepare_dataset(read_dataset(matrix, sheet))).set_index("sample")
    assert list(checks.index[checks["outlying"]]) == ["s03"]
    assert dict(checks["lies_with"][checks["lies_with"] != ""]) == {"s12": "low", "s01": "control"}


def rows(first, last):
    return list(range(first, last + 1))


@pytest.mark.parametrize(
    ("case", "refusal", "settings", "lists", "change"),
    [
        (
            "batch_partly_confounded",
            "covariates: .batch",
            {"covariates": "batch"},
            [rows(1, 10)],
            2,
        ),
        (
            "repeated_patient",
            "subject_column: patient",
            {"subject_column": "patient"},
            [rows(1, 10)],
            4,
        ),
        ("log10_with_floor", "set `scale`", {"scale": "log10"}, [rows(1, 10)], np.log2(5)),
        ("natural_log", "set `scale`", {"scale": "ln"}, [rows(1, 10)], 2),
        ("unlogged_under_40", "as if unlogged", {"log2": True}, [rows(1, 20)], 2),
        ("continuous_trait", "trait_column", {"trait_column": "age"}, [rows(1, 10)], 0.04),
        ("htseq_old_totals", None, {}, [rows(1, 10)], 2),
        ("sheet_row_per_lane", None, {}, [rows(1, 10)], 2),
        ("absent_in_one_group", None, {}, [rows(6, 10)], 2),
        ("three_groups", None, {}, [rows(1, 10), rows(11, 20)], 2),
    ],
)
def test_small_studies_give_their_planted_genes(shared, case, refusal, settings, lists, change):
    if refusal:
        with pytest.raises(InputError, match=refusal):
            find_changed_genes(*files_of(case))
    genes = find_changed_genes(*files_of(case), all_contrasts=True, **settings).query("selected")
    assert [list(part["row"]) for _, part in genes.groupby("contrast")] == lists
    assert genes["log2_fold_change"].abs().median() == pytest.approx(change, rel=0.1)


def test_the_other_small_studies(shared):
    assert find_changed_genes(*files_of("scaled_counts"))["selected"][:40].all()
    assert list(find_changed_genes(*files_of("three_groups")).query("f_q <= 0.05")["row"]) == rows(
        1, 20
    )
    crossed = find_changed_genes(
        *files_of("interaction"), design="~ genotype * group", all_contrasts=True
    )
    assert list(crossed.query("selected and contrast.str.endswith('_vs_wt')")["row"]) == rows(
        11, 20
    )
    with pytest.raises(InputError, match="fully confounded"):
        find_changed_genes(*files_of("batch_fully_confounded"), covariates="batch")
    checks = check_samples(prepare_dataset(read_dataset(*files_of("swapped_labels"))))
    assert list(checks["sample"][checks["lies_with"] != ""]) == ["s05", "s10"]
