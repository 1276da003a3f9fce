"""Match a sample sheet to a matrix's columns."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Design
from genesieve.tables import MISSING, Table

logger = logging.getLogger(__name__)

_REFERENCE_GROUP = re.compile(
    r"controls?|ctrl|ctl|normal|healthy|untreated|vehicle|dmso|mock|sham|placebo|wt|wild.?type"
    r"|before|baseline|pre(.?treatment)?"
)
_REFERENCE_WORD = re.compile(r"(?<![a-z])(?<!non.)(control|ctrl|normal|healthy)(?![a-z])")
# "None" and "-" are fair names for an untreated group.
_NO_GROUP = MISSING - {"none", "-"}
_FILE_SUFFIX = re.compile(
    r"([._]?(Aligned|sorted(ByCoord)?|out|markdup|dedup))*\.(bam|sam|cram|cel|counts?)(\.gz)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Samples:
    """The samples to compare, first group first, and the account of those left out."""

    names: list[str]
    columns: list[int]
    groups: tuple[str, str]
    design: Design
    summary: dict[str, object]


def match_samples(
    matrix: Table,
    sheet: Table,
    *,
    sample_column: str | None = None,
    group_column: str = "group",
    groups: Sequence[object] | None = None,
    pair_column: str | None = None,
) -> Samples:
    """Pick the two groups' columns. The order of rows and columns in the files has no effect."""
    names, columns = _find_names(matrix, sheet, sample_column)
    rows = pd.DataFrame({"name": names, "column": columns, "group": sheet.text(group_column)})
    rows["patient"] = sheet.text(pair_column) if pair_column else ""
    absent = rows["column"] < 0
    first, second = _two_groups(rows["group"][~absent], groups, sheet.path)
    rows["second"] = rows["group"].str.casefold() == second.casefold()
    compared = rows["second"] | (rows["group"].str.casefold() == first.casefold())
    _refuse_repeats(rows[~absent], sheet)

    used = rows[compared & ~absent].sort_values(["second", "name"])
    try:
        design = Design.of(used["second"], _patients(used) if pair_column else None)
        if pair_column and not design.is_paired:
            raise InputError(f"Every sample has the same {pair_column!r}.")
    except InputError as error:
        raise InputError(f"{sheet.path}, {first!r} against {second!r}: {error}") from None
    if lost := sorted(rows["name"][compared & absent]):
        logger.warning("%s: not in %s, so left out: %s", sheet.path, matrix.path, listed(lost))
    unlisted = sorted(set(range(1, len(matrix.names))) - set(columns))
    summary: dict[str, object] = {
        "first_group": first,
        "second_group": second,
        "samples_first_group": design.sizes[0],
        "samples_second_group": design.sizes[1],
        **_account("samples_in_other_or_no_group", sorted(rows["name"][~compared & ~absent])),
        **_account("samples_not_in_matrix", sorted(rows["name"][absent])),
        **_account("columns_not_in_sheet", sorted(matrix.names[i] for i in unlisted)),
    }
    if pair_column:
        summary["patients_in_both_groups"] = design.complete_blocks
        summary["samples_without_partner"] = int((np.bincount(design.block) == 1).sum())
    return Samples(list(used["name"]), list(used["column"]), (first, second), design, summary)


def listed(names: Sequence[str], most: int = 8) -> str:
    """Join the first few names for a message."""
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)


def _account(item: str, names: list[str]) -> dict[str, object]:
    return {item: len(names)} | ({f"{item}_names": listed(names, 50)} if names else {})


def _loose(name: str) -> str:
    """Undo what R's make.names does to a sample's name, and take it out of a file's path."""
    stem, is_file = _FILE_SUFFIX.subn("", name)
    if is_file:
        # STAR gives every file one name, in a folder named after the sample.
        name = re.split(r"[/\\]", stem.rstrip("/\\"))[-1] or name
    return re.sub(r"^x(?=\d)", "", re.sub(r"\W", ".", name.casefold()))


_SPELLINGS: tuple[Callable[[str], str], ...] = (str, str.casefold, _loose)


