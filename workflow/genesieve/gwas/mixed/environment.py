"""Whether close relatives are more alike than their kinship explains.

They are if they share a cage, a litter or a home. The whole genome's kinship then keeps the tests
in check, since the tested SNP is part of it, but a kinship without the SNP's chromosome does not.
"""

from dataclasses import replace

import numpy as np

from genesieve.gwas.genotypes.bitplanes import evenly_spaced
from genesieve.gwas.mixed.exact import ExactMatrix
from genesieve.gwas.mixed.fitting import MixedFit
from genesieve.gwas.mixed.kinship import Kinship

DISTANT, CLOSE = 0.2, 0.4  # relatedness at which sharing starts, and is complete; siblings have 0.5
# A large cohort is judged on adjacent samples, since files tend to keep families together.
SAMPLES, SNPS = 2000, 5000


def shared_environment(kinship: Kinship, fit: MixedFit) -> float:
    """Return the score test's normal deviate for a variance that only close relatives share."""
    model, matrix = fit.model, kinship.matrix
    if not isinstance(matrix, ExactMatrix):
        background = kinship.background
        start = max(len(model.roots) - SAMPLES, 0) // 2
        block = slice(start, start + SAMPLES)
        view = background.view[block, evenly_spaced(len(background.snps), SNPS)]
        matrix = ExactMatrix(Kinship.of(view, exact=True).background)
        response, roots, design = model.response[block], model.roots[block], model.design[:, block]
        model = replace(model, response=response, roots=roots, design=design)
    scales = np.sqrt(np.maximum(matrix.whole.diagonal(), 1e-9))
    close = np.clip((matrix.whole / scales / scales[:, None] - DISTANT) / (CLOSE - DISTANT), 0, 1)
    if np.count_nonzero(close) == len(close):
        return 0.0

    (precision,) = matrix.precisions([model], fit.variances.ratio)
    inverse = precision.solve(np.eye(len(close))).astype(np.float32)
    solved = inverse @ model.adjusted
    dispersion = model.dispersion(solved @ model.adjusted)
    weights = np.outer(model.roots, model.roots)
    components = [(each * weights).astype(np.float32) for each in (matrix.whole, close)]
    products = [inverse, *(inverse @ component for component in components)]
    squares = [solved @ solved, *(solved @ component @ solved for component in components)]
    scores = np.array(squares) / dispersion - [np.trace(each, dtype=float) for each in products]
    covariance = 2 * np.array([[np.sum(a * b.T, dtype=float) for a in products] for b in products])
    # What is left of the last score once the variances of noise and kinship are estimated.
    adjustment = np.append(-np.linalg.lstsq(covariance[:2, :2], covariance[2, :2])[0], 1)
    variance = adjustment @ covariance @ adjustment
    return float(adjustment @ scores / variance**0.5) if variance > 1e-4 * covariance[2, 2] else 0.0
