"""MendelIHT's reference runs, each with the estimator and the data that repeat it."""

import json

import numpy as np
import pandas as pd

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht.estimators import IHT
from genesieve.gwas.iht.multivariate import MultivariateIHT

NEGATIVE_BINOMIAL = {"family": "negative_binomial"}
# Runs on a column of the simulated traits: the column, and options other than k = 10.
TRAIT_RUNS = {
    "normal": ("normal", {}),
    "logit": ("logit", {"family": "bernoulli"}),
    "probit": ("probit", {"family": "bernoulli", "link": "probit"}),
    "cauchit": ("cauchit", {"family": "bernoulli", "link": "cauchit"}),
    "poisson": ("poisson", {"family": "poisson"}),
    "poisson_sqrt": ("poisson_sqrt", {"family": "poisson", "link": "sqrt"}),
    "negbin_r1": ("negbin", {**NEGATIVE_BINOMIAL, "r": 1}),
    "negbin_Newton": ("negbin", NEGATIVE_BINOMIAL),
    "negbin_MM": ("negbin", {**NEGATIVE_BINOMIAL, "r_method": "mm"}),
    "gamma_log": ("gamma", {"family": "gamma"}),
    "invgauss_log": ("invgauss", {"family": "inverse_gaussian"}),
    "group_none": ("negbin_group", {**NEGATIVE_BINOMIAL, "r": 1, "k": 15}),
}


def map_bed(prefix):
    n = len(prefix.with_suffix(".fam").read_text().splitlines())
    packed = np.memmap(prefix.with_suffix(".bed"), np.uint8, "r", offset=3)
    return Genotypes(packed.reshape(-1, -(-n // 4)), n)


def fam_column(prefix, column):
    return pd.read_csv(prefix.with_suffix(".fam"), sep=r"\s+", header=None)[column - 1].to_numpy()


class References:
    def __init__(self, shared):
        self.examples, oracles = shared / "data/gwas/mendeliht", shared / "data/gwas/oracles"
        self.mice = shared / "mirror/mouse/mouse_hs1940"
        lines = (oracles / "mendeliht_runs.jsonl").read_text().splitlines()
        self.runs = {run["name"]: run for run in map(json.loads, lines)}
        self.traits = pd.read_csv(oracles / "inputs/traits_on_normal_bed.csv")
        truth = pd.read_csv(oracles / "inputs/traits_truth.csv")
        self.causal = {name: rows.snp.to_numpy() - 1 for name, rows in truth.groupby("set")}
        self.genotypes = map_bed(self.examples / "normal")
        self.y = fam_column(self.examples / "normal", 6)
        sex = np.loadtxt(self.examples / "covariates.txt", delimiter=",")[:, 1:]
        self.sex = (sex - sex.mean()) / sex.std(ddof=1)

    def fits(self):
        """Yield each valid run's name, its log-likelihood and our fitted estimator."""
        for name, estimator, *data in self._jobs():
            loglik = self.runs[name]["logl"]
            if isinstance(estimator, MultivariateIHT):
                loglik -= data[1].size * np.log(2 * np.pi) / 2  # MendelIHT omits this constant
            yield name, loglik, estimator.fit(*data)

    def multivariate(self):
        y = np.loadtxt(self.examples / "multivariate.phen", delimiter=",")
        return map_bed(self.examples / "multivariate"), y

    def mouse_trait(self, column):
        y = fam_column(self.mice, column)
        return map_bed(self.mice).subset(samples=~np.isnan(y)), y[~np.isnan(y)]

    def _jobs(self):
        genotypes, normal = self.genotypes, self.traits.normal
        for name, k in {"docs_k7": 7, "init_beta_k7": 7, "nodebias_k9": 9, "k0": 0}.items():
            yield name, IHT(k), genotypes, self.y, self.sex
        other_trait = np.loadtxt(self.examples / "phenotypes.txt")
        yield "phenotypes_k8", IHT(8), genotypes, other_trait, self.sex
        yield "zkeep_k8", IHT(8, competing=[True]), genotypes, self.y, self.sex
        for name, (trait, options) in TRAIT_RUNS.items():
            yield name, IHT(**options), genotypes, self.traits[trait]
        yield "normal_times_1000", IHT(), genotypes, 1000 * normal
        yield "normal_times_1e-4", IHT(), genotypes, 1e-4 * normal
        yield "normal_plus_170", IHT(), genotypes, 170 + normal

        snps = np.arange(genotypes.n_snps)
        favoured = (snps % 10 == 9) | np.isin(snps, self.causal["main"])
        yield "weights", IHT(weights=1 + favoured), genotypes, normal
        perfect = np.maximum(np.bincount(self.causal["group"] // 20, minlength=500), 1)
        for name, k in {"group_vector": perfect, "group_scalar": 3}.items():
            grouped = IHT(k, groups=snps // 20, max_groups=5, r=1, **NEGATIVE_BINOMIAL)
            yield name, grouped, genotypes, self.traits.negbin_group

        dosages = genotypes.dosages()
        dosages[(np.arange(1, len(dosages) + 1)[:, None] + 3 * (snps + 1)) % 10 == 0] = np.nan
        yield "missing_dense", IHT(7), Genotypes.from_dosages(dosages), self.y, self.sex
        yield "multivariate_k10", MultivariateIHT(10), *self.multivariate()
        yield "mouse_CD8", IHT(), *self.mouse_trait(6)
        yield "mouse_MCH", IHT(), *self.mouse_trait(11)
