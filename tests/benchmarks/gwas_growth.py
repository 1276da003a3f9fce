"""How the time of each GWAS function and rule grows with the samples and the SNPs."""

import numpy as np
import pandas as pd

from genesieve import gwas
from genesieve.gwas.cohort.structure import independent_snps
from genesieve.results import write_table
from tests.benchmarks.growth import Call, publish_growth
from tests.gwas.cohorts import analyse, plink2, write_plink

SAMPLES, SNPS, CHROMOSOMES = 4000, 50_000, 22
MISSING_CALLS, MISSING_TRAITS = 0.005, 0.02
SMALL_SAMPLES, SMALL_SNPS = 800, 5000
EXPORTS = {
    "part.pgen": "--make-pgen",
    "part.bgen": "--export bgen-1.2 bits=8",
    "part.vcf.gz": "--export vcf bgz",
    "part.traw": "--export Av",
}
SEED = 81
METHOD = f"""
The usual cohort has {SAMPLES:,} samples and {SNPS:,} SNPs in LD blocks on {CHROMOSOMES}
chromosomes, in a .bed with {MISSING_CALLS:.1%} of the calls missing. Ten times the size is 3.16
times the samples and 3.16 times the SNPs. It has two covariates, and a normal and a binary trait.
In the workflow {MISSING_TRAITS:.0%} of the samples lack these, the mixed model is fitted, and the
new cohort to predict is a PGEN of the same size.
The library's conversions and `from_dosages` take one
chromosome. The simulated cohort and the simulation study are {SMALL_SAMPLES} x {SMALL_SNPS:,}.
plink2 writes the files to convert.
"""


def shape(scale, samples=SAMPLES, snps=SNPS):
    return {"samples": 4 * round(samples * scale**0.5 / 4), "snps": round(snps * scale**0.5)}


