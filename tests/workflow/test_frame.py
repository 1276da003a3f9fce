"""Targets, and the ways of starting a run."""

import json
import re
import runpy
import shutil
import sys

import pytest
import yaml

from genesieve import cli
from genesieve.errors import InputError
from genesieve.runs.configuration import load_yaml
from tests.runs import ROOT, SNAKEMAKE, call, jobs_in, studies_in

COLON = {"dataset": "colon"}


def test_a_misspelt_key_is_one_line_on_the_terminal(run_workflow, tmp_path):
    result = run_workflow(tmp_path, {"expresion": {}}, check=False)
    assert result.returncode != 0
    assert "did you mean 'expression'" in result.stdout
    assert "Traceback" not in result.stdout


def test_a_users_studies_replace_the_default_ones(run_workflow, tmp_path):
    output = run_workflow(tmp_path, {"expression": {"my study": COLON}}, "--dry-run").stdout
    assert studies_in(output) == {"expression/my study"}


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

    assert memory(200) > memory(1) + 1000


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
    message = "Could not get mouse/mouse_hs1940.fam from empty/"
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


def test_the_command_takes_all_cores_unless_told_otherwise(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "all" in cli.snakemake_command(["gwas"])
    for arguments in (["-c2"], ["--cores", "2"], ["--profile", "slurm"]):
        assert "all" not in cli.snakemake_command(arguments)
    with pytest.raises(InputError, match="put targets before --configfile"):
        cli.snakemake_command(["--configfile", "mine.yaml", "gwas"])


def test_init_keeps_a_users_configuration_and_run_reads_it(tmp_path):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"expression": {"mine": COLON}}))
    cli.initialise(tmp_path)
    assert (tmp_path / "profiles" / "slurm" / "config.yaml").exists()
    output = call(*cli.snakemake_command(["--dry-run", "-d", str(tmp_path)]), cwd=ROOT)
    assert studies_in(output) == {"expression/mine"}


def test_jobs_start_where_the_default_schedulers_solver_cannot(tmp_path):
    # As on Apple silicon without Rosetta.
    script = """
import subprocess, sys, snakemake.cli
start = subprocess.Popen.__init__
def without_cbc(self, command, *arguments, **options):
    if str(command[0]).endswith("/cbc"):
        raise OSError(86, "Bad CPU type in executable")
    start(self, command, *arguments, **options)
subprocess.Popen.__init__ = without_cbc
snakemake.cli.main(sys.argv[1:])
"""
    studies = f"expression={json.dumps(dict.fromkeys('abc', COLON))}"
    targets = [f"results/expression/{name}/inputs_checked" for name in "abc"]
    arguments = [*targets, "--cores", "2", "--snakefile", ROOT / "Snakefile", "--config", studies]
    call(sys.executable, "-c", script, *arguments, cwd=tmp_path)
    assert all((tmp_path / target).exists() for target in targets)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_command_names_a_configuration_that_is_not_utf_8(tmp_path, encoding):
    (tmp_path / "config.yaml").write_text("# étude\nseed: 2\n", encoding)
    command = [sys.executable, "-c", "from genesieve.cli import main; main()", "run"]
    output = call(*command, cwd=tmp_path, check=False)
    assert output == "genesieve: config.yaml: not UTF-8 text; save it again as UTF-8\n"


def test_names_reach_the_workflow_as_they_were_typed(tmp_path):
    names = ["1.1", "1.10", "2026_01", "NO", "007"]
    lines = "".join(f"  {name}: {{dataset: colon}}\n" for name in names)
    (tmp_path / "config.yaml").write_text(f"expression:\n{lines}")
    output = call(*cli.snakemake_command(["--dry-run", "-d", str(tmp_path)]), cwd=ROOT)
    assert studies_in(output) == {f"expression/{name}" for name in names}


@pytest.mark.parametrize(
    ("machine", "needed"),
    [
        (((3, 11), "Linux", "x86_64", "2.28"), None),
        (((3, 13), "Darwin", "arm64", ""), None),
        (((3, 10), "Linux", "x86_64", "2.36"), "not 3.10"),
        (((3, 14), "Darwin", "arm64", ""), "not 3.14"),
        (((3, 12), "Darwin", "x86_64", ""), "Apple silicon"),
        (((3, 11), "Linux", "x86_64", "2.17"), "glibc 2.28"),
    ],
)
def test_a_machine_without_wheels_is_refused(machine, needed):
    objection = runpy.run_path(ROOT / "envs" / "check_platform.py")["objection"](*machine)
    assert objection is None if needed is None else needed in objection
