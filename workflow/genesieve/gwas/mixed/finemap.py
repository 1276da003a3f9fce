"""Which of the SNPs linked to a selected one may be the cause.

The other selected SNPs stay in the model, and each partner is tried in the selected SNP's place.
Its Bayes factor is Wakefield's (2009), with the prior variance that suits the selected SNP best.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from genesieve.gwas.iht.sparsity import largest
from genesieve.gwas.mixed.covariance.implicit import LOOSE
from genesieve.gwas.mixed.quadratic import RANK_TOLERANCE
from genesieve.gwas.mixed.selection import Selection
from genesieve.threads import spans

COVERAGE = 0.95
TIED = 1e-4  # probabilities this close, relatively, are in or out of a set together
BLOCK_SNPS = 128
CONTRASTS = 16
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
    white = selection.whiten(selection.support)
    inverse = np.linalg.inv(selection.tests.quadratic.gram)
    factor = 1.0 if selection.kinship.is_exact else _contrast_factor(selection, white)
    return [_map_locus(selection, place, white, inverse, factor) for place in range(len(white))]


def _contrast_factor(selection: Selection, white: np.ndarray) -> float:
    """Return the true information in a SNP's difference from a close partner, over the sketch's."""
    pairs = []
    for place, snp in enumerate(selection.support):
        partners, r = selection.linkage[snp]
        closest = largest(abs(r) * (abs(r) < 0.995), -(-CONTRASTS // len(white)))
        pairs += [(place, partners[index], r[index]) for index in closest]
    if not pairs:
        return 1.0
    places, partners, r = map(np.array, zip(*pairs[:CONTRASTS], strict=True))
    fit, r = selection.fit, r[:, None]
    contrasts = selection.genotypes.columns(partners).T - r * selection.tests.columns[places]
    weighted, models = contrasts * fit.model.roots, [fit.covariates_only]
    (solved,) = selection.kinship.matrix.solve(models, fit.variances.ratio, [weighted], LOOSE)
    sketched = selection.whiten(partners) - r * white[places]
    return float(np.mean(np.vecdot(weighted, solved) / np.vecdot(sketched, sketched)))


def _map_locus(
    selection: Selection, place: int, white: np.ndarray, inverse: np.ndarray, factor: float
) -> Locus:
    fit, genotypes, tests = selection.fit, selection.genotypes, selection.tests
    partners, r = selection.linkage[selection.support[place]]
    cross, squares = np.empty((len(partners), len(white))), np.empty(len(partners))
    for block in spans(len(partners), BLOCK_SNPS):
        rows = selection.whiten(partners[block])
        cross[block], squares[block] = rows @ white.T, np.vecdot(rows, rows)

    # Each partner's score and information once the selected SNP has left, as in `best_exchanges`.
    regressions, precision = cross @ inverse, 1 / inverse[place, place]
    scores = genotypes[:, partners].transpose_dot(fit.residuals)
    scores += regressions[:, place] * fit.effects[place] * precision
    information = factor * np.maximum(squares - np.vecdot(regressions, cross), 0)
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

    priors = selection.rules.priorities[partners]
    order, pips, size = credible_set(statistics, information, is_itself, priors)
    return Locus(partners[order], pips, (scores / information)[order], r[order], size)


def credible_set(
    statistics: np.ndarray,
    information: np.ndarray,
    is_selected: np.ndarray,
    priors: np.ndarray | float = 1.0,
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the SNPs' order by probability, those probabilities, and the size of the 95% set.

    `statistics` are likelihood-ratio chi-squareds, and `information` is in proportion to the
    effects' inverse variances. The one SNP that `is_selected` is always in the set.
    """
    prior = np.maximum(statistics[is_selected] - 1, 1) / information[is_selected]
    shrinkage = prior * information / (1 + prior * information)
    pips = special.softmax((statistics * shrinkage + np.log1p(-shrinkage)) / 2 + np.log(priors))
    order = np.argsort(-pips * (1 + TIED * is_selected), kind="stable")
    last = pips[order][np.searchsorted(pips[order].cumsum(), COVERAGE)]
    return order, pips[order], int(np.sum(pips >= min(last, *pips[is_selected]) * (1 - TIED)))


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
