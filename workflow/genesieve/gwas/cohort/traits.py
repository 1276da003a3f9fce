"""One trait's share of a cohort: its samples, the SNPs that pass in them, and its covariates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import Cohort
from genesieve.gwas.cohort.transforms import Scale, transform_trait
from genesieve.gwas.genotypes.chromosomes import MT, X, Y, inheritance
from genesieve.gwas.genotypes.formats.records import UNKNOWN_SEX
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.quality import allele_frequencies, filter_snps
from genesieve.gwas.glm.basis import check_unexplained, orthonormal_basis
from genesieve.gwas.glm.families import Family
from genesieve.gwas.settings import Filters, Trait

SNP_COLUMNS = ["snp", "chrom", "pos", "effect_allele", "other_allele"]
# The user's own covariates may be called PC1 or sex too.
COMPONENT_PREFIX, SEX_COVARIATE = "genotype ", "genotype sex"


@dataclass(frozen=True)
class TraitData:
    """Rows follow `samples`, which index the cohort.

    `snps` describes the columns of `genotypes` in terms of the minor allele, so that results do
    not depend on a file's allele order. `flipped` marks where `genotypes` counts the other one,
    `row` is the SNP's number in the genotype files (from 1), and `kind` its inheritance.
    `traits` are on their `scales`, and `covariates` end with the principal components.
    """

    genotypes: Genotypes
    snps: pd.DataFrame
    samples: NDArray[np.intp]
    sex: NDArray[np.int8]
    traits: pd.DataFrame
    family: Family
    scales: dict[str, Scale]
    covariates: pd.DataFrame
    summary: dict[str, Any]

    @property
    def per_allele(self) -> NDArray[np.float64]:
        """Turns an effect per unit of dosage into one per copy of the effect allele."""
        return np.where(self.snps["flipped"], -1.0, 1.0) / copies_per_dosage(self.snps)

    @property
    def title(self) -> str:
        """What messages call the traits."""
        return " + ".join(self.traits.columns)

    @property
    def component_names(self) -> list[str]:
        """The covariates that are principal components."""
        return [name for name in self.covariates if name.startswith(f"{COMPONENT_PREFIX}PC")]

    def without_components(self) -> "TraitData":
        """Return the same data with the user's covariates alone."""
        return replace(self, covariates=self.covariates.drop(columns=self.component_names))

    def covariates_with_sex(self) -> pd.DataFrame:
        """The covariates, and sex unless they already hold it. Unknown sex takes the mean."""
        sex = pd.Series(self.sex, dtype=float).where(self.sex != UNKNOWN_SEX)
        extended = self.covariates.assign(**{SEX_COVARIATE: sex.fillna(sex.mean()).fillna(0)})
        return extended.loc[:, orthonormal_basis(extended.to_numpy())[1]]


def copies_per_dosage(snps: pd.DataFrame) -> NDArray[np.float64]:
    """On Y and MT a dosage of 2 is one copy. On X a male's copy counts twice, as in PLINK 2."""
    return np.where(snps["kind"].isin([Y, MT]), 0.5, 1.0)


def select_trait(
    genotypes: Genotypes, cohort: Cohort, traits: Sequence[Trait], filters: Filters
) -> TraitData:
    """Return the samples that have all of `traits`, with the SNPs that pass in them."""
    names = [trait.name for trait in traits]
    samples = cohort.samples_with(names)
    sex = cohort.samples["sex"].to_numpy()[samples]
    values = cohort.traits[names].iloc[samples].reset_index(drop=True)
    family = cohort.families[names[0]]
    view = genotypes.subset(samples=samples)
    kinds = inheritance(view.snps["chrom"], autosomes=filters.autosomes).to_numpy()
    controls = values[names[0]].to_numpy() == 0 if family == "bernoulli" else None
    kept, left_out = filter_snps(view, filters, kinds=kinds, sex=sex, controls=controls)
    if not kept.any():
        raise InputError(f"{', '.join(names)}: no SNP passes the filters: {left_out}")
    view = view.subset(snps=kept)
    snps = _minor_allele_first(view).assign(kind=kinds[kept], row=np.flatnonzero(kept) + 1)

    offered = pd.concat([cohort.covariates, cohort.components.add_prefix(COMPONENT_PREFIX)], axis=1)
    offered = offered.iloc[samples].reset_index(drop=True)
    basis, independent = orthonormal_basis(offered.to_numpy())
    scales = {}
    for trait in traits:
        y = values[trait.name].to_numpy()
        check_unexplained(trait.name, y, basis)
        values[trait.name], scales[trait.name] = transform_trait(
            y, trait, family=family, covariates=basis[:, 1:], genotypes=view
        )
    summary = {
        "samples": len(samples),
        **({} if controls is None else {"cases": int((~controls).sum())}),
        "samples_left_out_no_value": int(cohort.samples["used"].sum()) - len(samples),
        **left_out,
        "snps": len(snps),
        **{f"snps_on_{kind}": int((snps["kind"] == kind).sum()) for kind in (X, Y, MT)},
        "snps_unplaced": int((snps["pos"] <= 0).sum()),
        "transform": [scale.transform for scale in scales.values()],
        "covariates_left_out_redundant": list(offered.columns[~independent]),
    }
    model = Family.named(family, traits[0].link)
    covariates = offered.loc[:, independent]
    return TraitData(view, snps, samples, sex, values, model, scales, covariates, summary)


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
