"""Find a sample sheet's samples among a matrix's columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from genesieve.errors import InputError
from genesieve.expression.inputs.source import Source, listed
from genesieve.tables import Table

_FILE_SUFFIX = re.compile(
    r"([._]?(Aligned|sorted(ByCoord)?|out|markdup|dedup))*\.(bam|sam|cram|cel|counts?)(\.gz)?$",
    re.IGNORECASE,
)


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


def find_names(
    matrix: Source, sheet: Table, column: str | None
) -> tuple[int, np.ndarray, np.ndarray]:
    """Return the sheet's column of names, the names, and their places in the matrix or -1."""
    header = _Header(matrix.names)
    index = sheet.position(column) if column else _name_column(sheet, header)
    names = list(sheet.text(index))
    found = [header.find(name) for name in names]
    if not any(found):
        if set(matrix.row_names) & set(names) - {""}:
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
    return index, np.array(names, object), np.array([next(iter(places), -1) for places in found])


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


def rows_in_subset(sheet: Table, subset: Mapping[str, list[str]]) -> np.ndarray:
    """Return which rows have one of the wanted values in each of the named columns."""
    kept = np.ones(len(sheet), bool)
    for column, wanted in subset.items():
        cells = sheet.text(column)
        for value in wanted:
            if value.casefold() not in set(cells.str.casefold()):
                raise InputError(
                    f"{sheet.path}: `subset` asks for {value!r} in {column!r}, which holds "
                    f"{listed(sorted(set(cells)))}"
                )
        kept &= cells.str.casefold().isin([value.casefold() for value in wanted]).to_numpy()
    if not kept.any():
        raise InputError(f"{sheet.path}: no row meets all of `subset`")
    return kept
