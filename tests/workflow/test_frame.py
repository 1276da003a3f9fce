"""Targets, configurations and conventions, without running an analysis."""

import re
import shutil
import tomllib

import pytest
import yaml

from genesieve import cli
from genesieve.errors import InputError
from genesieve.runs.configuration import ANALYSES, load_settings, load_yaml
from genesieve.runs.provenance import describe_run, render_page
from tests.runs import ROOT, SNAKEMAKE, call, jobs_in

RULES = {
    name: body
    for path in (ROOT / "workflow" / "rules").glob("*.smk")
    for name, body in re.findall(r"^rule (\w+):\n((?:    .*\n|\n)+)", path.read_text(), re.M)
}
COLON = {"dataset": "colon"}


def test_every_rule_is_fully_declared_and_calls_one_short_script():
    assert len(RULES) == len(list(ROOT.glob("scripts/*/*.py")))
    for name, body in RULES.items():
        for directive in ("log:", "benchmark:", "mem_mb=", "runtime=", "conda:"):
            assert directive in body, (name, directive)
        (script,) = ROOT.glob(f"scripts/*/{name}.py")
        assert f'{script.relative_to(ROOT)}"' in body
        assert len(script.read_text().splitlines()) <= 50, name


def test_the_library_imports_neither_snakemake_nor_across_analyses():
    library = ROOT / "workflow" / "genesieve"
    for path in library.rglob("*.py"):
        imported = set(
            re.findall(r"^\s*(?:from|import) (?:genesieve\.)?(\w+)", path.read_text(), re.M)
        )
        forbidden = {"snakemake", *ANALYSES} - {path.relative_to(library).parts[0]}
        assert not imported & forbidden, path


def test_the_conda_environment_agrees_with_the_lock():
    def pins(lines):
        return {line.split()[0] for line in lines}

    conda = load_yaml(ROOT / "envs" / "genesieve.yaml")["dependencies"][-1]["pip"]
    assert pins(conda) <= pins((ROOT / "envs" / "requirements.txt").read_text().splitlines())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    assert required <= {pin.split("==")[0] for pin in conda}


def test_the_slurm_profile_groups_existing_rules():
    grouped = set(load_yaml(ROOT / "workflow" / "profiles" / "slurm" / "config.yaml")["groups"])
    assert {name for name in RULES if name.startswith("plot_")} <= grouped <= set(RULES)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sead": 2}, "unknown key 'sead'; did you mean 'seed'"),
        ({"seed": "one"}, "seed: 'one' is not of type 'integer'"),
        (
            {"spark": {"url": "yarn"}},
            "spark: unknown key 'url'; the keys here are master, settings",
        ),
        ({"gwas": {"mine": {"genotype": "a.bed"}}}, "gwas.mine: .*did you mean 'genotypes'"),
        ({"expression": {"mine": None}}, "expression.mine: None is not of type 'object'"),
        ({"expression": {"../up": COLON}}, "cannot name a study"),
        ({"expression": {"{study}": COLON}}, "cannot name a study"),
        ({"expression": {"mine": {"matrix": "{a}.csv", "samples": "b"}}}, "braces in '{a}.csv'"),
        ({"expression": {"published_mine": COLON}}, "reserved"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        load_settings(ROOT, given)


def test_a_number_that_yaml_takes_for_text_is_a_number():
    given = yaml.safe_load("expression: {2024: {dataset: colon, kappa: 1e-2}}")
    assert load_settings(ROOT, given)["expression"]["2024"]["kappa"] == 0.01


def test_a_misspelt_key_is_one_line_on_the_terminal(run_workflow, tmp_path):
    result = run_workflow(tmp_path, {"expresion": {}}, check=False)
    assert result.returncode != 0
    assert "did you mean 'expression'" in result.stdout
    assert "Traceback" not in result.stdout


def test_a_key_given_twice_is_refused(run_workflow, tmp_path):
    path = tmp_path / "twice.yaml"
    path.write_text("expression:\n  mine: {dataset: colon}\n  mine: {dataset: colon, fdr: 0.1}\n")
    result = run_workflow(tmp_path, None, "--configfile", path, check=False)
    assert result.returncode != 0
    assert "twice.yaml, line 3: 'mine' is already set on line 2" in result.stdout


def test_a_missing_input_is_named_unless_the_study_has_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"expression": {"mine": {"matrix": "moved.csv", "samples": "samples.csv"}}}
    with pytest.raises(InputError, match=r"no file 'moved\.csv'"):
        load_settings(ROOT, given)
    (tmp_path / "results/expression/mine").mkdir(parents=True)
    (tmp_path / "results/expression/mine/summary.tsv").touch()
    assert "mine" in load_settings(ROOT, given)["expression"]


