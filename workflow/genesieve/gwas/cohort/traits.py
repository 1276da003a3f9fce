"""One trait's share of a cohort: its samples, the SNPs that pass in them, and its covariates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.genotypes.chromosomes import MT, X, Y, inheritance
from genesieve.gwas.genotypes.formats.records import UNKNOWN_SEX
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.quality import allele_frequencies, filter_snps
from genesieve.gwas.glm.basis import check_unexplained, orthonormal_basis

SNP_COLUMNS = ["snp", "chrom", "pos", "effect_allele", "other_allele"]
# The user's own covariates may be called PC1 or sex too.
COMPONENT_PREFIX, SEX_COVARIATE = "genotype ", "genotype sex"


@dataclass(frozen=True)
class TraitData:
    """Rows follow `samples`, which index the cohort.

    `snps` describes the columns of `genotypes` in terms of the minor allele, so that results do
    not depend on a file's allele order. `flipped` marks where `genotypes` counts the other one,
    `row` is the SNP's number in the genotype files (from 1), and `kind` its inheritance.
    """

    genotypes: Genotypes
    snps: pd.DataFrame
    samples: NDArray[np.intp]
    sex: NDArray[np.int8]
    traits: pd.DataFrame
    covariates: pd.DataFrame
    summary: dict[str, Any]

    @property
    def per_allele(self) -> NDArray[np.float64]:
        """Turns an effect per unit of dosage into one per copy of the effect allele."""
        return np.where(self.snps["flipped"], -1.0, 1.0) / copies_per_dosage(self.snps)

    def covariates_with_sex(self) -> pd.DataFrame:
        """The covariates, and sex unless they already hold it. Unknown sex takes the mean."""
        sex = pd.Series(self.sex, dtype=float).where(self.sex != UNKNOWN_SEX)
        extended = self.covariates.assign(**{SEX_COVARIATE: sex.fillna(sex.mean()).fillna(0)})
        return extended.loc[:, orthonormal_basis(extended.to_numpy())[1]]


def copies_per_dosage(snps: pd.DataFrame) -> NDArray[np.float64]:
    """On Y and MT a dosage of 2 is one copy. On X a male's copy counts twice, as in PLINK 2."""
    return np.where(snps["kind"].isin([Y, MT]), 0.5, 1.0)


def select_trait(
    genotypes: Genotypes,
    cohort: Cohort,
    traits: Sequence[str],
    *,
    min_maf: float = 0.01,
    max_snp_missing: float = 0.1,
    autosomes: int | None = None,
) -> TraitData:
    """Filter the SNPs in the samples that have all of `traits`."""
    samples = cohort.samples_with(traits)
    sex = cohort.samples["sex"].to_numpy()[samples]
    view = genotypes.subset(samples=samples)
    kinds = inheritance(view.snps["chrom"], autosomes=autosomes).to_numpy()
    kept, left_out = filter_snps(
        view, kinds=kinds, sex=sex, min_maf=min_maf, max_missing=max_snp_missing
    )
    if not kept.any():
        raise InputError(f"{', '.join(traits)}: no SNP passes the filters: {left_out}")
    view = view.subset(snps=kept)
    snps = _minor_allele_first(view).assign(kind=kinds[kept], row=np.flatnonzero(kept) + 1)

    values = cohort.traits[list(traits)].iloc[samples].reset_index(drop=True)
    offered = pd.concat([cohort.covariates, cohort.components.add_prefix(COMPONENT_PREFIX)], axis=1)
    offered = offered.iloc[samples].reset_index(drop=True)
    basis, independent = orthonormal_basis(offered.to_numpy())
    for name in traits:
        check_unexplained(name, values[name].to_numpy(), basis)
    summary = {
        "samples": len(samples),
        "samples_left_out_no_value": int(cohort.samples["used"].sum()) - len(samples),
        **left_out,
        "snps": len(snps),
        **{f"snps_on_{kind}": int((snps["kind"] == kind).sum()) for kind in (X, Y, MT)},
        "snps_unplaced": int((snps["pos"] <= 0).sum()),
        "covariates": int(independent.sum()),
        "covariates_left_out_redundant": list(offered.columns[~independent]),
    }
    for name in traits:
        if cohort.families[name] == "bernoulli":
            summary["cases"] = int(values[name].sum())
    return TraitData(view, snps, samples, sex, values, offered.loc[:, independent], summary)


def _minor_allele_first(genotypes: Genotypes) -> pd.DataFrame:
    snps = genotypes.snps
    counted, other = snps["effect_allele"], snps["other_allele"]
    excess = genotypes.counts[:, 2] - genotypes.counts[:, 0]
    # At a multiallelic site the other side is a mixture, which no one allele names.
    flipped = ((excess > 0) | ((excess == 0) & (counted > other))) & ~snps["multiallelic"]
    frequency = allele_frequencies(genotypes.counts)
    return snps[SNP_COLUMNS].assign(
        effect_allele=counted.mask(flipped, other),
        other_allele=other.mask(flipped, counted),
        frequency=np.where(flipped, 1 - frequency, frequency),
        flipped=flipped,
    )
