"""What surrounds the IHT fit, beside plink2: agreement on real data, and times."""

import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import psutil

from genesieve.gwas import (
    Genotypes,
    convert_genotypes,
    find_relatives,
    marginal_tests,
    principal_components,
    read_genotypes,
    simulate_ld_genotypes,
)
from genesieve.gwas.cohort.structure import independent_snps
from genesieve.results import write_table
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.gwas.cohorts import analyse, plink2, read_report, write_plink
from tests.runs import REFERENCE_DATA

THREADS = numba.get_num_threads()
SHAPE, CONVERTED_SNPS, BIOBANK_SHAPE = (10_000, 10_000), 4000, (100_000, 10_000)
N_COVARIATES = 12
METHOD = f"""
plink2 is the one on PATH (Debian: `apt-get install plink2`).
Agreement is on the real mice (CD8) and bigsnpr's example cohort (case/control), each with 10
principal components and `kinship: none`. plink2 prints six digits and fits logistic models in
single precision.

Times are on {THREADS} threads, from the files to the result, on simulated cohorts in LD blocks with
{N_COVARIATES} covariates; genesieve's exclude the start of Python and compilation. plink2's
components are `--indep-pairwise` and `--pca approx`, and its relatives `--make-king-table`. A
.pgen, .bgen or .bcf is converted on one thread, by pgenlib, the bgen package or htslib; a VCF is
unpacked on one thread and parsed on another. plink2 has its own parsers.
Marginal tests take time in proportion to the SNPs; components use at most 60,000 SNPs, and
relatives at most 16,384.
"""


def agreement(folder, name, bed, family):
    result = analyse(genotypes=bed, traits=["PHENO1"], k=20, kinship="none", min_hwe_p=0)
    ids = result.cohort.samples.iloc[result.data.samples][["fid", "iid"]].reset_index(drop=True)
    ids.columns = ["FID", "IID"]
    trait = result.data.traits + (family == "bernoulli")
    write_table(ids.join(trait), folder / "y.tsv", digits=15)
    covariates = result.data.covariates.rename(columns=lambda column: column.split()[-1])
    write_table(ids.join(covariates), folder / "z.tsv", digits=15)
    write_table(result.model.score_table(), folder / "score.tsv")
    genotypes = read_genotypes(bed)
    # plink2 would leave out the SNPs that have no position.
    placed = genotypes.snps.assign(pos=np.arange(1, genotypes.n_snps + 1))
    write_plink(folder / "a.bed", genotypes.packed(), variants=placed, samples=genotypes.samples)
    plink2(
        folder,
        f"--bfile a --no-psam-pheno --pheno y.tsv --covar z.tsv --out {family}",
        "--glm hide-covar cols=+beta --score score.tsv 1 2 3 header cols=scoresums",
    )

    theirs = read_report(next(folder.glob(f"{family}.PHENO1.glm.*")))
    both = result.tests.table.merge(theirs, left_on="snp", right_on="ID")
    beta = both["BETA"] * np.where(both["effect_allele"] == both["A1"], 1, -1)
    scores = read_report(folder / f"{family}.sscore")["SCORE1_SUM"]
    tolerance = 1e-4 if family == "normal" else 2e-3
    gaps = {
        f"effects of {len(both):,} SNPs, in standard errors": (
            (both["beta_per_allele"] - beta) / both["SE"],
            tolerance,
        ),
        "standard errors, relative": (both["se"] / both["SE"] - 1, tolerance),
        f"scores of {len(scores):,} samples": (
            result.model.predict(genotypes).scores["PHENO1"] - scores,
            1e-4,
        ),
    }
    for what, (gap, limit) in gaps.items():
        largest = np.abs(gap.to_numpy()).max()
        what = f"{name}: largest difference in {what}"
        yield Measurement(what, f"{largest:.1e}", "plink2", None, f"< {limit:g}", largest < limit)


