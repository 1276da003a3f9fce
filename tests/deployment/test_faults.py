"""After a fault, the next run gives the tables of a clean one."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from tests.runs import ROOT, SNAKEMAKE, assert_same_tables, call, jobs_in

pytestmark = pytest.mark.deployment
COMMAND = [*SNAKEMAKE, "--snakefile", ROOT / "Snakefile"]


@contextmanager
def running(folder, *arguments):
    """Start the workflow on one core, and kill it and its jobs on leaving."""
    command = [*COMMAND, *arguments, "--cores", "1"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.001)


def started_jobs(process):
    """Yield the rule and the outputs of each job, as Snakemake announces it."""
    for line in process.stdout:
        if match := re.match(r"(?:local)?rule (\w+):", line):
            rule = match[1]
        elif line.startswith("    output: "):
            yield rule, tuple(line.removeprefix("    output: ").strip().split(", "))


def kill_inside_every_rule(folder, *arguments):
    """Run to the end, killed once in each rule as it begins to write. Return those rules."""
    killed, unfinished = set(), set()
    while True:
        with running(folder, *arguments) as process:
            for rule, outputs in started_jobs(process):
                unfinished.discard(outputs)
                if rule not in killed:
                    paths = [folder / output for output in outputs]
                    wait_for(lambda paths=paths: any(path.exists() for path in paths), process)
                    killed.add(rule)
                    unfinished.add(outputs)
                    break
            else:
                assert process.wait() == 0
                # Snakemake itself writes a check's empty flag, once the job has ended.
                assert {
                    names for names in unfinished if (folder / names[0]).stat().st_size
                } == set()
                return killed
        call(*COMMAND, *arguments, "--unlock", cwd=folder)


def test_a_run_on_one_core_killed_in_every_rule_ends_as_a_clean_run_on_two(default_run, tmp_path):
    planned = {rule for rule, _ in jobs_in(call(*COMMAND, "--dry-run", cwd=tmp_path))}
    assert kill_inside_every_rule(tmp_path) == planned
    assert_same_tables(tmp_path, default_run)


def test_a_users_study_survives_kills_and_leaves_its_inputs_alone(default_run, tmp_path):
    simulated = default_run / "results/gwas/simulated_cohort/simulated"
    inputs, clean, killed = (tmp_path / name for name in ("inputs", "clean", "killed"))
    for folder in (inputs, clean, killed):
        folder.mkdir()
    call("plink2", "--bfile", simulated / "cohort", "--export", "vcf", "id-paste=iid", cwd=inputs)
    genotypes, phenotypes = str(inputs / "plink2.vcf"), simulated / "phenotypes.tsv"
    study = {"genotypes": genotypes, "phenotypes": str(phenotypes), "traits": ["trait"]}
    studies = tmp_path / "studies.yaml"
    studies.write_text(
        yaml.safe_dump({"gwas": {"mine": study | {"predict": {"genotypes": genotypes}}}})
    )
    before = {path: path.read_bytes() for path in inputs.iterdir()}

    call(*COMMAND, "--configfile", studies, "--cores", "2", cwd=clean)
    rules = kill_inside_every_rule(killed, "--configfile", studies)
    assert {"convert_genotypes", "predict_cohort"} <= rules
    assert_same_tables(killed, clean)
    assert {path: path.read_bytes() for path in inputs.iterdir()} == before


def test_a_download_killed_halfway_is_fetched_again(shared, tmp_path):
    name = "mouse/mouse_hs1940.bed"
    body = (shared / "mirror" / name).read_bytes()
    folder = tmp_path / "resources" / "downloads"
    resumed = threading.Event()

    class StallingHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if resumed.is_set() else body[: len(body) // 2])
            resumed.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), StallingHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        arguments = [f"resources/downloads/{name}"]
        arguments += ["--config", f"mirror=http://127.0.0.1:{server.server_port}"]
        with running(tmp_path, *arguments) as process:
            wait_for(lambda: any(part.stat().st_size for part in folder.glob("*/*")), process)
        resumed.set()
        assert not (folder / name).exists()
        call(*COMMAND, "--unlock", cwd=tmp_path)
        call(*COMMAND, *arguments, "--cores", "1", cwd=tmp_path)
        server.shutdown()
    assert (folder / name).read_bytes() == body


def test_an_interrupted_run_needs_no_unlocking(default_run, tmp_path):
    with running(tmp_path, "expression") as process:
        wait_for(lambda: any(tmp_path.glob("logs/expression/*/shave_genes.log")), process)
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()
    assert process.returncode != 0
    call(*COMMAND, "expression", "--cores", "1", cwd=tmp_path)
    assert_same_tables(tmp_path, default_run, "expression")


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
    command += ["--config", "spark={master: 'local[1]'}"]
    output = call("unshare", "--mount", "bash", "-c", script, "-", *command, cwd=tmp_path)
    assert "No space left" in output or "out of disk space" in output
    assert_same_tables(tmp_path, default_run)
