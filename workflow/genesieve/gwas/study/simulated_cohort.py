"""A simulated cohort in the files that a user would bring, so that it takes the same road."""

from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.gwas.genotypes.formats.plink import create_bed, write_bim_and_fam
from genesieve.gwas.simulate import simulate_genotypes, simulate_ld_genotypes, simulate_trait


def simulate_cohort(
    bed: Path,
    *,
    samples: int,
    snps: int,
    causal: int,
    ld: float | None,
    trait: str,
    family: str,
    link: str | None,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write a PLINK trio, and return the phenotypes and the true effects.

    `ld` is the chance that an allele repeats along a haplotype; None makes SNPs independent.
    """
    random = np.random.default_rng(seed)
    packed = create_bed(bed, n_variants=snps, n_samples=samples)
    if ld is None:
        genotypes = simulate_genotypes(samples, snps, seed=random, out=packed)
    else:
        genotypes = simulate_ld_genotypes(samples, snps, stay=ld, seed=random, out=packed)
    packed.flush()
    family = "normal" if family == "auto" else family
    simulated = simulate_trait(genotypes, k=causal, family=family, link=link, seed=random)

    ids = [f"sample{number}" for number in range(1, samples + 1)]
    people = pd.DataFrame({"fid": ids, "iid": ids, "sex": random.integers(1, 3, samples)})
    numbers = pd.Series(range(1, snps + 1))
    variants = pd.DataFrame(
        {"chrom": 1, "snp": "snp" + numbers.astype(str), "pos": 10_000 * numbers}
    ).assign(other_allele="A", effect_allele="G")
    write_bim_and_fam(bed, variants=variants, samples=people)
    truth = variants[["snp", "effect_allele"]].assign(true_beta=simulated.effects)
    return people.assign(**{trait: simulated.y}), truth.iloc[simulated.causal]
