"""A real Slurm and a real Spark cluster, each in namespaces that vanish with the test."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.literature.paper_folder import write_paper_study
from tests.runs import ROOT, SNAKEMAKE, assert_same_tables, call, jobs_in

pytestmark = pytest.mark.deployment
HERE = Path(__file__).parent


def test_slurm_gives_the_local_tables(default_run, tmp_path):
    record = tmp_path / "slurm_jobs.txt"
    output = call(
        HERE / "with_slurm.sh",
        *SNAKEMAKE,
        *("--profile", ROOT / "workflow/profiles/slurm", "--snakefile", ROOT / "Snakefile"),
        cwd=tmp_path,
        env=os.environ | {"SLURM_JOB_RECORD": str(record)},
    )
    assert_same_tables(tmp_path, default_run)
    states = re.findall(r"JobState=(\w+)", record.read_text())
    assert set(states) == {"COMPLETED"}
    assert 10 < len(states) < len(list(tmp_path.glob("logs/**/*.log")))  # short jobs were grouped
    assert jobs_in(output)


def test_a_spark_cluster_that_loses_a_worker_gives_the_local_tables(
    default_run, run_workflow, tmp_path
):
    studies = yaml.safe_load((ROOT / "config.yaml").read_text())["literature"]
    studies["papers"] = write_paper_study(tmp_path)
    cluster = {"spark": {"master": "spark://127.0.0.1:7077"}, "literature": studies}
    (tmp_path / "cluster.yaml").write_text(yaml.safe_dump(cluster))
    snakemake = [*SNAKEMAKE, "literature", "--cores", "2", "--snakefile", str(ROOT / "Snakefile")]
    # Ends the second worker and its executor once they have done some of the work.
    lose_worker = """
        until (( $(grep -hs "Finished task" spark/second/app-*/*/stderr | wc -l) >= 5 )); do
            sleep 0.1
        done
        worker=$(cat spark/second.pid)
        kill -KILL $(cat /proc/$worker/task/*/children) $worker
    """
    script = f"({lose_worker}) & {shlex.join(snakemake)} --configfile cluster.yaml"
    hidden = ROOT / "workflow"
    call(HERE / "with_spark.sh", sys.executable, hidden, "bash", "-c", script, cwd=tmp_path)

    local = tmp_path / "local"
    shutil.copytree(default_run / "results" / "literature", local / "results" / "literature")
    run_workflow(local, {"literature": {"papers": write_paper_study(local)}})
    assert_same_tables(tmp_path, local, "literature")
    for worker in ("first", "second"):
        logs = tmp_path.glob(f"spark/{worker}/app-*/*/stderr")
        assert any("Finished task" in log.read_text() for log in logs)
    assert "Removing worker" in (tmp_path / "spark" / "master.log").read_text()
