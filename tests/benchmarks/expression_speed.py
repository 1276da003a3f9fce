"""Speed and memory of kernel CCA, the permutations and the simulation study.

cca-zoo runs in a Python of its own: give its path with --peer-python or CCA_ZOO_PYTHON.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from genesieve import expression
from genesieve.expression import KernelCCA
from genesieve.expression.paper.simulation_study import run_simulation_study
from genesieve.runs.configuration import load_settings
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.expression.studies import as_dataset, colon, experiment, views
from tests.runs import ROOT

METHOD = """
Wall times on all cores, with default settings. On colon, genesieve's is the best of five fits and
cca-zoo's is one `KCCA(kernel="rbf").fit` of the same two matrices. The larger inputs are
simulated: colon's rows resampled with noise, and a 500 + 500 experiment with 5% of genes changed.
Each runs once in a new process, whose peak memory includes Python, the libraries and the input.

Install cca-zoo with `python -m venv peer && peer/bin/pip install cca-zoo`, and set `CCA_ZOO_PYTHON`
to `peer/bin/python`; without it, that comparison is left out.
"""

PEER = """
import sys, time
from importlib.metadata import version
import numpy as np
from cca_zoo.nonparametric import KCCA
views = list(np.load(sys.argv[1]).values())
start = time.perf_counter()
KCCA(kernel="rbf").fit(views)
print(time.perf_counter() - start, version("cca-zoo"))
"""


def colon_views():
    data = colon()
    return views(np.log2(data.values), data.samples.design)


def time_peer(python):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "views.npz"
        np.savez(path, *colon_views())
        seconds, release = subprocess.check_output([python, "-c", PEER, path], text=True).split()
    return float(seconds), release


def fit_many_features(genes):
    generator = np.random.default_rng(0)
    rows = generator.integers(2000, size=genes)
    x, y = (view[rows] + generator.normal(0, 0.3, (genes, view.shape[1])) for view in colon_views())
    return best_time(lambda: KernelCCA().fit(x, y), repeats=1)[0]


def shave_many_samples(genes):
    simulated = experiment(genes=genes, samples=(500, 500))
    data = as_dataset(simulated.values, simulated.design)

    def analyse():
        prepared = expression.prepare_dataset(data)
        return expression.shave_genes(prepared, data.samples, KernelCCA(), permutations=100)

    return best_time(analyse, repeats=1)[0]


def with_peak_gigabytes(function, genes):
    unit = 1 if sys.platform == "darwin" else 1024
    return function(genes), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def in_new_process(function, genes):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(with_peak_gigabytes, function, genes).result()


def under(what, value, limit, unit):
    return Measurement(what, f"{value:.3g} {unit}", target=f"< {limit} {unit}", met=value < limit)


def large_inputs():
    seconds, memory = in_new_process(fit_many_features, 200_000)
    yield under("Kernel CCA, 200,000 features by 62 samples", seconds, 5, "s")
    yield under("Its peak memory", memory, 1, "GB")
    seconds, memory = in_new_process(shave_many_samples, 20_000)
    yield under("Every method, 20,000 by 1,000, 100 permutations", seconds, 120, "s")
    yield Measurement("Its peak memory", f"{memory:.3g} GB")


def simulation_study():
    grid = load_settings(ROOT, {})["expression"][
        "published_simulated_study"
    ].simulation_study.model_dump()
    seconds, study = best_time(lambda: run_simulation_study(**grid, seed=1, n_jobs=-1), repeats=1)
    data_sets = len(study.contest) * grid["data_sets"]
    return under(f"Simulation study, {data_sets:,} data sets", seconds, 180, "s"), study.contest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=os.environ.get("CCA_ZOO_PYTHON"))
    python = parser.parse_args().peer_python
    x, y = colon_views()
    ours = best_time(lambda: KernelCCA().fit(x, y), repeats=5)[0]
    peer, ratio, versions = "cca-zoo: not measured", None, {}
    if python:
        seconds, versions["cca-zoo"] = time_peer(python)
        peer, ratio = f"cca-zoo: {seconds:.3g} s", seconds / ours
    met = None if ratio is None else ratio >= 100
    on_colon = Measurement("Kernel CCA, log2 colon", f"{ours:.3g} s", peer, ratio, "≥ 100x", met)
    large = list(large_inputs())
    study, contest = simulation_study()
    publish(
        "expression_speed",
        "Expression: speed",
        [on_colon, *large, study],
        method=METHOD,
        versions=versions,
        tables={"What the simulation study found (true positive rates)": contest},
    )


if __name__ == "__main__":
    main()
