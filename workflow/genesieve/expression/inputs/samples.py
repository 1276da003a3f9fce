"""Choose the samples of a study from its sheet, and make their design."""

import logging
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Design
from genesieve.expression.inputs.formula import Formula
from genesieve.expression.inputs.levels import (
    control_among,
    is_named_like_batch,
    is_named_like_subject,
    levels_of,
    spelt_as,
)
from genesieve.expression.inputs.model import MAX_CONTRASTS, build_design
from genesieve.expression.inputs.names import find_names, rows_in_subset
from genesieve.expression.inputs.source import Source, listed
from genesieve.expression.settings import Layout
from genesieve.tables import Table

logger = logging.getLogger(__name__)

_MOST_CODES = 12


@dataclass(frozen=True)
class Samples:
    """The samples of a study, by group and then by name, and the account of those left out.

    Attributes
    ----------
    columns
        Their positions in the matrix.
    groups
        The reference first; none if a number is tested.
    sheet
        What the sheet says of them: floats, or levels with NaN where missing.
    unused
        The columns of `sheet` that the design leaves out.
    """

    names: list[str]
    columns: list[int]
    groups: tuple[str, ...]
    design: Design
    summary: dict[str, object]
    sheet: pd.DataFrame = field(default_factory=pd.DataFrame)
    unused: list[str] = field(default_factory=list)

    @property
    def group_names(self) -> np.ndarray:
        """Each sample's group; empty if a number is tested."""
        return np.array(self.groups or [""], object)[self.design.group]


def match_samples(source: Source, sheet: Table, layout: Layout) -> Samples:
    """Return the samples to analyse. The order of rows and columns in the files has no effect."""
    formula = Formula.of(layout)
    if layout.design is None and not layout.trait_column and sheet.find(formula.tested) is None:
        raise InputError(
            f"{sheet.path}: no column {formula.tested!r}; name the column of groups in "
            f"`group_column`, or of numbers in `trait_column`: {listed(sheet.names, 20)}"
        )
    name_column, names, columns = find_names(source, sheet, layout.sample_column)
    used = {name: sheet.position(name) for name in formula.variables}
    if layout.subject_column:
        used[layout.subject_column] = sheet.position(layout.subject_column)
    rows = _typed(sheet, used, formula, layout)
    is_wanted = rows_in_subset(sheet, layout.subset)
    is_present = is_wanted & (columns >= 0)
    _refuse_contradictions(rows[is_present], columns[is_present], names, sheet)
    is_present[is_present] = ~pd.Series(columns[is_present]).duplicated()

    try:
        groups = _groups(rows[formula.tested][is_present], layout)
        is_other = rows[formula.tested].notna() & ~rows[formula.tested].isin(groups) & bool(groups)
        is_incomplete = rows[formula.variables].isna().any(axis=1) & ~is_other
        chosen = rows[is_present & ~is_other & ~is_incomplete]
        if empty := [name for name in formula.variables if rows[name][is_present].isna().all()]:
            raise InputError(f"the column {empty[0]!r} is empty")
        rank = chosen[formula.tested].map(groups.index) if groups else chosen[formula.tested]
        chosen = chosen.iloc[np.lexsort((names[chosen.index], rank))]
        _check_sizes(chosen, formula.tested, groups, layout)
        design = build_design(chosen, formula, groups, layout)
    except InputError as error:
        raise InputError(f"{sheet.path}: {error}") from None

    left_out = {
        "not_in_matrix": names[is_wanted & (columns < 0) & ~is_other],
        "with_empty_cell": names[is_present & is_incomplete],
        "in_other_group": names[is_present & is_other],
        "outside_subset": names[~is_wanted & (columns >= 0)],
    }
    _warn_of_losses(sheet.path, source.path, left_out, set(rows[formula.tested][is_other]), groups)
    summary = _summary(formula, groups, design, layout)
    for reason, lost in left_out.items():
        summary |= _account(f"samples_left_out_{reason}", sorted(set(lost)))
    unlisted = set(range(1, len(source.names))) - set(columns)
    summary |= _account("columns_left_out_not_in_sheet", sorted(source.names[i] for i in unlisted))
    others = _other_columns(sheet, {name_column, *used.values()}, columns, chosen.index)
    return Samples(
        list(names[chosen.index]),
        columns[chosen.index].tolist(),
        tuple(groups),
        design,
        summary,
        chosen.join(others.drop(columns=chosen.columns, errors="ignore")).reset_index(drop=True),
        [name for name in others if name not in chosen],
    )


def _typed(sheet: Table, used: dict[str, int], formula: Formula, layout: Layout) -> pd.DataFrame:
    """Return the design's columns, each as floats or as levels."""
    factors = {sheet.position(name) for name in formula.factors}
    factors |= {used[layout.subject_column]} if layout.subject_column else set()
    numbers = {sheet.position(name) for name in layout.continuous}
    numbers |= {sheet.position(layout.trait_column)} if layout.trait_column else set()
    rows = pd.DataFrame()
    for name, column in used.items():
        is_number = column in numbers or (
            column not in factors
            and sheet.holds_numbers(column)
            and (name == formula.tested or not _holds_codes(sheet.numbers(column), name))
        )
        rows[name] = sheet.numbers(column) if is_number else levels_of(sheet.text(column))
    if layout.pair_column:  # a sample without a patient stands alone
        alone = pd.Series(range(len(sheet))).map("none ({})".format)
        rows[layout.pair_column] = rows[layout.pair_column].fillna(alone)
    return rows


