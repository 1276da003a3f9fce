"""How densely a gene list is connected in a protein network such as STRING."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu
from scipy.special import pdtrc

from genesieve.errors import InputError
from genesieve.expression.settings import Network
from genesieve.networks.reader import read_network
from genesieve.tables import read_table

RANDOM_LISTS = 1999
_LISTS_AT_ONCE = 100


@dataclass(frozen=True)
class GeneNetwork:
    """An undirected network: upper-case names, and a symmetric 0/1 matrix with no diagonal."""

    names: pd.Index
    adjacency: csr_array
    weak_links: int  # rows of the file below the lowest score

    def nodes_of(self, symbols: Iterable[str]) -> np.ndarray:
        """Return the distinct nodes of those symbols that are in the network."""
        found = self.names.get_indexer([symbol.upper() for symbol in symbols])
        return np.unique(found[found >= 0])

    def among(self, nodes: np.ndarray) -> csr_array:
        return self.adjacency[nodes][:, nodes]

    def names_of(self, genes: pd.DataFrame) -> pd.Series:
        """Return the genes' ids or their symbols, whichever the network has more of."""
        columns = (names for _, names in genes.filter(["symbol", "gene"]).items())
        return max(columns, key=lambda names: len(self.nodes_of(names)))


def read_gene_network(settings: Network, genes: pd.DataFrame) -> GeneNetwork:
    """Return the network in a study's files, which must hold some of its genes."""
    names = None
    if settings.info:
        proteins = read_table(settings.info)
        names = dict(zip(proteins.text(0), proteins.text("preferred_name", 1), strict=True))
    links = read_network(
        settings.links,
        known=set(genes.filter(["symbol", "gene"]).to_numpy().ravel()),
        min_confidence=settings.min_confidence,
        names=names,
        any_score=True,
    )
    node, symbols = pd.factorize(pd.Series(links.proteins).str.upper(), sort=True)
    a, b = node[links.edges[node[links.edges[:, 0]] != node[links.edges[:, 1]]]].T
    linked = csr_array((np.ones(len(a), dtype=bool), (a, b)), shape=(len(symbols),) * 2)
    weak = links.counts.get("rows_left_out_below_min_confidence", 0)
    network = GeneNetwork(symbols, (linked + linked.T).astype(np.float32), weak)
    if not len(network.nodes_of(own := network.names_of(genes))):
        raise InputError(
            f"{settings.links}: no gene is in the network: the matrix has names like "
            f"{own.max()!r}, the network like {symbols[0]!r}. Give STRING's `info` file, or "
            "symbols in `annotation` or `aliases`."
        )
    return network


def describe_list(
    network: GeneNetwork, nodes: np.ndarray, background: np.ndarray, *, seed: int
) -> dict[str, float]:
    """Return a list's statistics, and two tests of enrichment in edges.

    The genome test is STRINGdb's, a Poisson count given the nodes' degrees. Genes on an array are
    better connected than the genome, so the second test draws lists from `background` instead.
    STRING's clustering counts a node with one neighbour as 1, where the textbook's counts it as 0.
    """
    inner = network.among(nodes)
    edges = inner.nnz // 2
    degree = np.diff(inner.indptr).astype(float)
    closed_pairs = (inner @ inner).multiply(inner).sum(axis=1)
    clustering = np.sum(closed_pairs / np.maximum(degree * (degree - 1), 1))
    expected = _expected_edges(network, nodes)
    random = _random_edges(network.among(background), len(nodes), seed)
    return {
        "nodes": len(nodes),
        "edges": edges,
        "mean_degree": 2 * edges / max(len(nodes), 1),
        "clustering": clustering / max(len(nodes), 1),
        "string_clustering": (clustering + np.sum(degree == 1)) / max(len(nodes), 1),
        "expected_edges_genome": expected,
        "p_genome": pdtrc(edges - 1, expected) if edges else 1.0,
        "expected_edges_array": random.mean(),
        "p_array": (1 + np.sum(random >= edges)) / (1 + len(random)),
    }


def _expected_edges(network: GeneNetwork, nodes: np.ndarray) -> float:
    degrees, counts = np.unique(np.diff(network.adjacency.indptr)[nodes], return_counts=True)
    chance = -np.expm1(-np.outer(degrees.astype(float), degrees) / max(network.adjacency.nnz, 1))
    pairs = np.outer(counts, counts) - np.diag(counts)
    return float(np.sum(pairs * chance) / 2)


def _random_edges(background: csr_array, size: int, seed: int) -> np.ndarray:
    generator, upper = np.random.default_rng(seed), triu(background, format="csr")
    chosen = np.arange(background.shape[0]) < size
    edges = []
    for start in range(0, RANDOM_LISTS, _LISTS_AT_ONCE):
        count = min(_LISTS_AT_ONCE, RANDOM_LISTS - start)
        lists = generator.permuted(np.tile(chosen, (count, 1)), axis=1).T.astype(np.float32)
        edges.append(np.sum((upper @ lists) * lists, axis=0, dtype=float))
    return np.concatenate(edges)


def describe_lists(
    network: GeneNetwork, genes: pd.DataFrame, *, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the statistics of the lists in genes.tsv, and the edges within each."""
    symbols = network.names_of(genes)
    background = network.nodes_of(symbols)
    totals = {
        "array_nodes": len(background),
        "genome_nodes": len(network.names),
        "genome_edges": network.adjacency.nnz // 2,
        "links_below_min_score": network.weak_links,
    }
    rows, edges = [], []
    for name in genes.filter(["selected", "limma_selected", "shaved"]):
        nodes = network.nodes_of(symbols[genes[name]])
        sizes = {"list": name, "genes": genes[name].sum()}
        rows.append(sizes | describe_list(network, nodes, background, seed=seed) | totals)
        a, b = (network.names[nodes[end]] for end in triu(network.among(nodes)).coords)
        edges.append(pd.DataFrame({"list": name, "symbol_a": a, "symbol_b": b}))
    return pd.DataFrame(rows), pd.concat(edges)
