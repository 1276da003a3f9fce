"""Tests and selection under the mixed model, on a simulated biobank with relatives."""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import numba
import numpy as np
import pandas as pd

from genesieve.gwas import Genotypes, Kinship, MixedIHT, mixed_tests, simulate_ld_genotypes
from genesieve.gwas.marginal.tests import genomic_inflation
from tests.benchmarks.gwas_biobank import COVARIATES, PeakMemory, mapped
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.gwas.mice import standardised

CAUSAL, POLYGENIC, CHROMOSOMES, BLOCK = 40, 0.3, 22, 20
SAMPLES_PER_SIBSHIP, SILENT_CHROMOSOMES = 20, 2


def with_map(packed, n):
    chromosomes = np.arange(len(packed)) // BLOCK * BLOCK * CHROMOSOMES // len(packed)
    return Genotypes(packed, n, snps=pd.DataFrame({"chrom": chromosomes + 1}))


def simulate_study(genotypes):
    """A normal trait, its covariates and its causal SNPs, which explain 100/n to 400/n each."""
    rng, n = np.random.default_rng(2), genotypes.n_samples
    active = genotypes[:, (genotypes.snps["chrom"] <= CHROMOSOMES - SILENT_CHROMOSOMES).to_numpy()]
    causal, covariates = rng.choice(active.n_snps, CAUSAL, False), rng.normal(size=(n, COVARIATES))
    shares = np.linspace(100, 400, CAUSAL) / max(n, 40_000)
    sparse = active[:, causal].columns() @ (np.sqrt(shares) * rng.choice([-1, 1], CAUSAL))
    background = active[:, rng.random(active.n_snps) < 0.25]
    genetic = standardised(background.dot(rng.normal(size=background.n_snps), exact=False))
    noise = rng.normal(size=n) * np.sqrt(1 - POLYGENIC - shares.sum())
    y = sparse + genetic * POLYGENIC**0.5 + noise + covariates @ rng.normal(0, 0.2, COVARIATES)
    return y, covariates, causal, POLYGENIC + shares.sum()


def analyse(genotypes, y, covariates, exact=None):
    """Return the seconds and the result of the tests, then of the fit."""
    start = time.perf_counter()
    kinship = Kinship.of(genotypes, exact=exact)
    tests = mixed_tests(genotypes, y, covariates, kinship=kinship)
    seconds = time.perf_counter() - start
    fit = best_time(lambda: MixedIHT().fit(genotypes, y, covariates, kinship=kinship), repeats=1)
    return (seconds, tests), fit


def measure(path, n, p):
    y, covariates, causal, truth = simulate_study(with_map(mapped(path, n, p), n))
    analyse(with_map(simulate_ld_genotypes(n, 40, seed=0).packed(), n), y, None, False)  # compiles
    memory = PeakMemory()
    memory.start()
    genotypes = with_map(mapped(path, n, p), n)
    (testing, tests), (fitting, fit) = analyse(genotypes, y, covariates)
    minutes, gigabytes = (testing + fitting) / 60, memory.bytes / 1e9
    silent = genotypes.snps["chrom"] > CHROMOSOMES - SILENT_CHROMOSOMES
    covered = np.isin(causal, np.concatenate([[], *fit.credible_sets_]))
    elsewhere = ~np.isin(fit.support_ // BLOCK, causal // BLOCK)
    return [
        Measurement(
            "Tests and selection", f"{minutes:.1f} min", "", None, "under 25", minutes < 25
        ),
        Measurement("Of that: counting alleles, heritability and tests", f"{testing / 60:.1f} min"),
        Measurement("Of that: selection, credible sets and predictor", f"{fitting / 60:.1f} min"),
        Measurement(
            "Peak memory beside the map",
            f"{gigabytes:.1f} GB",
            "",
            None,
            "under 4 GB",
            gigabytes < 4,
        ),
        Measurement("Heritability", f"{fit.heritability_:.3f}", f"simulated: {truth:.3f}"),
        Measurement("A chromosome was left out", "yes" if tests.attrs["loco"] else "no"),
        Measurement("Inflation without signal", f"{genomic_inflation(tests['p'][silent]):.2f}"),
        Measurement(
            "Large effects in a selected SNP's block",
            f"{np.isin(causal // BLOCK, fit.support_ // BLOCK).sum()} of {CAUSAL}",
        ),
        Measurement("Large effects in a credible set", f"{covered.sum()} of {CAUSAL}"),
        Measurement("SNPs selected in other blocks", str(elsewhere.sum())),
        Measurement("Of those, on chromosomes without signal", str(silent[fit.support_].sum())),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200_000)
    parser.add_argument("--snps", type=int, default=500_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--file", type=Path, help="keep the genotypes here, or reuse them")
    options = parser.parse_args()
    n, p = options.samples, options.snps
    numba.set_num_threads(options.threads)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with tempfile.TemporaryDirectory() as folder:
        path = options.file or Path(folder) / "genotypes"
        if not path.exists():
            sibships, out = n // SAMPLES_PER_SIBSHIP, mapped(path, n, p, "w+")
            simulate_ld_genotypes(n, p, stay=0.9, sibships=sibships, seed=1, out=out)
        measurements = measure(path, n, p)
    publish(
        "gwas_mixed_biobank",
        f"GWAS: the mixed model on {n:,} samples by {p:,} SNPs, simulated",
        measurements,
        method=f"""
`mixed_tests` and then `MixedIHT`, with their defaults, one shared `Kinship` and {COVARIATES}
covariates, on {options.threads} threads. A fifth of the samples are in sibships of four; there is
no ancestry, which would add steps to each solution. The genotypes are blocks of {BLOCK} linked SNPs
on {CHROMOSOMES} chromosomes, in a memory-mapped file of {n * p / 4e9:.0f} GB that the benchmark
writes to the temporary folder and deletes. The normal trait has {CAUSAL} large effects, and
{POLYGENIC:.0%} of its variance comes from a quarter of all SNPs; {SILENT_CHROMOSOMES} chromosomes
have neither. The time includes reading the file from disk, but not simulating it or compiling.
Memory is the largest resident size less mapped files, sampled every 20 ms.
The heritability is that of the 60,000 SNPs in the kinship, which tag only part of the others. At
this size the larger polygenic effects are significant too, and are the SNPs in other blocks.
""",
        versions={"numba": numba.__version__},
    )


if __name__ == "__main__":
    main()
