"""When the kinship can pass for a SNP's own effect.

The heritability is estimated without the tested SNP as a fixed effect. That is harmless while each
SNP is a small part of it. But a Mendelian gene, or any causal SNP in a small panel, raises the
heritability until the background absorbs that very SNP.
"""

import numpy as np
from scipy import special

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.scan import scan
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.kinship import Kinship

PANEL_SNPS = 500
DOMINANT_SHARE = 0.4  # of the heritability
SIGNIFICANCE = 0.05  # shared among the SNPs


def is_panel(kinship: Kinship) -> bool:
    return len(kinship.background.snps) < PANEL_SNPS


def dominant_snps(genotypes: Genotypes, null: MixedFit) -> np.ndarray:
    """Return the best SNP by plain regression if it explains much of the heritability, or none."""
    trait, heritability = null.trait, null.variances.heritability.value
    if not heritability:
        return np.empty(0, np.intp)
    y = trait.y - trait.y @ trait.basis.T @ trait.basis
    shares = scan(genotypes, y[None])[0] ** 2 / np.maximum(genotypes.squares, 1e-9) / (y @ y)
    significant = special.chdtri(1, SIGNIFICANCE / len(shares)) / len(y)
    best = shares.argmax(keepdims=True)
    return best[shares[best] > max(DOMINANT_SHARE * heritability, significant)]
