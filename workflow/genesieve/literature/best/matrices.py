"""The features of a table's rows, as sparse matrices in which a shared document is stored once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from genesieve.literature.best.features import MAX_CONTEXT_TERMS, pack_bag, unpack
from genesieve.literature.best.terms import hash_terms
from genesieve.literature.best.variants import chemistry, variant_terms


def hash_genes(genes: Sequence[str]) -> NDArray[np.uint32]:
    """Return a hash of each gene that ignores letter case."""
    return hash_terms(gene.strip().upper().encode() for gene in genes)


@dataclass(frozen=True)
class Bags:
    """Row ``i`` has the terms counted in ``counts[index[i]]``; `terms` are the columns' hashes."""

    terms: NDArray[np.uint32]
    counts: csr_array
    index: NDArray[np.intp]

    @classmethod
    def stack(cls, bags: Sequence[NDArray[np.void]], index: NDArray[np.intp]) -> Self:
        hashes = np.concatenate([bag["hash"] for bag in bags])
        counts = np.concatenate([bag["count"] for bag in bags])
        terms = np.unique(hashes)
        columns = np.searchsorted(terms, hashes).astype(np.int32)
        starts = np.cumsum([0, *map(len, bags)], dtype=np.int32)
        return cls(terms, csr_array((counts, columns, starts), (len(bags), len(terms))), index)

    def __getitem__(self, rows: ArrayLike) -> Self:
        used, index = np.unique(self.index[np.asarray(rows)], return_inverse=True)
        return type(self)(self.terms, self.counts[used], index)


@dataclass(frozen=True)
class Features:
    """All that `BestClassifier` knows of some rows; ``features[rows]`` selects from them.

    Attributes
    ----------
    bags
        Terms by block: `words` of the whole text, `phrases` of its opening, the `context` of the
        variant, and `gene`, `kind`, `site` and `residues`.
    genes
        (rows,) hashes.
    themes
        (rows, themes) how much the text speaks of each theme.
    measures
        (rows, measures) attention paid to the variant, and its chemistry; NaN where undefined.
    subjects
        (rows, 2) the gene and the variation, as the table has them.
    """

    bags: dict[str, Bags]
    genes: NDArray[np.uint32]
    themes: NDArray[np.float32]
    measures: NDArray[np.float32]
    subjects: NDArray[np.object_]

    @classmethod
    def from_blobs(
        cls,
        genes: Sequence[str],
        variations: Sequence[str],
        document_blobs: Sequence[bytes],
        row_blobs: Sequence[bytes],
    ) -> Self:
        """Assemble the output of `describe_document`; each argument has one entry per row."""
        numbers: dict[bytes, int] = {}
        document_of_row = np.array(
            [numbers.setdefault(bytes(blob), len(numbers)) for blob in document_blobs]
        )
        themes, document_bags = zip(*map(unpack, numbers), strict=True)
        attention, row_bags = zip(*map(unpack, row_blobs), strict=True)
        words, phrases = zip(*document_bags, strict=True)
        each_row = np.arange(len(document_of_row))
        bags = {
            "words": Bags.stack(words, document_of_row),
            "phrases": Bags.stack(phrases, document_of_row),
            "context": Bags.stack([context for (context,) in row_bags], each_row),
        }
        terms = [variant_terms(*row) for row in zip(genes, variations, strict=True)]
        for block in terms[0]:
            packed = [pack_bag(row[block], MAX_CONTEXT_TERMS) for row in terms]
            bags[block] = Bags.stack(packed, each_row)
        return cls(
            bags,
            genes=hash_genes(genes),
            themes=np.array(themes)[document_of_row],
            measures=np.hstack([attention, list(map(chemistry, variations))], dtype=np.float32),
            subjects=np.array(list(zip(genes, variations, strict=True)), object),
        )

    def __len__(self) -> int:
        return len(self.genes)

    def __getitem__(self, rows: ArrayLike) -> Self:
        rows = np.asarray(rows)
        bags = {block: each[rows] for block, each in self.bags.items()}
        arrays = self.genes, self.themes, self.measures, self.subjects
        return type(self)(bags, *(each[rows] for each in arrays))
