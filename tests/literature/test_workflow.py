import json

import pandas as pd
import pytest

from genesieve.literature.study.saved import read_saved
from genesieve.results import read_summary
from tests.literature.paper_folder import write_paper_study

CLASS_NAMES = {"1": "loss", "4": "loss", "2": "$gain$", "7": "$gain$"}
STUDY = {
    "table": "my papers.csv",
    "splits": ["holdout"],
    "vocabulary": 100,
    "pmi_genes": ["SIM1"],
    "pmi_terms": [["abolished activity", "growth"]],
    "predict": {"variants": "test_variants", "text": "test_text"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, simulated):
    folder = tmp_path_factory.mktemp("user") / "a folder"
    folder.mkdir()
    rows = pd.read_csv(simulated / "training_variants", dtype=str)
    lines = (simulated / "training_text").read_text("utf-8").splitlines()[1:]
    rows["Text"] = [line.partition("||")[2] for line in lines]
    rows["Class"] = rows["Class"].map(CLASS_NAMES).fillna("=other")
    rows.to_csv(folder / "my papers.csv", sep=";", index=False, encoding="utf-8-sig")
    for name in STUDY["predict"].values():
        (folder / name).write_bytes((simulated / name).read_bytes())
    return folder


@pytest.fixture(scope="module")
def inputs(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture(scope="module")
def results(folder, inputs, scratch, run_workflow):
    # One thread a job lets two Spark rules run at once.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(scratch))
        run_workflow(folder, {"literature": {"my study": STUDY}}, "--max-threads=1", cores=2)
    return folder / "results" / "literature" / "my study"


def test_a_users_study_runs_from_table_to_predictions(results):
    metrics = read_saved(results / "metrics.tsv").set_index("model")["log_loss"]
    assert max(metrics["article"], metrics["best"]) < metrics["prior"]
    assert set(read_saved(results / "pmi.tsv")["gene"]) == {"SIM1"}
    assert read_saved(results / "pmi_terms.tsv")["pmi"][0] > 0
    predictions = read_saved(results / "predictions.tsv")
    assert list(predictions.filter(regex="^p_")) == ["p_$gain$", "p_=other", "p_loss"]
    summary = read_summary(results / "summary.tsv")
    assert (summary["rows"], summary["new_rows"]) == ("200", str(len(predictions)))
    assert len(list((results / "figures").iterdir())) == 10
    assert "my papers.csv" in json.dumps(json.loads((results / "provenance.json").read_text()))


def test_spark_rules_side_by_side_leave_only_their_results(folder, inputs, scratch, results):
    for path, before in inputs.items():
        assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    added = {path.name for path in folder.iterdir() if path not in inputs}
    assert added == {"configuration.yaml", ".snakemake", "logs", "results"}
    assert [path.name for path in scratch.iterdir() if "spark" in path.name] == []


def test_a_saved_model_predicts_the_same_on_one_core(folder, results, run_workflow):
    study = {"model": str(results / "model.npz"), "predict": STUDY["predict"]}
    run_workflow(folder, {"literature": {"again": study}}, cores=1)
    again = results.with_name("again") / "predictions.tsv"
    assert again.read_bytes() == (results / "predictions.tsv").read_bytes()


def test_other_pmi_genes_and_new_variants_retrain_nothing(folder, results, run_workflow):
    study = STUDY | {"pmi_genes": ["SIM2"], "predict": {"table": "my papers.csv"}}
    planned = run_workflow(folder, {"literature": {"my study": study}}, "--dry-run").stdout
    assert "rule count_variant_pairs" in planned
    assert "rule predict_classes" in planned
    for rule in ("read_papers", "clean_documents", "evaluate_article", "train_best"):
        assert f"rule {rule}" not in planned


def test_the_check_rule_names_a_fault(folder, run_workflow):
    configuration = {"literature": {"wrong": STUDY | {"pmi_genes": ["BRAC1"]}}}
    target = "results/literature/wrong/inputs_checked"
    result = run_workflow(folder, configuration, target, check=False)
    assert result.returncode != 0
    assert "no row has the gene 'BRAC1'" in result.stdout


def test_a_study_of_papers_runs_from_files_to_its_page(tmp_path, run_workflow):
    run = run_workflow(tmp_path, {"literature": {"tumour": write_paper_study(tmp_path)}})
    assert "papers/scan.pdf is left out: a scanned PDF" in run.stdout
    results = tmp_path / "results" / "literature" / "tumour"
    assert read_saved(results / "variants.tsv")["papers"].tolist() == [3, 2, 1, 1, 0, 0]
    page = (results / "study.html").read_text()
    assert "4 of 6 listed variants found in 7 papers" in page
    assert "2 files could not be read" in page
