from pathlib import Path

import pytest

from genesieve.errors import InputError
from genesieve.runs.configuration import as_typed, load_settings
from tests.runs import ROOT

COLON = "expression: {s: {dataset: colon, %s}}"
COHORT = "gwas: {s: {genotypes: a.bed, %s}}"
NETWORKS = "alignment: {s: {networks: {9606: a, 10090: b}, %s}}"


@pytest.fixture
def load(tmp_path):
    def load(text, **overrides):
        (tmp_path / "mine.yaml").write_text(text)
        return load_settings(ROOT, as_typed([tmp_path / "mine.yaml"], overrides))

    return load


@pytest.mark.parametrize(
    ("form", "typed", "meant"),
    [
        (
            COLON,
            "groups: [0, 0.50], group_column: 07",
            {"groups": ["0", "0.50"], "group_column": "07"},
        ),
        (COLON, "groups: [no, yes]", {"groups": ["no", "yes"]}),
        (COLON, "groups: [2026-1-2, 12:30]", {"groups": ["2026-1-2", "12:30"]}),
        (COLON, "permutations: 1e3, fdr: null", {"permutations": 1000, "fdr": 0.05}),
        (COLON, "fdr: '0.1', kappa: 1e-2", {"fdr": 0.1, "kappa": 0.01}),
        (COLON, "truth: ~/truth.tsv", {"truth": f"{Path.home()}/truth.tsv"}),
        (COHORT, "traits: height, covariates: 1", {"covariates": ["1"]}),
        (COHORT, "traits: a, covariates: [21001_0_0, 0x1F]", {"covariates": ["21001_0_0", "0x1F"]}),
        (COHORT, "traits: [a, b], covariates: null, multivariate: yes", {"covariates": []}),
        (COHORT, "traits: a, k: 3, multivariate: false", {"k": 3, "multivariate": False}),
        (NETWORKS, "similarity: x, fuse: null", {"networks": {"9606": "a", "10090": "b"}}),
    ],
)
def test_settings_are_taken_as_they_were_meant(load, form, typed, meant):
    study = load(form % typed)[form.partition(":")[0]]["s"].model_dump()
    assert repr({key: study[key] for key in meant}) == repr(meant)  # as text, since 1000.0 == 1000


def test_the_command_line_wins_over_a_file_and_merges_into_it(load):
    settings = load(
        "seed: 2\n" + COLON % "fdr: 0.1, truth: a", seed=3, expression={"s": {"truth": "null"}}
    )
    study = settings["expression"]["s"]
    assert (settings["seed"], study.fdr, study.truth) == (3, 0.1, None)


def test_studies_may_share_settings_through_an_anchor(load):
    studies = load("expression:\n a: &a {dataset: colon, fdr: 0.1}\n b: {<<: *a, fdr: 0.2}")[
        "expression"
    ]
    assert (studies["b"].dataset, studies["b"].fdr, studies["a"].fdr) == ("colon", 0.2, 0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: 2", "unknown key 'sead'; did you mean 'seed'"),
        ("seed: one", "seed: should be a valid integer, not 'one'"),
        ("spark: {url: yarn}", "spark: unknown key 'url'; the keys here are master, settings"),
        ("gwas: {mine: {genotype: a.bed}}", "gwas.mine: .*did you mean 'genotypes'"),
        ("expression: {mine: }", "expression.mine: should hold keys and their values"),
        ("expression: {../up: {dataset: colon}}", "cannot name a study"),
        ("expression: {'{study}': {dataset: colon}}", "cannot name a study"),
        ("expression: {a: {dataset: colon}, A: {dataset: colon}}", "share one folder"),
        ("expression: {mine: {matrix: '{a}.csv', samples: b}}", "braces in '{a}.csv'"),
        ("expression: {published_mine: {dataset: colon}}", "reserved"),
        ("expression:\n  a: {}\n  a: {}", r"mine\.yaml, line 3: 'a' is already set on line 2"),
        ("expression:\n  a: [}", r"mine\.yaml, line 2: "),
        ("evidence: {e: {studies: [gwas/a, gwas/b]}}", "there is no study 'gwas/a'"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_cause(load, text, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(text)
    assert "\n" not in str(refusal.value)
