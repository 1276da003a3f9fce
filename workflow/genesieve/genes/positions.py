"""Find the genes at or near places in a genome."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from genesieve.genes.annotation_files import read_annotation
from genesieve.tables.files import FilePath

_CODING = "protein_coding"
_HUMAN_ACCESSIONS = {"NC_012920": "MT"} | {
    f"NC_{number:06}": str(name) for number, name in enumerate([*range(1, 23), "X", "Y"], 1)
}


@dataclass(frozen=True)
class GenePositions:
    """Where genes lie. ``chr1``, ``Chr01`` and ``1`` are one chromosome, as are ``M`` and ``MT``.

    Attributes
    ----------
    genes
        One row a gene: ``gene`` (its id), ``symbol`` and ``type`` (``""`` if unknown),
        ``chromosome`` as the file spells it, ``start`` and ``end`` (from 1, both included) and
        ``strand``. A gene with copies in several places has a row for each.
    chromosomes
        The chromosome that each accession, such as ``NC_003070.9``, stands for.
    """

    genes: pd.DataFrame
    chromosomes: dict[str, str] = field(default_factory=dict)

    def nearest(self, chromosomes: Iterable[object], positions: ArrayLike) -> pd.DataFrame:
        """Return the ``gene``, ``symbol`` and ``distance`` (bases, 0 within) for each position.

        Of several genes that cover a position, a protein-coding one wins, and then the shortest.
        On a chromosome without genes the names are ``""`` and the distance is NaN.
        """
        positions = np.asarray(positions, dtype=np.int64)
        rows, distances = np.full(len(positions), -1), np.full(len(positions), np.nan)
        for name, asked in _by_chromosome(chromosomes).items():
            if name in self._rows:
                here = self._rows[name]
                found, distances[asked] = _nearest(self.genes.iloc[here], positions[asked])
                rows[asked] = here[found]
        names = {key: np.append(self.genes[key].to_numpy(), "")[rows] for key in ("gene", "symbol")}
        return pd.DataFrame(names | {"distance": distances})

    def within(self, chromosome: object, start: int, end: int) -> pd.DataFrame:
        """Return the rows of `genes` that overlap a region, from left to right."""
        genes = self.genes.iloc[self._rows.get(_plain(chromosome), [])]
        overlapping = genes[(genes["start"] <= end) & (genes["end"] >= start)]
        return overlapping.sort_values("start", kind="stable")

    @cached_property
    def _rows(self) -> dict[str, NDArray[np.intp]]:
        rows = _by_chromosome(self.genes["chromosome"])
        named = {_plain(name): _plain(accession) for accession, name in self.chromosomes.items()}
        return {name: rows[key] for name, key in named.items() if key in rows} | rows


def read_gene_positions(path: FilePath) -> GenePositions:
    """Read the genes of a GTF or GFF3 file. Without lines for genes, they span their parts."""
    return GenePositions(*read_annotation(path))


def _nearest(
    genes: pd.DataFrame, positions: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return the nearest of one chromosome's genes to each position, and its distance."""
    starts, ends = genes["start"].to_numpy(), genes["end"].to_numpy()
    best_first = np.lexsort((ends - starts, genes["type"].to_numpy() != _CODING))

    def distance(rows: NDArray[np.intp]) -> NDArray[np.int64]:
        return np.maximum(0, np.maximum(starts[rows] - positions, positions - ends[rows]))

    by_start = best_first[np.argsort(starts[best_first], kind="stable")]
    by_end = best_first[np.argsort(-ends[best_first], kind="stable")]
    right = by_start[np.searchsorted(starts[by_start], positions).clip(max=len(genes) - 1)]
    left = by_end[np.searchsorted(-ends[by_end], -positions).clip(max=len(genes) - 1)]
    rows = np.where(distance(left) <= distance(right), left, right)

    # Each gene claims the positions that it covers, and the best claims last.
    order = np.argsort(positions)
    first = np.searchsorted(positions[order], starts)
    beyond = np.searchsorted(positions[order], ends, side="right")
    for gene in best_first[(beyond > first)[best_first]][::-1]:
        rows[order[first[gene] : beyond[gene]]] = gene
    return rows, distance(rows)


def _by_chromosome(labels: Iterable[object]) -> dict[str, NDArray[np.intp]]:
    codes, distinct = pd.factorize(pd.Series(labels), use_na_sentinel=False)
    merged, names = pd.factorize(pd.Series(map(_plain, distinct), dtype=object))
    groups = pd.Series(codes).groupby(merged[codes]).indices
    return {names[code]: rows for code, rows in groups.items()}


def _plain(label: object) -> str:
    name = str(label).strip().upper()
    name = _HUMAN_ACCESSIONS.get(name.partition(".")[0], name).removeprefix("CHR").lstrip("0")
    return "MT" if name == "M" else name
