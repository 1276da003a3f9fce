"""How much of each SNP the kinship's SNPs beside it can stand in for.

A polygenic background absorbs part of a SNP's effect if it holds that SNP, or SNPs linked to it. In
a biobank this changes x'Px threefold from one SNP to the next, so no single factor describes it.
With r the SNP's correlations with its neighbours in the kinship, and R theirs, Woodbury's identity
leaves the share ``1 - r' inv(R + I / strength) r``. `strength` is a background SNP's prior variance
over the sampling variance of its effect.
"""

import numpy as np

from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.mixed.covariance.background import Background
from genesieve.threads import spans, thread_each

SAMPLES = 1024  # on which correlations are measured
WINDOW, FLANK = 64, 16  # in SNPs of the kinship
STRENGTHS = np.geomspace(1e-3, 1e2, 16)


class Tagging:
    """Each SNP's share at a range of strengths. Takes one pass over the genotypes."""

    def __init__(self, background: Background) -> None:
        genotypes, held = background.genotypes, background.snps
        some = genotypes.subset(samples=evenly_spaced(genotypes.n_samples, SAMPLES))
        self._shares = np.ones((len(STRENGTHS), genotypes.n_snps), np.float32)
        edges = np.concatenate([[0], held[1:], [genotypes.n_snps]])

        def measure(window: slice) -> None:
            neighbours = _unit_rows(some, held[max(window.start - FLANK, 0) : window.stop + FLANK])
            values, vectors = np.linalg.eigh(neighbours @ neighbours.T)
            absorbed = 1 / (np.maximum(values, 0) + 1 / STRENGTHS[:, None])
            directions = vectors.T @ neighbours
            between = np.arange(edges[window.start], edges[window.stop])
            for block in spans(len(between), 1024):
                squares = (directions @ _unit_rows(some, between[block]).T) ** 2
                # Less what unlinked SNPs seem to explain in so few samples.
                chance = (absorbed @ values / some.n_samples)[:, None]
                left = (1 - absorbed @ squares) / (1 - np.minimum(chance, 0.5))
                self._shares[:, between[block]] = np.clip(left, 1e-3, 1)

        thread_each(measure, spans(len(held), WINDOW))

    def shares_left(self, snps: np.ndarray, strength: float) -> np.ndarray:
        """Return the share of each SNP's information that its neighbours leave."""
        place = np.interp(np.log(strength), np.log(STRENGTHS), np.arange(len(STRENGTHS)))
        low = min(int(place), len(STRENGTHS) - 2)
        below, above = self._shares[low, snps], self._shares[low + 1, snps]
        return below * (above / below) ** (place - low)


def _unit_rows(genotypes: Genotypes, snps: np.ndarray) -> np.ndarray:
    """Return SNPs as centred rows of length 1, reading only this view's samples."""
    rows = Genotypes(genotypes.rows(snps), genotypes.n_samples).columns(dtype=np.float32).T
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