def write_cohort(folder, *, samples, snps):
    """Write cohort.bed and traits.tsv, and return the latter's table."""
    random = np.random.default_rng(SEED)
    packed = np.empty((snps, samples // 4), np.uint8)
    genotypes = gwas.simulate_ld_genotypes(samples, snps, haplotypes=60, seed=random, out=packed)
    ids = pd.Series(range(samples)).astype(str).radd("s")
    people = pd.DataFrame({"fid": ids, "iid": ids, "sex": random.integers(1, 3, samples)})
    effects = np.zeros(snps)
    effects[random.choice(snps, 10, replace=False)] = random.normal(0, 0.3, 10)
    table = people.assign(age=random.normal(50, 10, samples))
    for name, family in (("height", "normal"), ("disease", "bernoulli")):
        y = gwas.simulate_trait(genotypes, effects=effects, family=family, seed=random).y
        table[name] = y
    spoilt = random.integers(packed.size, size=int(4 * MISSING_CALLS * packed.size))
    packed.ravel()[spoilt] = packed.ravel()[spoilt] & 0b11111100 | 0b01
    numbers = pd.Series(range(snps))
    variants = pd.DataFrame(
        {"chrom": 1 + numbers * CHROMOSOMES // snps, "snp": numbers.astype(str).radd("rs")}
    ).assign(pos=1000 * (1 + numbers), other_allele="A", effect_allele="G")
    write_plink(folder / "cohort.bed", packed, variants=variants, samples=people)
    write_table(table.sample(frac=1 - MISSING_TRAITS, random_state=SEED), folder / "traits.tsv")
    return table


def calls(scale, folder):
    n, p = shape(scale).values()
    table, bed = write_cohort(folder, samples=n, snps=p), folder / "cohort.bed"
    genotypes, covariates = gwas.read_genotypes(bed), table[["age", "sex"]]
    height, disease, both = table["height"], table["disease"], table[["height", "disease"]]
    dosages = genotypes.dosages(slice(p // CHROMOSOMES), dtype=np.float32)

    yield Call("simulate_genotypes", lambda: gwas.simulate_genotypes(n, p, seed=SEED))
    yield Call("simulate_ld_genotypes", lambda: gwas.simulate_ld_genotypes(n, p, seed=SEED))
    # A new subset has yet to count its alleles.
    yield Call("simulate_trait", lambda: gwas.simulate_trait(genotypes[1:], seed=SEED))
    yield Call(
        "simulate_traits", lambda: gwas.simulate_traits(genotypes[1:], k=9, traits=3, seed=SEED)
    )
    yield Call(
        "correlate_snps", lambda: gwas.correlate_snps(genotypes, 0, [1, 2], rho=0.8, seed=SEED)
    )
    yield Call("read_genotypes, .bed", lambda: gwas.read_genotypes(bed), 10**0.5)
    for name, export in EXPORTS.items():
        plink2(folder, "--bfile cohort --chr 1 --out part", export)
        yield Call(
            f"convert_genotypes, {name.removeprefix('part')}",
            lambda name=name: gwas.convert_genotypes(folder / name, folder / "converted"),
        )
    yield Call("Genotypes.from_dosages", lambda: gwas.Genotypes.from_dosages(dosages))
    yield Call("Genotypes.counts, of a subset", lambda: genotypes[1:].counts)
    yield Call("Genotypes.transpose_dot", lambda: genotypes.transpose_dot(covariates.to_numpy()))
    yield Call("principal_components", lambda: gwas.principal_components(genotypes))
    snps = independent_snps(genotypes)
    kinship = gwas.Kinship.of(genotypes)
    yield Call("Kinship.of", lambda: gwas.Kinship.of(genotypes[1:]))
    yield Call("estimate_heritability", lambda: gwas.estimate_heritability(genotypes, height))
    yield Call(
        "cross_validate, 2 folds",
        lambda: gwas.cross_validate(
            gwas.MixedIHT(), genotypes, height, folds=np.arange(n) % 2, kinship=kinship
        ),
    )
    yield Call("find_relatives", lambda: gwas.find_relatives(genotypes, snps))
    for family, y in (("normal", height), ("bernoulli", disease)):
        yield Call(
            f"marginal_tests, {family}",
            lambda y=y, family=family: gwas.marginal_tests(genotypes, y, covariates, family=family),
        )
        yield Call(
            f"mixed_tests, {family}",
            lambda y=y, family=family: gwas.mixed_tests(genotypes, y, covariates, family=family),
        )
    for label, model, y in (
        ("MixedIHT.fit, normal", gwas.MixedIHT(), height),
        ("IHT.fit, normal", gwas.IHT(), height),
        ("IHTCV.fit, normal", gwas.IHTCV(), height),
        ("IHTCV.fit, bernoulli", gwas.IHTCV(family="bernoulli"), disease),
        ("IHTCV.fit, groups", gwas.IHTCV(3, groups=np.arange(p) // 20, max_groups=10), height),
        ("MultivariateIHT.fit", gwas.MultivariateIHT(), both),
        ("MultivariateIHTCV.fit", gwas.MultivariateIHTCV(), both),
    ):
        yield Call(label, lambda model=model, y=y: model.fit(genotypes, y, covariates))
    study = {"phenotypes": folder / "traits.tsv", "traits": ["height"], "k": 10, "pcs": 0}
    analyse(genotypes=bed, **study).model.save(folder / "model.json")
    yield Call(
        "ScoreModel.load and predict",
        lambda: gwas.ScoreModel.load(folder / "model.json").predict(genotypes),
    )


def studies(scale, folder):
    write_cohort(folder, **shape(scale))
    plink2(folder, "--bfile cohort --make-pgen --out new")
    small = shape(scale, SMALL_SAMPLES, SMALL_SNPS)
    return {
        "cohort": {
            "genotypes": "cohort.bed",
            "phenotypes": "traits.tsv",
            "traits": ["height", "disease"],
            "covariates": ["age", "sex"],
            "predict": {"genotypes": "new.pgen"},
        },
        "joint": {
            "genotypes": "cohort.bed",
            "phenotypes": "traits.tsv",
            "traits": ["height", "age"],
            "multivariate": True,
            "kinship": "none",
        },
        "simulated": {"simulate": small, "pcs": 0},
        "experiment": {
            "simulation_study": {"compare": "methods", "families": ["normal"], "runs": 2, **small}
        },
    }


if __name__ == "__main__":
    publish_growth("gwas", "GWAS: growth, on simulated data", calls, studies, method=METHOD)
