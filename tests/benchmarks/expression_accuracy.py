"""Agreement of the expression methods with R, with finite differences and with exact solutions."""

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from genesieve import expression
from genesieve.expression import Design, KernelCCA
from genesieve.expression.study.sample_checks import check_samples
from tests.benchmarks.harness import Measurement, publish
from tests.expression import oracles
from tests.expression.dense import DenseCCA
from tests.expression.studies import colon, oracle_input, views
from tests.runs import REFERENCE_DATA

DATA = REFERENCE_DATA / "data" / "expression"

METHOD = """
Finite differences move a mass of 1e-6 onto and off each of 200 simulated genes (5 + 4 samples) and
solve kernel CCA again from whole Gram matrices. The R outputs cover that data set, colon (raw and
log2) and Golden Spike. The exact colon solution uses both 2,000 by 2,000 Gram matrices. The colon
list is that of the default study, and its comparison is unpaired.

The linear models are compared with limma 3.54.1 and edgeR 3.40.2 in every gene's mean, variances,
fold changes, standard errors, t, F and p. Errors are relative for values above 1; the stored values
have nine digits. The ten yeast samples are those that Gierliński et al. (2015) flagged; the
threshold for an outlying sample was chosen on this data set. The swapped pair is simulated.
"""


def at_most(what, error, limit, peer):
    return Measurement(what, f"{error:.1e}", peer, target=f"≤ {limit:.0e}", met=error <= limit)


def finite_differences():
    values, second = oracle_input(DATA, "sim")
    x, y = values[:, ~second], values[:, second]
    model, dense = KernelCCA().fit(x, y), DenseCCA(x, y)
    genes = range(len(x))
    numeric = zip(*(dense.differences(gene, model.x_scores_) for gene in genes), strict=True)
    rho_squared, *functions = map(np.array, numeric)
    gap = np.array(model.variate_influence(genes)) - functions
    relative = np.linalg.norm(gap, axis=2) / np.linalg.norm(functions, axis=2)
    error, peer = np.abs(model.influence_ - rho_squared).max(), "finite differences"
    yield at_most("Influence on the correlation, largest error", error, 1e-6, peer)
    yield at_most("Influence on the variates, largest relative error", relative.max(), 1e-6, peer)


def errors_against_r(name):
    values, second = oracle_input(DATA, name)
    fit = expression.fit_groups(values, Design.of(second))
    tests, pcout = (pd.read_csv(DATA / f"oracles/{name}_{kind}.csv") for kind in ("tests", "pcout"))
    pairs = {
        ("t", "R's t.test"): (expression.student_t(fit).t, tests["student_t"]),
        ("SAM's d", "samr 3.0"): (expression.sam_d(fit), tests["sam_d"]),
        ("Moderated t", "limma 3.54.1"): (expression.moderated_t(fit).t, tests["limma_t"]),
        ("PCOut's weight", "mvoutlier 2.1.1"): (expression.pcout(values).weight, pcout["wfinal"]),
    }
    return {key: np.abs(ours - theirs).max() for key, (ours, theirs) in pairs.items()}


def comparators():
    errors = [errors_against_r(name) for name in ("sim", "colon_raw", "colon_log2", "spike")]
    for what, peer in errors[0]:
        yield at_most(f"{what}, largest error", max(e[what, peer] for e in errors), 1e-8, peer)


def linear_models():
    for oracle in oracles.MODELS:
        what = f"{oracle.removeprefix('case_').replace('_', ' ')}, largest error"
        yield at_most(
            what, max(oracles.errors(oracle).values()), oracles.tolerance(oracle), "limma"
        )


def odd_samples():
    def checks(name):
        dataset = expression.read_dataset(*oracles.files_of(name))
        return check_samples(expression.prepare_dataset(dataset)).join(
            dataset.samples.sheet.drop(columns="group")
        )

    yeast = checks("yeast_counts")
    is_flagged = yeast["flagged_bad"] == "1"
    found, others = (yeast["outlying"][rows].sum() for rows in (is_flagged, ~is_flagged))
    yield Measurement(
        "Flagged yeast samples named as outlying", f"{found} of 10", target="≥ 8", met=found >= 8
    )
    yield Measurement("Other yeast samples named", f"{others} of 86", target="≤ 2", met=others <= 2)
    named = ", ".join(checks("swapped_labels").query("lies_with != ''")["sample"])
    yield Measurement("Samples named as swapped", named, target="s05, s10", met=named == "s05, s10")


def colon_results():
    data = colon()
    x, y = views(np.log2(data.values), data.samples.design)
    ours, exact = KernelCCA().fit(x, y).influence_, DenseCCA(x, y).influence()
    rho = spearmanr(np.abs(ours), np.abs(exact)).statistic
    what, peer = "log2 colon, Spearman of absolute influence", "the exact solution"
    yield Measurement(what, f"{rho:.5f}", peer, target="≥ 0.999", met=rho >= 0.999)
    error = np.linalg.norm(ours - exact) / np.linalg.norm(exact)
    yield at_most("log2 colon, relative error of the influence", error, KernelCCA().tolerance, peer)

    prepared = expression.prepare_dataset(data)
    genes = expression.shave_genes(prepared, data.samples, KernelCCA(), seed=1).genes
    count, bright = genes["discordant"].sum(), genes.nlargest(210, "mean_expression")
    peer = f"limma: {genes['limma_selected'].sum()}"
    yield Measurement("Colon, discordant genes", str(count), peer, target="≥ 50", met=count >= 50)
    share, paper = (bright[name].sum() / genes[name].sum() for name in ("discordant", "shaved"))
    what, peer = "Of those, among the 210 most expressed", f"`shaved`: {paper:.0%}"
    yield Measurement(what, f"{share:.0%}", peer, target="≤ 25%", met=share <= 0.25)


if __name__ == "__main__":
    measurements = [
        *finite_differences(),
        *comparators(),
        *linear_models(),
        *odd_samples(),
        *colon_results(),
    ]
    publish("expression_accuracy", "Expression: accuracy", measurements, method=METHOD)
