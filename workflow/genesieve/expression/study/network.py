"""How densely a gene list is connected in a protein network such as STRING."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, triu
from scipy.special import pdtrc

from genesieve.errors import InputError
from genesieve.expression.inputs.ids import has_row_numbers
from genesieve.tables import Table, is_number, read_table

RANDOM_LISTS = 1999
_LISTS_AT_ONCE = 100
_FIRST_COLUMNS = ("protein", "node", "gene", "symbol", "source", "from", "interactor")


@dataclass(frozen=True)
class Network:
    """An undirected network: upper-case names, and a symmetric 0/1 matrix with no diagonal."""

    path: str
    names: pd.Index
    adjacency: csr_array
    weak_links: int  # rows of the file below the lowest score

    def nodes_of(self, symbols: Iterable[str]) -> np.ndarray:
        """Return the distinct nodes of those symbols that are in the network."""
        found = self.names.get_indexer([symbol.upper() for symbol in symbols])
        return np.unique(found[found >= 0])

    def measured_nodes(self, genes: pd.DataFrame) -> np.ndarray:
        """Return the nodes of a study's genes, of which there must be some."""
        symbols = _symbols(genes)
        if not len(nodes := self.nodes_of(symbols)):
            raise InputError(
                f"{self.path}: no gene is in the network: the matrix has names like "
                f"{symbols.max()!r}, the network like {self.names[0]!r}. Give STRING's `info` "
                "file, or symbols in `annotation`."
            )
        return nodes

    def among(self, nodes: np.ndarray) -> csr_array:
        return self.adjacency[nodes][:, nodes]


def _symbols(genes: pd.DataFrame) -> pd.Series:
    return genes["symbol" if "symbol" in genes else "gene"]


def read_network(
    links: str | PathLike[str], *, info: str | PathLike[str] | None = None, min_score: float = 400
) -> Network:
    """Read STRING's links and info files, or any list of pairs of symbols.

    A `combined_score` or `score` column, out of 1000 or out of 1, is cut at `min_score`.
    """
    table = read_table(links, header=_is_header)
    unnamed_score = (2,) if not table.has_header and len(table.names) == 3 else ()
    column = table.find("combined_score", "score", *unnamed_score)
    ends = _read_ends(table, score=column)
    if column is not None:
        scores = table.numbers(column)
        if np.isnan(scores).any():
            raise InputError(f"{table.place(int(np.isnan(scores).argmax()), column)}: no score")
        strong = scores >= (min_score / 1000 if scores.max() <= 1 else min_score)
        if not strong.any():
            raise InputError(f"{links}: no link has a score of {min_score} or more")
        ends = [cells.filter(strong) for cells in ends]
    encoded = pc.dictionary_encode(
        pa.chunked_array(ends[0].chunks + ends[1].chunks)
    ).combine_chunks()
    ids = encoded.dictionary.to_pandas()
    if info:
        proteins = read_table(info)
        symbols = dict(zip(proteins.text(0), proteins.text("preferred_name", 1), strict=True))
        ids = ids.map(symbols).fillna(ids)
    node, names = pd.factorize(ids.str.upper(), sort=True)
    a, b = np.split(node[encoded.indices.to_numpy()], 2)
    a, b = a[a != b], b[a != b]
    linked = csr_array((np.ones(len(a), dtype=bool), (a, b)), shape=(len(names),) * 2)
    return Network(
        str(links), names, (linked + linked.T).astype(np.float32), len(table) - len(ends[0])
    )


def _read_ends(table: Table, *, score: int | None) -> list[pa.ChunkedArray]:
    """Return each link's two proteins: by STRING's names, or else the first columns that can be."""
    columns = [c for c in range(has_row_numbers(table), len(table.names)) if c != score]
    if len(columns) < 2:
        raise InputError(f"{table.path}: a network needs two columns of proteins or symbols")
    ends = [table.cells(f"protein{end}", f"node{end}", columns[end - 1]) for end in (1, 2)]
    for cells in ends:
        if (row := pc.index(cells, "").as_py()) >= 0:
            raise InputError(f"{table.place(row)}: a link lacks one of its two proteins")
    return ends


def _is_header(cells: list[str]) -> bool:
    named_score = len(cells) > 2 and not is_number(cells[-1])
    return named_score or cells[0].lstrip("#").lower().startswith(_FIRST_COLUMNS)


def describe_list(
    network: Network, nodes: np.ndarray, background: np.ndarray, *, seed: int
) -> dict[str, float]:
    """Return the statistics that STRING reports, and two tests of enrichment in edges.

    The genome test is STRINGdb's, a Poisson count given the nodes' degrees. Genes on an array are
    better connected than the genome, so the second test draws lists from `background` instead.
    """
    inner = network.among(nodes)
    edges = inner.nnz // 2
    degree = np.diff(inner.indptr).astype(float)
    closed_pairs = (inner @ inner).multiply(inner).sum(axis=1)
    expected = _expected_edges(network, nodes)
    random = _random_edges(network.among(background), len(nodes), seed)
    return {
        "nodes": len(nodes),
        "edges": edges,
        "mean_degree": 2 * edges / max(len(nodes), 1),
        "clustering": np.sum(closed_pairs / np.maximum(degree * (degree - 1), 1))
        / max(len(nodes), 1),
        "expected_edges_genome": expected,
        "p_genome": pdtrc(edges - 1, expected) if edges else 1.0,
        "expected_edges_array": random.mean(),
        "p_array": (1 + np.sum(random >= edges)) / (1 + len(random)),
    }


def _expected_edges(network: Network, nodes: np.ndarray) -> float:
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
    network: Network, genes: pd.DataFrame, *, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Describe the lists of genes.tsv; also return the edges within each."""
    symbols, background = _symbols(genes), network.measured_nodes(genes)
    totals = {
        "array_nodes": len(background),
        "genome_nodes": len(network.names),
        "genome_edges": network.adjacency.nnz // 2,
        "links_below_min_score": network.weak_links,
    }
    rows, edges = [], []
    for name in ("selected", "limma_selected", "shaved"):
        if genes[name].isna().any():
            continue
        nodes = network.nodes_of(symbols[genes[name]])
        sizes = {"list": name, "genes": genes[name].sum()}
        rows.append(sizes | describe_list(network, nodes, background, seed=seed) | totals)
        a, b = (network.names[nodes[end]] for end in triu(network.among(nodes)).coords)
        edges.append(pd.DataFrame({"list": name, "symbol_a": a, "symbol_b": b}))
    return pd.DataFrame(rows), pd.concat(edges)
