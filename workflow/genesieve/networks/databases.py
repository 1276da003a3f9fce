"""What BioGRID's and PSI-MITAB's files add to an edge list: kinds of identifier and of row."""

from collections.abc import Set

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.errors import InputError
from genesieve.networks.identifiers import is_known
from genesieve.networks.sources import distinct
from genesieve.tables import Table

Ends = list[pa.ChunkedArray]

# One organism's file has that organism in every row; far fewer means several organisms.
ONE_ORGANISM = 2 / 3

_BIOGRID_IDENTIFIERS = (
    ("Official Symbol",),
    ("SWISS-PROT Accessions", "TREMBL Accessions"),
    ("Systematic Name",),
    ("Entrez Gene",),
    ("REFSEQ Accessions",),
    ("BioGRID ID",),
)
_MITAB_ID = ("ID(s) interactor", "ID s interactor", "ID Interactor")
_MITAB_OTHER_IDS = ("Alt ID(s) interactor", "Alt ID s interactor", "Alt IDs Interactor")
_TAXON_COLUMNS = ("Organism ID Interactor", "Organism Interactor", "Taxid interactor")
_TYPE_COLUMNS = (
    "Experimental System Type",
    "Experimental System",
    "Interaction type(s)",
    "Interaction type s",  # as R saves it
    "Interaction types",
    "Interaction type",
)
# The words of BioGRID's genetic systems, and of their PSI-MI terms.
_GENETIC = "genetic|synthetic|dosage|phenotypic"


def database_ends(table: Table, known: Set[str]) -> Ends | None:
    """Return both ends in the identifiers that are `known`, or None for a plain edge list."""
    if table.find("Experimental System Type") is not None:
        return _biogrid_ends(table, known)
    if all(_find(table, _MITAB_ID, side) is not None for side in "AB"):
        return [_mitab_end(table, side, known) for side in "AB"]
    return None


def unwanted_rows(table: Table) -> dict[str, np.ndarray]:
    """Return, by reason, the rows that are no physical interaction within the file's organism."""
    unwanted = {}
    if table.find(*_TYPE_COLUMNS) is not None:
        kinds, rows = distinct(table.cells(*_TYPE_COLUMNS))
        unwanted["genetic"] = pd.Series(kinds).str.contains(_GENETIC, case=False).to_numpy()[rows]
    if table.find("Negative") is not None:
        unwanted["negative"] = pc.equal(pc.utf8_lower(table.cells("Negative")), "true").to_numpy()
    if _find(table, _TAXON_COLUMNS, "A") is not None:
        unwanted["other_organism"] = _foreign_rows(table)
    return unwanted


def _find(table: Table, stems: tuple[str, ...], side: str) -> int | None:
    return table.find(*(f"{stem} {side}" for stem in stems))


def _foreign_rows(table: Table) -> np.ndarray:
    a, b = (
        pc.replace_substring_regex(
            table.cells(*(f"{name} {side}" for name in _TAXON_COLUMNS)), r"\(.*", ""
        ).to_pandas()
        for side in "AB"
    )
    rows = a.value_counts().add(b[a != b].value_counts(), fill_value=0).nlargest(3)
    if rows.iloc[0] < ONE_ORGANISM * len(table):
        raise InputError(
            f"{table.path}: holds several organisms (taxa {', '.join(rows.index)}); "
            "give each species its own file"
        )
    return ((a != rows.index[0]) | (b != rows.index[0])).to_numpy()


def _biogrid_ends(table: Table, known: Set[str]) -> Ends:
    choices = [
        [
            _pick([table.cells(f"{kind} Interactor {side}") for kind in kinds], known)
            for side in "AB"
        ]
        for kinds in _BIOGRID_IDENTIFIERS
        if all(table.find(f"{kind} Interactor A") is not None for kind in kinds)
    ]
    if not choices:
        raise InputError(f"{table.path}: has none of BioGRID's identifier columns")

    def known_proteins(ends: Ends) -> int:
        return len({name for cells in ends for name in cells.unique().to_pylist() if name in known})

    return max(choices, key=known_proteins)


def _mitab_end(table: Table, side: str, known: Set[str]) -> pa.ChunkedArray:
    columns = (_find(table, stems, side) for stems in (_MITAB_ID, _MITAB_OTHER_IDS))
    return _pick([table.cells(column) for column in columns if column is not None], known)


def _pick(columns: Ends, known: Set[str]) -> pa.ChunkedArray:
    """Return one name a row from lists joined by bars: the first known one, or else the first."""
    lists, rows = distinct(pc.binary_join_element_wise(*columns, "|"))
    options = ([name for name in text.split("|") if name not in ("", "-")] for text in lists)
    picked = [
        next((name for name in names if is_known(name, known)), names[0]) if names else ""
        for names in options
    ]
    return pa.chunked_array([pa.array(picked).take(rows)])
