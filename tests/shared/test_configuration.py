from pathlib import Path

import pytest
import yaml

from genesieve.errors import InputError
from genesieve.runs.configuration import load_settings
from tests.runs import ROOT

COLON = "expression: {s: {dataset: colon, %s}}"
COHORT = "gwas: {s: {genotypes: a.bed, %s}}"
NETWORKS = "alignment: {s: {networks: {9606: a, 10090: b}, %s}}"


def study(text, **options):
    given = yaml.safe_load(text)
    return load_settings(ROOT, given, **options)[next(iter(given))]["s"]


@pytest.mark.parametrize(
    ("form", "typed", "meant"),
    [
        (COLON, "groups: [0, 0.5], group_column: 2024", "groups: [0, '0.5'], group_column: '2024'"),
        (COLON, "permutations: 1e3, fdr: null", "permutations: 1000"),
        (COLON, "log2: 'false', fdr: '0.1', counts: 'null'", "log2: false, fdr: 0.1"),
        (COLON, "truth: ~/truth.tsv", f"truth: {Path.home()}/truth.tsv"),
        (COHORT, "traits: height, covariates: 1", "traits: [height], covariates: ['1']"),
        (COHORT, "traits: [21001], covariates: null", "traits: ['21001']"),
        (NETWORKS, "similarity: x, fuse: null", "similarity: x"),
        (
            NETWORKS,
            "similarity: {file: x, species: [9606, 10090]}",
            "similarity: [{file: x, species: ['9606', '10090']}]",
        ),
    ],
)
def test_settings_are_taken_as_they_were_meant(form, typed, meant):
    # As text, since 1000.0 == 1000.
    settings = [repr(study(form % keys, check_files=False)) for keys in (typed, meant)]
    assert settings[0] == settings[1]


def test_a_name_that_yaml_takes_for_a_boolean_needs_quotes():
    with pytest.raises(InputError, match=r"s\.groups.*in quotes"):
        study(COLON % "groups: [no, yes]")


def test_a_missing_file_is_named_with_the_folder_searched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.bed").touch()
    with pytest.raises(InputError) as refusal:
        study(COHORT % "traits: [height]")
    assert str(refusal.value) == f"configuration, gwas.s: no file 'a.bim' in {tmp_path}"
