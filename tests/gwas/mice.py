"""The heterogeneous-stock mice of the reference data, and traits simulated on them."""

import numpy as np
import pandas as pd

from genesieve.gwas import read_genotypes
from genesieve.gwas.genotypes.quality import minor_allele_frequencies
from tests.runs import REFERENCE_DATA

BED = REFERENCE_DATA / "mirror" / "mouse" / "mouse_hs1940.bed"
STUDY = REFERENCE_DATA / "studies" / "gwas"
FAM_COLUMNS = {"CD8": 5, "MCH": 10}


def oracle(name):
    return pd.read_csv(STUDY / "oracles" / f"{name}.tsv.gz", sep="\t")


def read_fam():
    return pd.read_csv(BED.with_suffix(".fam"), sep=r"\s+", header=None)


def with_trait(name):
    """The mice that have a trait, at the SNPs whose minor allele reaches 1%, and the trait."""
    if name in FAM_COLUMNS:
        y = read_fam()[FAM_COLUMNS[name]].to_numpy()
    else:
        table = pd.read_csv(STUDY / "data" / "mouse_traits.tsv.gz", sep="\t", index_col="IID")
        y = table[name].reindex(read_fam()[1]).to_numpy(float)
    genotypes = read_genotypes(BED)[~np.isnan(y)]
    return genotypes[:, minor_allele_frequencies(genotypes.counts) >= 0.01], y[~np.isnan(y)]


def distinct_snps():
    """All mice, at the 8,658 SNPs on which the reference traits were simulated."""
    genotypes = read_genotypes(BED)
    return genotypes[:, genotypes.snps["snp"].isin(oracle("simulated_snps")["snp"]).to_numpy()]


def chi_squares(tests):
    return (tests["beta"] / tests["se"]).to_numpy() ** 2


def sibships():
    return read_fam().groupby([2, 3]).ngroup().to_numpy()


def standardised(values):
    return (values - values.mean()) / values.std()


def polygenic(genotypes, rng, snps=slice(None)):
    """Values of variance 1, from normal effects of all the SNPs in `snps`."""
    view = genotypes[:, snps]
    return standardised(view.dot(rng.normal(size=view.n_snps) / np.sqrt(view.squares)))


def on_odd_chromosomes(genotypes):
    return genotypes.snps["chrom"].astype(int).to_numpy() % 2 == 1


def simulate_design(genotypes, design, rng):
    """A trait of the designs `both`, `sparse`, `odd` or `litter`, and its causal SNPs."""
    causal, parts = np.empty(0, int), []
    if design in ("both", "sparse"):
        common = np.flatnonzero(minor_allele_frequencies(genotypes.counts) >= 0.05)
        causal = rng.choice(common, 10, replace=False)
        columns = genotypes.columns(causal).T * rng.choice([-1, 1], (10, 1))
        parts += zip(np.linspace(0.01, 0.04, 10), map(standardised, columns), strict=True)
    if design == "both":
        parts.append((0.3, polygenic(genotypes, rng)))
    if design == "odd":
        parts.append((0.5, polygenic(genotypes, rng, on_odd_chromosomes(genotypes))))
    if design == "litter":
        parts.append((0.25, standardised(rng.normal(size=genotypes.n_samples)[sibships()])))
    parts.append((1 - sum(share for share, _ in parts), rng.normal(size=genotypes.n_samples)))
    return sum(share**0.5 * values for share, values in parts), causal