def test_a_users_studies_replace_the_default_ones(run_workflow, tmp_path):
    output = run_workflow(tmp_path, {"expression": {"my study": COLON}}, "--dry-run").stdout
    assert {tuple(log.split("/")[1:3]) for _, log in jobs_in(output)} == {
        ("expression", "my study")
    }


def test_names_and_paths_stay_text_and_inputs_stay_as_they_are(run_workflow, tmp_path):
    folder = tmp_path / "my [data]* $(touch ran) `touch ran` %s 'é\";"
    shutil.copytree(ROOT / "workflow" / "data" / "colon", folder)
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    study = {"matrix": str(folder / "matrix.tsv"), "samples": str(folder / "samples.tsv")}
    page = "results/expression/a+b v1.0 é/study.html"
    run_workflow(tmp_path, {"expression": {"a+b v1.0 é": study}}, page)
    assert "a+b v1.0 é" in (tmp_path / page).read_text()
    assert not list(tmp_path.rglob("ran"))
    assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == before


def test_memory_grows_with_the_input(run_workflow, tmp_path):
    def memory(megabytes):
        with (tmp_path / "matrix.csv").open("w") as file:
            file.truncate(megabytes * 2**20)
        study = {"matrix": "matrix.csv", "samples": "matrix.csv"}
        output = run_workflow(tmp_path, {"expression": {"mine": study}}, "--dry-run").stdout
        return max(map(int, re.findall(r"mem_mb=(\d+)", output)))

    assert memory(1000) > memory(1) + 1000


def test_published_needs_every_download(run_workflow, tmp_path):
    output = run_workflow(tmp_path, None, "published", "--dry-run").stdout
    listed = load_yaml(ROOT / "workflow" / "data" / "downloads.yaml")
    assert {log for rule, log in jobs_in(output) if rule == "download_file"} == {
        f"logs/downloads/{folder}/{name}.log"
        for folder in listed
        for name in listed[folder]["files"]
    }


def test_a_failed_download_says_why_on_the_terminal(run_workflow, tmp_path):
    target = "resources/downloads/mouse/mouse_hs1940.fam"
    result = run_workflow(tmp_path, {"mirror": "empty"}, target, check=False)
    before, _, after = result.stdout.partition("Error in rule")
    message = "genesieve: Could not get mouse/mouse_hs1940.fam from empty/"
    assert message in before
    assert message in after
    assert not (tmp_path / target).exists()


def test_another_workflow_imports_this_one(tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"""
module genesieve:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"expression": {{"tissue": {COLON}, "later": {{"matrix": "a", "samples": "b"}}}}}}

use rule * from genesieve as genesieve_*

rule count_genes:
    input: "results/expression/tissue/genes.tsv"
    output: "count.txt"
    shell: "wc -l < {{input}} > {{output}}"
"""
    )
    call(*SNAKEMAKE, "count.txt", "--cores", "1", cwd=tmp_path)
    assert int((tmp_path / "count.txt").read_text()) > 1900


def test_init_keeps_a_users_configuration_and_run_reads_it(tmp_path):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"expression": {"mine": COLON}}))
    cli.initialise(tmp_path)
    assert (tmp_path / "profiles" / "slurm" / "config.yaml").exists()
    output = call(*cli.snakemake_command(["--dry-run", "-d", str(tmp_path)]), cwd=ROOT)
    assert {log.split("/")[2] for _, log in jobs_in(output)} == {"mine"}


def test_users_text_stays_text_on_a_studys_page(tmp_path):
    tables = [tmp_path / name for name in ("genes.tsv", "summary.tsv", "claims.tsv")]
    for table in tables:
        table.write_text("<i>name\tvalue\n<i>{{ 7 * 7 }}\t<i>\n")
    record = describe_run("expression", "mine", seed=1, settings={"groups": ["<i>"]}, inputs=tables)
    page = render_page(ROOT / "workflow" / "report" / "study.html", record, tables)
    assert "<i>" not in page
    assert "&lt;i&gt;{{ 7 * 7 }}" in page