def write_cohort(bed, shape, *, missing):
    """Write a simulated trio, and return its covariates and a normal and a binary trait."""
    (n, p), random = shape, np.random.default_rng(0)
    packed = np.empty((p, n // 4), np.uint8)
    simulate_ld_genotypes(n, p, seed=1, haplotypes=100, out=packed)
    for row in packed:
        spoilt = random.integers(n // 4, size=int(missing * n))
        row[spoilt] = row[spoilt] & 0b11111100 | 0b01
    ids = pd.Series(range(n)).astype(str).radd("s")
    snps = pd.DataFrame({"chrom": 1, "snp": [f"rs{j}" for j in range(p)]})
    snps = snps.assign(pos=5000 * np.arange(1, p + 1), other_allele="A", effect_allele="G")
    write_plink(
        bed, packed, variants=snps, samples=pd.DataFrame({"fid": ids, "iid": ids, "sex": 1})
    )
    z = random.normal(size=(n, N_COVARIATES))
    y = z[:, 0] + Genotypes(packed, n).columns(range(0, p, p // 10)).sum(axis=1) / 20
    traits = {"normal": y + random.normal(size=n), "bernoulli": y - 1.5 > random.logistic(size=n)}
    table = pd.DataFrame({"FID": ids, "IID": ids})
    write_table(table.assign(**traits).astype({"bernoulli": int}), bed.with_name("y.tsv"))
    write_table(table.join(pd.DataFrame(z).add_prefix("z")), bed.with_name("z.tsv"))
    return z, traits


def race(folder, what, ours, *commands):
    seconds, _ = best_time(ours, repeats=2)
    peer, _ = best_time(lambda: [plink2(folder, c, threads=THREADS) for c in commands], repeats=1)
    return Measurement(what, f"{seconds:.2f} s", f"plink2 {peer:.2f} s", peer / seconds)


def relatives(genotypes):
    return find_relatives(genotypes, independent_snps(genotypes))


def times(folder):
    bed, size = folder / "a.bed", "{:,} x {:,}".format(*SHAPE)
    for missing in (0, 0.01):
        z, traits = write_cohort(bed, SHAPE, missing=missing)
        for family, y in traits.items():
            yield race(
                folder,
                f"Marginal tests, {family}, {size}, {missing:.0%} missing",
                lambda y=y, z=z, f=family: marginal_tests(read_genotypes(bed), y, z, family=f),
                f"--bfile a --1 --pheno y.tsv --pheno-name {family} --covar z.tsv --glm hide-covar",
            )
    yield race(
        folder,
        f"Pruning and 10 components, {size}",
        lambda: principal_components(read_genotypes(bed)),
        "--bfile a --maf 0.05 --indep-pairwise 200 1 0.2",
        "--bfile a --extract plink2.prune.in --pca approx",
    )
    yield race(
        folder,
        f"Relatives among all pairs, {size}",
        lambda: relatives(read_genotypes(bed)),
        "--bfile a --extract plink2.prune.in --make-king-table --king-table-filter 0.0884",
    )
    for name, export, load in (
        ("b.pgen", "--make-pgen", "--pfile b"),
        ("b.bgen", "--export bgen-1.2 bits=8", "--bgen b.bgen ref-last --sample b.sample"),
        ("b.bcf", "--export bcf", "--bcf b.bcf"),
        ("b.vcf.gz", "--export vcf bgz", "--vcf b.vcf.gz"),
        ("b.vcf", "--export vcf", "--vcf b.vcf"),
    ):
        plink2(
            folder, f"--bfile a --snps rs0-rs{CONVERTED_SNPS - 1} --out b", export, threads=THREADS
        )
        yield race(
            folder,
            f"Converting {name[1:]}, {SHAPE[0]:,} x {CONVERTED_SNPS:,}",
            lambda name=name: convert_genotypes(folder / name, folder / "converted"),
            f"{load} --make-bed",
        )


def with_peak_memory(function):
    """Seconds, and the most gigabytes that the process held beside mapped files."""
    done, peaks, process = threading.Event(), [0], psutil.Process()

    def watch():
        while not done.wait(0.02):
            memory = process.memory_info()
            peaks.append(memory.rss - memory.shared)

    watcher = threading.Thread(target=watch)
    watcher.start()
    seconds, _ = best_time(function, repeats=1)
    done.set()
    watcher.join()
    return seconds, max(peaks) / 1e9


def biobank(folder):
    bed = folder / "a.bed"
    z, traits = write_cohort(bed, BIOBANK_SHAPE, missing=0.005)
    genotypes = read_genotypes(bed)
    steps = {
        "Pruning and 10 components": lambda: principal_components(genotypes),
        "Relatives among all pairs": lambda: relatives(genotypes),
    }
    for family, y in traits.items():
        steps[f"Marginal tests, {family}"] = lambda y=y, family=family: marginal_tests(
            genotypes, y, z, family=family
        )
    for what, step in steps.items():
        seconds, gigabytes = with_peak_memory(step)
        yield Measurement(
            "{}, {:,} x {:,}".format(what, *BIOBANK_SHAPE),
            f"{seconds:.1f} s, {gigabytes:.1f} GB",
            target="< 4 GB beside the map",
            met=gigabytes < 4,
        )


def main():
    if not shutil.which("plink2"):
        raise SystemExit("This benchmark needs plink2.")
    cohorts = [
        ("Mice, linear", REFERENCE_DATA / "mirror/mouse/mouse_hs1940.bed", "normal"),
        ("bigsnpr, logistic", REFERENCE_DATA / "data/gwas/bigsnpr/example.bed", "bernoulli"),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [row for cohort in cohorts for row in agreement(folder, *cohort)]
        rows += [*times(folder), *biobank(folder)]
    release = subprocess.check_output(["plink2", "--version"], text=True).split()[1]
    title = "GWAS: a cohort's files, structure, marginal tests and scores"
    publish("gwas_cohort", title, rows, method=METHOD, versions={"plink2": release})


if __name__ == "__main__":
    main()
