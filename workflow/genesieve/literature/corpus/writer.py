"""Stream papers into a corpus, keeping one copy of each text and filling in missing ones."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from genesieve.errors import InputError
from genesieve.literature.corpus.shards import Corpus, shard_path, write_parquet
from genesieve.literature.inputs.papers import MAX_TEXT_BYTES, Papers
from genesieve.tables import MISSING

SHARD_BYTES = 8 * 2**20
SHARD_DOCUMENTS = 1000
# Kaggle marks a missing text as "null". Many IDs with no line at all mean the wrong file.
MAX_ABSENT_SHARE = 0.2
# Most papers name the gene or the variant of their row.
MAX_UNRELATED_SHARE = 0.5

logger = logging.getLogger(__name__)


def write_corpus(papers: Papers, folder: str | Path) -> tuple[Corpus, dict[str, int]]:
    """Write the corpus, and count what was read, filled and left out.

    A row without text gets its gene and variation as its text, as in the article.
    """
    writer = _ShardWriter(Path(folder).absolute())
    document_of, unused, doubt = scan_texts(papers, writer.add)
    if doubt:
        logger.warning("%s", doubt)

    rows = papers.rows.assign(document=papers.rows["id"].map(document_of).astype(float))
    rows["filled"] = rows["document"].isna()
    fillers = (rows["gene"] + " " + rows["variation"])[rows["filled"]]
    rows.loc[rows["filled"], "document"] = [writer.add(text.encode()) for text in fillers]
    writer.flush()
    if len(fillers) > MAX_ABSENT_SHARE * len(rows):
        logger.warning("%s: %d of %d rows have no text", papers.source, len(fillers), len(rows))

    rows["document"] = rows["document"].astype(int)
    rows["held_with"] = _held_together(rows, rows["document"].map(writer.wordings))
    rows["group"] = rows.get("group", rows["document"]).factorize()[0]
    rows[["shard", "position"]] = np.array(writer.places)[rows["document"]]
    corpus = Corpus(writer.folder, rows)
    corpus.save_rows()
    return corpus, {
        "rows": len(rows),
        **{f"rows_left_out_{reason}": count for reason, count in papers.left_out.items()},
        "rows_without_text": len(fillers),
        "texts_left_out_no_row": unused,
        "distinct_texts": len(writer.places),
    }


def scan_texts(papers: Papers, keep: Callable[[bytes], int]) -> tuple[dict[str, int], int, str]:
    """Check that the texts belong to the rows, and hand each to `keep`.

    Gives what `keep` returned by ID, the number of texts without a row, and any cause for doubt.
    """
    subjects = zip(papers.rows["gene"], papers.rows["variation"], strict=True)
    wanted = dict(zip(papers.rows["id"], subjects, strict=True))
    found: set[str] = set()
    kept, text = {}, ""
    unused = unrelated = 0
    for identifier, text in papers.texts:
        if identifier in found:
            raise InputError(f"{papers.source}: the ID {identifier!r} has two texts")
        if identifier not in wanted:
            unused += 1
            continue
        found.add(identifier)
        content = text.strip().encode()
        if len(content) > MAX_TEXT_BYTES:
            raise InputError(
                f"{papers.source}: the text of ID {identifier!r} is over the limit of "
                f"{MAX_TEXT_BYTES >> 20} MiB"
            )
        if len(content) >= 10 or content.decode().lower() not in MISSING:
            kept[identifier] = keep(content)
            unrelated += not _names_any(text, wanted[identifier])
    _check_texts_match_rows(papers, found, ends_a_line=text.endswith("\n"))
    return kept, unused, _doubt_about_texts(papers, unrelated=unrelated, unused=unused)


def _held_together(rows: pd.DataFrame, wordings: pd.Series) -> NDArray[np.intp]:
    """Number the sets of rows that are linked by a paper or by a wording, in order of first row."""
    if "group" not in rows:
        return wordings.factorize()[0]
    groups = rows["group"].factorize()[0]
    written = ~rows["filled"].to_numpy()
    first_group = pd.Series(groups).groupby(wordings.to_numpy()).transform("first").to_numpy()
    links = np.ones(written.sum()), (groups[written], first_group[written])
    _, sets = connected_components(csr_array(links, shape=(len(rows),) * 2), directed=False)
    return pd.factorize(sets[groups])[0]


def _check_texts_match_rows(papers: Papers, found: set[str], *, ends_a_line: bool) -> None:
    ids = papers.rows["id"].tolist()
    absent = [identifier for identifier in ids if identifier not in found]
    breaks_off = not ends_a_line and absent and absent == ids[-len(absent) :]
    if breaks_off or len(absent) > MAX_ABSENT_SHARE * len(ids):
        raise InputError(
            f"{papers.source}: lacks {len(absent)} of the variants' {len(papers.rows)} IDs, first "
            f"{absent[0]!r}. Is it cut short, or the text of another table? Give a "
            "variant that has no text its ID and the text 'null'."
        )


def _names_any(text: str, names: tuple[str, str]) -> bool:
    """Lowering the case of a whole paper is slow, and seldom needed."""
    return any(name in text for name in names) or any(n.lower() in text.lower() for n in names)


def _doubt_about_texts(papers: Papers, *, unrelated: int, unused: int) -> str:
    """Kaggle's test_text has every ID of training_variants, so IDs alone miss that mix-up."""
    if unrelated <= MAX_UNRELATED_SHARE * len(papers.rows):
        return ""
    fault = (
        f"{papers.source}: the texts of {unrelated} of {len(papers.rows)} rows name neither "
        "the row's gene nor its variant"
    )
    spare = unused - sum(papers.left_out.values())
    if spare > MAX_ABSENT_SHARE * len(papers.rows):
        raise InputError(f"{fault}, and {spare} more have no row. Is it the text of another table?")
    return fault


class _ShardWriter:
    """Holds one shard's texts at a time, and a digest of every text seen."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.places: list[tuple[int, int]] = []  # shard and position, by document
        self.wordings: dict[int, bytes] = {}  # a digest that ignores white space, by document
        self._document_of: dict[bytes, int] = {}
        self._texts: list[bytes] = []
        self._bytes = 0
        self._shard = 0

    def add(self, text: bytes) -> int:
        document = self._document_of.setdefault(hashlib.sha256(text).digest(), len(self.places))
        if document == len(self.places):
            self.places.append((self._shard, len(self._texts)))
            self.wordings[document] = hashlib.sha256(text.translate(None, b" \t\r\n")).digest()
            self._texts.append(text)
            self._bytes += len(text)
            if self._bytes >= SHARD_BYTES or len(self._texts) >= SHARD_DOCUMENTS:
                self.flush()
        return document

    def flush(self) -> None:
        if self._texts:
            documents = range(len(self.places) - len(self._texts), len(self.places))
            table = pa.table({"document": documents, "text": pa.array(self._texts, pa.string())})
            write_parquet(table, shard_path(self.folder, self._shard))
            self._texts, self._bytes, self._shard = [], 0, self._shard + 1
