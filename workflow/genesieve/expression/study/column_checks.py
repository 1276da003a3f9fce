"""Find the columns of a sheet that the design leaves out, and should not."""

import logging
from dataclasses import replace
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from genesieve.errors import InputError
from genesieve.expression.design import ConfoundedError, Design, indicators, numbered
from genesieve.expression.inputs.levels import is_named_like_batch, is_named_like_subject
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.linear.fit import fit_linear, residuals_of
from genesieve.expression.linear.moderation import moderate, q_values, shrink, spline_basis
from genesieve.expression.linear.subjects import subject_correlation, subject_means
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)

MAX_COLUMNS = 200
_GENES = 4000
_RATE = 0.05
_MOST_CODES = 12
_FEWEST_GENES = 4
_AFFECTED_SHARE = 0.01
_CHANGED_SHARE = 0.2


class Finding(StrEnum):
    NONE = "no effect on the list"
    REPEATS_GROUP = "repeats the groups"
    CONFOUNDED = "a batch or subject that equals the groups"
    WITHIN_GROUPS = "divides the groups"
    NUMBER = "a number that changes the list"
    BATCH = "a batch that changes the list"
    SUBJECT = "a repeated subject that changes the list"


@one_blas_thread()
def examine_columns(data: Prepared, *, stop: bool) -> pd.DataFrame:
    """Return what each unused column does to the genes and to limma-trend's list.

    A column matters if it moves many genes within the groups, and the list changes by a fifth
    when the model has it. A batch or a subject that matters raises an `InputError` if `stop`, and
    is otherwise warned of.
    """
    sheet, rows = data.samples.sheet, []
    names = [name for name in data.samples.unused if _can_matter(sheet[name])][:MAX_COLUMNS]
    if names:
        trial = _Trial(data.values[:: 1 + (len(data.values) - 1) // _GENES], data.samples.design)
        rows = [{"column": name, **trial.examine(sheet[name])} for name in names]
    table = pd.DataFrame(rows, columns=["column", "finding", "genes_affected", "list_changed"])

    def found(finding: Finding) -> list[str]:
        return list(table["column"][table["finding"] == finding])

    for name in found(Finding.CONFOUNDED):
        logger.warning("%r equals the groups, so any difference may be its doing", name)
    remedies = [f"`covariates: [{', '.join(found(Finding.BATCH))}]`"] * bool(found(Finding.BATCH))
    remedies += [f"`subject_column: {name}`" for name in found(Finding.SUBJECT)[:1]]
    if remedies:
        columns = " and ".join(map(repr, found(Finding.BATCH) + found(Finding.SUBJECT)))
        cause = f"samples differ by the sheet's {columns}, and allowing for that changes the genes"
        if stop:
            raise InputError(
                f"{cause}. Add {' and '.join(remedies)} to the study, or `covariates: []` to go on "
                "without."
            )
        logger.warning("%s; the model leaves it out", cause)
    return table


def _can_matter(cells: pd.Series) -> bool:
    """A constant says nothing, and nor does a name or a file of each sample's own."""
    distinct = cells.nunique()
    return distinct > 1 and (distinct < cells.count() or _as_numbers(cells) is not None)


def _as_numbers(cells: pd.Series) -> np.ndarray | None:
    numbers = pd.to_numeric(cells, errors="coerce")
    return (
        (numbers - numbers.mean()).fillna(0).to_numpy()
        if numbers.count() == cells.count()
        else None
    )


class _Trial:
    """The study's answer, to set beside the answer with one more column."""

    def __init__(self, values: np.ndarray, design: Design) -> None:
        self._values, self._design = values, design
        self._correlation = subject_correlation(values, design)
        self._residuals = np.nan_to_num(residuals_of(values, design))
        self._listed = _trend_list(values, design, self._correlation)

    def examine(self, cells: pd.Series) -> dict[str, object]:
        design, name = self._design, str(cells.name)
        is_named = is_named_like_batch(name) or is_named_like_subject(name)
        levels = numbered(cells if is_named_like_subject(name) else cells.fillna(""))
        crossing = indicators(levels).T @ indicators(design.group) > 0
        is_nested = len(design.sizes) > 1 and (crossing.sum(axis=1) == 1).all()
        if is_nested and len(crossing) == len(design.sizes):
            return {"finding": Finding.CONFOUNDED if is_named else Finding.REPEATS_GROUP}

        numbers, is_repeated = _as_numbers(cells), len(crossing) <= len(levels) / 2
        are_codes = is_repeated and (is_nested or len(crossing) <= _MOST_CODES)
        if numbers is not None and not (are_codes or (is_named and len(crossing) < len(levels))):
            return self._judged(
                Finding.NUMBER, numbers[:, None], self._adjusted_for(numbers[:, None])
            )
        columns = indicators(levels)
        # Fitting each of many levels would waste those that lie in one group only.
        is_subject = len(crossing) > _MOST_CODES and (crossing.sum(axis=1) == 1).mean() > 0.25
        if not is_subject and (listed := self._adjusted_for(columns)) is not None:
            return self._judged(Finding.BATCH, columns, listed)
        if design.has_repeats or not (is_named or crossing.sum(axis=0).min() > 1):
            return {"finding": Finding.WITHIN_GROUPS}
        return self._judged(
            Finding.SUBJECT, columns, self._as_subjects(levels, is_nested=is_nested)
        )

    def _adjusted_for(self, columns: np.ndarray) -> np.ndarray | None:
        try:
            design = self._design.with_columns(columns)
        except ConfoundedError:
            return None
        return _trend_list(self._values, design, self._correlation) if design.residual_df else None

    def _as_subjects(self, subject: np.ndarray, *, is_nested: bool) -> np.ndarray:
        design = replace(self._design, subject=subject)
        if is_nested and subject.max() > design.matrix.shape[1]:
            return _trend_list(*subject_means(self._values, design), 0)
        return _trend_list(self._values, design, subject_correlation(self._values, design))

    def _judged(
        self, finding: Finding, columns: np.ndarray, listed: np.ndarray | None
    ) -> dict[str, object]:
        if listed is None:
            return {"finding": Finding.NONE}
        affected, moved = self._affected(columns), (listed != self._listed).sum()
        changed = moved / max((listed | self._listed).sum(), 1)
        matters = min(affected.sum(), moved) >= _FEWEST_GENES and (
            affected.mean() >= _AFFECTED_SHARE and changed >= _CHANGED_SHARE
        )
        return {
            "finding": finding if matters else Finding.NONE,
            "genes_affected": affected.mean(),
            "list_changed": changed,
        }

    def _affected(self, columns: np.ndarray) -> np.ndarray:
        """Return which genes differ by the columns, beyond the design: a moderated F test."""
        wider = replace(self._design, contrasts=[]).with_columns(columns)
        added = self._design.residual_df - wider.residual_df
        if not added or not wider.residual_df:
            return np.zeros(len(self._values), bool)
        explained = ((self._residuals @ wider.matrix) ** 2).sum(axis=1)
        rest = np.maximum((self._residuals**2).sum(axis=1) - explained, 0)
        df = np.full(len(rest), float(wider.residual_df))
        moderated = shrink(rest / df, df, spline_basis(np.nanmean(self._values, axis=1)))
        return q_values(fdtrc(added, moderated.df, explained / added / moderated.variance)) <= _RATE


def _trend_list(values: np.ndarray, design: Design, correlation: float) -> np.ndarray:
    """Return which genes limma-trend finds in each contrast, as (contrasts, genes)."""
    fit = fit_linear(values, design, correlation=correlation)
    moderated = moderate(fit, trend=True)
    tests = (moderated.t_test(fit.contrast(index)) for index in range(len(design.contrasts)))
    return np.array([test.q <= _RATE for test in tests])