class _Header:
    """Finds a sample's columns by the strictest spelling that has any."""

    def __init__(self, names: list[str]) -> None:
        self._indexes: list[dict[str, list[int]]] = [defaultdict(list) for _ in _SPELLINGS]
        for spell, index in zip(_SPELLINGS, self._indexes, strict=True):
            for position, name in enumerate(names):
                if name:
                    index[spell(name)].append(position)

    def find(self, name: str) -> list[int]:
        found = (i.get(spell(name)) for spell, i in zip(_SPELLINGS, self._indexes, strict=True))
        return next(filter(None, found), [])


def _find_names(matrix: Table, sheet: Table, column: str | None) -> tuple[list[str], list[int]]:
    """Return the sheet's sample names, and their positions in the matrix (-1 when absent)."""
    header = _Header(matrix.names)
    names = list(sheet.text(column or _name_column(sheet, header)))
    found = [header.find(name) for name in names]
    if not any(found):
        if set(matrix.text(0)) & set(names) - {""}:
            raise InputError(
                f"{matrix.path}: samples are in rows; transpose it to genes by samples"
            )
        raise InputError(
            f"{matrix.path} and {sheet.path} have no samples in common: the matrix's columns are "
            f"{listed(matrix.names)}; the sheet has {listed(names)}"
        )
    for name, positions in zip(names, found, strict=True):
        if len(positions) > 1:
            raise InputError(f"{matrix.path}: {len(positions)} columns could be sample {name!r}")
    return names, [positions[0] if positions else -1 for positions in found]


def _name_column(sheet: Table, header: _Header) -> int:
    """Choose the sheet's column that names the most samples, unless another one contradicts it.

    Where samples are called 1, 2, 3, row numbers or a running order fit as well as the names do.
    """
    found = np.array(
        [
            [next(iter(header.find(name)), -1) for name in sheet.text(column)]
            for column in range(len(sheet.names))
        ]
    )
    matches = np.array([len(np.unique(positions[positions >= 0])) for positions in found])
    best = int(matches.argmax())
    is_plausible = (2 * matches > matches[best]) & (matches == (found >= 0).sum(axis=1))
    disagrees = ((found != found[best]) & (found >= 0) & (found[best] >= 0)).any(axis=1)
    rivals = np.flatnonzero(is_plausible & disagrees).tolist()
    if not rivals:
        return best
    if (named := sheet.find("sample", "sample id", "sample name")) in (best, *rivals):
        return named
    raise InputError(
        f"{sheet.path}: the columns {sheet.names[best]!r} and {sheet.names[rivals[0]]!r} both "
        "look like the matrix's sample names, and they disagree; name one in `sample_column`"
    )


def _reference_first(group: str) -> tuple[bool, bool, str]:
    name = group.casefold()
    return not _REFERENCE_GROUP.fullmatch(name), not _REFERENCE_WORD.search(name), name


def _two_groups(labels: pd.Series, wanted: Sequence[object] | None, path: str) -> tuple[str, str]:
    spelling = {label.casefold(): label for label in sorted(labels)}
    present = sorted(label for key, label in spelling.items() if key not in _NO_GROUP)
    if wanted is None:
        if len(present) != 2:
            advice = "name the two to compare in `groups`" if present[2:] else "two are needed"
            raise InputError(
                f"{path}: the matrix's samples are in {len(present)} group(s) "
                f"({listed(present)}); {advice}"
            )
        first, second = sorted(present, key=_reference_first)
        return first, second
    for group in map(str, wanted):
        if group.casefold() not in spelling:
            raise InputError(
                f"{path}: none of the matrix's samples is in group {group!r}; "
                f"their groups are {listed(present)}"
            )
    first, second = (spelling[str(group).casefold()] for group in wanted)
    return first, second


def _refuse_repeats(rows: pd.DataFrame, sheet: Table) -> None:
    repeated = rows[rows["column"].duplicated()]
    if len(repeated):
        name = repeated["name"].iloc[0]
        raise InputError(f"{sheet.place(repeated.index[0])}: sample {name!r} is listed twice")


def _patients(rows: pd.DataFrame) -> np.ndarray:
    """Number the patients; a sample with no patient stands alone."""
    patients = rows["patient"].str.casefold()
    return np.where(patients.isin(MISSING), -1 - np.arange(len(rows)), pd.factorize(patients)[0])
