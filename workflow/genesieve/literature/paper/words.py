"""Choose a vocabulary on Spark, and turn a shard's words into TF-IDF vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from genesieve.literature.corpus.shards import Corpus, Shard
from genesieve.literature.spark.tasks import Context, map_tasks

MIN_DOCUMENTS = 2
TALLY_TASKS = 8

_VECTOR_FIELDS = [
    pa.field("type", pa.int8(), nullable=False),
    pa.field("size", pa.int32()),
    pa.field("indices", pa.list_(pa.int32())),
    pa.field("values", pa.list_(pa.float64())),
]


@dataclass(frozen=True)
class Vocabulary:
    """Words, each with the number of documents that hold it, out of `n_documents`."""

    words: pa.Array
    documents: NDArray[np.int64]
    n_documents: int

    def __len__(self) -> int:
        return len(self.words)

    def weigh(self, shard: Shard) -> sparse.csr_array:
        """(1 + log count) times smoothed IDF, in rows of unit length: (the shard's rows, words)."""
        table = shard.read("words", "counts")
        columns = pc.index_in(pc.list_flatten(table["words"]), self.words).fill_null(-1).to_numpy()
        known = np.flatnonzero(columns >= 0)
        columns = columns[known]
        owners = pc.list_parent_indices(table["words"]).to_numpy()[known].astype(np.int32)
        counts = pc.list_flatten(table["counts"]).to_numpy()[known]

        idf = 1 + np.log((1 + self.n_documents) / (1 + self.documents))
        weights = (1 + np.log(counts)) * idf[columns]
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        matrix = sparse.csr_array((weights, (owners, columns)), shape=(len(table), len(self)))
        return matrix[shard.rows["position"].to_numpy()]

    def training_batch(self, shard: Shard) -> pa.RecordBatch:
        """The rows' `label`, `weight` and `features`, laid out as MLlib stores sparse vectors."""
        matrix = self.weigh(shard)
        parts = [
            np.zeros(len(shard.rows), np.int8),  # 0 means sparse
            np.full(len(shard.rows), len(self), np.int32),
            pa.ListArray.from_arrays(matrix.indptr, matrix.indices.astype(np.int32, copy=False)),
            pa.ListArray.from_arrays(matrix.indptr, matrix.data),
        ]
        columns = {name: shard.rows[name].to_numpy(float) for name in ("label", "weight")}
        features = pa.StructArray.from_arrays(parts, fields=_VECTOR_FIELDS)
        return pa.record_batch(columns | {"features": features})


def choose_vocabulary(context: Context, cleaned: Corpus, *, size: int) -> Vocabulary:
    """The `size` words that are in most of the rows' distinct documents."""
    shards = cleaned.shards()
    batches = [shards[first::TALLY_TASKS] for first in range(min(len(shards), TALLY_TASKS))]
    chosen = (
        _add_tallies(map_tasks(context, _tally_shards, batches))
        .filter(pc.field("documents") >= MIN_DOCUMENTS)
        .sort_by([("documents", "descending"), ("word", "ascending")])
        .slice(length=size)
    )
    words = pa.array(chosen["word"].to_pylist(), pa.string())
    return Vocabulary(words, chosen["documents"].to_numpy(), cleaned.rows["document"].nunique())


def _tally_shards(shards: list[Shard]) -> pa.Table:
    return _add_tallies(map(_tally_documents, shards))


def _tally_documents(shard: Shard) -> pa.Table:
    words = shard.read("words")["words"].take(shard.rows["position"].unique())
    return pa.table(pc.value_counts(pc.list_flatten(words)).flatten(), ["word", "documents"])


def _add_tallies(tallies: Iterable[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tallies).group_by("word", use_threads=False)
    return groups.aggregate([("documents", "sum")]).rename_columns({"documents_sum": "documents"})
