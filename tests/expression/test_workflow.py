import pandas as pd
import pytest

from genesieve.configuration import load_settings
from genesieve.errors import InputError
from genesieve.results import read_result, read_summary
from tests.expression.studies import experiment


def write_study(folder):
    data = experiment(genes=600, samples=(8, 8), changed=0.1, paired=True, counts=True)
    matrix, sheet, truth = data.tables()
    matrix.to_csv(folder / "my counts.csv.gz", sep=";", decimal=",", index=False)
    sheet.replace({"treated": "$5 drug$"})[::-1].to_csv(folder / "sheet.csv", index=False)
    truth.to_csv(folder / "truth.csv", index=False)
    changed = truth["gene"][data.changed].to_numpy()
    links = pd.DataFrame({"a": truth["gene"][1:].to_numpy(), "b": truth["gene"][:-1].to_numpy()})
    links = pd.concat([links, pd.DataFrame({"a": changed[1:], "b": changed[:-1]})])
    links.to_csv(folder / "links.tsv", sep="\t", index=False, header=False)
    return {"matrix": "my counts.csv.gz", "samples": "sheet.csv", "pair_column": "Patient"}


def test_a_users_study_runs_to_its_figures(tmp_path, run_workflow):
    study = write_study(tmp_path) | {"truth": "truth.csv", "network": {"links": "links.tsv"}}
    run_workflow(tmp_path, {"expression": {"mine": study}}, cores=2)
    folder = tmp_path / "results/expression/mine"
    summary = read_summary(folder / "summary.tsv")
    assert (summary["normalisation"], summary["patients_in_both_groups"]) == ("tmm", "8")
    assert len(read_result(folder / "genes.tsv")) + len(read_result(folder / "dropped.tsv")) == 600
    scores = read_result(folder / "metrics.tsv").set_index("method").loc["discordance"]
    assert scores["listed_tpr"] > 0.6
    assert scores["listed"] == len(read_result(folder / "selected.tsv"))
    assert read_result(folder / "network.tsv")["p_array"][0] < 0.01
    assert len(list(folder.glob("figures/*.png"))) == 6


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({}, "exactly one of"),
        ({"dataset": "colon", "simulate": {}}, "exactly one of"),
        ({"matrix": "m.csv"}, "go together"),
        ({"dataset": "colon", "groups": ["a", "A"]}, "two different groups"),
        ({"dataset": "colon", "permutations": 10}, "needs 20 permutations"),
        ({"simulate": {"paired": True, "samples": [4, 5]}}, "one size"),
    ],
)
def test_contradictory_settings_are_refused(request, study, message):
    with pytest.raises(InputError, match=message):
        load_settings(request.config.rootpath, {"expression": {"mine": study}})


def test_a_misspelt_group_is_explained_on_the_terminal(tmp_path, run_workflow):
    study = write_study(tmp_path) | {"groups": ["contrl", "$5 drug$"]}
    result = run_workflow(tmp_path, {"expression": {"mine": study}}, check=False)
    assert result.returncode != 0
    assert "sheet.csv: none of the matrix's samples is in group 'contrl'" in result.stdout
