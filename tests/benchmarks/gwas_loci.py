"""Which loci the mixed model finds in traits simulated on real mice, and its credible sets."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg

from genesieve.gwas import IHTCV, Kinship, MixedIHT
from tests.benchmarks.harness import Measurement, publish
from tests.gwas import mice, pedigree

TRAITS, SUSIE_TRAITS, SEED = 40, 8, 20270102
TARGETS = {
    ("both", "found"): ("at least", 7.0),
    ("both", "false"): ("at most", 0.3),
    ("sparse", "found"): ("at least", 9.1),
    ("litter", "selected"): ("at most", 0.15),
}
METHOD = f"""
The genotypes are real: 1,940 heterogeneous-stock mice at 8,658 distinct SNPs. The traits are
simulated, {TRAITS} of each design. `sparse` has 10 causal SNPs that explain 1% to 4% each, `both`
adds 30% of polygenic variance, and `litter` has no genetic effect, but 25% from an environment that
siblings share. The method was developed on the reference traits. The fresh ones come from a seed
that was not used before this page was written. A causal SNP is found if a selected SNP on its
chromosome has r² of 0.5 with it, and a selected SNP is false if it has r² under 0.1 with all of
them. `IHTCV` is the plain model, without components.

susieR gets the first {SUSIE_TRAITS} reference traits of `both`, whitened at the heritability that
`MixedIHT` ends with, and L = 12. A signal is shared if a set of each program holds the same SNP.
Install it with `micromamba create -p ~/peers/susie -c conda-forge r-susier`, and name its Rscript
in `GWAS_PEER_SUSIE`.
"""


def reference_traits(genotypes, design):
    traits, causal = mice.oracle("simulated_traits"), mice.oracle("simulated_causal")
    for name in (f"{design}{number}" for number in range(TRAITS)):
        snps = genotypes.snps["snp"].isin(causal.loc[causal["trait"] == name, "snp"])
        yield traits[name].to_numpy(), np.flatnonzero(snps)


def fresh_traits(genotypes, design):
    rng = np.random.default_rng([SEED, *design.encode()])
    return (mice.simulate_design(genotypes, design, rng) for _ in range(TRAITS))


def judge(genotypes, selected, causal):
    unit = [genotypes.columns(snps) / genotypes.squares[snps] ** 0.5 for snps in (selected, causal)]
    chromosomes = genotypes.snps["chrom"].to_numpy()
    r2 = (unit[0].T @ unit[1]) ** 2 * (chromosomes[selected, None] == chromosomes[causal])
    return {
        "selected": len(selected),
        "found": np.sum(r2.max(axis=0, initial=0) >= 0.5),
        "false": np.sum(r2.max(axis=1, initial=0) < 0.1),
    }


def susie_sets(rscript, genotypes, y, covariance):
    """Return susieR's version and sets."""
    columns = genotypes.columns() / np.sqrt(genotypes.squares / len(y))
    together = np.column_stack([np.ones(len(y)), y, columns])
    white = linalg.solve_triangular(np.linalg.cholesky(covariance), together, lower=True)
    white = white[:, 1:] - np.outer(white[:, 0], white[:, 0] @ white[:, 1:]) / sum(white[:, 0] ** 2)
    with tempfile.TemporaryDirectory() as folder:
        white.T.tofile(Path(folder) / "whitened")
        columns.T.tofile(Path(folder) / "genotypes")
        command = [rscript, Path(__file__).with_name("gwas_peer_susie.R"), folder, str(len(y))]
        version, *lines = subprocess.check_output(command, text=True).splitlines()
    return version.strip(), [np.array(line.split(), int) for line in lines]


def compare_sets(rscript, genotypes, fits):
    matrix, sizes = pedigree.kinship_matrix(genotypes), []
    for y, fit in fits:
        covariance = pedigree.covariance_at(fit.residual_heritability_, matrix)
        version, sets = susie_sets(rscript, genotypes, y, covariance)
        for snp, ours in zip(fit.support_, fit.credible_sets_, strict=True):
            sizes += [(len(ours), len(theirs)) for theirs in sets if snp in theirs][:1]
    ours, theirs = np.mean(sizes, axis=0)
    what = f"Mean size of {len(sizes)} sets on shared signals"
    target, met = "at most 1.1 times", ours <= 1.1 * theirs
    return version, Measurement(what, f"{ours:.2f}", f"susieR: {theirs:.2f}", None, target, met)


def measure(source, design, genotypes, fits):
    """Yield the page's rows for the (y, causal SNPs, fit) of one design."""
    ours = pd.DataFrame([judge(genotypes, fit.support_, causal) for _, causal, fit in fits]).mean()
    plain = pd.DataFrame(
        [judge(genotypes, IHTCV().fit(genotypes, y).support_, causal) for y, causal, _ in fits]
    ).mean()
    for figure in ["selected"] if design == "litter" else ["found", "false"]:
        side, limit = TARGETS.get((design, figure), (None, None))
        met = side and (ours[figure] >= limit if side == "at least" else ours[figure] <= limit)
        what, target = f"`{design}`, {source}: SNPs {figure}", f"{side} {limit}" if side else ""
        yield Measurement(
            what, f"{ours[figure]:.2f}", f"IHTCV: {plain[figure]:.2f}", None, target, met
        )
    if design != "litter":
        covers = [np.isin(s, causal).any() for _, causal, fit in fits for s in fit.credible_sets_]
        what = f"`{design}`, {source}: of {len(covers)} sets, those with a causal SNP"
        yield Measurement(what, f"{np.mean(covers):.1%}", "", None, "94%", np.mean(covers) >= 0.94)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default=os.environ.get("GWAS_PEER_SUSIE"))
    if not (rscript := parser.parse_args().rscript):
        parser.error("install susieR as docs/benchmarks/gwas_loci.md says, and name its Rscript")
    genotypes, rows = mice.distinct_snps(), []
    kinship = Kinship.of(genotypes)
    for source, traits in (("reference", reference_traits), ("fresh", fresh_traits)):
        for design in ("both", "sparse", "litter"):
            fits = [
                (y, causal, MixedIHT().fit(genotypes, y, kinship=kinship))
                for y, causal in traits(genotypes, design)
            ]
            rows += measure(source, design, genotypes, fits)
            if (source, design) == ("reference", "both"):
                some = [(y, fit) for y, _, fit in fits[:SUSIE_TRAITS]]
                version, sizes = compare_sets(rscript, genotypes, some)
                rows.append(sizes)
    title = "GWAS: loci and credible sets under the mixed model, on simulated traits"
    publish("gwas_loci", title, rows, method=METHOD, versions={"susieR": version})


if __name__ == "__main__":
    main()
