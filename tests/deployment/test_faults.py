"""After a fault, the next run gives the tables of a clean one."""

import os
import signal
import subprocess
import time

import pytest

from tests.runs import ROOT, SNAKEMAKE, assert_same_tables, call, jobs_in

pytestmark = pytest.mark.deployment
COMMAND = [*SNAKEMAKE, "--snakefile", ROOT / "Snakefile"]

# The first file that each kind of rule writes, in an order in which they can be made.
INTERRUPTED = {
    "simulation": "results/literature/simulated_papers/simulated/training_variants",
    "reader": "results/literature/simulated_papers/work/training",
    "Spark": "results/literature/simulated_papers/cleaned",
    "numba fit": "results/alignment/simulated_networks/refined/clusters.tsv",
    "BLAS fit": "results/expression/colon/genes.tsv",
    "page": "results/expression/colon/provenance.json",
    "figure": "results/literature/simulated_papers/figures/exploration.png",
}


def kill_once_begun(folder, output):
    command = [*COMMAND, output, "--cores", "1"]
    with subprocess.Popen(command, cwd=folder, start_new_session=True) as process:
        while not (folder / output).exists():
            assert process.poll() is None
            time.sleep(0.001)
        os.killpg(process.pid, signal.SIGKILL)
    call(*COMMAND, "--unlock", cwd=folder)


def test_a_killed_run_on_one_core_ends_as_a_clean_run_on_two(default_run, tmp_path):
    for kind, output in INTERRUPTED.items():
        kill_once_begun(tmp_path, output)
        assert jobs_in(call(*COMMAND, output, "--cores", "1", cwd=tmp_path)), (
            f"a killed {kind} counted as done"
        )
    call(*COMMAND, "--cores", "1", cwd=tmp_path)
    assert_same_tables(tmp_path, default_run)


def test_a_full_disk_loses_nothing_and_spark_rules_run_side_by_side(default_run, tmp_path):
    # One thread a job lets two Spark rules run at once.
    script = """
        mkdir disk && mount -t tmpfs -o size=64k none disk && cd disk
        for size in 256k 1m 3m; do
            mount -o remount,size=$size . && ! "$@" || exit 1
        done
        mount -o remount,size=1g . && "$@" && cp -r results ..
    """
    command = [*COMMAND, "--cores", "2", "--max-threads", "1"]
    output = call("unshare", "--mount", "bash", "-c", script, "-", *command, cwd=tmp_path)
    assert "No space left" in output or "out of disk space" in output
    assert_same_tables(tmp_path, default_run)
