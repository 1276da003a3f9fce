"""The default studies from end to end, and what a change makes Snakemake do again."""

import hashlib
import json
import os
import sys
from contextlib import contextmanager

import pytest
import yaml

from genesieve.runs.configuration import ANALYSES
from tests.runs import SNAKEMAKE, call, jobs_in

# The columns that the public interface promises.
TABLES = {
    "literature/*/pmi.tsv": "gene variant_a variant_b n_a n_b n_ab n_documents pmi same_class",
    "literature/*/metrics.tsv": "model split log_loss accuracy",
    "literature/*/out_of_fold.tsv": "id model split fold",
    "literature/*/predictions.tsv": "id gene variation predicted evidence",
    "expression/*/genes.tsv": "gene influence shaved discordance q_value selected "
    "linear_influence pcout_weight t sam_d limma_t",
    "gwas/*/selected.tsv": "trait snp chrom pos effect_allele other_allele beta beta_per_allele",
    "alignment/*/*/clusters.tsv": "cluster species protein",
    "alignment/*/metrics.tsv": "method",
}


def planned(folder, *arguments):
    return jobs_in(call(*SNAKEMAKE, "--dry-run", "--cores", "2", *arguments, cwd=folder))


@contextmanager
def edited(path, text):
    original, status = path.read_text(), path.stat()
    path.write_text(text)
    try:
        yield
    finally:
        path.write_text(original)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("pattern", TABLES)
def test_tables_have_their_public_columns(default_run, pattern):
    paths = list((default_run / "results").glob(pattern))
    assert paths
    for path in paths:
        header, *rows = path.read_text().splitlines()
        assert rows
        assert set(TABLES[pattern].split()) <= set(header.split("\t"))


def test_a_second_run_does_nothing(default_run):
    assert "Nothing to be done" in call(*SNAKEMAKE, "--cores", "1", cwd=default_run)


@pytest.mark.parametrize(
    ("module", "only_figures"),
    [
        ("literature/pmi/formula.py", False),
        ("expression/kcca/estimator.py", False),
        ("gwas/iht/solver.py", False),
        ("alignment/fuse/nmtf.py", False),
        ("alignment/figures.py", True),
    ],
)
def test_edited_code_reruns_only_its_analysis(default_run, module, only_figures):
    path = default_run / "workflow" / "genesieve" / module
    with edited(path, path.read_text() + "# edited\n"):
        jobs = planned(default_run)
    assert {log.split("/")[1] for _, log in jobs} == {module.split("/")[0]}
    assert all(rule.startswith("plot_") for rule, _ in jobs) == only_figures
    assert not any(rule.startswith("simulate_") for rule, _ in jobs)


def test_a_changed_setting_reruns_only_what_reads_it(default_run):
    path = default_run / "config.yaml"
    configuration = yaml.safe_load(path.read_text())
    configuration["literature"]["simulated_papers"]["evidence_sentences"] = 1
    configuration["mirror"] = "elsewhere"
    with edited(path, yaml.safe_dump(configuration, sort_keys=False)):
        rules = {rule for rule, _ in planned(default_run)}
    assert "predict_classes" in rules
    assert rules <= {"predict_classes", "summarise_papers", "record_study"}


def test_make_figures_redraws_every_figure_and_no_table(default_run):
    def written(pattern):
        return {path: path.stat().st_mtime_ns for path in default_run.glob(f"results/**/{pattern}")}

    tables, figures = written("*.tsv"), written("figures/*.p[nd][gf]")
    snakemake = f"SNAKEMAKE={sys.executable} -m snakemake --cores 2"
    call("make", "--old-file=setup", "figures", snakemake, cwd=default_run)
    assert written("*.tsv") == tables
    assert figures
    assert all(path.stat().st_mtime_ns > before for path, before in figures.items())


def test_a_study_records_its_inputs(default_run):
    record = json.loads((default_run / "results/expression/colon/provenance.json").read_text())
    assert record["seed"] == 1
    assert record["settings"]["dataset"] == "colon"
    assert record["inputs"]
    for path, checksum in record["inputs"].items():
        assert hashlib.sha256((default_run / path).read_bytes()).hexdigest() == checksum


def test_the_report_holds_every_figure(default_run):
    call(*SNAKEMAKE, "--report", "report.html", cwd=default_run)
    report = (default_run / "report.html").read_text()
    for analysis in ANALYSES:
        figures = list(default_run.glob(f"results/{analysis}/*/figures/*.png"))
        assert figures
        assert [path.name for path in figures if path.name not in report] == []
