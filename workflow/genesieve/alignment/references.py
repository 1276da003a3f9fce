"""What alignments are judged against. No aligner imports this."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.work import WORK


@dataclass(frozen=True)
class Terms:
    """One aspect of GO: the 0/1 `matrix` of proteins by terms, and the terms' `ids` and `names`."""

    matrix: sparse.csr_array
    ids: np.ndarray
    names: np.ndarray

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, size: int) -> Self:
        """From distinct rows of `protein` number, `term` and `name`."""
        ids, first, columns = np.unique(rows["term"], return_index=True, return_inverse=True)
        entries = np.ones(len(rows), np.float32), (rows["protein"], columns)
        return cls(sparse.csr_array(entries, (size, len(ids))), ids, rows["name"].to_numpy()[first])


@dataclass(frozen=True)
class References:
    """GO `terms` by aspect, the `truth` if known, and other programs' alignments (`peers`)."""

    terms: dict[str, Terms]
    truth: np.ndarray | None
    peers: dict[str, np.ndarray]

    def save(self, path: str | Path) -> None:
        arrays = {
            f"{aspect}_{part}": array
            for aspect, terms in self.terms.items()
            for part, array in vars(terms).items()
        }
        if self.truth is not None:
            arrays["truth"] = self.truth
        names = {"aspects": list(self.terms), "peer_names": list(self.peers)}
        WORK.save(path, {"peers": list(self.peers.values()), **names, **arrays})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays, _ = WORK.load(path)
        terms = {
            aspect: Terms(*(arrays[f"{aspect}_{part}"] for part in ("matrix", "ids", "names")))
            for aspect in arrays["aspects"]
        }
        peers = dict(zip(arrays["peer_names"], arrays["peers"], strict=True))
        return cls(terms, arrays.get("truth"), peers)
