"""Read papers and link their variants, a batch of files to a task.

A task saves its mentions itself, and gives the driver only a line about each paper.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from genesieve.errors import InputError
from genesieve.literature.articles.article import Article
from genesieve.literature.articles.files import read_articles
from genesieve.literature.corpus.shards import shard_path, write_parquet
from genesieve.literature.index.duplicates import describe, name_papers
from genesieve.literature.linking.keys import mention_keys
from genesieve.literature.linking.linker import Reading, read_text_for_variants
from genesieve.literature.linking.proteins import read_proteins
from genesieve.literature.linking.rows import quote
from genesieve.literature.spark.tasks import Context, map_tasks

BATCH_BYTES = 16 * 2**20
BATCH_FILES = 500

_PAPERS = "_papers.parquet"
_MENTIONS = pa.schema(
    [
        ("place", pa.int32()),  # of the paper, within the batch
        *((name, pa.string()) for name in ("gene", "variant", "section", "written", "sentence")),
        *((name, pa.int32()) for name in ("start", "end")),
        ("negated", pa.bool_()),
        ("offset", pa.int32()),
        ("keys", pa.list_(pa.string())),
    ]
)


class PaperIndex:
    """The mentions in some papers, in a folder.

    Attributes
    ----------
    papers
        A row for each paper or unreadable file: `paper` (its name), `file`, `format`, `title`,
        `status` (read, duplicate or unreadable) and a `note`, then `batch` and `place`.
    genes
        All that the papers name.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        table = pq.ParquetFile(self.folder / _PAPERS).read()
        self.papers = table.drop_columns("genes").to_pandas()
        genes = table["genes"].filter(pa.array(self.papers["status"] == "read")).combine_chunks()
        self.genes: list[str] = genes.flatten().unique().to_pylist()

    def mentions(self) -> Iterator[pd.DataFrame]:
        """Yield each batch's mentions, without duplicate papers. `number` is the paper's row."""
        read = self.papers[self.papers["status"] == "read"].reset_index(names="number")
        for batch, papers in read.groupby("batch"):
            mentions = pq.ParquetFile(shard_path(self.folder, batch)).read().to_pandas()
            yield papers[["place", "number", "paper"]].merge(mentions, on="place")


def index_papers(
    context: Context,
    files: Sequence[str],
    folder: str | Path,
    *,
    proteins: str | None = None,
    genes: Collection[str] = (),
    known: Collection[str] = (),
) -> PaperIndex:
    """Link the variants in each file, and return the index that is saved in `folder`.

    A file that cannot be read is noted, and stops nothing. `genes` are symbols that the human table
    lacks, and `known` is as in `find_variants`.
    """
    folder = Path(folder).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    index = partial(
        _index_batch,
        home=Path.cwd(),
        folder=folder,
        proteins=proteins and str(Path(proteins).absolute()),
        genes=frozenset(genes),
        known=frozenset(known),
    )
    lines = pa.concat_tables(
        map_tasks(context, index, list(enumerate(_batches(files)))), promote_options="permissive"
    )
    papers = name_papers(lines.drop_columns("genes").to_pandas())
    if not (papers["status"] == "read").any():
        raise InputError(f"papers: none can be read; {files[0]}: {papers['note'].iloc[0]}")
    table = pa.Table.from_pandas(papers, preserve_index=False)
    write_parquet(
        table.append_column("genes", lines["genes"].cast(pa.list_(pa.string()))), folder / _PAPERS
    )
    return PaperIndex(folder)


def size_of(file: str) -> int:
    """Return a file's bytes. A broken link has none, and is noted when it is read."""
    return Path(file).stat().st_size if Path(file).exists() else 0


def _batches(files: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for file in files:
        if size >= BATCH_BYTES or len(batch) >= BATCH_FILES:
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += size_of(file)
    yield batch


def _index_batch(
    numbered: tuple[int, list[str]], *, home: Path, folder: Path, proteins: str | None, **hints: Any
) -> pa.Table:
    batch, files = numbered
    sequences = read_proteins(proteins) if proteins else None
    lines: list[dict[str, Any]] = []
    mentions: list[tuple] = []
    for file in files:
        about = {"file": file.encode(errors="replace").decode(), "batch": batch}
        try:
            for article in read_articles(home / file):
                reading = read_text_for_variants(article.text, sequences, **hints)
                mentions += _mention_rows(len(lines), article, reading)
                genes = sorted({tag.gene for tag in reading.genes if tag.is_certain})
                lines.append(about | describe(article) | {"note": "", "genes": genes})
        except InputError as error:
            note = str(error).removeprefix(f"{home / file}: ")
            lines.append(about | describe(Article.of("", {}, [])) | {"note": note, "genes": []})
    columns = list(zip(*mentions, strict=True)) or [()] * len(_MENTIONS)
    write_parquet(pa.table(columns, schema=_MENTIONS), shard_path(folder, batch))
    return pa.Table.from_pylist(lines).append_column("place", pa.array(range(len(lines))))


def _mention_rows(place: int, article: Article, reading: Reading) -> Iterator[tuple]:
    for mention, keys in zip(reading.mentions, mention_keys(reading.mentions), strict=True):
        start, end, _, _, gene, variant = mention
        if _has_a_place(variant):
            quoted = quote(article.text, reading.sentences, start, end)
            written = quoted.sentence[quoted.start : quoted.end]
            section = article.section_at(start)
            yield place, gene or "", variant, section, written, *quoted, start, keys


def _has_a_place(name: str) -> bool:
    """C>T and delTTCA could be anywhere in a gene."""
    return re.match(r"[A-Z*]+>|(?:del|ins|dup)[0-9A-Z]", name) is None
