"""True and false genes in the recommended list: spike-ins on real noise, and real contrasts."""

import argparse
import logging
from itertools import product

import numpy as np
import pandas as pd

from genesieve.expression import Design, fit_groups, prepare_dataset, student_t
from tests.benchmarks.harness import Measurement, publish
from tests.expression import spike_ins
from tests.expression.peers import by_genesieve, by_r
from tests.expression.spike_ins import COUNTS, HOMOGENEOUS, samples_of, spike_in
from tests.expression.studies import as_dataset

SEED = 271828
GAINS = {3: 1.5, 5: 1.45, 10: 1.3, 20: 1.2}
DRAWS = {"spike": 25, "null": 25, "hidden": 15, "dense": 4, "module": 4, "noisy": 10}
SLOW_PEER_DRAWS = 3
REAL = [
    ("colon", "normal", "tumour", 10, 30),
    ("yeast", "WT", "Snf2", 10, 5),
    ("yeast", "WT", "Snf2", 3, 10),
    ("bladder", "Normal", "Cancer", 4, 10),
    ("pickrell", "female", "male", 10, 10),
]

METHOD = f"""
All lists are at a false discovery rate of 5%, under default settings. A spike-in study draws
3,000 genes (colon has 2,000) and its samples from one real group: colon tumours, bladder cancers,
Pickrell's females, or wild-type yeast. The changes are simulated. A changed gene moves by a normal
draw of twice the median gene's standard deviation; counts are thinned to that effect.

| Scenario | Changed genes | Studies of each size |
|---|---|---|
| spike | 10%, at random | {4 * DRAWS["spike"]} |
| null | none | {4 * DRAWS["null"]} |
| hidden | as spike, and an unrecorded batch that leans to one group moves half of all genes | {4 * DRAWS["hidden"]} |
| dense | 40%, at random | {4 * DRAWS["dense"]} |
| module | the 10% that follow a principal component most | {4 * DRAWS["module"]} |
| noisy | as spike, at 30 + 10 with the 10 twice as noisy | {4 * DRAWS["noisy"]} |

The false share is the mean, over studies, of each list's share of unchanged genes. The ± is one
standard error. "limma" is R's, with voom for counts, in the spike scenario and the real contrasts;
elsewhere it is genesieve's own `limma_selected`. On logs it gets genesieve's normalised values.
edgeR (quasi-likelihood), DESeq2 and sva with limma ran on the first {SLOW_PEER_DRAWS} draws of each
set of counts. That is few: at 3 + 3 their figures vary severalfold with the seed.

In the real contrasts, samples of both groups are drawn, and a listed gene is confirmed if the
samples that were left out give it a t beyond 2 with the same sign.

The method's constants were tuned on these same data sets, with other seeds than this page's.
"""  # noqa: E501


def for_r(name, values, second, methods):
    """Return a study for `by_r`, and the rows of `values` that R is given."""
    if name in COUNTS:
        return (values, second, True, methods), np.arange(len(values))
    data = prepare_dataset(as_dataset(values, Design.of(second)))
    return (data.values, second, False, methods), data.genes["row"].to_numpy() - 1


class Tally:
    """The listed genes of each method in each study, and which of them are right."""

    def __init__(self):
        self._rows, self._for_r, self._truths = [], [], []

    def add(self, key, name, values, second, right, *, peers):
        genes = by_genesieve(values, second)
        self._count(key, "genesieve", right[genes.index[genes["selected"]]])
        if not peers:
            self._count(key, "limma", right[genes.index[genes["limma_selected"]]])
            return
        study, rows = for_r(name, values, second, peers)
        self._for_r.append(study)
        self._truths.append((key, right[rows]))

    def _count(self, key, method, hits):
        share = (~hits).sum() / max(len(hits), 1)
        self._rows.append(key | {"method": method, "true": hits.sum(), "false_share": share})

    def finish(self):
        done = by_r(self._for_r)
        for job in done.itertuples():
            key, right = self._truths[job.study]
            self._count(key, job.method, right[job.rows])
        return pd.DataFrame(self._rows), dict(zip(done["method"], done["version"], strict=True))


def add_spike_ins(tally, share):
    for (number, scenario), (index, name) in product(enumerate(DRAWS), enumerate(HOMOGENEOUS)):
        sizes = [(30, 10)] if scenario == "noisy" else [(n, n) for n in GAINS]
        for size, draw in product(sizes, range(max(1, round(share * DRAWS[scenario])))):
            generator = np.random.default_rng([SEED, number, index, size[0], draw])
            values, second, changed = spike_in(name, scenario, size, generator)
            is_slow = name in COUNTS and draw < SLOW_PEER_DRAWS
            peers = ["limma"] + ["edgeR", "DESeq2", "sva"] * is_slow
            key = {"scenario": scenario, "n": size[0], "with_all_peers": is_slow}
            tally.add(key, name, values, second, changed, peers=peers * (scenario == "spike"))


