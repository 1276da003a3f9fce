"""What alignments are judged against. No aligner imports this."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.work import WORK


@dataclass(frozen=True)
class Terms:
    """One aspect of GO.

    Attributes
    ----------
    matrix
        (proteins, terms) 0 or 1.
    ids, names
        Those of the terms.
    parents
        (links, 2) term and parent, as columns of `matrix`, if it holds each term's ancestors too.
    """

    matrix: sparse.csr_array
    ids: np.ndarray
    names: np.ndarray
    parents: np.ndarray = field(default_factory=lambda: np.empty((0, 2), int))

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, size: int) -> Self:
        """Return the terms in rows of `protein` number and `term`, without names."""
        columns, ids = pd.factorize(rows["term"].to_numpy(), sort=True)
        entries = np.ones(len(rows), np.float32), (rows["protein"], columns)
        matrix = sparse.csr_array(entries, (size, len(ids))).sign()
        return cls(matrix, ids, np.full(len(ids), "", object))


@dataclass(frozen=True)
class TruePairs:
    """Curated orthologs.

    Attributes
    ----------
    pairs
        (n, 2) protein numbers, each pair once and the smaller first.
    is_listed
        (proteins, species) whether the protein has some true ortholog there, in the study or not.
    """

    pairs: np.ndarray
    is_listed: np.ndarray


@dataclass(frozen=True)
class References:
    """GO, the truth if known, and other programs' alignments.

    Attributes
    ----------
    terms, lineages
        By aspect: each protein's terms at one depth, and its terms with all their ancestors.
    truth, orthologs
        Each protein's true group or -1; or the true pairs.
    peers
        Other programs' cluster numbers, by name.
    symbols
        Each protein's symbol in the annotations, "" where unknown; or none at all.
    """

    terms: dict[str, Terms]
    truth: np.ndarray | None
    peers: dict[str, np.ndarray]
    lineages: dict[str, Terms] = field(default_factory=dict)
    orthologs: TruePairs | None = None
    symbols: np.ndarray = field(default_factory=lambda: np.array([], object))

    def save(self, path: str | Path) -> None:
        arrays = {
            f"{aspect}_{part}": array
            for aspect, terms in self.terms.items()
            for part, array in vars(terms).items()
        }
        if self.truth is not None:
            arrays["truth"] = self.truth
        arrays |= {
            "aspects": list(self.terms),
            "peers": list(self.peers.values()),
            "peer_names": list(self.peers),
            "lineages": {aspect: vars(terms) for aspect, terms in self.lineages.items()},
            "orthologs": vars(self.orthologs) if self.orthologs else {},
            "symbols": self.symbols,
        }
        WORK.save(path, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays, _ = WORK.load(path)
        terms = {
            aspect: Terms(*(arrays[f"{aspect}_{part}"] for part in ("matrix", "ids", "names")))
            for aspect in arrays["aspects"]
        }
        lineages = {name: Terms(**parts) for name, parts in arrays.get("lineages", {}).items()}
        return cls(
            terms,
            arrays.get("truth"),
            dict(zip(arrays["peer_names"], arrays["peers"], strict=True)),
            lineages or terms,
            TruePairs(**arrays["orthologs"]) if "orthologs" in arrays else None,
            arrays.get("symbols", np.array([], object)),
        )
