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
