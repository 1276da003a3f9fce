"""The tutorial's biobank job, on simulated genotypes of the same size."""

import argparse
import tempfile
import threading
import time
from pathlib import Path

import numba
import numpy as np
import psutil

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht.estimators import IHTCV
from genesieve.gwas.simulate import simulate_ld_genotypes, simulate_trait
from tests.benchmarks.harness import Measurement, publish

CAUSAL, COVARIATES, THREADS = 33, 12, 2


class PeakMemory(threading.Thread):
    """Samples resident memory less the pages of mapped files, which the system can reclaim."""

    def __init__(self):
        super().__init__(daemon=True)
        self.bytes = 0

    def run(self):
        while True:
            memory = psutil.Process().memory_info()
            self.bytes = max(self.bytes, memory.rss - memory.shared)
            time.sleep(0.02)


def mapped(path, n, p, mode="r"):
    return np.memmap(path, np.uint8, mode, shape=(p, -(-n // 4)))


def simulate_study(genotypes):
    """Case status with odds ratios of 1.05 to 1.15 per standard deviation, and its covariates."""
    rng, (n, p) = np.random.default_rng(2), genotypes.shape
    causal, covariates = rng.choice(p, CAUSAL, replace=False), rng.normal(size=(n, COVARIATES))
    effects = rng.choice([-1, 1], CAUSAL) * np.log(rng.uniform(1.05, 1.15, CAUSAL))
    offset = covariates @ rng.normal(0, 0.2, COVARIATES) - 1
    trait = simulate_trait(
        genotypes[:, causal], effects=effects, family="bernoulli", offset=offset, seed=rng
    )
    return trait.y, covariates, causal


def measure(path, n, p):
    y, covariates, causal = simulate_study(Genotypes(mapped(path, n, p), n))
    IHTCV(3, family="bernoulli").fit(simulate_ld_genotypes(n, 40, seed=0), y)  # compiles
    memory, start = PeakMemory(), time.perf_counter()
    memory.start()
    genotypes = Genotypes(mapped(path, n, p), n)
    fit = IHTCV(50, cv=5, family="bernoulli", progress=True).fit(genotypes, y, covariates)
    minutes, gigabytes = (time.perf_counter() - start) / 60, memory.bytes / 1e9
    # A small pool of haplotypes makes some neighbours identical; either is then the right answer.
    correlations = np.corrcoef(genotypes.columns(causal).T, genotypes.columns(fit.support_).T)
    same = np.abs(correlations[:CAUSAL, CAUSAL:]) > 1 - 1e-9
    return [
        Measurement(
            "Time, with the refit",
            f"{minutes:.1f} min",
            "MendelIHT: up to a day on each of 5 machines (UK Biobank, from its tutorial)",
            target="under 30 min",
            met=minutes < 30,
        ),
        Measurement(
            "Peak memory beside the map",
            f"{gigabytes:.1f} GB",
            target="under 4 GB",
            met=gigabytes < 4,
        ),
        Measurement("Passes over the genotypes", f"{fit.n_passes_}, and one to count alleles"),
        Measurement("Chosen k", str(fit.k_)),
        Measurement("Causal SNPs found", f"{same.any(axis=1).sum()} of {CAUSAL}"),
        Measurement("Other SNPs selected", str((~same.any(axis=0)).sum())),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200_000)
    parser.add_argument("--snps", type=int, default=500_000)
    parser.add_argument("--file", type=Path, help="keep the genotypes here, or reuse them")
    options = parser.parse_args()
    n, p = options.samples, options.snps
    numba.set_num_threads(THREADS)
    with tempfile.TemporaryDirectory() as folder:
        path = options.file or Path(folder) / "genotypes"
        if not path.exists():
            simulate_ld_genotypes(n, p, stay=0.95, seed=1, out=mapped(path, n, p, "w+"))
        measurements, size = measure(path, n, p), path.stat().st_size / 1e9
    publish(
        "gwas_biobank",
        f"GWAS: {n:,} samples by {p:,} SNPs, simulated",
        measurements,
        method=f"""
Logistic `IHTCV` with 5 folds, k = 0 to 50 and {COVARIATES} kept covariates, on {THREADS} threads.
The genotypes are blocks of 20 linked SNPs (stay probability 0.95) in a memory-mapped file of
{size:.0f} GB, which the benchmark writes to the temporary folder and deletes. The time includes
reading it from disk, but not simulating it or compiling. Memory is the largest resident size less
mapped files, sampled every 20 ms. A selected SNP counts as causal if its genotypes equal a causal
SNP's. MendelIHT's figure is for real data on other machines.
""",
        versions={"numba": numba.__version__},
    )


if __name__ == "__main__":
    main()
