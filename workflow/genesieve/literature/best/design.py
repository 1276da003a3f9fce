"""From features to the design matrix of a linear model. Nothing here sees a label."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from genesieve.literature.best.matrices import Bags, Features
from genesieve.literature.best.terms import look_up

Floats = NDArray[np.floating]

TEXT_BLOCKS = ("words", "phrases", "context")
MAX_TERMS_PER_BLOCK = 1 << 15
MAX_DEVIATIONS = 4
"""A measure is clipped here, so that one odd paper cannot outvote everything else."""


@dataclass(frozen=True)
class Block:
    """Some columns of a design: row ``i`` is ``matrix[index[i]]``."""

    matrix: csr_array
    index: NDArray[np.intp]

    def picks(self, scale: np.float32) -> csr_array:
        """(rows, bags): `scale` where a row has a bag."""
        rows = len(self.index)
        entries = (np.full(rows, scale), self.index, np.arange(rows + 1))
        return csr_array(entries, (rows, self.matrix.shape[0]))

    def rarity(self) -> Floats:
        """Each column's inverse document frequency."""
        documents, terms = self.matrix.shape
        frequency = np.bincount(self.matrix.indices, minlength=terms)
        return 1 + np.log(documents / frequency, dtype=np.float32)

    def reweighted(self, weights: Floats, *, power: float) -> Self:
        """Entries to a power, columns times their weights, then rows brought to unit length."""
        matrix = self.matrix
        data = matrix.data**power * weights[matrix.indices]
        squares = csr_array((data * data, matrix.indices, matrix.indptr), matrix.shape)
        data /= np.repeat(np.sqrt(squares.sum(axis=1)), np.diff(matrix.indptr))
        return type(self)(
            csr_array((data, matrix.indices, matrix.indptr), matrix.shape), self.index
        )


class Design:
    """Blocks side by side, each times the root of its prior variance; never multiplied out.

    A document that many rows cite thus takes part in each product only once.
    """

    def __init__(self, blocks: Mapping[str, Block], variances: Mapping[str, float]) -> None:
        variances = {name: each for name, each in variances.items() if name in blocks}
        self._scales = {name: np.float32(variance**0.5) for name, variance in variances.items()}
        self._widths = [blocks[name].matrix.shape[1] for name in variances]
        self.width = sum(self._widths)
        self._bags = _diagonal([blocks[name].matrix for name in variances])
        picks = [blocks[name].picks(scale) for name, scale in self._scales.items()]
        self._picks = hstack(picks, format="csr")
        self._bags_transposed, self._picks_transposed = self._bags.T, self._picks.T

    def times(self, weights: Floats) -> Floats:
        """(width, classes) -> (rows, classes)"""
        return self._picks @ (self._bags @ weights)

    def transposed_times(self, residuals: Floats) -> Floats:
        """(rows, classes) -> (width, classes)"""
        return self._bags_transposed @ (self._picks_transposed @ residuals)

    def by_block(self, weights: Floats) -> dict[str, Floats]:
        """Split (width, classes) weights into ones that apply to each block as it is."""
        parts = np.split(weights, np.cumsum(self._widths)[:-1])
        return {
            name: scale * part
            for (name, scale), part in zip(self._scales.items(), parts, strict=True)
        }


def _diagonal(matrices: list[csr_array]) -> csr_array:
    """`scipy.sparse.block_diag` without its detour through coordinates, which outlasts a fit."""
    starts = np.cumsum([0, *(matrix.shape[1] for matrix in matrices)]).tolist()
    shifted = [
        csr_array(
            (matrix.data, matrix.indices + start, matrix.indptr), (matrix.shape[0], starts[-1])
        )
        for matrix, start in zip(matrices, starts, strict=False)
    ]
    return vstack(shifted, format="csr")


@dataclass(frozen=True)
class Encoder:
    """What the training rows fix: the vocabularies, each gene's themes and the measures' scales."""

    terms: dict[str, NDArray[np.uint32]]
    centres: dict[str, Floats]
    spreads: dict[str, Floats]
    genes: NDArray[np.uint32]
    gene_rows: Floats
    gene_themes: Floats

    @classmethod
    def fit(cls, features: Features) -> Self:
        terms = {}
        for name, bags in features.bags.items():
            frequency = np.bincount(bags.counts.indices, minlength=len(bags.terms))
            common = np.argsort(-frequency, kind="stable")[:MAX_TERMS_PER_BLOCK]
            # Words that only one text uses are most of the vocabulary and little of the signal.
            kept = np.sort(common[frequency[common] >= (2 if name in TEXT_BLOCKS else 1)])
            terms[name] = bags.terms[kept]

        centres, spreads = {}, {}
        for name, values in (("themes", features.themes), ("measures", features.measures)):
            known = np.ma.masked_invalid(values)
            centres[name] = known.mean(axis=0).filled(0).astype(np.float32)
            spread = known.std(axis=0).filled(0).astype(np.float32)
            spreads[name] = np.where(spread > 1e-3, spread, np.inf)  # a constant counts for nothing

        genes, gene_of_row, sizes = np.unique(
            features.genes, return_inverse=True, return_counts=True
        )
        totals = np.zeros((len(genes), features.themes.shape[1]), np.float32)
        np.add.at(totals, gene_of_row, features.themes)
        rows = sizes.astype(np.float32)[:, None]
        return cls(terms, centres, spreads, genes, rows, totals / rows)

    def transform(self, features: Features) -> dict[str, Block]:
        """Blocks by name. Each row's encoding is independent of the other rows."""
        blocks = {name: self._encode(name, bags) for name, bags in features.bags.items()}
        # A gene's other papers say what kind of gene it is, even where this row's paper does not.
        gene, seen = look_up(self.genes, features.genes)
        rows = self.gene_rows[gene] * seen[:, None]
        gene_themes = (rows * self.gene_themes[gene] + features.themes) / (rows + 1)
        return blocks | {
            "themes": self._standardise("themes", features.themes),
            "gene_themes": self._standardise("themes", gene_themes),
            "measures": self._standardise("measures", features.measures),
        }

    def _encode(self, name: str, bags: Bags) -> Block:
        column, known = look_up(self.terms[name], bags.terms)
        counts = bags.counts[:, np.flatnonzero(known)]
        matrix = csr_array(
            (
                counts.data.astype(np.float32),
                column[known].astype(np.int32)[counts.indices],
                counts.indptr,
            ),
            (counts.shape[0], len(self.terms[name])),
        )
        if name in TEXT_BLOCKS:
            matrix.data = 1 + np.log(matrix.data)
        return Block(matrix, bags.index)

    def _standardise(self, name: str, values: Floats) -> Block:
        scores = np.nan_to_num((values - self.centres[name]) / self.spreads[name])
        return Block(
            csr_array(scores.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)), np.arange(len(values))
        )
