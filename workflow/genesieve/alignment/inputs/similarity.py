"""Sequence hits, from BLAST, DIAMOND or MMseqs2 tables or from three columns."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from genesieve.alignment.problem import STRONGEST_HIT
from genesieve.alignment.settings import MAX_HITS
from genesieve.errors import InputError
from genesieve.networks.sources import Source, distinct, load_table
from genesieve.tables import (
    MISSING,
    EmptyTableError,
    Table,
    are_row_numbers,
    is_number,
    open_text,
)

# No score but an E-value gets this small.
SURELY_AN_EVALUE = 1e-10

_QUERY = ("qseqid", "qacc", "qaccver", "query", "query id", "query acc.ver", "query acc.")
_SUBJECT = (
    "sseqid",
    "sacc",
    "saccver",
    "subject",
    "target",
    "subject id",
    "subject acc.ver",
    "subject acc.",
)
_EVALUE = ("evalue", "e-value", "e value", "e.value", "eval", "expect", "expected value")
_BITS = ("bitscore", "bit score", "bit-score", "bit.score", "bits")
# Headings that do not contradict "larger is better"; R and pandas number unnamed columns.
_ANY_SCORE = re.compile(r"(?i)[vx]?\d+|.*(score|sim|ident|weight).*")
_BLAST_COLUMNS = 12
_WORDS = {"evalue": "E-values", "bitscore": "bit scores", "distance": "distances"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class HitTable:
    """The rows of one file. `names[side][codes[side]]` are the identifiers of a column.

    `scores` has "evalue" or "bitscore" or both, or "distance", or "unknown" if that is open.
    """

    path: str
    species: tuple[str, str] | None
    names: tuple[np.ndarray, np.ndarray]
    codes: tuple[np.ndarray, np.ndarray]
    scores: dict[str, np.ndarray]


def read_similarity(similarity: Any, score: str) -> Iterator[HitTable | None]:
    """Yield each table of `align`'s `similarity`, or None for one that has no rows."""
    rows = 0
    for entry in _entries(similarity):
        table = read_hits(*entry, score=score)
        if table and (rows := rows + len(table.codes[0])) > MAX_HITS:
            raise InputError(f"{table.path}: makes {rows:,} hits; the limit is {MAX_HITS:,}")
        yield table


def read_hits(
    source: Source, label: str, species: tuple[str, str] | None, *, score: str = "auto"
) -> HitTable | None:
    """Return a table of hits, or None if it has no rows."""
    try:
        table = load_table(source, label, header=_names_columns)
    except EmptyTableError:
        return None
    if not table.has_header and isinstance(source, str | os.PathLike):
        table = _with_blast_fields(table, source)
    if len(table.columns) < 3:
        raise InputError(f"{table.path}: hits need three columns: two proteins and a score")
    query, subject = table.find(*_QUERY), table.find(*_SUBJECT)
    if query is None or subject is None:
        query, subject = 0, 1
        if _starts_with_row_numbers(table):
            table = replace(table, names=table.names[1:], columns=table.columns[1:])
    first, second = (distinct(table.cells(side)) for side in (query, subject))
    names, codes = zip(first, second, strict=True)
    return HitTable(table.path, species, names, codes, _scores(table, (query, subject), score))


def choose_score(tables: list[HitTable], wanted: str) -> str:
    """Return the kind of score to use. A mistake would invert the ranking, so none is guessed."""
    score = wanted
    if wanted == "auto":
        offers = [set(table.scores) for table in tables if "unknown" not in table.scores]
        if not offers:
            raise InputError(
                f"{tables[0].path}: cannot tell what the scores are; set score to evalue, "
                "bitscore (larger is better) or distance (smaller is better)"
            )
        score = "evalue" if all("evalue" in offer for offer in offers) else "bitscore"
    for table in tables:
        if score not in table.scores and "unknown" not in table.scores:
            kind, values = next(iter(table.scores.items()))
            expected = "other files hold" if wanted == "auto" else f"score: {score} asks for"
            raise InputError(
                f"{table.path}: the scores, from {values.min():g} to {values.max():g}, "
                f"are {_WORDS[kind]}, but {expected} {_WORDS[score]}"
            )
    return score


