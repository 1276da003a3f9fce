"""Which SNPs a round of selection looks at closely: one pass over the genotypes finds them."""

from typing import NamedTuple

import numpy as np

from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.iht.sparsity import largest
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.kinship import Kinship
from genesieve.gwas.mixed.linkage import Linkage
from genesieve.gwas.mixed.quadratic import RANK_TOLERANCE
from genesieve.gwas.mixed.rules import Rules

HIGHEST = 300  # SNPs taken for their scores alone
# Proxies of a few strong SNPs can fill those places, so each stretch of SNPs may add its leader.
STRETCH, MAX_LEADERS = 32, 128
NEARLY = 0.8  # of the chi-squared that a leader would need
RIVALS, ALL_RIVALS = 8, 1000  # partners that may take a selected SNP's place, for one and for all


class Shortlist(NamedTuple):
    snps: np.ndarray  # by prior weight, then in order
    leaders: np.ndarray  # those among them that are likeliest to enter


class Screen:
    """Ranks all SNPs by their scores, over their information in the `null` fit."""

    def __init__(
        self, genotypes: Genotypes, kinship: Kinship, null: MixedFit, rules: Rules
    ) -> None:
        self.rules, self.linkage = rules, Linkage(genotypes)
        (precision,) = kinship.matrix.precisions([null.model], null.variances.ratio)
        additive = precision.information(np.arange(genotypes.n_snps))
        shares = additive / np.maximum(kinship.background.genotypes.squares, 1e-9)
        information = shares * genotypes.squares
        self.barred = information <= RANK_TOLERANCE * information.max()
        self._roots = np.sqrt(np.where(self.barred, np.inf, information))

    def shortlist(self, fit: MixedFit, support: np.ndarray) -> Shortlist:
        """Return the SNPs most likely to enter the fit, or to replace one of its `support`."""
        rules, priorities = self.rules, self.rules.priorities
        scores = self.linkage.scores(fit.residuals, support) / self._roots
        unshared, rivals = np.ones(len(scores)), []
        places = 1 + int(np.clip(ALL_RIVALS // max(len(support), 1), 1, RIVALS))
        for snp, effect in zip(support, fit.effects, strict=True):
            partners, r = self.linkage[snp]
            unshared[partners] = np.minimum(unshared[partners], np.maximum(1 - r**2, 0.01))
            instead = abs(scores[partners] + r * effect * self._roots[snp])
            rivals.append(partners[largest(instead * priorities[partners], places)])
        z = abs(scores) / np.sqrt(fit.dispersion) * ~self.barred
        magnitudes = z / np.sqrt(unshared) * priorities
        count = max(HIGHEST, 0 if rules.fdr else 2 * rules.sparsity.size)
        highest = rules.sparsity.shortlist(magnitudes, np.arange(len(z)), count)

        stretches = np.pad(z * priorities, (0, -len(z) % STRETCH)).reshape(-1, STRETCH)
        leaders = STRETCH * np.arange(len(stretches)) + stretches.argmax(axis=1)
        is_close = z[leaders] ** 2 > NEARLY * rules.thresholds(len(support) + 5)[-1]
        count = min(MAX_LEADERS, 2 * rules.sparsity.size)
        leaders = leaders[largest((z * priorities)[leaders] * is_close, count)]

        snps = np.setdiff1d(np.concatenate([highest, leaders, *rivals]), support)
        snps = snps[~self.barred[snps]]
        return Shortlist(snps[np.argsort(-priorities[snps], kind="stable")], leaders)
