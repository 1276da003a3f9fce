"""A corpus on disk: Parquet shards that hold each distinct document once, and a table of rows.

A shard is the unit of work of a Spark task. Its size depends on the data alone, never on the
number of cores, so every machine adds the same numbers in the same order. Executors open shards
themselves, and no text passes through the driver.
"""

import uuid
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from genesieve.errors import InputError

FORMAT = {b"genesieve.corpus": b"1"}
_ROWS_FILE = "_rows.parquet"  # the underscore hides it from readers of the whole folder


@dataclass(frozen=True)
class Shard:
    """One file of documents, and the rows that cite them, each at its `position` in the file."""

    path: Path
    rows: pd.DataFrame

    def read(self, *columns: str) -> pa.Table:
        return pq.ParquetFile(self.path).read(list(columns), use_threads=False)

    def texts(self) -> list[str]:
        return self.read("text")["text"].to_pylist()


@dataclass(frozen=True)
class Corpus:
    """The documents in `folder`.

    `rows` has `id`, `gene`, `variation`, `class` (unless it is to be predicted), `filled` (the row
    had no text), `document` (one number per distinct text), `group` (one per paper),
    `held_with` (as `group`, but joining groups that have a text in common, white space aside, so
    that they share a fold), `shard` and `position`.
    """

    folder: Path
    rows: pd.DataFrame

    @classmethod
    def open(cls, folder: str | Path) -> "Corpus":
        folder = Path(folder).absolute()
        table = pq.ParquetFile(folder / _ROWS_FILE).read()
        if table.schema.metadata != FORMAT:
            raise InputError(f"{folder}: written by another version of genesieve; delete it")
        return cls(folder, table.to_pandas())

    def save_rows(self) -> None:
        write_parquet(pa.Table.from_pandas(self.rows), self.folder / _ROWS_FILE)

    def shards(self) -> list[Shard]:
        """The shards that the rows cite. Each keeps its rows' index in the corpus."""
        return [Shard(shard_path(self.folder, n), rows) for n, rows in self.rows.groupby("shard")]

    def megabytes(self) -> float:
        """Return the size of the documents, unpacked."""
        files = (pq.read_metadata(path) for path in self.folder.iterdir() if path.match("part-*"))
        groups = (file.row_group(n) for file in files for n in range(file.num_row_groups))
        return sum(group.total_byte_size for group in groups) / 1e6

    def select(self, rows: pd.DataFrame) -> "Corpus":
        """The same documents, seen through other rows."""
        return Corpus(self.folder, rows)


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:05d}.parquet"


def write_parquet(table: pa.Table, path: Path) -> None:
    """Write by renaming, since Spark may lose a task midway or run two attempts at once."""
    unfinished = path.with_name(f".{uuid.uuid4().hex}")
    table = table.replace_schema_metadata(FORMAT)
    pq.write_table(table, unfinished, use_dictionary=False, write_statistics=False)
    unfinished.replace(path)
