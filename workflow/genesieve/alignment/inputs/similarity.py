"""Sequence hits, from BLAST, DIAMOND or MMseqs2 tables or from three columns."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from genesieve.alignment.problem import STRONGEST_HIT
from genesieve.errors import InputError
from genesieve.networks.sources import (
    Source,
    distinct,
    load_whole_table,
    without_first_column,
    without_row_names,
)
from genesieve.tables import MISSING, EmptyTableError, Table, is_number

_QUERY = ("qseqid", "qacc", "qaccver", "query", "query id", "query acc.ver")
_SUBJECT = ("sseqid", "sacc", "saccver", "subject", "target", "subject id", "subject acc.ver")
_EVALUE = ("evalue", "e-value", "e value", "e.value", "eval", "expect")
_BITS = ("bitscore", "bit score", "bit-score", "bit.score", "bits")
_ROW_NUMBERS = ("x", "id", "index", "row", "no", "n", "rownames", "rowid")
_BLAST_COLUMNS = 12
_WORDS = {"evalue": "E-values", "bitscore": "bit scores"}


@dataclass(frozen=True)
class HitTable:
    """The rows of one file. `names[side][codes[side]]` are the identifiers of a column.

    `scores` has "evalue" or "bitscore" or both, or "unknown" where the values leave it open.
    """

    path: str
    species: tuple[str, str] | None
    names: tuple[np.ndarray, np.ndarray]
    codes: tuple[np.ndarray, np.ndarray]
    scores: dict[str, np.ndarray]


def read_hits(
    source: Source, label: str, species: tuple[str, str] | None, *, score: str = "auto"
) -> HitTable | None:
    """Read a table of hits; one with no rows, a pair of species with no hit, gives None."""
    try:
        table = load_whole_table(source, label, header=_names_columns)
    except EmptyTableError:
        return None
    if not _starts_like_a_hit(table):
        table = without_row_names(table)
    if len(table.columns) < 3:
        raise InputError(f"{table.path}: hits need three columns: two proteins and a score")
    query, subject = table.find(*_QUERY), table.find(*_SUBJECT)
    if query is None or subject is None:
        query, subject = 0, 1
        if _starts_with_row_numbers(table):
            table = without_first_column(table)
    first, second = (distinct(table.cells(side)) for side in (query, subject))
    names, codes = zip(first, second, strict=True)
    return HitTable(table.path, species, names, codes, _scores(table, score))


def choose_score(tables: list[HitTable], wanted: str) -> str:
    """The kind of score to use. A mistake here would invert the ranking, so none is guessed."""
    score = wanted
    if wanted == "auto":
        offers = [set(table.scores) for table in tables if "unknown" not in table.scores]
        if not offers:
            raise InputError(
                f"{tables[0].path}: cannot tell whether the scores are E-values; "
                "set score to evalue (smaller is better) or bitscore (larger is better)"
            )
        score = "evalue" if all("evalue" in offer for offer in offers) else "bitscore"
    for table in tables:
        if score not in table.scores and "unknown" not in table.scores:
            ((kind, values),) = table.scores.items()
            expected = "other files hold" if wanted == "auto" else f"score: {score} asks for"
            raise InputError(
                f"{table.path}: the scores, from {values.min():g} to {values.max():g}, "
                f"are {_WORDS[kind]}, but {expected} {_WORDS[score]}"
            )
    return score


def weigh(score: str, values: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """Turn scores into weights, of which 1 is a very strong hit. `bits` is NaN where unknown."""
    if score == "bitscore":
        return values / np.quantile(values, 0.99, method="higher")
    weights = -np.log10(np.maximum(values, 10.0**-STRONGEST_HIT)) / STRONGEST_HIT
    # Close paralogs all have an E-value of zero; their bit scores still differ.
    saturated = (values <= 10.0**-STRONGEST_HIT) & (bits > 0)
    if saturated.any():
        weights[saturated] = bits[saturated] / bits[saturated].min()
    return weights


def _names_columns(cells: list[str]) -> bool:
    names = [cell for cell in cells if cell]
    numbered = names == list(map(str, range(len(names))))  # as pandas names columns
    return numbered or not any(
        is_number(cell) or cell.lower() in MISSING - {""} for cell in cells[2:]
    )


def _starts_like_a_hit(table: Table) -> bool:
    """A title one word short of the rows passes for R's header, and the queries for row names."""
    first_row = [is_number(cells[0].as_py().strip()) for cells in table.columns[:3]]
    return first_row == [False, False, True] and table.find(*_QUERY) is None


