"""How well the mixed model predicts real traits of mice and wheat."""

import numpy as np
import pandas as pd

from genesieve.gwas import IHTCV, MixedIHT, read_genotypes
from tests.benchmarks.harness import Measurement, publish
from tests.gwas import mice, pedigree

TARGETS = {"CD8": 0.53, "MCH": 0.38}
FOLDS, SMALL, DRAWS, SEED = 5, 160, 10, 20270104
METHOD = f"""
Squared correlation of predictions with held-out traits, as the mean over {FOLDS} folds. CD8 and MCH
are GEMMA's example mice, on the folds of the reference data, which also hold the predictions of
GEMMA 0.98.5's BSLMM. The wheat is CIMMYT's 599 lines, with yield in four environments and no map.
The small studies train on {SMALL} mice and predict the others, {DRAWS} times. GBLUP is computed
here from dense matrices, and `IHTCV` is the plain model without components.

The shrinkage of the selected SNPs was chosen among five rules on CD8, MCH and the wheat. HDL, ALP
and weight, which are centred within each sex, played no part in that.
"""


def gblup(genotypes, y, held):
    columns = np.nan_to_num(genotypes.dosages() - genotypes[~held].means)
    spreads = columns[~held].std(axis=0)
    columns = columns[:, spreads > 0] / spreads[spreads > 0]
    kinship = columns @ columns[~held].T / columns.shape[1]
    ones = np.ones((np.sum(~held), 1))
    share = pedigree.reml_heritability(y[~held], ones, kinship[~held])
    precision = pedigree.projector(pedigree.covariance_at(share, kinship[~held]), ones)
    return kinship[held] @ (precision @ y[~held])


def r2(predicted, y):
    return np.corrcoef(predicted, y)[0, 1] ** 2 if np.ptp(predicted) else 0.0


def compare(what, genotypes, y, splits, bslmm=None, target=None):
    def predict(estimator, held):
        return estimator.fit(genotypes[~held], y[~held]).predict(genotypes[held])

    methods = {
        "ours": lambda held: predict(MixedIHT(), held),
        "GBLUP": lambda held: gblup(genotypes, y, held),
        "IHTCV": lambda held: predict(IHTCV(), held),
    } | ({} if bslmm is None else {"BSLMM": bslmm.__getitem__})
    means = {
        name: np.mean([r2(method(held), y[held]) for held in splits])
        for name, method in methods.items()
    }
    ours, least = means.pop("ours"), target or means["GBLUP"] - 0.01
    peers = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
    goal = f"at least {target}" if target else "GBLUP's less 0.01"
    return Measurement(what, f"{ours:.3f}", peers, None, goal, ours >= least)


def main():
    rng, rows = np.random.default_rng(SEED), []

    def random_folds(n):
        return rng.permutation(n) % FOLDS == np.c_[range(FOLDS)]

    for name, target in TARGETS.items():
        genotypes, y = mice.with_trait(name)
        given = mice.oracle(f"prediction_{name}").set_index("iid").loc[genotypes.samples["iid"]]
        splits = given["fold"].to_numpy() == np.c_[given["fold"].unique()]
        rows.append(
            compare(f"Mice, {name}", genotypes, y, splits, given["bslmm"].to_numpy(), target)
        )
        splits = [rng.permutation(len(y)) >= SMALL for _ in range(DRAWS)]
        rows.append(compare(f"{SMALL} mice, {name}", genotypes, y, splits))
    for name in ("HDL", "ALP", "weight"):
        genotypes, y = mice.with_trait(name)
        y = y - pd.Series(y).groupby(genotypes.samples["sex"]).transform("mean").to_numpy()
        rows.append(compare(f"Mice, {name}", genotypes, y, random_folds(len(y))))
    wheat = read_genotypes(mice.STUDY / "data" / "wheat.bed")
    yields = pd.read_csv(mice.STUDY / "data" / "wheat_yield.tsv", sep="\t")
    for name in yields.columns[2:]:
        rows.append(compare(f"Wheat, {name}", wheat, yields[name].to_numpy(), random_folds(599)))
    publish("gwas_prediction", "GWAS: held-out r² of real traits", rows, method=METHOD)


if __name__ == "__main__":
    main()
