"""Small simulated cohorts on disk, and plink2 to check against."""

import os
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed

from genesieve.gwas import plan, read_genotypes
from genesieve.gwas.cohort.cohort import read_cohort
from genesieve.gwas.cohort.describe import describe_cohort
from genesieve.gwas.cohort.sample_tables import SampleTables
from genesieve.gwas.cohort.traits import select_trait
from genesieve.gwas.genotypes.formats.plink import create_bed, write_bim_and_fam
from genesieve.gwas.settings import Files, Reading, Study
from genesieve.gwas.study.analysis import analyse_trait, relate, select_snps
from genesieve.gwas.study.checks import check_files


def plink2(folder, *arguments, threads=1):
    """Run plink2 in `folder`, splitting text at spaces. Skips without it, except in CI."""
    if not shutil.which("plink2"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("plink2 is not installed")
    command = ["plink2", "--threads", str(threads), "--memory", "4000"]
    for argument in arguments:
        command += argument.split() if isinstance(argument, str) else [str(argument)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def read_report(path):
    report = pd.read_csv(path, sep="\t", dtype={"IID": str, "#IID": str})
    return report.rename(columns=lambda name: name.lstrip("#"))


def random_dosages(n, p, *, seed, missing=0.0, low=0.05, high=0.95):
    random = np.random.default_rng(seed)
    dosages = random.binomial(2, random.uniform(low, high, p), (n, p)).astype(float)
    dosages[random.random((n, p)) < missing] = np.nan
    return dosages


def two_populations(n, p, *, seed, fst=0.05):
    """Dosages under the Balding-Nichols model, and each sample's population."""
    random = np.random.default_rng(seed)
    ancestral = random.uniform(0.2, 0.8, p)
    scale = (1 - fst) / fst
    frequencies = random.beta(ancestral * scale, (1 - ancestral) * scale, (2, p))
    population = np.arange(n) % 2
    return random.binomial(2, frequencies[population]).astype(float), population


def write_bed(path, dosages, **columns):
    """Write with bed-reader, independently of our code; dosages count .bim column 6."""
    n, p = dosages.shape
    properties = {
        "fid": [f"f{i}" for i in range(n)],
        "iid": [f"s{i}" for i in range(n)],
        "sex": np.arange(n) // 2 % 2 + 1,
        "chromosome": ["1"] * p,
        "sid": [f"rs{j}" for j in range(p)],
        "bp_position": 1000 * np.arange(1, p + 1),
        "allele_1": ["A"] * p,
        "allele_2": ["G"] * p,
    }
    to_bed(path, np.ascontiguousarray(dosages), properties | columns, count_A1=False, num_threads=1)
    return path


def write_traits(path, **columns):
    """A phenotype table for the samples of `write_bed`, in reverse order."""
    table = pd.DataFrame(columns)
    table.insert(0, "IID", [f"s{i}" for i in range(len(table))])
    table.insert(0, "FID", [f"f{i}" for i in range(len(table))])
    table[::-1].to_csv(path, sep="\t", index=False, na_rep="NA")
    return path


def analyse(**given):
    """Run the first fit of a study through the library, as the rules do."""
    study = Study.checked(given)
    plan.check(study)
    check_files(study)
    genotypes = read_genotypes(study.genotypes)
    cohort, relatives = describe_cohort(genotypes, read_cohort(study), study)
    data = select_trait(genotypes, cohort, next(iter(plan.models(study).values())), study)
    if study.multivariate:
        data, kinship = relate(data, study)
        selection, tests = select_snps(data, cohort, study, kinship, seed=0), None
    else:
        selection, tests = analyse_trait(data, cohort, study, study, seed=0)
    return SimpleNamespace(
        cohort=cohort, relatives=relatives, data=data, tests=tests, **vars(selection)
    )


def open_tables(genotypes, phenotypes=None):
    return SampleTables(Files(genotypes=genotypes, phenotypes=phenotypes), Reading())


def write_plink(bed, packed, *, variants, samples):
    rows = create_bed(bed, n_variants=len(variants), n_samples=len(samples))
    rows[:] = packed
    rows.flush()
    write_bim_and_fam(bed, variants=variants, samples=samples)
