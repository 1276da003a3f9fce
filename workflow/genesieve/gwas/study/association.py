"""The marginal tests of one trait, with each chromosome tested in the samples that carry it."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import MIN_SAMPLES
from genesieve.gwas.cohort.traits import SNP_COLUMNS, TraitData
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, MT, X, Y
from genesieve.gwas.genotypes.formats.records import MALE
from genesieve.gwas.marginal.tests import genomic_inflation, marginal_tests
from genesieve.gwas.settings import Association
from genesieve.gwas.study.fit import family_options
from genesieve.results import write_summary, write_table

logger = logging.getLogger(__name__)

SIGNIFICANCE = 0.05  # shared among the SNPs, after Bonferroni
NOTABLE_INFLATION = 1.3


@dataclass(frozen=True)
class Tests:
    """One row per SNP, and a summary."""

    table: pd.DataFrame
    summary: dict[str, Any]

    def save(self, table: str, summary: str) -> None:
        """Write both to these files."""
        write_table(self.table, table, digits=6)
        write_summary(self.summary, summary)


def associate(data: TraitData, settings: Association) -> Tests:
    """Test each SNP alone. As in PLINK 2, X is also adjusted for sex, and Y is tested in males."""
    options = family_options(data, settings.r)
    y, everyone = data.traits.iloc[:, 0].to_numpy(), np.ones(len(data.samples), bool)
    designs = [
        ((AUTOSOME, MT), everyone, data.covariates),
        ((X,), everyone, data.covariates_with_sex()),
        ((Y,), data.sex == MALE, data.covariates),
    ]
    parts = []
    for kinds, samples, covariates in designs:
        snps = np.flatnonzero(data.snps["kind"].isin(kinds))
        enough = samples.sum() >= max(MIN_SAMPLES, covariates.shape[1] + 3)
        if len(snps) and (enough or samples.all()) and np.ptp(y[samples]):
            view = data.genotypes.subset(samples=samples, snps=snps)
            tests = marginal_tests(view, y[samples], covariates[samples], **options)
            parts.append(tests.set_index(snps))
    if not parts:
        raise InputError(f"{data.traits.columns[0]}: too few males to test SNPs on Y")
    tests = pd.concat(parts).reindex(data.snps.index).rename(columns={"beta": "beta_per_allele"})
    tests["beta_per_allele"] *= data.per_allele
    tests["se"] *= abs(data.per_allele)
    table = data.snps[[*SNP_COLUMNS, "frequency"]].join(tests).assign(row=data.snps["row"])

    threshold = SIGNIFICANCE / len(table)
    inflation = genomic_inflation(table["p"][data.snps["kind"] == AUTOSOME])
    controlled = special.chdtrc(1, np.fmax(inflation, 1) * special.chdtri(1, threshold))
    if inflation > NOTABLE_INFLATION:
        logger.warning(
            "%s: genomic inflation is %.2f. Unless the trait is very polygenic, ancestry or "
            "relatedness remains after the covariates.",
            data.traits.columns[0],
            inflation,
        )
    summary = {
        "genomic_inflation": inflation,
        "bonferroni_threshold": threshold,
        "threshold_after_genomic_control": controlled,
        "snps_significant_alone": int((table["p"] < threshold).sum()),
        "snps_significant_after_genomic_control": int((table["p"] < controlled).sum()),
        "snps_not_testable_alone": int(table["p"].isna().sum()),
    }
    return Tests(table, data.summary | summary)
