"""Clean each distinct document once, as the article does, and note the variants that it names."""

import string
from collections.abc import Sequence
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.literature.corpus.shards import Corpus, Shard, write_parquet
from genesieve.literature.mentions.finder import find_variants
from genesieve.literature.mentions.names import normalise_variant
from genesieve.literature.spark.tasks import Context, map_tasks

_KEPT = (string.ascii_letters + string.digits).encode()
_LOWER_OR_SPACE = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()


def clean_corpus(context: Context, corpus: Corpus, folder: str | Path) -> Corpus:
    """Write a corpus with the columns `document`, `text`, `words`, `counts` and `variants`."""
    cleaned = Corpus(Path(folder).absolute(), corpus.rows)
    cleaned.folder.mkdir(parents=True, exist_ok=True)
    clean = partial(
        _clean_shard,
        folder=cleaned.folder,
        stop_words=english_stop_words(),
        known=frozenset(filter(None, map(normalise_variant, corpus.rows["variation"].unique()))),
    )
    map_tasks(context, clean, corpus.shards())
    cleaned.save_rows()
    return cleaned


def english_stop_words() -> list[str]:
    """Return MLlib's list, read from its jar so that no Java need start."""
    (jar,) = Path(str(distribution("pyspark").locate_file("pyspark/jars"))).glob("spark-mllib_*")
    with ZipFile(jar) as archive:
        return archive.read("org/apache/spark/ml/feature/stopwords/english.txt").decode().split()


def clean_texts(texts: Sequence[str], stop_words: Sequence[str]) -> pa.Table:
    """Turn special characters into spaces, lower the case and drop the stop words.

    Gives each `text` so cleaned, its distinct `words` and their `counts`.
    """
    spaced = pa.array([text.encode().translate(_LOWER_OR_SPACE) for text in texts], pa.string())
    split = pc.ascii_split_whitespace(spaced)
    encoded = split.flatten().dictionary_encode()
    vocabulary, codes = encoded.dictionary, encoded.indices.to_numpy()
    owners = np.repeat(np.arange(len(texts)), split.value_lengths())

    is_stop = pc.is_in(vocabulary, pa.array(["", *stop_words])).to_numpy(zero_copy_only=False)
    kept = np.flatnonzero(~is_stop[codes])
    owners, codes = owners[kept], codes[kept]
    distinct, counts = np.unique(owners << 32 | codes, return_counts=True)

    def by_text(values: pa.Array, owners: np.ndarray) -> pa.ListArray:
        return pa.ListArray.from_arrays(np.searchsorted(owners, range(len(texts) + 1)), values)

    return pa.table(
        {
            "text": pc.binary_join(by_text(vocabulary.take(codes), owners), " "),
            "words": by_text(vocabulary.take(distinct & 0xFFFFFFFF), distinct >> 32),
            "counts": by_text(pa.array(counts, pa.int32()), distinct >> 32),
        }
    )


def _clean_shard(
    shard: Shard, *, folder: Path, stop_words: list[str], known: frozenset[str]
) -> None:
    texts = shard.texts()
    variants = [
        sorted({found.name for found in find_variants(text, known=known)}) for text in texts
    ]
    table = (
        clean_texts(texts, stop_words)
        .add_column(0, "document", shard.read("document")["document"])
        .append_column("variants", pa.array(variants, pa.list_(pa.string())))
    )
    write_parquet(table, folder / shard.path.name)
