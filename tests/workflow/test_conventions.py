"""The layout of the source, read without running anything."""

import re
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from snakemake.profiles import ProfileConfigFileParser

from genesieve.runs.configuration import ANALYSES, load_yaml, plan_of
from genesieve.runs.imports import library_files
from tests.runs import ROOT

LIBRARY = ROOT / "workflow" / "genesieve"
RULES = {
    name: body
    for path in (ROOT / "workflow" / "rules").glob("*.smk")
    for name, body in re.findall(r"^rule (\w+):\n((?:    .*\n|\n)+)", path.read_text(), re.M)
}


def imports():
    """Each library file and each module that it imports, as tuples of names below `genesieve`."""
    for path in LIBRARY.rglob("*.py"):
        for module in re.findall(
            r"^\s*(?:from|import) genesieve\.([\w.]+)", path.read_text(), re.M
        ):
            yield path.relative_to(LIBRARY).with_suffix("").parts, tuple(module.split("."))


@pytest.mark.parametrize("name", RULES)
def test_a_rule_is_fully_declared_and_shares_its_name_with_one_short_script(name):
    body = RULES[name]
    for directive in ("log:", "benchmark:", "mem_mb=", "runtime=", "conda:"):
        assert directive in body
    (script,) = ROOT.glob(f"scripts/*/{name}.py")
    assert f'{script.relative_to(ROOT)}"' in body
    assert len(script.read_text().splitlines()) <= 50
    if not name.startswith("download_"):  # editing the downloader must fetch nothing anew
        assert re.search(rf'library(_files)?\(\s*(SHARED / )?"{name}(\.py)?"', body)
        assert re.search(rf"log:\n.*\b{name}", body)


def test_every_script_has_a_rule():
    assert {path.stem for path in ROOT.glob("scripts/*/*.py")} == set(RULES)


def test_no_parameter_hides_from_snakemakes_record():
    for name, body in RULES.items():
        params = body.partition("    params:")[2]
        assert not re.search(r"lambda [^:]*\b(input|resources)\b", params), name


def test_only_checks_and_summaries_reach_a_plan_or_its_checks():
    for script in ROOT.glob("scripts/*/*.py"):
        if not re.match(r"check_|record_|index_|summarise_|gather_|judge_|plot_", script.stem):
            reached = {path.rpartition("/")[2] for path in library_files(script)}
            assert not reached & {"plan.py", "checks.py"}, script.name


def test_a_name_from_a_lazy_package_is_traced_to_its_module(tmp_path):
    (tmp_path / "script.py").write_text("from genesieve.gwas import IHT\n")
    assert str(LIBRARY / "gwas" / "iht" / "solver.py") in library_files(tmp_path / "script.py")


@pytest.mark.parametrize("analysis", ANALYSES)
def test_each_analysis_keeps_the_study_contract(analysis):
    for name in ("Study", "check", "inputs", "tables", "figures", "is_simulated"):
        assert callable(getattr(plan_of(analysis), name))


def test_the_library_imports_neither_snakemake_nor_across_analyses():
    for path in LIBRARY.rglob("*.py"):
        assert not re.search(r"^\s*(from|import) snakemake", path.read_text(), re.M), path
    assert [pair for pair in imports() if pair[1][0] in set(ANALYSES) - {pair[0][0]}] == []


def test_methods_import_neither_study_nor_paper():
    for source, target in imports():
        if len(source) > 2 and source[1] not in ("study", "paper", "figures"):
            assert not {"study", "paper"} & set(target[1:2]), (source, target)


def test_no_folders_import_each_other_in_a_circle():
    def folder(parts):
        depth = 2 if parts[0] in ANALYSES else 1
        return parts[:depth] if LIBRARY.joinpath(*parts[:depth]).is_dir() else None

    needs = defaultdict(set)
    for source, target in imports():
        if folder(source) and folder(target) and folder(source) != folder(target):
            needs[folder(source)].add(folder(target))
    assert len(list(TopologicalSorter(needs).static_order())) > 20


def test_no_package_is_crowded():
    for marker in LIBRARY.rglob("__init__.py"):
        entries = [
            path for path in marker.parent.iterdir() if not path.name.startswith(("_", "py."))
        ]
        assert len(entries) <= 21, marker.parent


def test_the_conda_environment_agrees_with_the_lock():
    def pins(lines):
        return {line.split()[0] for line in lines}

    conda = load_yaml(ROOT / "envs" / "genesieve.yaml")["dependencies"][-1]["pip"]
    assert pins(conda) <= pins((ROOT / "envs" / "requirements.txt").read_text().splitlines())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    assert required <= {pin.split("==")[0] for pin in conda}


def test_the_slurm_profile_groups_each_studys_short_jobs_apart():
    profile = load_yaml(ROOT / "workflow" / "profiles" / "slurm" / "config.yaml")
    assert (
        {name for name in RULES if name.startswith("plot_")} <= set(profile["groups"]) <= set(RULES)
    )
    assert "group-components" not in profile  # it would tie one study to another's failure


@pytest.mark.parametrize(("status", "command"), [(0, "sacct"), (1, "squeue")])
def test_the_slurm_profile_asks_sacct_only_where_it_works(tmp_path, monkeypatch, status, command):
    (tmp_path / "sacct").write_text(f"#!/bin/sh\nexit {status}\n")
    (tmp_path / "sacct").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with (ROOT / "workflow" / "profiles" / "slurm" / "config.yaml").open() as file:
        assert ProfileConfigFileParser().parse(file)["slurm-status-command"] == command
