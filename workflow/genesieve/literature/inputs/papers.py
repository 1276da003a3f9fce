"""Read variants and their papers from Kaggle's pair of files or from one table."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import IO

import pandas as pd

from genesieve.errors import InputError
from genesieve.tables import Table, open_text, read_table
from genesieve.tables.files import FilePath

MAX_ROWS = 1_000_000
MAX_CLASSES = 100
MAX_TEXT_BYTES = 50 * 2**20
MIN_ROWS = 10

ID = ("id",)
GENE = ("gene", "gene symbol", "hugo symbol")
VARIATION = ("variation", "variant", "mutation", "alteration")
CLASS = ("class", "label")
TEXT = ("text",)
GROUP = ("group", "document")

# What R, pandas and spreadsheets write for an empty cell. "None" may well be a class.
_NO_CLASS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null")
_KAGGLE_LINE = re.compile(r"([^|,;\t]{1,200})\|\|")
_LINES_TO_FIRST_TEXT = 20


@dataclass(frozen=True)
class Papers:
    """Checked rows, and their texts as a stream, since these may not fit in memory.

    `rows` has the text columns `id`, `gene` and `variation`, and perhaps `class` and `group`.
    `texts` yields (id, text) from the file `source`. `left_out` counts rows by reason.
    """

    rows: pd.DataFrame
    texts: Iterable[tuple[str, str]]
    source: str
    left_out: dict[str, int] = field(default_factory=dict)


def read_kaggle(variants: FilePath, text: FilePath, *, labelled: bool = True) -> Papers:
    """Read a table of ID, Gene, Variation and Class, and a file of `ID||Text` lines."""
    table = read_table(variants)
    table.position(*ID)  # required here: row numbers could pair a variant with the wrong text
    papers = Papers(_read_rows(table, labelled=labelled), _read_texts(text), str(text))
    return keep_labelled(papers, table.path) if labelled else papers


def read_single_table(path: FilePath, *, labelled: bool = True) -> Papers:
    """Read one table of gene, variant, text and class, with ids and groups if it has them."""
    table = read_table(path)
    rows = _read_rows(table, labelled=labelled)
    if labelled and table.find(*GROUP) is not None:
        rows["group"] = required_text(table, GROUP)
    papers = Papers(rows, zip(rows["id"], table.text(*TEXT), strict=True), table.path)
    return keep_labelled(papers, table.path) if labelled else papers


def with_groups(papers: Papers, path: FilePath) -> Papers:
    """Say which rows share a paper by a table of ID and group, and not by identical text."""
    table = read_table(path)
    table.position(*ID)
    group_of = dict(zip(unique_ids(table, ID), required_text(table, GROUP), strict=True))
    groups = papers.rows["id"].map(group_of)
    if groups.isna().any():
        ungrouped = papers.rows["id"][groups.isna()]
        raise InputError(f"{path}: no group for {len(ungrouped)} IDs, first {ungrouped.iloc[0]!r}")
    return replace(papers, rows=papers.rows.assign(group=groups))


def keep_labelled(papers: Papers, path: str) -> Papers:
    """Leave out rows without a class, and refuse a set that no classifier could learn from."""
    rows = papers.rows[~papers.rows["class"].str.lower().isin(_NO_CLASS)].reset_index(drop=True)
    classes = rows["class"].unique()
    if len(rows) < MIN_ROWS:
        raise InputError(f"{path}: {len(rows)} usable rows with a class; {MIN_ROWS} are needed")
    if len(classes) == 1:
        raise InputError(f"{path}: every row has the class {classes[0]!r}; two classes are needed")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"{path}: {len(classes)} different classes; the limit is {MAX_CLASSES}")
    _refuse_mixed_case(rows["class"], "classes", path)
    left_out = papers.left_out | {"no_class": len(papers.rows) - len(rows)}
    return replace(papers, rows=rows, left_out=left_out)


def required_text(table: Table, aliases: tuple[str, ...]) -> pd.Series:
    """A column in which no cell may be empty."""
    cells = table.text(*aliases)
    if (empty := cells == "").any():
        raise InputError(f"{table.place(int(empty.argmax()), table.position(*aliases))}: is empty")
    return cells


def unique_ids(table: Table, aliases: tuple[str, ...]) -> pd.Series:
    """The table's ids, or its row numbers from 1 if it has no such column."""
    if len(table) > MAX_ROWS:
        raise InputError(f"{table.path}: {len(table):,} rows; the limit is {MAX_ROWS:,}")
    if table.find(*aliases) is None:
        return pd.Series(range(1, len(table) + 1)).astype(str)
    ids = required_text(table, aliases)
    if (repeated := ids.duplicated()).any():
        row = int(repeated.argmax())
        raise InputError(f"{table.place(row)}: the ID {ids[row]!r} is also on an earlier row")
    return ids


def _refuse_mixed_case(cells: pd.Series, what: str, path: str) -> None:
    names = cells.drop_duplicates()
    folded = names.str.casefold()
    if (repeated := folded.duplicated()).any():
        alike = list(names[folded == folded[repeated].iloc[0]])
        raise InputError(f"{path}: the {what} {alike} differ only in letter case; spell them alike")


def _read_rows(table: Table, *, labelled: bool) -> pd.DataFrame:
    columns = {
        "id": unique_ids(table, ID),
        "gene": required_text(table, GENE),
        "variation": required_text(table, VARIATION),
    }
    if labelled:
        # As two genes, BRAF and Braf would fall on both sides of the split by gene.
        _refuse_mixed_case(columns["gene"], "genes", table.path)
        # pandas writes whole numbers as 1.0 once a column has an empty cell.
        columns["class"] = table.text(*CLASS).str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)
    return pd.DataFrame(columns)


def _lines(file: IO[str], path: FilePath) -> Iterator[tuple[int, str]]:
    """Numbered from 1. A line past the limit is refused before it can fill the memory."""
    for number, line in enumerate(iter(partial(file.readline, MAX_TEXT_BYTES + 1), ""), start=1):
        if len(line) > MAX_TEXT_BYTES:
            raise InputError(f"{path}, line {number}: over the limit of {MAX_TEXT_BYTES >> 20} MiB")
        yield number, line


def _read_texts(path: FilePath) -> Iterator[tuple[str, str]]:
    with open_text(path) as file:
        head = islice(_lines(file, path), _LINES_TO_FIRST_TEXT)
        first = next((number for number, line in head if _KAGGLE_LINE.match(line)), None)
    if first is None:  # saved again as an ordinary table
        table = read_table(path)
        texts = table.text(*TEXT)
        with open_text(path) as file:  # a file that is cut short lacks its last line's end
            texts.iloc[-1] += "\n" * deque(file, maxlen=1)[0].endswith("\n")
        yield from zip(required_text(table, ID), texts, strict=True)
        return

    with open_text(path) as file:
        for number, line in islice(_lines(file, path), first - 1, None):
            if start := _KAGGLE_LINE.match(line):
                identifier = start[1].strip(' "')
                if identifier.lower() not in ID:
                    yield identifier, line[start.end() :]
            elif line.strip(" \t,;\n"):
                raise InputError(
                    f"{path}, line {number}: does not start with an ID and '||'; "
                    "each text must be on one line"
                )
