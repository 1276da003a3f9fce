"""Time the whole workflow in a fresh copy of the checkout, and the shared table reader."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.results import write_table
from genesieve.tables import read_table
from tests.benchmarks.growth import slowest_jobs
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.runs import REFERENCE_DATA, SNAKEMAKE, call, copy_checkout

TABLE_SHAPES = [(20_000, 100), (200_000, 100), (20_000, 1_000), (100, 50_000)]

METHOD = """
Wall time of `snakemake --cores all` in a fresh copy of the checkout, with an empty numba cache. The
published studies follow in the same copy and read their downloads from a local mirror. The dry run
plans the default studies before any has run, and is the best of three. Snakemake times the rules,
start-up and compilation included; a rule with several jobs shows its slowest. The tables are
simulated tab-separated matrices.
"""


def time_workflow(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}

    def measure(what, limit, *arguments, repeats=1):
        command = [*SNAKEMAKE, "--cores", "all", "--benchmark-extended", *arguments]
        seconds, _ = best_time(lambda: call(*command, cwd=folder, env=environment), repeats)
        target, met = (f"under {limit:,} s", seconds < limit) if limit else ("", None)
        return Measurement(what, f"{seconds:.1f} s", target=target, met=met)

    mirror = f"mirror={REFERENCE_DATA / 'mirror'}"
    return [
        measure("Dry run", 3, "--dry-run", repeats=3),
        measure("Default studies", 180),
        measure("A second run, with nothing to do", None),
        measure("Published studies", 1200, "published", "--config", mirror),
        measure("Report of the default studies", None, "--report", "report.html"),
    ]


def time_tables(path, rows, columns):
    frame = pd.DataFrame(np.random.default_rng(1).normal(8, 2, (rows, columns))).add_prefix("s")
    write_table(frame, path)
    ours, _ = best_time(lambda: read_table(path).matrix(frame.columns))
    peer, _ = best_time(lambda: pd.read_csv(path, sep="\t").to_numpy())
    return Measurement(
        f"Read a table of {rows:,} rows and {columns:,} columns",
        f"{ours:.2f} s",
        f"pandas, told the layout: {peer:.2f} s",
        peer / ours,
    )


def main():
    with tempfile.TemporaryDirectory() as name:
        rows = time_workflow(copy_checkout(Path(name)))
        rows += [time_tables(Path(name) / "matrix.tsv", *shape) for shape in TABLE_SHAPES]
        jobs = slowest_jobs(Path(name)).sort_values("s", ascending=False).reset_index()
    jobs.columns = ["Rule", "Time (s)", "Memory (MB)"]
    tables = {"Rules of the default and published studies": jobs}
    publish("workflow", "The whole workflow", rows, method=METHOD, tables=tables)


if __name__ == "__main__":
    main()
