import numpy as np
import pandas as pd
import pytest

from genesieve.errors import InputError
from genesieve.expression import find_changed_genes, fit_groups, student_t
from genesieve.results import read_result, read_summary
from genesieve.runs.configuration import load_settings
from tests.expression.studies import experiment

ODD_IDS = ["007", "1e5", "NA", "=1+1", "$\\frac$"]


def write_study(folder):
    data = experiment(genes=600, samples=(8, 8), changed=0.1, paired=True, counts=True)
    matrix, sheet, truth = data.tables()
    t = student_t(fit_groups(np.log2((data.values + 1) / data.values.sum(axis=0)), data.design)).t
    strongest = np.argsort(-np.abs(t))[: len(ODD_IDS)]
    matrix.loc[strongest, "gene"] = truth.loc[strongest, "gene"] = ODD_IDS
    matrix.to_csv(folder / "my counts.csv.gz", sep=";", decimal=",", index=False)
    sheet.replace({"treated": "$5 drug$"})[::-1].to_csv(folder / "sheet.csv", index=False)
    truth.to_csv(folder / "truth.csv", index=False)
    changed = truth["gene"][data.changed].to_numpy()
    links = pd.DataFrame({"a": truth["gene"][1:].to_numpy(), "b": truth["gene"][:-1].to_numpy()})
    links = pd.concat([links, pd.DataFrame({"a": changed[1:], "b": changed[:-1]})])
    links.to_csv(folder / "links.tsv", sep="\t", index=False, header=False)
    (folder / "sets.gmt").write_text("\t".join(["changed", "", *changed]))
    return {"matrix": "my counts.csv.gz", "samples": "sheet.csv", "pair_column": "Patient"}


def test_a_users_study_runs_to_its_figures(tmp_path, run_workflow):
    study = write_study(tmp_path) | {"truth": "truth.csv", "network": {"links": "links.tsv"}}
    study |= {"gene_sets": "sets.gmt"}
    inputs = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run_workflow(tmp_path, {"expression": {"mine": study}}, cores=2)
    assert inputs == {path: path.read_bytes() for path in inputs}
    folder = tmp_path / "results/expression/mine"
    summary = read_summary(folder / "summary.tsv")
    assert (summary["normalisation"], summary["patients_in_both_groups"]) == ("tmm", "8")
    genes, dropped = read_result(folder / "genes.tsv"), read_result(folder / "dropped.tsv")
    assert len(genes) + len(dropped) == 600
    assert set(ODD_IDS) <= set(read_result(folder / "heat_map.tsv", text=["gene"])["gene"])
    assert "\n'=1+1\t" in (folder / "selected.tsv").read_text()
    scores = read_result(folder / "metrics.tsv").set_index("method").loc["recommended"]
    assert scores["listed_tpr"] > 0.6
    assert scores["listed"] == len(read_result(folder / "selected.tsv"))
    changed = pd.read_csv(tmp_path / "truth.csv")["changed"]
    assert scores["changed_not_analysed"] == changed[dropped["row"] - 1].sum() > 0
    assert read_result(folder / "network.tsv")["p_array"][0] < 0.01
    by_library = find_changed_genes(
        tmp_path / study["matrix"], tmp_path / "sheet.csv", pair_column="patient"
    )
    np.testing.assert_allclose(genes["q_value"], by_library["q_value"], rtol=1e-8)
    assert genes.equals(read_result(folder / "contrasts/5_drug__vs_control/genes.tsv"))
    assert read_result(folder / "gene_evidence.tsv")["supported"].sum() == scores["listed"]
    assert list(read_result(folder / "gene_sets.tsv")["set"]) == ["changed"]
    assert f"{scores['listed']:.0f} genes change" in (folder / "study.html").read_text()
    assert len(list(folder.glob("figures/*.png"))) == 8

    (tmp_path / "truth.csv").rename(tmp_path / "known.csv")
    study |= {"truth": "known.csv", "network": {"links": "links.tsv", "min_score": 700}}
    planned = run_workflow(tmp_path, {"expression": {"mine": study}}, "--dry-run").stdout
    assert "rule describe_gene_network" in planned
    assert "rule score_gene_lists" in planned
    assert "rule shave_genes" not in planned


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({}, "exactly one of"),
        ({"dataset": "colon", "simulate": {}}, "exactly one of"),
        ({"dataset": "colon", "samples": "s.csv"}, "sheet of a matrix"),
        ({"dataset": "colon", "groups": ["a", "A"]}, "given twice"),
        ({"dataset": "colon", "design": "~ a + group", "covariates": "b"}, "not in both"),
        ({"simulate": {"paired": True, "samples": [4, 5]}}, "one size"),
    ],
)
def test_contradictory_settings_are_refused(request, study, message):
    with pytest.raises(InputError, match=message):
        load_settings(request.config.rootpath, {"expression": {"mine": study}})


def test_wrong_input_is_explained_on_the_terminal_before_the_fit(tmp_path, run_workflow):
    study = write_study(tmp_path)
    (tmp_path / "other.csv").write_text("gene,changed\nTP53,1\n")
    (tmp_path / "pairs.csv").write_text("node1,node2\nTP53,MDM2\n")
    faults = {
        "sheet.csv: none of the matrix's samples is in group 'contrl'": {"groups": ["contrl", "x"]},
        "of the matrix's genes are not in its first column": {"truth": "other.csv"},
        "pairs.csv: no gene is in the network": {"network": {"links": "pairs.csv"}},
    }
    studies = {f"s{number}": study | fault for number, fault in enumerate(faults.values())}
    result = run_workflow(tmp_path, {"expression": studies}, "--keep-going", cores=2, check=False)
    assert result.returncode != 0
    for name, message in zip(studies, faults, strict=True):
        assert message in result.stdout
        assert not (tmp_path / f"logs/expression/{name}/test_genes.log").exists()
