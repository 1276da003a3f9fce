import os
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from tests.runs import QUIET, REFERENCE_DATA, ROOT, SNAKEMAKE, call, copy_checkout

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout, which CI must have."""
    if not REFERENCE_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no reference data in ../shared")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def run_workflow():
    """Run Snakemake in ``directory`` on a configuration; the result's stdout has all it printed."""

    def run(directory, configuration, *arguments, cores=1, check=True):
        command = [*SNAKEMAKE, *arguments, "--cores", str(cores)]
        command += ["--snakefile", ROOT / "Snakefile", "--directory", directory]
        if configuration is not None:
            path = Path(directory) / "configuration.yaml"
            path.write_text(yaml.safe_dump(configuration, sort_keys=False))
            command += ["--configfile", path]
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert result.returncode == 0 or not check, result.stdout
        return result

    return run


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    """A copy of the checkout in which the default studies have run on two cores."""
    folder = copy_checkout(tmp_path_factory.mktemp("default"))
    (folder / "printed.txt").write_text(call(*QUIET, "--cores", "2", cwd=folder))
    return folder
