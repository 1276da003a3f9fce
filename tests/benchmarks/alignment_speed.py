"""Time and memory of the aligners. Each whole run is a new process that starts from the files."""

import multiprocessing
import os
import re
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from itertools import product
from pathlib import Path

import pandas as pd
import yaml

from genesieve.alignment import align, find_orthologs, read_problem, simulate_networks
from genesieve.alignment.fuse.nmtf import factorise, random_start
from genesieve.alignment.settings import simulated_files
from genesieve.tables import read_text
from tests.alignment.datasets import PAPER_RANKS, curated, five_species, napabench, proteomes
from tests.alignment.plain_nmtf import plain_nmtf
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.runs import REFERENCE_DATA, ROOT, SNAKEMAKE, call

THREADS = 2
ITERATIONS = 15
# The networks of FUSE's paper: human, yeast, fly, mouse and worm.
PAPER_SIZES = (14164, 6004, 8125, 5100, 3841)


def timed_run(networks, similarity, method, options):
    start = time.perf_counter()
    clusters = align(networks, similarity, method, threads=THREADS, **options)
    seconds = time.perf_counter() - start
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(peak[1]) * 1024 / 1e9, clusters.attrs["summary"]["sequence_pairs"]


def run_apart(networks, similarity, method, **options):
    """Seconds, peak GB and the number of sequence pairs."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed_run, networks, similarity, method, options).result()


def iteration_speed(problem):
    start = random_start(problem, [PAPER_RANKS[name] for name in problem.species], seed=1)
    plain, _ = best_time(lambda: plain_nmtf(problem, start, gamma=0.01, iterations=ITERATIONS), 2)
    for threads in (1, THREADS):
        ours, _ = best_time(
            lambda threads=threads: factorise(
                problem, start, gamma=0.01, max_iterations=ITERATIONS, threads=threads
            )
        )
        yield Measurement(
            f"One NMTF iteration on five species, {threads} of 2 cores",
            f"{1000 * ours / ITERATIONS:.1f} ms",
            f"plain float64 SciPy on both cores, {1000 * plain / ITERATIONS:.0f} ms",
            plain / ours,
            "2x",
            plain / ours >= 2,
        )


def within(what, run, seconds, gigabytes=float("inf")):
    target = f"{seconds} s" + f", {gigabytes} GB" * (gigabytes < float("inf"))
    met = run[0] < seconds and run[1] < gigabytes
    return Measurement(what, f"{run[0]:.1f} s, {run[1]:.2f} GB", target=target, met=met)


def simulated(folder):
    simulate_networks(proteins=PAPER_SIZES, degree=40, superfamily_size=35, seed=1).write(folder)
    files = simulated_files(len(PAPER_SIZES), str(folder))
    return files["networks"], files["similarity"]


def cpu_seconds(*command, folder):
    """User and system time of a command and all that it starts."""
    start = sum(os.times()[2:4])
    call(*command, cwd=folder)
    return sum(os.times()[2:4]) - start


def from_fasta(folder):
    """The whole workflow on two proteomes, and Proteinortho's search and clusters of the same."""
    study = proteomes(REFERENCE_DATA) | {"methods": ["refined"]}
    (folder / "study.yaml").write_text(yaml.safe_dump({"alignment": {"yeast_human": study}}))
    arguments = ["--snakefile", ROOT / "Snakefile", "--configfile", "study.yaml", "--cores", "1"]
    ours = cpu_seconds(*SNAKEMAKE, *arguments, folder=folder)
    what = "From FASTA and STRING files to all tables, figures and the page"
    yield Measurement(what, f"{ours:.1f} CPU s", target="40 CPU s", met=ours < 40)
    if not shutil.which("proteinortho"):
        return
    for name, path in study["sequences"].items():
        (folder / f"{name}.faa").write_text(read_text(path))
    theirs = cpu_seconds("proteinortho", "-cpus=1", "human.faa", "yeast.faa", folder=folder)
    start = sum(os.times()[:4])
    found = find_orthologs({}, sequences=study["sequences"]).orthologs
    ours = sum(os.times()[:4]) - start
    what = "`find_orthologs` from the two FASTA files alone"
    peer = f"Proteinortho {theirs:.1f} CPU s"
    yield Measurement(what, f"{ours:.1f} CPU s", peer, theirs / ours, "2x", theirs / ours >= 2)

    groups = pd.read_csv(folder / "myproject.proteinortho.tsv", sep="\t")
    members = (groups[f"{name}.faa"].str.split(",") for name in ("human", "yeast"))
    pairs = {pair for both in zip(*members, strict=True) for pair in product(*both)}
    truth = curated(REFERENCE_DATA, "proteomes/orthologs").query("ortholog == 'yes'")
    true = set(zip(truth["human"], truth["yeast"], strict=True))
    ranked = list(zip(found["protein_a"], found["protein_b"], strict=True))
    yield Measurement(
        f"Curated orthologs found, of {len(true):,}",
        f"{len(true.intersection(ranked[: len(pairs)])):,} in its best {len(pairs):,} pairs, "
        f"{len(true.intersection(ranked)):,} in all {len(ranked):,}",
        f"Proteinortho {len(true & pairs):,} in its {len(pairs):,} pairs",
    )


def main(folder):
    real = five_species(REFERENCE_DATA, folder)
    rows = list(iteration_speed(read_problem(*real)[0]))
    find_orthologs(*real)  # leaves the kernels compiled
    rows += from_fasta(folder)
    rows.append(
        within("`fuse` on five species", run_apart(*real, "fuse", ranks=PAPER_RANKS), 60, 1)
    )

    paper = simulated(folder / "paper")
    ranks = dict(zip(paper[0], PAPER_RANKS.values(), strict=True))
    run = run_apart(*paper, "fuse", ranks=ranks)
    what = f"`fuse` on {sum(PAPER_SIZES):,} simulated proteins with {run[2]:,} pairs"
    rows.append(within(what, run, 300, 4))

    for name in ("v1_5way_DMC", "v2_5way_DMC", "v2_8way_DMC"):
        run = run_apart(*napabench(REFERENCE_DATA, name, folder)[:2], "families")
        rows.append(within(f"`families` on NAPAbench {name}", run, 3))

    inputs = {
        "five species": real,
        "simulated, the paper's size": paper,
    }
    scaling = [
        (name, method, *run_apart(*files, method))
        for name, files in inputs.items()
        for method in ("refined", "families")
    ]
    publish(
        "alignment_speed",
        "Alignment: speed",
        rows,
        method="A whole run is one call of `align` in a new process: reading the files, aligning "
        "and scoring support, with the kernels already compiled and imports not counted. Memory is "
        "the process's peak. `fuse` uses the paper's ranks and up to 1,000 iterations. The plain "
        "version is `tests/alignment/plain_nmtf.py`. SMETANA and FUSE's MATLAB code are not run "
        "here. Earlier runs of them under Octave, on one thread, took 46 to 97 s on these "
        "NAPAbench sets, and 17.4 s and 9.2 GB for one iteration on five species. The proteomes "
        "are yeast's 6,600 proteins and 5,189 of human's, with `methods: [refined]`. Proteinortho "
        "is Debian's, with its defaults; it too searches with DIAMOND, which takes most of "
        "both times.",
        versions={name: version(name) for name in ("scipy", "numba")},
        tables={
            "Scaling": pd.DataFrame(scaling, columns=["input", "method", "seconds", "GB", "pairs"])
        },
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
