"""One species' proteins: all that its network, its FASTA file and the hits call them."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from genesieve.alignment.inputs.fasta import Record, read_fasta
from genesieve.genes.names import GeneNames, read_gene_names
from genesieve.networks.identifiers import FEW, mismatch, plainest, spellings
from genesieve.networks.reader import Network, read_network
from genesieve.networks.sources import Source

_NO_NETWORK = Network(np.array([], object), np.empty((0, 2), int), {})


@dataclass(frozen=True)
class Species:
    """Names that share a spelling, a gene in the FASTA file or a gene of `aliases` are one protein.

    Attributes
    ----------
    outsiders
        Proteins that only the hits name.
    """

    network: Network
    records: Sequence[Record]
    aliases: GeneNames | None
    outsiders: Sequence[str] = ()

    @cached_property
    def names(self) -> np.ndarray:
        """Every name: the network's, then the FASTA file's, then the outsiders."""
        in_fasta = (record.name for record in self.records)
        return np.array([*self.network.proteins, *in_fasta, *self.outsiders], object)

    @cached_property
    def protein_of(self) -> np.ndarray:
        """Each name's protein number."""
        links = list(self._keys())
        if self.aliases:
            links += [(place, x) for place, x in enumerate(self._genes(self.aliases)) if x >= 0]
        places, keys = np.array(links, object).T
        size = len(self.names)
        ends = places.astype(int), size + pd.factorize(keys)[0]
        graph = sparse.coo_array((np.ones(len(links)), ends), shape=(size + len(links),) * 2)
        return pd.factorize(connected_components(graph, directed=False)[1][:size])[0]

    @cached_property
    def proteins(self) -> np.ndarray:
        """Each protein's name: the network's if it has one, and less the isoform if several do."""
        sizes = [len(self.network.proteins), len(self.records), len(self.outsiders)]
        names = pd.DataFrame({"protein": self.protein_of, "name": self.names})
        names["source"] = np.repeat([0, 1, 2], sizes)
        names = names.drop_duplicates(["protein", "name"])
        names = names[names["source"] == names.groupby("protein")["source"].transform("min")]
        is_shared = names["protein"].duplicated(keep=False)
        names.loc[is_shared, "name"] = names.loc[is_shared, "name"].map(plainest)
        return names.sort_values(["protein", "name"]).drop_duplicates("protein")["name"].to_numpy()

    @cached_property
    def symbols(self) -> np.ndarray:
        """Each protein's symbol, from the aliases or else the FASTA file, or empty."""
        symbols = np.full(len(self.proteins), "", object)
        in_fasta = sorted(
            zip((record.symbol for record in self.records), self._of_records, strict=True)
        )
        in_aliases = self.aliases.symbols(self.names) if self.aliases else []
        for symbol, protein in [*in_fasta, *zip(in_aliases, self.protein_of, strict=False)]:
            symbols[protein] = symbol or symbols[protein]
        return symbols

    @cached_property
    def edges(self) -> np.ndarray:
        """(e, 2) interactions between different proteins; those of isoforms may repeat."""
        edges = self.protein_of[self.network.edges]
        return edges[edges[:, 0] != edges[:, 1]]

    def with_outsiders(self, names: Iterable[str]) -> Self:
        """Return the species with further proteins, unless a FASTA file has listed them all."""
        return replace(self, outsiders=sorted(names)) if names and not self.records else self

    def nodes_without_sequence(self) -> np.ndarray:
        """Return the network's names that the FASTA file lacks."""
        nodes = self.network.proteins
        return nodes[~np.isin(self.protein_of[: len(nodes)], self._of_records)]

    @property
    def _of_records(self) -> np.ndarray:
        return self.protein_of[len(self.network.proteins) :][: len(self.records)]

    def _genes(self, aliases: GeneNames) -> list[int]:
        """Return each name's gene in the aliases, for which a FASTA header's gene may stand."""
        genes = aliases.find(self.names)
        own = genes[len(self.network.proteins) :][: len(self.records)]
        by_header = aliases.find([record.gene for record in self.records], aliases=False)
        own[own < 0] = by_header[own < 0]
        return genes.tolist()

    def _keys(self) -> Iterable[tuple[int, str | int]]:
        for place, name in enumerate(self.names):
            yield from ((place, form) for form in spellings(name))
        for place, record in enumerate(self.records, len(self.network.proteins)):
            yield from ((place, form) for form in _gene_spellings(record))


def read_species(
    name: str,
    network: Source | None,
    sequences: str | PathLike[str] | None,
    aliases: str | PathLike[str] | None,
    *,
    known: Set[str] = frozenset(),
    min_confidence: float,
) -> Species:
    """Return a species, whose network must name proteins as its FASTA file or aliases do.

    `known` holds every spelling of the proteins that have hits.
    """
    records = read_fasta(sequences) if sequences else []
    if records:
        known = {form for x in records for form in (*spellings(x.name), *_gene_spellings(x))}
    edges = _NO_NETWORK
    if network is not None:
        label = f"the {name} network"
        edges = read_network(network, label, known=known, min_confidence=min_confidence)
    species = Species(edges, records, read_gene_names(aliases) if aliases else None)
    if records:
        lacking, nodes = species.nodes_without_sequence(), len(edges.proteins)
        if (found := nodes - len(lacking)) < FEW * min(nodes, len(records)):
            raise mismatch(
                f"{sequences}: has only {found:,} of the {nodes:,} proteins of the {name} network",
                {"this file": [record.name for record in records], "the network": lacking},
            )
    return species


def _gene_spellings(record: Record) -> list[str]:
    return [*spellings(record.gene), *filter(None, [record.symbol])]
