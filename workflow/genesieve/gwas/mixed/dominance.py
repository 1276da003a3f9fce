"""When the kinship can pass for a SNP's own effect.

The heritability is estimated without the tested SNP as a fixed effect. That is harmless while each
SNP is a small part of it. But a Mendelian gene, or any causal SNP in a small panel, raises the
heritability until the background absorbs that very SNP.
"""

import numpy as np
from scipy import special

from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.kinship import Kinship

PANEL_SNPS = 250
DOMINANT_SHARE = 0.4  # of the heritability
SIGNIFICANCE = 0.05  # shared among the SNPs


def is_panel(kinship: Kinship) -> bool:
    return len(kinship.background.snps) < PANEL_SNPS


def has_dominant_snp(kinship: Kinship, null: MixedFit) -> bool:
    """Return whether one of the kinship's SNPs alone explains much of the heritability."""
    trait, heritability = null.trait, null.variances.heritability.value
    genotypes = kinship.background.view
    y = trait.y - trait.y @ trait.basis.T @ trait.basis
    shares = scan(genotypes, y[None])[0] ** 2 / np.maximum(genotypes.squares, 1e-9) / (y @ y)
    significant = special.chdtri(1, SIGNIFICANCE / len(shares)) / len(y)
    return bool(shares.max() > max(DOMINANT_SHARE * heritability, significant))
