"""The marginal tests of one trait, with each chromosome tested in the samples that carry it."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from genesieve.errors import InputError
from genesieve.gwas.cohort.cohort import MIN_SAMPLES
from genesieve.gwas.cohort.traits import SNP_COLUMNS, TraitData
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, MT, X, Y
from genesieve.gwas.genotypes.formats.records import MALE
from genesieve.gwas.marginal.tests import genomic_inflation, marginal_tests
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.mixed.tests import mixed_tests
from genesieve.gwas.settings import Association
from genesieve.gwas.study.fit import family_options
from genesieve.results import write_summary, write_table

logger = logging.getLogger(__name__)

SIGNIFICANCE = 0.05  # shared among the SNPs, after Bonferroni
NOTABLE_INFLATION, MIN_SNPS = 1.3, 2000  # with fewer, it is too often chance


@dataclass(frozen=True)
class Tests:
    """One row per SNP, and a summary."""

    table: pd.DataFrame
    summary: dict[str, Any]

    def save(self, table: str, summary: str) -> None:
        """Write both to these files."""
        write_table(self.table, table, digits=6)
        write_summary(self.summary, summary)


def associate(data: TraitData, settings: Association, kinship: Kinship | None = None) -> Tests:
    """Return the test of each SNP alone: under the mixed model, if there is a `kinship`."""
    tests, loco = _test_by_inheritance(data, settings, kinship)
    tests = tests.reindex(data.snps.index).rename(columns={"beta": "beta_per_allele"})
    tests["beta_per_allele"] *= data.per_allele
    tests["se"] *= abs(data.per_allele)
    table = data.snps[[*SNP_COLUMNS, "frequency"]].join(tests).assign(row=data.snps["row"])

    threshold = SIGNIFICANCE / len(table)
    inflation = genomic_inflation(table["p"][data.snps["kind"] == AUTOSOME])
    controlled = special.chdtrc(1, np.fmax(inflation, 1) * special.chdtri(1, threshold))
    if inflation > NOTABLE_INFLATION and settings.kinship == "none" and len(table) > MIN_SNPS:
        logger.warning(
            "%s: genomic inflation is %.2f. Unless the trait is very polygenic, ancestry or "
            "relatedness remains after the covariates. Set kinship: auto.",
            data.title,
            inflation,
        )
    summary = {
        **({"loco": loco} if kinship else {}),
        "genomic_inflation": inflation,
        "bonferroni_threshold": threshold,
        "threshold_after_genomic_control": controlled,
        "snps_significant_alone": int((table["p"] < threshold).sum()),
        "snps_significant_after_genomic_control": int((table["p"] < controlled).sum()),
        "snps_not_testable_alone": int(table["p"].isna().sum()),
    }
    return Tests(table, data.summary | summary)


def _test_by_inheritance(
    data: TraitData, settings: Association, kinship: Kinship | None
) -> tuple[pd.DataFrame, bool | Literal["auto"]]:
    """As in PLINK 2, X is also adjusted for sex, and Y is tested in males. Also returns `loco`."""
    y, everyone = data.traits.iloc[:, 0].to_numpy(), np.ones(len(data.samples), bool)
    options, loco, parts = family_options(data, settings.r), settings.loco, []
    for kinds, samples, covariates in (
        ((AUTOSOME, MT), everyone, data.covariates),
        ((X,), everyone, data.covariates_with_sex()),
        ((Y,), data.sex == MALE, data.covariates),
    ):
        snps = np.flatnonzero(data.snps["kind"].isin(kinds))
        enough = samples.all() or samples.sum() >= max(MIN_SAMPLES, covariates.shape[1] + 3)
        if not (len(snps) and enough and np.ptp(y[samples])):
            continue
        view, trait = data.genotypes.subset(samples=samples), (y[samples], covariates[samples])
        if kinship:
            theirs = kinship if samples.all() else kinship.subset(samples)
            tests = mixed_tests(view, *trait, snps=snps, loco=loco, kinship=theirs, **options)
            loco = tests.attrs.pop("loco")
        else:
            tests = marginal_tests(view.subset(snps=snps), *trait, **options)
        parts.append(tests.set_index(snps))
    if not parts:
        raise InputError(f"{data.title}: too few males to test SNPs on Y")
    return pd.concat(parts), loco
