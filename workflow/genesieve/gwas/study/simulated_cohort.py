"""A simulated cohort in the files that a user would bring, so that it takes the same road."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.genes.simulated import name_genes
from genesieve.gwas.genotypes.formats.plink import create_bed, write_bim_and_fam
from genesieve.gwas.settings import SIMULATED_TRAIT, Simulation
from genesieve.gwas.simulate import simulate_genotypes, simulate_ld_genotypes, simulate_trait

SPACING, SNPS_PER_GENE = 10_000, 10  # base pairs from SNP to SNP


def simulate_cohort(
    bed: Path, design: Simulation, *, family: str, link: str | None, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """Write a PLINK trio, and return the phenotypes, the true effects and genes as GTF."""
    random, samples, snps = np.random.default_rng(seed), design.samples, design.snps
    packed = create_bed(bed, n_variants=snps, n_samples=samples)
    if design.ld is None:
        genotypes = simulate_genotypes(samples, snps, seed=random, out=packed)
    else:
        genotypes = simulate_ld_genotypes(samples, snps, stay=design.ld, seed=random, out=packed)
    packed.flush()
    family = "normal" if family == "auto" else family
    simulated = simulate_trait(genotypes, k=design.causal, family=family, link=link, seed=random)

    ids = [f"sample{number}" for number in range(1, samples + 1)]
    people = pd.DataFrame({"fid": ids, "iid": ids, "sex": random.integers(1, 3, samples)})
    numbers = pd.Series(range(1, snps + 1))
    variants = pd.DataFrame(
        {"chrom": 1, "snp": "snp" + numbers.astype(str), "pos": SPACING * numbers}
    ).assign(other_allele="A", effect_allele="G")
    write_bim_and_fam(bed, variants=variants, samples=people)
    truth = variants[["snp", "effect_allele"]].assign(true_beta=simulated.effects)
    genes = _annotation(simulated.effects, design.planted, random)
    return people.assign(**{SIMULATED_TRAIT: simulated.y}), truth.iloc[simulated.causal], genes


def _annotation(
    effects: NDArray[np.float64], planted: list[str], random: np.random.Generator
) -> str:
    """A gene for each run of SNPs; the `planted` ones hold the largest effects."""
    firsts = np.arange(0, len(effects), SNPS_PER_GENE)
    names = name_genes(np.maximum.reduceat(abs(effects), firsts), planted, random)
    return "".join(
        f"1\tsimulated\tgene\t{SPACING * (first + 1)}\t{SPACING * (first + SNPS_PER_GENE)}\t.\t+\t."
        f'\tgene_id "{name}";\n'
        for first, name in zip(firsts, names, strict=True)
    )
