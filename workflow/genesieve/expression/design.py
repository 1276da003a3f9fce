"""What a study asks: a design matrix, and the contrasts of its coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genesieve.errors import InputError

_RANK_TOLERANCE = 1e-8


class ConfoundedError(InputError):
    """The design cannot tell a contrast from its other columns."""


@dataclass(frozen=True)
class Contrast:
    """One question, as weights on the design's columns.

    Attributes
    ----------
    name
        Fit for a folder, as in ``treated_vs_control``.
    label
        For people, as in "treated against control".
    side : (samples,)
        -1 in the reference group, 1 in the other and 0 elsewhere. All 0 for a slope or an
        interaction.
    """

    name: str
    label: str
    weights: np.ndarray
    side: np.ndarray

    @property
    def has_two_groups(self) -> bool:
        return bool(self.side.any())


@dataclass(frozen=True)
class Design:
    """A linear model of the samples. Build one with `Design.of`, or let `read_dataset` do it.

    Attributes
    ----------
    matrix : (samples, coefficients)
        An orthonormal basis of the model's columns.
    group : (samples,)
        Each sample's group, from 0 for the reference. All 0 if a number is tested.
    block : (samples,)
        Each sample's pair, from 0, which the matrix includes. All 0 if there are no pairs.
    subject : (samples,)
        Samples with the same number are correlated.
    """

    matrix: np.ndarray
    contrasts: Sequence[Contrast]
    group: np.ndarray
    block: np.ndarray
    subject: np.ndarray

    @classmethod
    def of(cls, second: ArrayLike, pairs: ArrayLike | None = None) -> "Design":
        """Return the design of two groups, from a mask and, if paired, each sample's patient."""
        mask = np.asarray(second)
        if mask.ndim != 1 or not np.isin(mask, (0, 1)).all():
            raise InputError("Mark each sample as False (first group) or True (second group).")
        patients = np.zeros(len(mask)) if pairs is None else np.asarray(pairs, dtype=object)
        if patients.shape != mask.shape:
            raise InputError(f"There are {len(mask)} group labels but {len(patients)} patients.")
        group, block = mask.astype(int), numbered(patients)
        if min(sizes := np.bincount(group, minlength=2)) < 2:
            raise InputError(
                f"Each group needs at least 2 samples; they have {sizes[0]} and {sizes[1]}."
            )
        contrast = Contrast("second_vs_first", "second against first", np.ones(1), 2 * group - 1)
        design = cls(group[:, None], [contrast], group, block, np.arange(len(group)))
        if design.is_paired and design.complete_blocks < 2:
            raise InputError(
                f"{design.complete_blocks} patients have samples in both groups; a paired "
                "comparison needs at least 2."
            )
        return design.with_columns(indicators(block))

    def with_columns(self, columns: np.ndarray) -> "Design":
        """Return the design with further (samples, columns) to adjust for, less redundant ones.

        Raises
        ------
        ConfoundedError
            If the columns leave a contrast without an estimate.
        """
        matrix = np.hstack([self.matrix, columns]).astype(float)
        lengths = np.linalg.norm(matrix, axis=0)
        lengths[lengths < _RANK_TOLERANCE] = 1
        basis, singular, axes = np.linalg.svd(matrix / lengths, full_matrices=False)
        rank = int((singular > _RANK_TOLERANCE * singular[0]).sum())
        contrasts = []
        for contrast in self.contrasts:
            weights = np.pad(contrast.weights, (0, columns.shape[1])) / lengths
            rotated = axes[:rank] @ weights
            if np.linalg.norm(weights - rotated @ axes[:rank]) >= 1e-6 * np.linalg.norm(weights):
                raise ConfoundedError(contrast.label)
            contrasts.append(replace(contrast, weights=rotated / singular[:rank]))
        return replace(self, matrix=basis[:, :rank], contrasts=contrasts)

    @property
    def residual_df(self) -> int:
        return self.matrix.shape[0] - self.matrix.shape[1]

    @property
    def second(self) -> np.ndarray:
        """The samples that the first contrast sets against the reference."""
        return self.contrasts[0].side > 0

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.group).tolist())

    @property
    def is_paired(self) -> bool:
        return bool(self.block.any())

    @property
    def has_repeats(self) -> bool:
        """Whether some subject gave several samples."""
        return bool(np.bincount(self.subject).max() > 1)

    @property
    def has_covariates(self) -> bool:
        """Whether the model holds more than groups and pairs."""
        plain = np.hstack([indicators(self.group), indicators(self.block)])
        return bool(self.matrix.shape[1] > np.linalg.matrix_rank(plain))

    @property
    def complete_blocks(self) -> int:
        """The number of pairs with samples in more than one group."""
        cells = np.unique(np.column_stack([self.block, self.group]), axis=0)
        return int((np.bincount(cells[:, 0]) > 1).sum())


def numbered(labels: ArrayLike) -> np.ndarray:
    """Return a number from 0 for each label. Each missing label gets a number of its own."""
    numbers = pd.factorize(np.asarray(labels, dtype=object), sort=True)[0]
    unknown = numbers < 0
    numbers[unknown] = numbers.max(initial=-1) + 1 + np.arange(unknown.sum())
    return numbers


def indicators(numbers: np.ndarray) -> np.ndarray:
    """Return the (samples, levels) matrix of 0 and 1 for levels numbered from 0."""
    return (numbers[:, None] == np.arange(numbers.max() + 1)).astype(float)


def centre_within(values: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Subtract from each value the mean of its gene in its block, ignoring missing values."""
    order = np.argsort(block, kind="stable")
    starts = np.flatnonzero(np.diff(block[order], prepend=-1))
    grouped = values[:, order]
    missing = np.isnan(grouped)
    grouped[missing] = 0
    counts = np.add.reduceat(~missing, starts, axis=1, dtype=np.int32)
    means = np.add.reduceat(grouped, starts, axis=1) / np.maximum(counts, 1)
    return values - (means if len(starts) == 1 else means[:, block])
