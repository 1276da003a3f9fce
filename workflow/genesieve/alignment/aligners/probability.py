"""The probability that a pair with a hit are orthologs.

A logistic model on five features, fitted to curated orthologs of human with mouse, fly, worm and
yeast; `tests/benchmarks/alignment_orthologs.py` repeats the fit, leaving out each species in turn.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from genesieve.alignment.aligners.hits import Hits

# Pairs above this are called orthologs.
LIKELY = 0.5
COEFFICIENTS = np.array([1.69, -3.38, -12.87, 0.28, -1.57])
INTERCEPT = 4.29
# The ends of the range of the fit: yeast's typical best hit in human, and the mouse's closeness.
LEAST_TYPICAL, MOST_CLOSE = 0.25, 0.75
# A protein's ortholog may be missing from the data. Its weight, over the typical best hit squared.
UNSEEN_RIVAL = 0.25
WEAK_HIT = 0.2  # an E-value of 1e-36


def ortholog_probability(hits: Hits) -> np.ndarray:
    """Return each pair's probability, from 0 to 1. A protein may have several likely orthologs."""
    return expit(pair_features(hits) @ COEFFICIENTS + INTERCEPT)


def pair_features(hits: Hits) -> np.ndarray:
    """Return the (H, 5) features.

    1. The pair's share among its rivals.
    2. The share of its species' best hits that have the full weight: close species have fewer
       co-orthologs.
    3. How far it falls short of the better of its proteins' best hits.
    4. Its share in the contest where it does best, which is large for a recent duplicate.
    5. How weak its hit is, unless it is the best of both its proteins.
    """
    evidence, weights = hits.evidence, np.minimum(hits.weights, 1)
    relative = hits.relative(evidence)
    best = relative == 1
    best_hits = pd.DataFrame({"weight": weights[best], "is_full": weights[best] == 1})
    by_species = best_hits.groupby(hits.species_pair[best])
    typical = (
        by_species["weight"].median().reindex(hits.species_pair).to_numpy().clip(LEAST_TYPICAL)
    )
    closeness = by_species["is_full"].mean().clip(upper=MOST_CLOSE).reindex(hits.species_pair)

    tiny = np.finfo(float).tiny
    share = hits.mutual_share(relative)
    share /= 1 + (UNSEEN_RIVAL * typical**2 / hits.weights) ** 2
    shortfall = weights * (1 - evidence / np.maximum(*hits.best_rivals(evidence)))
    better_share = np.maximum(*hits.shares(evidence**4))
    weakness = np.maximum(np.log(WEAK_HIT / weights), 0) * ~best
    return np.column_stack(
        [np.log(share + tiny), closeness, shortfall, np.log(better_share + tiny), weakness]
    )