def weigh(score: str, values: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """Return weights, of which 1 is a very strong hit. `bits` is NaN where unknown."""
    if score == "bitscore":
        return values / np.quantile(values, 0.99, method="higher")
    if score == "distance":
        return np.exp(-np.minimum(values / (values.mean() or 1), 10))
    weights = -np.log10(np.maximum(values, 10.0**-STRONGEST_HIT)) / STRONGEST_HIT
    # Close paralogs all have an E-value of zero; their bit scores still differ.
    saturated = (values <= 10.0**-STRONGEST_HIT) & (bits > 0)
    if saturated.any():
        weights[saturated] = bits[saturated] / bits[saturated].min()
    return weights


def _entries(similarity: Any) -> Iterator[tuple[Source, str, tuple[str, str] | None]]:
    """Yield each table, what to call it if it is no file, and its species if they are named."""
    entries: list[Any]
    if isinstance(similarity, Mapping) and "file" not in similarity:
        entries = [{"file": source, "species": pair} for pair, source in similarity.items()]
    elif isinstance(similarity, str | os.PathLike | pd.DataFrame | Mapping):
        entries = [similarity]
    elif not isinstance(similarity, Iterable):
        raise InputError(f"similarity must be one or more tables of hits, not {similarity!r}")
    else:
        entries = list(similarity)
        first = entries[0] if entries else None
        if isinstance(first, tuple | list | np.ndarray) and len(first) and np.isscalar(first[0]):
            entries = [entries]  # the rows of one table
    for number, entry in enumerate(entries, start=1):
        entry = entry if isinstance(entry, Mapping) else {"file": entry}
        if entry.keys() - {"species"} != {"file"}:
            raise InputError(
                f"similarity table {number}: the keys are file and species, not {list(entry)}"
            )
        species = entry.get("species")
        if species is not None and (isinstance(species, str) or len(species) != 2):
            raise InputError(f"similarity table {number}: {species!r} is not a pair of species")
        yield entry["file"], f"similarity table {number}", species and tuple(map(str, species))


def _names_columns(cells: list[str]) -> bool:
    names = [cell for cell in cells if cell]
    numbered = names == list(map(str, range(len(names))))  # as pandas names columns
    return numbered or not any(
        is_number(cell) or cell.lower() in MISSING - {""} for cell in cells[2:]
    )


def _with_blast_fields(table: Table, path: str | os.PathLike[str]) -> Table:
    """Return the table under the names in the `# Fields:` line of BLAST or DIAMOND, if any."""
    with open_text(path) as text:
        remarks = takewhile(lambda line: line.startswith("#") or line.isspace(), text)
        fields = next((line for line in remarks if line.startswith("# Fields:")), "")
    names = [name.strip() for name in fields.removeprefix("# Fields:").split(",")]
    if len(names) != len(table.columns):
        return table
    return replace(table, names=names, has_header=True)


def _starts_with_row_numbers(table: Table) -> bool:
    """Row numbers pass for Entrez identifiers, unless they count up or a protein comes third."""
    if len(table.columns) in (3, _BLAST_COLUMNS):
        return False
    first = table.cells(0)
    is_selection = are_row_numbers(first, gaps=True) and not table.holds_numbers(2)
    return table.names[0] in ("", "Unnamed: 0") or are_row_numbers(first) or is_selection


def _scores(table: Table, ends: tuple[int, int], wanted: str) -> dict[str, np.ndarray]:
    named = {"evalue": table.find(*_EVALUE), "bitscore": table.find(*_BITS)}
    columns = {kind: column for kind, column in named.items() if column is not None}
    others = [column for column in range(len(table.columns)) if column not in ends]
    if not columns and (len(others) == 1 or table.find("score") is not None):
        column = table.position("score", others[0])
        values = _values(table, column)
        return {_kind_of(table, column, values, wanted): values}
    if not columns and len(table.columns) >= _BLAST_COLUMNS:
        columns = {"evalue": 10, "bitscore": 11}
    scores = {kind: _values(table, column) for kind, column in columns.items()}
    if not scores or not _may_be_evalues(scores.get("evalue", np.zeros(1))):
        raise InputError(
            f"{table.path}: cannot tell which of the {len(table.columns)} columns holds E-values; "
            "add a header that names query, subject and evalue or bitscore"
        )
    return scores


def _values(table: Table, column: int) -> np.ndarray:
    values = table.numbers(column)
    if (faulty := ~(values >= 0)).any():
        row = int(faulty.argmax())
        fault = "missing" if np.isnan(values[row]) else "negative"
        raise InputError(f"{table.place(row, column)}: the score is {fault}")
    return values


def _may_be_evalues(values: np.ndarray) -> bool:
    """Return False for counts, such as gaps, and for scores that are all above 1."""
    return bool(values.min() <= 1 and ((values % 1).any() or not values.any()))


def _kind_of(table: Table, column: int, values: np.ndarray, wanted: str) -> str:
    """Return what a column without a known name holds: what the user says, if that can be."""
    positive = values[values > 0]
    is_tiny = not positive.size or positive.min() < SURELY_AN_EVALUE
    if is_tiny and wanted == "bitscore":
        logger.warning("%s: the scores look like E-values, but score is bitscore", table.path)
    if wanted != "auto":
        return "bitscore" if wanted == "evalue" and values.min() > 1 else wanted
    if is_tiny:
        return "evalue"
    is_large = np.median(positive) > 10 or positive.min() > 1
    return "bitscore" if is_large and _ANY_SCORE.fullmatch(table.names[column]) else "unknown"
