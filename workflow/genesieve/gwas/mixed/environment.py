"""Whether close relatives are more alike than their kinship explains.

They are if they share a cage, a litter or a home. The whole genome's kinship then keeps the tests
in check, since the tested SNP is part of it, but a kinship without the SNP's chromosome does not.
"""

import numpy as np
from scipy import sparse

from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.mixed.covariance.krylov import random_signs
from genesieve.gwas.mixed.covariance.linear import WHOLE_GENOME
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.kinship import Kinship

DISTANT, CLOSE = 0.2, 0.4  # relatedness at which sharing starts and is complete; siblings have 0.5
# In a large cohort, pairs are sought among adjacent samples: files tend to keep families together.
SAMPLES, SNPS = 3000, 1000
EXACT_PROBES, IMPLICIT_PROBES = 64, 8
TOLERANCE = 3e-3


def shared_environment(kinship: Kinship, fit: MixedFit) -> float:
    """Return the score test's normal deviate for a variance that only close relatives share.

    The traces that the test needs are estimated with random signs (Hutchinson 1990).
    """
    model, matrix, ratio = fit.model, kinship.matrix, fit.variances.ratio
    close = _close_pairs(kinship)
    if not close.nnz:
        return 0.0

    def products(rows: np.ndarray) -> np.ndarray:
        """Return the rows times the covariance of noise, of kinship and of shared environment."""
        scaled = rows * model.roots
        genetic = matrix.times(scaled, [WHOLE_GENOME] * len(rows))
        return np.array([rows, genetic * model.roots, scaled @ close * model.roots])

    count = EXACT_PROBES if kinship.is_exact else IMPLICIT_PROBES
    signs = model.project(random_signs(count, len(model.roots)))
    right = np.vstack([signs, signs * model.roots @ close * model.roots])
    noise, shared = np.split(matrix.solve([model], ratio, [right], TOLERANCE)[0], 2)
    after = np.array([noise, (signs - noise) / ratio, shared])  # P times each covariance
    before = products(np.vstack([fit.solved, noise]))
    scores = before[:, 0] @ fit.solved / fit.dispersion - np.vecdot(after, signs).mean(axis=1)
    traces = np.einsum("apn,bpn->ab", before[:, 1:], after) / count
    covariance = (traces + traces.T) * (1 + 1 / count)
    # What is left of the last score once the variances of noise and kinship are estimated.
    adjustment = np.append(-np.linalg.lstsq(covariance[:2, :2], covariance[2, :2])[0], 1)
    variance = adjustment @ covariance @ adjustment
    return float(adjustment @ scores / variance**0.5) if variance > 1e-4 * covariance[2, 2] else 0.0


def _close_pairs(kinship: Kinship) -> sparse.csr_array:
    """Return (n, n) the share of an environment that each two samples are taken to have."""
    background, n = kinship.background, kinship.background.view.n_samples
    start = max(n - SAMPLES, 0) // 2
    block = background.view[start : start + SAMPLES]
    few = Genotypes(block.rows(evenly_spaced(block.n_snps, SNPS)), block.n_samples)
    rows = few.columns(dtype=np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    related = rows @ rows.T
    np.fill_diagonal(related, 0)
    first, second = np.nonzero(related > DISTANT)
    shares = np.minimum((related[first, second] - DISTANT) / (CLOSE - DISTANT), 1)
    return sparse.csr_array((shares, (start + first, start + second)), (n, n))