def _starts_with_row_numbers(table: Table) -> bool:
    """Row numbers pass for Entrez identifiers, so only the third column tells the two apart."""

    def all_match(column: int, pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(table.cells(column), pattern)).as_py())

    width = len(table.columns)
    if width in (3, _BLAST_COLUMNS) or not all_match(0, r"^\d{1,15}$"):
        return False
    numbers = pc.cast(table.cells(0), "int64").to_numpy()
    is_filtered = (np.diff(numbers) > 0).all()
    is_reordered = numbers.max() <= len(table) and len(np.unique(numbers)) == len(table)
    if not (is_filtered or is_reordered):
        return False
    if not is_number(table.cells(2)[0].as_py()):
        return all_match(2, r"^\S+$")  # a protein, and not its description
    if not all_match(2, r"^\d+$"):
        return False
    if table.has_header:
        return table.names[0].lower() in _ROW_NUMBERS and table.find(*_EVALUE, *_BITS) != 2
    if width == _BLAST_COLUMNS + 1 and not all_match(3, r"^\d+$"):  # the percent identity
        return True
    raise InputError(
        f"{table.path}: cannot tell whether column 1 holds row numbers or proteins; "
        "add a header that names the columns query, subject and evalue or bitscore"
    )


def _scores(table: Table, wanted: str) -> dict[str, np.ndarray]:
    named = {"evalue": table.find(*_EVALUE), "bitscore": table.find(*_BITS)}
    scores = {kind: _values(table, column) for kind, column in named.items() if column is not None}
    for kind, values in scores.items():
        if _kind_of(values) not in (kind, "unknown"):
            raise InputError(
                f"{table.path}: column {table.names[named[kind] or 0]!r}, from {values.min():g} "
                f"to {values.max():g}, does not hold {_WORDS[kind]}"
            )
    if scores:
        return scores
    if len(table.columns) == 3 or table.find("score") is not None:
        values = _values(table, table.position("score", 2))
        return {_kind_of(values): values}
    return _unnamed_scores(table, wanted)


def _unnamed_scores(table: Table, wanted: str) -> dict[str, np.ndarray]:
    """BLAST's standard twelve columns, or a user's own choice of them."""
    width = len(table.columns)
    numeric = [column for column in range(2, width) if is_number(table.cells(column)[0].as_py())]
    if numeric[:10] == list(range(2, _BLAST_COLUMNS)):
        evalues, bits = _values(table, 10), _values(table, 11)
        if _kind_of(evalues) != "bitscore" and _kind_of(bits) != "evalue":
            return {"evalue": evalues, "bitscore": bits}
    numbers = {column: table.numbers(column) for column in numeric}
    kinds = {column: _kind_of(values) for column, values in numbers.items()}
    # Gap counts are often all zero.
    small = [c for c in numeric if kinds[c] == "evalue" and (numbers[c] % 1).any()]
    scores = {"evalue": _values(table, small[0])} if small else {}
    if wanted == "bitscore":
        large = [column for column in numeric if kinds[column] == "bitscore"]
        above_percent = [column for column in large if numbers[column].max() > 100]
        if len(above_percent or large) != 1:
            raise InputError(
                f"{table.path}: cannot tell which of the {width} columns holds bit scores; "
                "add a header that names it bitscore"
            )
        scores["bitscore"] = _values(table, (above_percent or large)[0])
    if not scores:
        raise InputError(
            f"{table.path}: none of the {width} columns holds E-values; "
            "add a header that names one evalue or bitscore"
        )
    return scores


def _values(table: Table, column: int) -> np.ndarray:
    values = table.numbers(column)
    if (faulty := ~(values >= 0)).any():
        row = int(faulty.argmax())
        fault = "missing" if np.isnan(values[row]) else "negative"
        raise InputError(f"{table.place(row, column)}: the score is {fault}")
    return values


def _kind_of(values: np.ndarray) -> str:
    positive = values[values > 0]
    if not positive.size or positive.min() < 1e-10 or np.median(positive) < 1e-3:
        return "evalue"
    return "bitscore" if np.median(positive) > 10 or positive.min() > 1 else "unknown"
