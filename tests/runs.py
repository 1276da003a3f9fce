"""Helpers for tests that run the whole workflow."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
REFERENCE_DATA = ROOT.parent / "shared"
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
QUIET = [*SNAKEMAKE, "--logger", "genesieve"]  # as `genesieve run`, on the Snakefile at hand
SOURCES = ["Snakefile", "config.yaml", "Makefile", "pyproject.toml", "README.md"]
SOURCE_FOLDERS = ["workflow", "scripts", "envs", "profiles"]


def call(*command, cwd, check=True, **options):
    """Run a command and return all that it printed."""
    result = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert (result.returncode == 0) == check, result.stdout[-6000:]
    return result.stdout


def copy_checkout(folder):
    folder.mkdir(exist_ok=True)
    for name in SOURCES:
        shutil.copy2(ROOT / name, folder)
    for name in SOURCE_FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def jobs_in(output):
    """The rule and the log file of each job that Snakemake printed, targets aside."""
    return set(re.findall(r"^(?:local)?rule (\w+):\n(?:    .*\n)*?    log: (.*)", output, re.M))


def studies_in(output):
    """Each `analysis/study` that has a job in Snakemake's output."""
    return {"/".join(log.split("/")[1:3]) for _, log in jobs_in(output) if log.count("/") > 2}


def assert_same_tables(folder, reference, analysis="*"):
    expected, found = (
        {str(path.relative_to(root)): path for path in root.glob(f"results/{analysis}/**/*.tsv")}
        for root in (reference, folder)
    )
    assert expected
    assert found.keys() == expected.keys()
    assert [name for name in found if found[name].read_bytes() != expected[name].read_bytes()] == []
