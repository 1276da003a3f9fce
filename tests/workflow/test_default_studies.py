"""The default studies from end to end, and what a change makes Snakemake do again."""

import hashlib
import json
import os
import shlex
from contextlib import ExitStack, contextmanager

import pytest
import yaml

from genesieve.results import read_result
from genesieve.runs.configuration import ANALYSES
from tests.browser import assert_page_works, chromium, opened
from tests.runs import QUIET, SNAKEMAKE, call, jobs_in

# The columns that the public interface promises.
TABLES = {
    "literature/*/pmi.tsv": "gene variant_a variant_b n_a n_b n_ab n_documents pmi same_class",
    "literature/*/metrics.tsv": "model split log_loss accuracy",
    "literature/*/out_of_fold.tsv": "id model split fold",
    "literature/*/predictions.tsv": "id gene variation predicted evidence",
    "expression/*/genes.tsv": "gene influence shaved discordance q_value selected "
    "linear_influence pcout_weight t sam_d limma_t",
    "gwas/*/selected.tsv": "trait snp chrom pos effect_allele other_allele beta beta_per_allele "
    "se p pip gene",
    "alignment/*/*/clusters.tsv": "cluster species protein",
    "alignment/*/metrics.tsv": "method",
    "alignment/*/orthologs.tsv": "species_a protein_a species_b protein_b probability",
    "alignment/*/interactions.tsv": "species protein_a protein_b score",
    "alignment/*/modules.tsv": "module species protein",
    "expression/*/contrasts/*/genes.tsv": "gene q_value selected limma_t",
    "gwas/*/credible_sets.tsv": "trait set snp pip",
    "evidence/*/genes.tsv": "gene sources",
}

PAGES = {"record_study", "index_studies"}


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


def test_the_run_prints_little_and_ends_with_each_headline(default_run):
    lines = (default_run / "printed.txt").read_text().splitlines()
    assert len(lines) <= 60
    assert lines[-1] == f"Open {default_run}/results/index.html"
    for record in default_run.glob("results/*/*/provenance.json"):
        assert any(json.loads(record.read_text())["headline"] in line for line in lines[-20:])


def test_the_planted_genes_come_first(default_run):
    genes = read_result(default_run / "results/evidence/simulated_genes/genes.tsv")
    assert set(genes["gene"][:5]) == {f"GENE{number}" for number in range(101, 106)}
    assert genes["sources"][4] == 4 > genes["sources"][5]


def test_each_page_shows_its_figures_and_searches_and_sorts(default_run):
    with chromium() as browser:
        with opened(browser, default_run / "results" / "index.html") as index:
            links = [link.get_attribute("href") for link in index.locator("a").all()]
        assert len(links) == len(list(default_run.glob("results/*/*")))
        for link in links:
            path = default_run / "results" / link
            with opened(browser, path, width=390) as page:
                assert_page_works(page, path.parent)


@pytest.mark.parametrize(
    ("module", "only_figures"),
    [
        ("literature/pmi/formula.py", False),
        ("expression/kcca/estimator.py", False),
        ("gwas/iht/solver.py", False),
        ("alignment/fuse/nmtf.py", False),
        ("evidence/figures.py", True),
    ],
)
def test_edited_code_reruns_only_its_analysis(default_run, module, only_figures):
    path = default_run / "workflow" / "genesieve" / module
    with edited(path, path.read_text() + "# edited\n"):
        jobs = {job for job in planned(default_run) if job[0] not in PAGES}
    analysis = module.split("/")[0]
    assert {log.split("/")[1] for _, log in jobs} | {"evidence"} == {analysis, "evidence"}
    assert jobs
    assert all(rule.startswith("plot_") for rule, _ in jobs) == only_figures
    assert not any(rule.startswith("simulate_") for rule, _ in jobs)


def test_edited_checks_and_plans_repeat_no_fit(default_run):
    library = default_run / "workflow" / "genesieve"
    with ExitStack() as edits:
        for path in [*library.glob("*/plan.py"), *library.glob("*/study/checks.py")]:
            edits.enter_context(edited(path, path.read_text() + "# edited\n"))
        rules = {rule for rule, _ in planned(default_run)}
    assert "check_expression_inputs" in rules
    assert {rule for rule in rules if not rule.startswith("check_")} <= PAGES


def test_a_fit_is_repeated_when_its_check_is_due_too(default_run):
    path = default_run / "config.yaml"
    with edited(path, path.read_text().replace("dataset: colon", "dataset: colon\n    kappa: 0.5")):
        rules = {rule for rule, _ in planned(default_run, "--forcerun", "check_expression_inputs")}
    assert {"check_expression_inputs", "shave_genes"} <= rules


def test_a_changed_setting_reruns_only_what_reads_it(default_run):
    path = default_run / "config.yaml"
    configuration = yaml.safe_load(path.read_text())
    configuration["literature"]["simulated_papers"]["evidence_sentences"] = 1
    configuration["mirror"] = "elsewhere"
    with edited(path, yaml.safe_dump(configuration, sort_keys=False)):
        rules = {rule for rule, _ in planned(default_run)}
    assert "predict_classes" in rules
    assert rules <= {"predict_classes", "summarise_papers", "join_genes", "plot_evidence", *PAGES}


def test_make_figures_redraws_every_figure_and_no_table(default_run):
    def written(pattern):
        return {path: path.stat().st_mtime_ns for path in default_run.glob(f"results/**/{pattern}")}

    tables, figures = written("*.tsv"), written("figures/*.p[nd][gf]")
    command = shlex.join([*QUIET, "--cores", "2"])
    call("make", "--old-file=setup", "figures", f"RUN={command}", cwd=default_run)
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
