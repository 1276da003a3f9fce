"""Every documented way to install, each in a new environment."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.runs import ROOT, SNAKEMAKE, assert_same_tables, call, copy_checkout

pytestmark = pytest.mark.deployment
UV = [sys.executable, "-m", "uv"]
OFFLINE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


@pytest.fixture
def without_java(tmp_path):
    """Environment variables whose PATH has every program but Java's."""
    programs = tmp_path / "programs"
    programs.mkdir()
    for program in [*Path("/usr/bin").iterdir(), *Path("/usr/sbin").iterdir()]:
        link = programs / program.name
        if not program.name.startswith("java") and not link.is_symlink():
            link.symlink_to(program)
    return {key: os.environ[key] for key in os.environ.keys() - {"JAVA_HOME"}} | {
        "PATH": str(programs),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "UV_CACHE_DIR": call(*UV, "cache", "dir", cwd=ROOT).strip(),
    }


def test_make_run_offline_without_java_under_a_space(default_run, tmp_path, without_java):
    clone = copy_checkout(tmp_path / "my clone")
    call("make", "setup", f"PYTHON={Path(sys.executable).resolve()}", cwd=clone, env=without_java)
    call(*OFFLINE, "make", "run", cwd=clone, env=without_java)
    assert_same_tables(clone, default_run)
    assert "Nothing to be done" in call("make", "run", cwd=clone, env=without_java)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_runs_in_an_empty_folder(default_run, tmp_path, source):
    if source == "wheel":
        call(*UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    package = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    lock = ROOT / "envs" / "requirements.txt"
    call("venv/bin/pip", "install", "--constraint", lock, package, cwd=tmp_path)

    folder = tmp_path / "empty"
    folder.mkdir()
    call(tmp_path / "venv/bin/genesieve", "init", cwd=folder)
    call(tmp_path / "venv/bin/genesieve", "run", "--cores", "all", cwd=folder)
    assert_same_tables(folder, default_run)


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on PATH")
def test_rules_run_in_the_conda_environment(default_run, tmp_path):
    arguments = ["--cores", "2", "--sdm", "conda", "--snakefile", ROOT / "Snakefile"]
    assert "Activating conda environment" in call(*SNAKEMAKE, *arguments, cwd=tmp_path)
    assert_same_tables(tmp_path, default_run)
