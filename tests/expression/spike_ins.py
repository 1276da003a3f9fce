"""Known changes added to real samples that do not differ, and real contrasts to confirm."""

from functools import cache

import numpy as np
import pandas as pd

from genesieve.expression.plan import COLON
from tests.runs import REFERENCE_DATA

DATA = REFERENCE_DATA / "studies" / "expression" / "data"
HOMOGENEOUS = {"colon": "tumour", "bladder": "Cancer", "pickrell": "female", "yeast": "WT"}
COUNTS = ("pickrell", "yeast", "airway", "pasilla")
GENES = 3000
CONTROLS_IN_BATCH = {3: 1, 5: 1, 10: 3, 20: 6}


@cache
def real_study(name):
    """Return a study's (genes, samples) counts or logs, and its sheet."""
    if name == "colon":
        matrix = np.log2(pd.read_table(COLON / "matrix.tsv", index_col=0))
        return matrix, pd.read_table(COLON / "samples.tsv")
    kind = "log2" if name == "bladder" else "counts"
    matrix = pd.read_csv(DATA / f"{name}_{kind}.csv.gz", index_col=0)
    sheet = pd.read_csv(DATA / f"{name}_samples.csv")
    if name == "yeast":
        return matrix[:-5], sheet[sheet["flagged_bad"] == 0]
    return matrix, sheet


def samples_of(name, group):
    matrix, sheet = real_study(name)
    return matrix[sheet["sample"][sheet["group"] == group]].to_numpy(float)


def as_logs(name, values):
    return np.log2((values + 0.5) / values.sum(axis=0) * 1e6) if name in COUNTS else values


@cache
def _pool(name):
    values = samples_of(name, HOMOGENEOUS[name])
    if name in COUNTS:
        values = values[np.median(values, axis=1) >= 10]
    logs = as_logs(name, values)
    logs = logs - logs.mean(axis=1, keepdims=True)
    logs -= np.median(logs, axis=0)
    components = np.linalg.svd(logs, full_matrices=False)[2][:3]
    links = logs @ components.T / np.linalg.norm(logs, axis=1, keepdims=True)
    return values, logs, np.median(logs.std(axis=1, ddof=1)), links


def spike_in(name, scenario, sizes, generator):
    """Return (genes, samples) counts or logs, the treated samples, and the changed genes."""
    pool, deviations, sigma, links = _pool(name)
    genes = generator.permutation(len(pool))[:GENES]
    samples = generator.permutation(pool.shape[1])[: sum(sizes)]
    values, treated = pool[np.ix_(genes, samples)], np.arange(sum(sizes)) >= sizes[0]
    share = {"null": 0, "dense": 0.4}.get(scenario, 0.1)
    changed = generator.permutation(len(genes)) < share * len(genes)
    effect = generator.normal(0, 2 * sigma, len(genes))
    if scenario == "module":
        link = links[genes, generator.integers(3)]
        changed = np.abs(link) > np.quantile(np.abs(link), 1 - share)
        effect = np.abs(effect) * np.sign(link)
    shifts = np.outer(effect * changed, treated)
    if scenario == "hidden":
        few = CONTROLS_IN_BATCH[sizes[0]]
        batch = np.where(
            treated, np.arange(sum(sizes)) >= sizes[0] + few, np.arange(sum(sizes)) < few
        )
        is_moved = generator.random(len(genes)) < 0.5
        shifts += np.outer(generator.normal(0, 1.5 * sigma, len(genes)) * is_moved, batch)
    if scenario == "noisy":  # doubles the treated samples' deviations from the gene's mean
        shifts += deviations[np.ix_(genes, samples)] * treated
    if name not in COUNTS:
        return values + shifts, treated, changed
    kept = 2 ** (shifts - shifts.max(axis=1, keepdims=True))
    return generator.binomial(values.astype(int), kept).astype(float), treated, changed
