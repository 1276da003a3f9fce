"""Whether the mixed model's p-values hold for cases and counts, where there is no signal."""

import numpy as np
import pandas as pd
from scipy import stats

from genesieve.gwas import Genotypes, Kinship, marginal_tests, mixed_tests, simulate_ld_genotypes
from genesieve.gwas.marginal.tests import genomic_inflation
from tests.benchmarks.harness import Measurement, publish
from tests.gwas import mice

TRAITS, RARE_SNPS, RARE, TAIL, SEED = 16, 12_000, 0.01, 1e-4, 20270106
LARGE_SAMPLES, LARGE_SNPS = 6000, 5000
METHOD = f"""
All traits are simulated, {TRAITS} to a row, and the tests have their default settings. On the 1,940
real mice, half of a liability's variance comes from the odd chromosomes, and the even ones are
tested. Cases are the highest liabilities. Counts are Poisson, or negative binomial of size 3,
around exp(0.7 liability). Inflation is the mean, with its standard error. The variance of the
tests was adjusted after earlier runs, and these traits were drawn afresh.

For rare alleles, {RARE_SNPS:,} SNPs without effect are added. Their alleles have a frequency of
{RARE:.0%} in the parents and are passed on to the siblings, so they cluster in families as the
cases do. The second cohort is simulated too: {LARGE_SAMPLES:,} samples in sibships of four, which
is enough to be fitted without the kinship matrix. The plain tests are `marginal_tests`, without
components.
"""


def cases(prevalence):
    return lambda liability, rng: liability > np.quantile(liability, 1 - prevalence)


OUTCOMES = {
    "50% cases": ("bernoulli", cases(0.5)),
    "10% cases": ("bernoulli", cases(0.1)),
    "Poisson counts": ("poisson", lambda liability, rng: rng.poisson(np.exp(0.7 * liability))),
    "negative binomial counts": (
        "negative_binomial",
        lambda liability, rng: rng.negative_binomial(3, 3 / (3 + np.exp(0.7 * liability))),
    ),
}


def inflation(genotypes, rng):
    kinship, even = Kinship.of(genotypes), ~mice.on_odd_chromosomes(genotypes)
    for name, (family, outcome) in OUTCOMES.items():
        pairs = []
        for _ in range(TRAITS):
            y = outcome(mice.simulate_design(genotypes, "odd", rng)[0], rng)
            mixed = mixed_tests(genotypes, y, family=family, snps=even, kinship=kinship)
            plain = marginal_tests(genotypes[:, even], y, family=family)
            pairs.append([genomic_inflation(tests["p"]) for tests in (mixed, plain)])
        ours, theirs = np.mean(pairs, axis=0)
        what, peer = f"Inflation, mice, {name}", f"plain tests: {theirs:.2f}"
        shown = f"{ours:.2f} ± {stats.sem(pairs)[0]:.2f}"
        yield Measurement(what, shown, peer, None, "0.9 to 1.1", 0.9 <= ours <= 1.1)


def with_rare_snps(genotypes, sibships, rng):
    """Return the genotypes followed by rare SNPs, which are on a chromosome of their own."""
    parents = rng.binomial(2, RARE, (2, sibships.max() + 1, RARE_SNPS)).astype(np.uint8)
    passed = (
        rng.integers(2, size=(2, len(sibships), RARE_SNPS), dtype=np.uint8) < parents[:, sibships]
    )
    rare = Genotypes.from_dosages(passed.sum(axis=0, dtype=np.uint8))
    snps = pd.DataFrame({"chrom": [*genotypes.snps["chrom"], *["rare"] * RARE_SNPS]})
    return Genotypes([genotypes.packed(), rare.packed()], genotypes.n_samples, snps=snps)


def tail(name, genotypes, sibships, rng):
    extended = with_rare_snps(genotypes, sibships, rng)
    is_rare = np.arange(extended.n_snps) >= genotypes.n_snps
    kinship, p = Kinship.of(extended, snps=~is_rare), []
    for _ in range(TRAITS):
        liability = mice.polygenic(genotypes, rng) + rng.normal(size=genotypes.n_samples)
        y = cases(RARE)(liability, rng)
        p.append(mixed_tests(extended, y, family="bernoulli", snps=is_rare, kinship=kinship)["p"])
    p = pd.concat(p).dropna()
    rate = np.mean(p < TAIL) / TAIL
    what = f"1% cases and alleles of 1%, {name}: p < {TAIL:g} in {len(p):,} tests"
    return Measurement(what, f"{rate:.2f} times its rate", "", None, "at most 2", rate <= 2)


def main():
    genotypes, rng = mice.distinct_snps(), np.random.default_rng(SEED)
    large = simulate_ld_genotypes(LARGE_SAMPLES, LARGE_SNPS, sibships=LARGE_SAMPLES // 4, seed=rng)
    large.snps["chrom"] = np.arange(LARGE_SNPS) // 250
    rows = [
        tail("mice", genotypes, mice.sibships(), rng),
        tail("simulated siblings", large, np.arange(LARGE_SAMPLES) // 4, rng),
        *inflation(genotypes, rng),
    ]
    title = "GWAS: the mixed model's tests of cases and counts, on simulated traits"
    publish("gwas_calibration", title, rows, method=METHOD)


if __name__ == "__main__":
    main()
