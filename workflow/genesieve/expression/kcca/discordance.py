"""A gene list from kernel CCA: discordance between its variates, calibrated by permutation.

Refitting kernel CCA to each permutation of the labels does not control errors. Changed genes bend
the fitted functions under the true labels only, so unchanged genes look discordant too. Instead:

- The functions are fitted once, and each gene's permuted values go through those same functions.
  What bends them then bends a gene's null distribution too.
- A gene's values are sorted within each group, so the functions cannot lean on single samples,
  which a permutation would take from them.
- A wide bandwidth and a firm ridge keep the first variates monotone in expression. Where a variate
  turns back, it is blind to change.
- Each difference is divided by its standard error, so that a changed gene does not inflate its own
  null, and a mere change of variance is not taken for a change of level.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control, spearmanr, ttest_ind

from genesieve.errors import InputError
from genesieve.expression.blocks import gene_blocks
from genesieve.expression.design import Design, centre_within
from genesieve.expression.kcca.cholesky import PivotedCholesky
from genesieve.expression.kcca.diagnosis import Status, diagnose
from genesieve.expression.kcca.kernels import Kernel
from genesieve.expression.kcca.labellings import distinct_splits, permuted, strata
from genesieve.expression.kcca.lowrank import FeatureMoments, Solution
from genesieve.expression.linear.fit import fit_groups
from genesieve.expression.linear.moderation import TTest, moderated_t
from genesieve.expression.matrices import as_matrix
from genesieve.progress import tracked
from genesieve.threads import ordered_map

MAX_PERMUTED_SCORES = 500_000_000
_KAPPA = 1e-2
_RANK = 24
_BANDWIDTH_MEDIANS = 3
_BANDWIDTH_GENES = 500
_PRIOR_SAMPLES = 2
_WELCH_SAMPLES = 8
# With fewer samples in a group, Welch's bound lets hardly any gene through.
_FEWEST_WELCH_SAMPLES = 4
_WEAKEST_LINK_TO_LEVEL = 0.5


@dataclass(frozen=True)
class Selection:
    """Per gene: the calibrated discordance, and a q-value that is NaN unless `status` is sound."""

    discordance: np.ndarray
    q_value: np.ndarray
    status: Status
    correlations: np.ndarray
    permutations: int


def calibrate_discordance(
    values: ArrayLike,
    design: Design,
    *,
    permutations: int = 200,
    fdr: float = 0.05,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Selection:
    """Return the scores of the rows of a normalised (genes, samples) matrix with no missing values.

    A gene's discordance is its studentised |u - v| over the root mean square of that under label
    permutations. All genes' permuted scores form the null. `fdr` is the level at which q-values
    will be cut, which decides how many distinct permutations are enough.
    """
    matrix = np.ascontiguousarray(as_matrix(values, samples=len(design.second)))
    check_permutations(len(matrix), permutations)
    if not 0 < fdr < 1:
        raise InputError(f"fdr must be a share between 0 and 1, not {fdr}.")
    labellings = permuted(design, permutations, seed=seed)
    with ordered_map(n_jobs) as run:
        moments = FeatureMoments(*run(_factor, _sorted_views(matrix, design.second)), loss="square")
        solution = moments.solve(kappa=_KAPPA)
        errors = _StandardErrors(matrix, design)

        def score(genes: slice) -> np.ndarray:
            views = (_sorted_views(matrix[genes], second) for second in labellings)
            gaps = [np.subtract(*moments.variates_at(solution.pair, *pair)) for pair in views]
            return _over_root_mean_square(np.abs(gaps) / errors(genes, labellings))

        blocks = gene_blocks(*matrix.shape)
        scores = list(tracked(run(score, blocks), "Permuted blocks of genes", len(blocks)))
        status = _status(matrix, design, solution, fdr=fdr, permutations=permutations)

    observed = np.concatenate([block[0] for block in scores])
    q_value = np.full(len(matrix), np.nan)
    if status is Status.SOUND:
        p_value = _pooled_p(observed, scores)
        if _needs_welch_floor(design):
            p_value = np.maximum(p_value, _welch_floor(matrix, design))
        q_value = false_discovery_control(p_value)
    correlations = solution.pair.correlations
    return Selection(observed.astype(float), q_value, status, correlations, len(labellings) - 1)


def check_permutations(genes: int, permutations: int) -> None:
    """Refuse a null distribution that would not fit in memory."""
    if genes * permutations > MAX_PERMUTED_SCORES:
        raise InputError(
            f"{permutations:,} permutations of {genes:,} genes are past the limit of "
            f"{MAX_PERMUTED_SCORES:,} scores; ask for at most {MAX_PERMUTED_SCORES // genes:,}."
        )


def _sorted_views(values: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    views = [values.take(np.flatnonzero(mask), axis=1) for mask in (~second, second)]
    for view in views:
        view.sort(axis=1)
    return views


def _factor(view: np.ndarray) -> PivotedCholesky:
    kernel = Kernel.for_view(view, "gaussian", genes=_BANDWIDTH_GENES)
    factor = PivotedCholesky(view, replace(kernel, bandwidth=_BANDWIDTH_MEDIANS * kernel.bandwidth))
    factor.grow(_RANK)
    return factor


class _StandardErrors:
    """Welch's standard errors under any labelling, shrunk a little towards the typical gene's."""

    def __init__(self, values: np.ndarray, design: Design) -> None:
        stratum = np.empty(values.shape[1], dtype=int)
        for number, members in enumerate(strata(design)):
            stratum[members] = number
        self._centred = centre_within(values, stratum)
        squares = np.einsum("ij,ij->i", self._centred, self._centred)
        typical = np.median(squares[squares > 0]) if squares.any() else 1.0
        self._prior = _PRIOR_SAMPLES * typical / values.shape[1]

    def __call__(self, genes: slice, labellings: np.ndarray) -> np.ndarray:
        """Return (labellings, genes) standard errors."""
        centred, variance = self._centred[genes].T, 0.0
        for members in (~labellings, labellings):
            size = members[0].sum()
            scatter = members @ centred**2 - (members @ centred) ** 2 / size
            variance += (scatter + self._prior) / (size * (size - 1 + _PRIOR_SAMPLES))
        return np.sqrt(variance)


def _over_root_mean_square(scores: np.ndarray) -> np.ndarray:
    scale = np.sqrt(np.mean(scores**2, axis=0))
    return (scores / np.maximum(scale, np.finfo(float).tiny)).astype(np.float32)


def _pooled_p(observed: np.ndarray, blocks: list[np.ndarray]) -> np.ndarray:
    """Return the share of all scores, observed ones included, that reach each observed score."""
    null = np.concatenate([block.ravel() for block in blocks])
    null.sort()
    return 1 - np.searchsorted(null, observed) / len(null)


def _needs_welch_floor(design: Design) -> bool:
    """Permutations understate the tails when one group is more variable, above all the smaller.

    Small, balanced designs are exempt: there Welch's test has too little power.
    """
    fewer, more = sorted(design.sizes)
    return not design.is_paired and (fewer >= _WELCH_SAMPLES or more >= 2 * fewer)


def _welch_floor(values: np.ndarray, design: Design) -> np.ndarray:
    """Return Welch's p-values, as a lower bound."""
    welch = ttest_ind(values[:, design.second], values[:, ~design.second], axis=1, equal_var=False)
    # A variance that is low by chance inflates t and its df together, so the df are capped.
    return np.nan_to_num(TTest(welch.statistic, np.minimum(welch.df, np.nanmedian(welch.df))).p)


def _status(
    values: np.ndarray, design: Design, solution: Solution, *, fdr: float, permutations: int
) -> Status:
    # No q-value can fall below one over the number of distinct splits.
    if min(distinct_splits(design), permutations + 1) * fdr < 1:
        return Status.TOO_FEW_PERMUTATIONS
    if _needs_welch_floor(design) and min(design.sizes) < _FEWEST_WELCH_SAMPLES:
        return Status.GROUP_TOO_SMALL
    status = diagnose(solution, moderated_t(fit_groups(values, design)).q <= fdr)
    if status is not Status.SOUND:
        return status
    x_link = spearmanr(solution.u, values @ ~design.second).statistic
    y_link = spearmanr(solution.v, values @ design.second).statistic
    if not min(abs(x_link), abs(y_link)) > _WEAKEST_LINK_TO_LEVEL:
        return Status.NOT_IDENTIFIED
    # After centring each gene, one group mirrors the other, and the mirror is all that CCA finds.
    return Status.SOUND if x_link * y_link > 0 else Status.DRIVEN_BY_CHANGES
