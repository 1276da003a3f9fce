"""The input of every aligner: the networks of several species and the hits between them."""

import hashlib
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.clusters import membership
from genesieve.alignment.work import WORK
from genesieve.results import read_result

# Colour refinement rarely tells further proteins apart after a few rounds, and each reads all hits.
MAX_REFINEMENTS = 12
# An E-value weighs -log10(E) / STRONGEST_HIT. BLAST prints E-values beyond it as zero.
STRONGEST_HIT = 180


def _nothing() -> np.ndarray:
    return np.array([], object)


@dataclass(frozen=True)
class Problem:
    """N proteins, numbered species by species, from the smallest network to the largest.

    Attributes
    ----------
    species
        The species' names.
    offsets
        Species i holds the proteins ``offsets[i]:offsets[i + 1]``.
    proteins
        (N,) identifiers, unique within a species.
    adjacency
        (N, N) symmetric 0/1 interactions, within species only.
    similarity
        (N, N) symmetric positive sequence weights, across species only.
    score
        What the weights were made from: "evalue", "bitscore" or "distance".
    symbols
        (N,) gene symbols, "" where unknown; or none at all.
    synonyms, synonym_of
        The inputs' other names for proteins, such as isoforms, and those proteins' numbers.
    """

    species: tuple[str, ...]
    offsets: np.ndarray
    proteins: np.ndarray
    adjacency: sparse.csr_array
    similarity: sparse.csr_array
    score: str = "evalue"
    symbols: np.ndarray = field(default_factory=_nothing)
    synonyms: np.ndarray = field(default_factory=_nothing)
    synonym_of: np.ndarray = field(default_factory=_nothing)

    @property
    def size(self) -> int:
        return len(self.proteins)

    @cached_property
    def species_of(self) -> np.ndarray:
        """(N,) each protein's species number."""
        return np.repeat(np.arange(len(self.species)), np.diff(self.offsets))

    @cached_property
    def spans(self) -> list[slice]:
        """Each species' proteins."""
        return [slice(*self.offsets[i : i + 2].tolist()) for i in range(len(self.species))]

    @cached_property
    def compared(self) -> np.ndarray:
        """(species, species) whether any hit joins the two; if none does, none was searched for."""
        species = membership(self.species_of)
        return (species.T @ self.similarity @ species).toarray() > 0

    def describe(self, proteins: np.ndarray) -> pd.DataFrame:
        """Return the `species` and `protein` names of numbered proteins."""
        species = np.array(self.species, dtype=object)[self.species_of[proteins]]
        return pd.DataFrame({"species": species, "protein": self.proteins[proteins]})

    def read_clusters(self, path: str | Path) -> np.ndarray:
        """Return each protein's cluster in a clusters.tsv, counting from 0, or -1."""
        clusters = read_result(path, text=["species", "protein"])
        everyone = self.describe(np.arange(self.size))
        return everyone.merge(clusters, how="left")["cluster"].fillna(0).to_numpy(int) - 1

    def save(self, path: str | Path) -> None:
        WORK.save(path, {part.name: getattr(self, part.name) for part in fields(self)})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays, _ = WORK.load(path)
        return cls(tuple(arrays.pop("species")), score=str(arrays.pop("score")), **arrays)


def build_problem(
    proteins: dict[str, np.ndarray],
    edges: np.ndarray,
    hits: np.ndarray,
    weights: np.ndarray,
    *,
    score: str = "evalue",
) -> tuple[Problem, np.ndarray]:
    """Return a problem, and the number in it of each given protein.

    The numbering owes nothing to names or to the order of the input.
    Aligners break ties, and draw random starts, by protein number. Benchmarks often give true
    orthologs the same name or position, so numbers come from the data alone: see `_colours`.

    Parameters
    ----------
    proteins
        Each species' identifiers; `edges` and `hits` index their concatenation.
    edges
        (e, 2) interactions, in either direction; repeats are merged.
    hits, weights
        (h, 2) cross-species pairs and their positive weights; repeats keep their best weight.
    """
    names = list(proteins)
    sizes = np.array([len(members) for members in proteins.values()])
    identifiers = np.concatenate(list(proteins.values()))
    species_of = np.repeat(np.arange(len(names)), sizes)
    adjacency = symmetric_matrix(edges, np.ones(len(edges)), len(identifiers))
    similarity = symmetric_matrix(hits, weights, len(identifiers))

    colours = _colours(adjacency, similarity, sizes[species_of])
    signatures = [int(colours[species_of == i].sum()) for i in range(len(names))]
    ranking = sorted(range(len(names)), key=lambda i: (sizes[i], signatures[i], names[i]))
    # Only proteins that the data cannot tell apart are left to order by name. The salt keeps
    # a name that two species share from sorting to the same place in both.
    salted = np.concatenate([_hash_names(ids, salt=name) for name, ids in proteins.items()])
    order = np.lexsort((salted, colours, np.argsort(ranking)[species_of]))
    problem = Problem(
        species=tuple(names[i] for i in ranking),
        offsets=np.concatenate([[0], np.cumsum(sizes[ranking])]),
        proteins=identifiers[order],
        adjacency=adjacency[order][:, order].sorted_indices(),
        similarity=similarity[order][:, order].sorted_indices(),
        score=score,
    )
    return problem, np.argsort(order)


def symmetric_matrix(pairs: np.ndarray, values: np.ndarray, size: int) -> sparse.csr_array:
    """Return the float32 matrix of the largest value given for each pair, both ways round."""
    keys = pairs.min(axis=1).astype(np.int64) * size + pairs.max(axis=1)
    best = pd.Series(values, dtype=np.float32).groupby(keys, sort=False).max()
    rows, columns = (part.astype(np.int32) for part in np.divmod(best.index.to_numpy(), size))
    upper = sparse.csr_array((best.to_numpy(), (rows, columns)), shape=(size, size))
    return upper + upper.T


def _colours(
    adjacency: sparse.csr_array, similarity: sparse.csr_array, start: np.ndarray
) -> np.ndarray:
    """Return Weisfeiler-Leman colours: a 64-bit hash of all that surrounds each protein."""
    links = adjacency - similarity  # the two never overlap, and the sign says which is which
    links = sparse.csr_array(
        (_scramble(links.data.view(np.uint32)) | np.uint64(1), links.indices, links.indptr),
        shape=links.shape,
    )
    colours, distinct = _scramble(start), 0
    for _ in range(MAX_REFINEMENTS):
        colours = _scramble(colours + links @ _scramble(colours))  # wraps, so order is immaterial
        if distinct == (distinct := len(np.unique(colours))):
            break
    return colours


def _scramble(integers: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(integers.astype(np.uint64))


def _hash_names(names: np.ndarray, *, salt: str) -> np.ndarray:
    key = hashlib.sha256(salt.encode()).hexdigest()[:16]
    return pd.util.hash_array(names, hash_key=key)