def add_real_contrasts(tally, share):
    for number, (name, *groups, n, draws) in enumerate(REAL):
        for draw in range(max(1, round(share * draws))):
            generator = np.random.default_rng([SEED, 99, number, draw])
            x, y = (generator.permutation(samples_of(name, group), axis=1) for group in groups)
            values, second = np.hstack([x[:, :n], y[:, :n]]), np.arange(2 * n) >= n
            rest = np.hstack([x[:, n:], y[:, n:]])
            t = _t(name, rest, np.arange(rest.shape[1]) >= x.shape[1] - n)
            confirmed = (np.abs(t) > 2) & (np.sign(t) == np.sign(_t(name, values, second)))
            key = {"scenario": f"{name}, {n} + {n}", "n": 0}
            tally.add(key, name, values, second, confirmed, peers=["limma"])


def _t(name, values, second):
    logs = spike_ins.as_logs(name, values)
    centred = logs - logs.mean(axis=1, keepdims=True)
    offsets = np.median(centred[np.median(values, axis=1) > 0], axis=0)
    return student_t(fit_groups(logs - offsets, Design.of(second))).t


def at_most(what, runs, limit):
    ours, theirs = (
        runs[runs["method"] == method]["false_share"] for method in ("genesieve", "limma")
    )
    target, met = (f"≤ {limit}", ours.mean() <= limit) if limit else ("", None)
    found = f"{ours.mean():.3f} ± {ours.sem():.3f}"
    return Measurement(what, found, f"limma: {theirs.mean():.3f}", None, target, met)


def at_least(what, runs, peer, least):
    ours, theirs = (runs[runs["method"] == method]["true"].mean() for method in ("genesieve", peer))
    ratio = ours / theirs
    return Measurement(
        what, f"{ours:,.0f}", f"{peer}: {theirs:,.0f}", ratio, f"≥ {least}x", ratio >= least
    )


def measurements(runs):
    spikes = runs[runs["scenario"] == "spike"]
    for n, gain in GAINS.items():
        yield at_least(f"Spike-ins, {n} + {n}: true genes", spikes[spikes["n"] == n], "limma", gain)
    for n, rows in spikes[spikes["with_all_peers"].eq(True)].groupby("n"):
        yield at_least(f"Spike-ins in counts, {n} + {n}: true genes", rows, "edgeR", 1)
    yield at_most("Spike-ins, all sizes: false share", spikes, 0.055)
    yield at_most("Spike-ins, 3 + 3: false share", spikes[spikes["n"] == 3], None)
    yield at_most(
        "Hidden batch, 20 + 20: false share", runs.query("scenario == 'hidden' and n == 20"), 0.1
    )
    yield at_most("Null studies with any discovery", runs[runs["scenario"] == "null"], 0.08)
    yield at_most(
        "30 + 10, the 10 twice as noisy: false share", runs[runs["scenario"] == "noisy"], 0.07
    )
    real = runs[runs["n"] == 0]
    for study, rows in real.groupby("scenario", sort=False):
        yield at_least(f"Real contrast, {study}: confirmed genes", rows, "limma", 0.9)
    sums = real.groupby(["scenario", "method"])["true"].mean().groupby("method").sum().reset_index()
    yield at_least("Real contrasts in sum: confirmed genes", sums, "limma", 1)


def by_size(runs, rows):
    means = runs.groupby([*rows, "n"], sort=False)[["true", "false_share"]].mean()
    cells = means.apply(lambda m: f"{m['true']:.0f} / {m['false_share']:.3f}", axis=1)
    return (
        cells.unstack()[list(GAINS)].rename(columns=lambda n: f"{n} + {n}").dropna().reset_index()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the draws, for a quick look")
    share = parser.parse_args().share
    logging.disable(logging.WARNING)
    tally = Tally()
    add_spike_ins(tally, share)
    add_real_contrasts(tally, share)
    runs, versions = tally.finish()
    with_peers = runs[(runs["scenario"] == "spike") & runs["with_all_peers"].eq(True)]
    everywhere = runs[runs["method"].isin(["genesieve", "limma"])]
    publish(
        "expression_power",
        "Expression: true and false genes",
        list(measurements(runs)),
        method=METHOD,
        versions=versions,
        tables={
            "True genes / false share, in each scenario": by_size(
                everywhere, ["scenario", "method"]
            ),
            "True genes / false share, in spiked counts": by_size(with_peers, ["method"]),
        },
    )


if __name__ == "__main__":
    main()
