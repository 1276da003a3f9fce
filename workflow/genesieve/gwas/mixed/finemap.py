"""Which of the SNPs linked to a selected one may be the cause.

The other selected SNPs stay in the model, and each partner is tried in the selected SNP's place.
Its Bayes factor is Wakefield's (2009), with the prior variance that suits the selected SNP best.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from genesieve.gwas.iht.sparsity import largest
from genesieve.gwas.mixed.quadratic import RANK_TOLERANCE, Quadratic
from genesieve.gwas.mixed.selection import Selection
from genesieve.threads import spans

COVERAGE = 0.95
TIED = 1e-4  # probabilities this close, relatively, are in or out of a set together
BLOCK_SNPS = 128
EXACT_LIKELIHOODS = 100  # partners of a SNP with a large effect on cases or counts


class Locus(NamedTuple):
    """The SNPs that could take a selected one's place, the likeliest first.

    The first `size` are the credible set. `effects` are what each would have in that place, and
    `r` its correlation with the selected SNP.
    """

    snps: np.ndarray
    pips: np.ndarray
    effects: np.ndarray
    r: np.ndarray
    size: int


def map_loci(selection: Selection) -> list[Locus]:
    """Return a locus for each selected SNP."""
    white = selection.precision.whiten(selection.genotypes, selection.support)
    quadratic = Quadratic.around(selection.fit, (white @ white.T).astype(float))
    inverse = np.linalg.inv(quadratic.gram)
    return [_map_locus(selection, place, white, inverse) for place in range(len(white))]


def _map_locus(selection: Selection, place: int, white: np.ndarray, inverse: np.ndarray) -> Locus:
    fit, genotypes, tests = selection.fit, selection.genotypes, selection.tests
    partners, r = selection.linkage[selection.support[place]]
    cross, squares = np.empty((len(partners), len(white))), np.empty(len(partners))
    for block in spans(len(partners), BLOCK_SNPS):
        rows = selection.precision.whiten(genotypes, partners[block])
        cross[block], squares[block] = rows @ white.T, np.vecdot(rows, rows)

    # Each partner's score and information once the selected SNP has left, as in `best_exchanges`.
    regressions, precision = cross @ inverse, 1 / inverse[place, place]
    scores = genotypes[:, partners].transpose_dot(fit.residuals)
    scores += regressions[:, place] * fit.effects[place] * precision
    information = np.maximum(squares - np.vecdot(regressions, cross), 0)
    information += regressions[:, place] ** 2 * precision
    is_itself = partners == selection.support[place]
    usable = is_itself | (information > RANK_TOLERANCE * squares)
    partners, r, scores, information, is_itself = (
        each[usable] for each in (partners, r, scores, information, is_itself)
    )
    explained = scores**2 / information
    left = fit.sum_of_squares + explained[is_itself] - explained
    statistics = tests.quadratic.chi_square(explained, left, len(white))
    if tests.is_large[place]:
        statistics = _exact_statistics(selection, place, partners, statistics + 1e9 * is_itself)

    prior = np.maximum(statistics[is_itself] - 1, 1) / information[is_itself]
    shrinkage = prior * information / (1 + prior * information)
    log_factors = (statistics * shrinkage + np.log1p(-shrinkage)) / 2
    pips = special.softmax(log_factors + np.log(selection.rules.priorities[partners]))
    order = np.argsort(-pips * (1 + TIED * is_itself), kind="stable")
    last = pips[order][np.searchsorted(pips[order].cumsum(), COVERAGE)]
    size = np.count_nonzero(pips >= min(last, *pips[is_itself]) * (1 - TIED))
    return Locus(partners[order], pips[order], (scores / information)[order], r[order], size)


def _exact_statistics(
    selection: Selection, place: int, partners: np.ndarray, promise: np.ndarray
) -> np.ndarray:
    """Return the likelihood-ratio statistics of the most promising partners, and 0 for the rest."""
    tests = selection.tests
    others = np.delete(tests.columns, place, axis=0)
    without, statistics = tests.deviance(others), np.zeros(len(partners))
    for index in largest(promise, EXACT_LIKELIHOODS):
        column = selection.genotypes.columns([partners[index]]).T
        statistics[index] = max(without - tests.deviance(np.vstack([others, column])), 0)
    return statistics * tests.shares(np.arange(len(tests.columns)))[place]
