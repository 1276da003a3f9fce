"""The mixed model's tests against GEMMA on real mice, and BOLT-LMM on a simulated cohort."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from genesieve.gwas import Genotypes, Kinship, MixedIHT, mixed_tests, read_genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.threads import limit_threads
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.gwas import mice
from tests.gwas.cohorts import write_bed

METHOD = """
Every program runs on one thread, from a .bed file to its table of tests, kinship included.
genesieve's times are of the library, the best of three, without Python's start; the peers run once.
The peers are told to use the same OpenBLAS kernel as NumPy. GEMMA takes
`-gk 2` and `-lmm 1`, and to leave a chromosome out, both again for each of the 19.

The simulated cohort has 5,000 samples, 2,000 of them siblings, and 20,000 SNPs, of which 20 explain
15% of the trait and all together another 35%. BOLT-LMM takes `--lmmInfOnly`, and `--lmm` for its
mixture model. That is compared with `MixedIHT` followed by `mixed_tests(given=...)`. The last row
multiplies random genotypes of 100,000 samples by 16 vectors. Install the peers with
`apt-get install gemma bolt-lmm`.
"""


def run(folder, command):
    """Return a peer's seconds and what it printed."""
    kernel = next(pool["architecture"] for pool in threadpool_info() if "architecture" in pool)
    line = f"env OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 OPENBLAS_CORETYPE={kernel} {command}"
    options = {"cwd": folder, "text": True, "stderr": subprocess.STDOUT}
    return best_time(lambda: subprocess.check_output(line.split(), **options), repeats=1)


def gemma(folder, background, tested, y):
    """Return GEMMA's seconds, heritability and chi-squareds."""
    for name, view in (("background", background), ("tested", tested)):
        write_bed(folder / f"{name}.bed", view.dosages(), pheno=y.astype(str))
    seconds = run(folder, "gemma -bfile background -gk 2 -maf 0 -o kinship")[0]
    command = "gemma -bfile tested -k output/kinship.sXX.txt -lmm 1 -maf 0 -miss 1 -o tests"
    more, printed = run(folder, command)
    tests = pd.read_csv(folder / "output" / "tests.assoc.txt", sep="\t")
    heritability = float(re.search(r"pve estimate =(\S+)", printed)[1])
    return seconds + more, heritability, mice.chi_squares(tests)


def agreement(what, ours, theirs):
    r = np.corrcoef(mice.chi_squares(ours), theirs)[0, 1]
    return Measurement(f"{what}: correlation of chi²", f"{r:.5f}", "", None, "0.999", r >= 0.999)


def race(what, ours, peer, theirs, target):
    ratio, compared = theirs / ours, f"{peer}: {theirs:.1f} s"
    return Measurement(
        f"{what}: time", f"{ours:.2f} s", compared, ratio, f"{target}x", ratio >= target
    )


def against_gemma(folder, name):
    genotypes, y = mice.with_trait(name)
    chromosomes = genotypes.snps["chrom"].to_numpy()
    seconds, tests = best_time(lambda: mixed_tests(*mice.with_trait(name), loco=False))
    theirs, heritability, chi_squares = gemma(folder, genotypes, genotypes, y)
    ours, what = tests.attrs["heritability"], f"Mice, {name}"
    peer, is_close = f"GEMMA: {heritability:.5f}", abs(ours - heritability) <= 0.001
    yield Measurement(f"{what}: heritability", f"{ours:.5f}", peer, None, "within 0.001", is_close)
    yield agreement(what, tests, chi_squares)
    yield race(what, seconds, "GEMMA", theirs, 3)
    if name == "CD8":
        seconds, tests = best_time(lambda: mixed_tests(*mice.with_trait(name), loco=True))
        masks = [chromosomes == each for each in pd.unique(chromosomes)]
        runs = [gemma(folder, genotypes[:, ~mask], genotypes[:, mask], y) for mask in masks]
        what = f"{what}, a chromosome left out"
        yield agreement(what, tests, np.concatenate([each[2] for each in runs]))
        yield race(what, seconds, "GEMMA", sum(each[0] for each in runs), 10)


def against_bolt(folder):
    subprocess.run(
        [sys.executable, mice.STUDY / "oracles" / "midsize_cohort.py"], cwd=folder, check=True
    )
    y = np.loadtxt(folder / "mid.fam", usecols=5)
    causal = [int(name[1:]) for name in (folder / "mid.causal").read_text().split()]
    bolt = "bolt --bfile mid --phenoUseFam --numThreads 1 --verboseStats --statsFile tests.tsv"

    def given_the_selected():
        genotypes = read_genotypes(folder / "mid.bed")
        kinship = Kinship.of(genotypes)
        selected = MixedIHT().fit(genotypes, y, kinship=kinship).support_
        return mixed_tests(genotypes, y, given=selected, kinship=kinship)

    what = "5,000 x 20,000, simulated"
    theirs, _ = run(folder, f"{bolt} --lmmInfOnly")
    chi_squares = pd.read_csv(folder / "tests.tsv", sep="\t")["CHISQ_BOLT_LMM_INF"]
    seconds, tests = best_time(lambda: mixed_tests(read_genotypes(folder / "mid.bed"), y))
    yield agreement(what, tests, chi_squares)
    yield race(f"{what}, with the test for a shared environment", seconds, "BOLT-LMM", theirs, 5)
    seconds, _ = best_time(lambda: mixed_tests(read_genotypes(folder / "mid.bed"), y, loco=True))
    yield race(f"{what}, `loco=True`", seconds, "BOLT-LMM", theirs, 5)

    what = "The same, given the selected SNPs"
    theirs, _ = run(folder, f"{bolt} --lmm --LDscoresUseChip")
    mixture = pd.read_csv(folder / "tests.tsv", sep="\t")["CHISQ_BOLT_LMM"][causal].mean()
    seconds, tests = best_time(given_the_selected)
    ours, peer = mice.chi_squares(tests)[causal].mean(), f"BOLT-LMM's mixture: {mixture:.1f}"
    yield Measurement(
        f"{what}: mean chi² of the causal SNPs",
        f"{ours:.1f}",
        peer,
        None,
        "as high",
        ours >= mixture,
    )
    yield race(what, seconds, "BOLT-LMM's mixture", theirs, 5)


def kernels():
    rng = np.random.default_rng(0)
    genotypes = Genotypes(rng.integers(256, size=(10_000, 25_000), dtype=np.uint8), 100_000)
    effects = rng.normal(size=(10_000, 16)).astype(np.float32)
    rough, product = best_time(lambda: genotypes.dot(effects, exact=False))
    exact, _ = best_time(lambda: genotypes.dot(effects))
    scanning, _ = best_time(lambda: scan(genotypes, product.T))
    peer = f"in single precision: {exact:.2f} s; `scan`: {scanning:.2f} s"
    return Measurement("`dot(exact=False)`, 10,000 SNPs", f"{rough:.2f} s", peer, exact / rough)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    limit_threads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [*against_gemma(folder, "CD8"), *against_gemma(folder, "MCH")]
        rows += [*against_bolt(folder), kernels()]
    versions = {
        peer: subprocess.check_output(["dpkg-query", "-Wf", "${Version}", package], text=True)
        for peer, package in (("GEMMA", "gemma"), ("BOLT-LMM", "bolt-lmm"))
    }
    title = "GWAS: the mixed model against GEMMA and BOLT-LMM"
    publish("gwas_mixed_speed", title, rows, method=METHOD, versions=versions)


if __name__ == "__main__":
    main()
