"""The false discovery rate of discordance, on simulated data and on real null data."""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import false_discovery_control

from genesieve import expression
from genesieve.expression import Design, KernelCCA
from genesieve.expression.kcca.labellings import permuted
from genesieve.expression.simulate import Simulated, simulate_experiment, simulate_paper
from genesieve.expression.study.evaluate import list_metrics
from tests.benchmarks.harness import Measurement, publish
from tests.expression.studies import as_dataset, colon, views

FDR = 0.05
LIMIT = 0.07

METHOD = """
Each row is {data_sets} data sets, normalised and analysed with the defaults, at q = 0.05.
Simulated data sets have 1,000 genes of unequal variances, except in the paper's model. The colon
rows split the 40 tumours at random, so that real correlations between genes remain and nothing
differs; the last of them then moves 5% of the genes by one log2 unit. With no changed genes the
rate is the share of data sets with any discovery. The ± is one standard error. The second table
is the simpler calibration that was rejected: kernel CCA fitted anew to each of 40 permutations of
unsorted values, on a tenth as many data sets.
"""


COLON = colon()
TUMOURS = np.log2(views(COLON.values, COLON.samples.design)[1])


def split_tumours(generator, *, samples, changed=0.0):
    values = TUMOURS[:, generator.permutation(40)[: sum(samples)]]
    truth = generator.random(len(values)) < changed
    values[truth, samples[0] :] += generator.choice([-1, 1], (truth.sum(), 1))
    return Simulated(values, Design.of(np.arange(sum(samples)) >= samples[0]), truth)


simulated = partial(partial, simulate_experiment, genes=1000)
SCENARIOS = {
    "12 + 12, none changed": simulated(changed=0),
    "12 + 12, 5% changed": simulated(),
    "12 + 12, 20% changed, all up": simulated(changed=0.2, up=1),
    "4 + 4, none changed": simulated(samples=(4, 4), changed=0),
    "4 + 4, 5% changed": simulated(samples=(4, 4)),
    "60 + 60, 10% changed": simulated(samples=(60, 60), changed=0.1),
    "8 + 30, none changed": simulated(samples=(8, 30), changed=0),
    "8 + 30, 5% changed": simulated(samples=(8, 30)),
    "8 pairs, none changed": simulated(samples=(8, 8), paired=True, changed=0),
    "8 pairs, 5% changed": simulated(samples=(8, 8), paired=True),
    "Counts, 8 + 8, none changed": simulated(samples=(8, 8), counts=True, changed=0),
    "Counts, 8 + 8, 5% changed": simulated(samples=(8, 8), counts=True),
    "12 + 12 twice as noisy, none changed": simulated(spread_ratio=2, changed=0),
    "30 + 10 twice as noisy, none changed": simulated(samples=(30, 10), spread_ratio=2, changed=0),
    "30 + 10 twice as noisy, 5% changed": simulated(samples=(30, 10), spread_ratio=2),
    "Paper's model M, t noise, 15 + 15, 6% changed": partial(
        simulate_paper, reading="M", noise="t", samples=15, changed=0.06
    ),
    "Real colon tumours, 20 + 20": partial(split_tumours, samples=(20, 20)),
    "Real colon tumours, 6 + 6": partial(split_tumours, samples=(6, 6)),
    "Real colon tumours, 10 + 30": partial(split_tumours, samples=(10, 30)),
    "Real colon tumours, 20 + 20, 5% moved": partial(split_tumours, samples=(20, 20), changed=0.05),
}
REFITTED = ["12 + 12, none changed", "12 + 12, 5% changed", "60 + 60, 10% changed"]


def discordance(data, design, seed):
    return expression.calibrate_discordance(data.values, design, seed=seed, n_jobs=1).q_value


def limma(data, design, seed):
    fit = expression.fit_groups(data.values, design)
    return expression.moderated_t(fit, trend=data.scale == "counts").q


def refitted(data, design, seed):
    model, gaps = KernelCCA(max_rank=60, tolerance=np.inf, n_jobs=1), []
    for second in permuted(design, 40, seed=seed):
        model.fit(data.values[:, ~second], data.values[:, second])
        gaps.append(np.abs(model.x_scores_ - model.y_scores_))
    scores = gaps / np.sqrt(np.mean(np.square(gaps), axis=0))
    return false_discovery_control(
        1 - np.searchsorted(np.sort(scores, None), scores[0]) / scores.size
    )


def one_data_set(scenario, methods, seed):
    truth = SCENARIOS[scenario](np.random.default_rng([list(SCENARIOS).index(scenario), seed]))
    scale = "counts" if scenario.startswith("Counts") else "log2"
    data = expression.prepare_dataset(as_dataset(truth.values, truth.design), scale=scale)
    changed = truth.changed[data.genes["row"] - 1]
    rates = [list_metrics(method(data, truth.design, seed) <= FDR, changed) for method in methods]
    return [[rate["listed_fdr"], rate["listed_tpr"]] for rate in rates]


def measure(scenario, methods, data_sets, jobs):
    """Return each method's mean false discovery rate, and a description with its power."""
    runs = Parallel(jobs)(
        delayed(one_data_set)(scenario, methods, seed) for seed in range(data_sets)
    )
    for fdr, power in np.transpose(runs, (1, 2, 0)):
        text = f"{fdr.mean():.3f} ± {fdr.std(ddof=1) / np.sqrt(data_sets):.3f}"
        yield fdr.mean(), text if np.isnan(power).all() else f"{text}, power {power.mean():.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=250)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    measurements = []
    for name in SCENARIOS:
        (rate, ours), (_, peer) = measure(
            name, [discordance, limma], options.data_sets, options.jobs
        )
        measurements.append(
            Measurement(name, ours, f"limma: {peer}", None, f"≤ {LIMIT}", rate <= LIMIT)
        )
    rejected = [
        {"What": name, "False discovery rate": text}
        for name in REFITTED
        for _, text in measure(name, [refitted], options.data_sets // 10, options.jobs)
    ]
    publish(
        "expression_errors",
        "Expression: false discovery rate of `discordant`",
        measurements,
        method=METHOD.format(data_sets=options.data_sets),
        tables={"If the model were refitted to each permutation": pd.DataFrame(rejected)},
    )


if __name__ == "__main__":
    main()