def _holds_codes(values: np.ndarray, name: str) -> bool:
    """Return whether numbers only name things, as batches 1, 2 and 3 do."""
    distinct = np.unique(values[~np.isnan(values)])
    if (distinct % 1).any() or len(distinct) == len(values):
        return False
    is_counting = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    is_few = len(distinct) <= min(_MOST_CODES, len(values) / 2)
    return bool(is_counting and is_few) or is_named_like_batch(name) or is_named_like_subject(name)


def _refuse_contradictions(
    rows: pd.DataFrame, columns: np.ndarray, names: np.ndarray, sheet: Table
) -> None:
    """A sample may have several rows, as for its lanes, if they agree on the design's columns."""
    distinct = ~rows.set_axis(range(rows.shape[1]), axis=1).assign(column=columns).duplicated()
    repeated = rows.index[distinct][pd.Series(columns[distinct]).duplicated()]
    if len(repeated):
        raise InputError(
            f"{sheet.place(repeated[0])}: sample {names[repeated[0]]!r} is listed twice, with "
            f"another {' or '.join(rows.columns)}"
        )


def _groups(cells: pd.Series, layout: Layout) -> list[str]:
    """Return the levels to compare, the reference first; none if the cells are numbers."""
    if pd.api.types.is_float_dtype(cells):
        return []
    present = sorted(set(cells.dropna()))
    if layout.groups:
        return [spelt_as(group, present, "group") for group in layout.groups]
    if not 2 <= len(present) <= MAX_CONTRASTS:
        raise InputError(
            f"the matrix's samples are in {len(present)} group(s) ({listed(present)}); "
            f"2 to {MAX_CONTRASTS} are needed"
        )
    given = {key.casefold(): level for key, level in layout.references.items()}
    named = given.get(str(cells.name).casefold())
    reference = spelt_as(named, present, "group") if named else control_among(present)
    if reference is None and not layout.contrasts:
        raise InputError(
            "which group is the reference? It decides the sign of every fold change. Put it "
            f"first in `groups: [{listed(present, 20)}]`"
        )
    return sorted(present, key=lambda level: level != reference)


def _check_sizes(rows: pd.DataFrame, tested: str, groups: list[str], layout: Layout) -> None:
    pairs, subjects = layout.pair_column, layout.subject_column
    for group in groups:
        if (size := (rows[tested] == group).sum()) < 2:
            raise InputError(
                f"each group needs at least 2 samples, and {group!r} has {size}; correct the "
                "sheet, or name the groups to compare in `groups`"
            )
    if len(rows) < 3:
        raise InputError(f"only {len(rows)} of the matrix's samples have a {tested}")
    if subjects and groups:
        cells = rows[[tested, subjects]].drop_duplicates()
        if len(cells) == len(groups) == cells[subjects].nunique():
            raise InputError(
                f"each group has one {subjects}, so a difference between the groups cannot be told "
                "from one between individuals"
            )
    if pairs and rows[pairs].nunique() == 1:
        raise InputError(f"every sample has the same {pairs!r}")
    if pairs and (complete := (rows.groupby(pairs)[tested].nunique() > 1).sum()) < 2:
        raise InputError(
            f"{complete} patients have samples in both groups, and a paired comparison needs 2. "
            f"For several samples of a patient in one group, set `subject_column: {pairs}` instead"
        )


def _warn_of_losses(
    sheet: str, matrix: str, left_out: dict[str, np.ndarray], others: set[str], groups: list[str]
) -> None:
    if lost := sorted(set(left_out["not_in_matrix"])):
        logger.warning("%s: not in %s, so left out: %s", sheet, matrix, listed(lost))
    if lost := sorted(left_out["with_empty_cell"]):
        logger.warning("%s: no group or covariate, so left out: %s", sheet, listed(lost))
    for other in sorted(others):
        if close := get_close_matches(other, groups, n=1, cutoff=0.8):
            logger.warning("%s: group %r is left out; is it %r?", sheet, other, close[0])


def _summary(
    formula: Formula, groups: list[str], design: Design, layout: Layout
) -> dict[str, object]:
    summary: dict[str, object] = {"model": str(formula), "samples": len(design.matrix)}
    if groups:
        summary |= {
            "first_group": groups[0],
            "second_group": groups[1],
            "samples_first_group": design.sizes[0],
            "samples_second_group": design.sizes[1],
        }
    if layout.pair_column:
        summary["patients_in_both_groups"] = design.complete_blocks
        summary["samples_without_partner"] = int((np.bincount(design.block) == 1).sum())
    if layout.subject_column:
        summary["subjects"] = int(design.subject.max()) + 1
    return summary


def _account(item: str, names: list[str]) -> dict[str, object]:
    return {item: len(names)} | ({f"{item}_names": listed(names, 50)} if names else {})


def _other_columns(
    sheet: Table, taken: set[int], columns: np.ndarray, rows: pd.Index
) -> pd.DataFrame:
    """Return as levels the further columns that have one value for each chosen sample."""
    others = {}
    is_chosen = np.isin(columns, columns[rows])
    for index, name in enumerate(sheet.names):
        if index not in taken and name:
            cells = levels_of(sheet.text(index))[is_chosen]
            if len(set(zip(columns[is_chosen], cells.fillna(""), strict=True))) == len(rows):
                others[name] = cells[rows]
    return pd.DataFrame(others, index=rows)
