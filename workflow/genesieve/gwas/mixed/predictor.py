"""One weight per SNP, from the selected SNPs and the polygenic background together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.mixed.covariance.background import Background
from genesieve.gwas.mixed.finemap import Locus
from genesieve.gwas.mixed.fitting import MixedFit, Trait, fit_mixed, fit_without_snps
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.mixed.selection import Selection

FDR = 0.05  # sets the shrinkage where k is given


def shrunk_effects(selection: Selection, loci: Sequence[Locus]) -> np.ndarray:
    """Return (p,) sparse effects, each spread over its locus and rid of the winner's curse.

    A SNP that only just passed was probably lucky: its effect goes to 0, and the background takes
    it up. So a small study predicts as the background alone would.
    """
    effects, size = np.zeros(selection.genotypes.n_snps), len(loci)
    if size:
        statistics = np.maximum(selection.tests.chi_squares(np.arange(size)), 1e-9)
        rules = replace(selection.rules, fdr=selection.rules.fdr or FDR)
        kept = np.maximum(1 - (rules.thresholds(size)[-1] / statistics) ** 2, 0)
        for place, locus in enumerate(loci):
            np.add.at(effects, locus.snps, kept[place] * locus.pips * locus.effects)
    return effects


def with_background(
    genotypes: Genotypes, kinship: Kinship, trait: Trait, sparse: np.ndarray
) -> tuple[np.ndarray, MixedFit]:
    """Return `sparse` plus the best linear prediction of what it leaves, and the fit of that."""
    background = kinship.background
    if genotypes.coding != "additive":  # one score has one coding
        varying = background.snps[genotypes.squares[background.snps] > 0]
        background = Background(genotypes, varying)
        kinship = Kinship(background, is_exact=kinship.is_exact)
    if sparse.any():
        fit = fit_mixed(kinship, trait, offset=genotypes.dot(sparse))
    else:
        fit = fit_without_snps(kinship, trait)
    scores = genotypes[:, background.snps].transpose_dot(fit.residuals)
    weights = sparse.copy()
    weights[background.snps] += fit.variances.ratio * background.weights * scores
    return weights, fit
