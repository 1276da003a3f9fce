"""One species' interactions, from an edge list, SIF, STRING, BioGRID or PSI-MITAB."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from genesieve.errors import InputError
from genesieve.networks.databases import database_ends, unwanted_rows
from genesieve.networks.edge_lists import endpoint_columns, load_edge_list
from genesieve.networks.sources import Source, distinct
from genesieve.tables import Table

# BioGRID and PSI-MITAB have at least this many columns, and cannot be read safely without names.
DATABASE_COLUMNS = 15

_NO_NAME = {"", "-", ".", "N/A", "#N/A"}
# What R and pandas write for an unmapped protein, unless a known one is called so, as in the fly.
_MISSING_NAME = {"NA", "<NA>", "nan", "NaN", "None", "NULL", "null"}
# Columns that only STRING has: its API calls the combined score `score`.
_STRING_COLUMNS = ("stringId_A", "preferredName_A", "escore", "item_id_a")


@dataclass(frozen=True)
class Network:
    """`proteins`, (e, 2) distinct `edges` between them, and `counts` of what was left out."""

    proteins: np.ndarray
    edges: np.ndarray
    counts: dict[str, int]


def read_network(
    source: Source,
    label: str = "the network",
    *,
    known: Set[str] = frozenset(),
    min_confidence: float = 0.4,
    names: Mapping[str, str] | None = None,
    any_score: bool = False,
) -> Network:
    """Return the undirected, unweighted, physical interactions within one species.

    Parameters
    ----------
    source
        A file, a data frame, a list of pairs or a NetworkX graph, which messages call `label`.
    known
        The identifiers that the caller has data for. They choose among a file's kinds of
        identifier, and tell a first edge from a title.
    min_confidence
        The least combined score of STRING, from 0 to 1.
    names
        New names for any of the proteins. Proteins that get the same name are merged.
    any_score
        Take any column named `score`, or an unnamed third one, for such a confidence too.
    """
    is_graph = hasattr(source, "is_multigraph")  # NetworkX, which is slow to import
    graph: Any = source
    if names:
        known = known | names.keys()
    table = load_edge_list(graph.edges() if is_graph else source, label, known)
    if not table.has_header and len(table.columns) >= DATABASE_COLUMNS:
        raise InputError(f"{table.path}: {len(table.columns)} columns but no header; put it back")
    counts = {"rows": len(table)}
    if is_graph:
        counts["nodes_left_out_without_edge"] = sum(not edges for _, edges in graph.degree)

    faults = unwanted_rows(table)
    if (ends := database_ends(table, known)) is None:
        columns = endpoint_columns(table, known)
        ends = [table.cells(column) for column in columns]
        if (score := _score_column(table, columns, any_score)) is not None:
            faults["below_min_confidence"] = _confidences(table, score) < min_confidence
    proteins, codes = distinct(pa.chunked_array([*ends[0].chunks, *ends[1].chunks]))
    pairs = codes.reshape(2, -1).T
    unnamed = _NO_NAME | {name for name in _MISSING_NAME if name not in known}
    faults["without_identifier"] = pd.Series(proteins).isin(unnamed).to_numpy()[pairs].any(axis=1)

    kept = np.ones(len(table), bool)
    for reason, rows in faults.items():
        counts[f"rows_left_out_{reason}"] = int((rows & kept).sum())
        kept &= ~rows
    if not kept.any():
        found = ", ".join(f"{item}: {count}" for item, count in counts.items())
        raise InputError(f"{table.path}: no usable interaction ({found})")
    if names:
        merged, proteins = pd.factorize(np.array([names.get(x, x) for x in proteins], object))
        pairs = merged[pairs]
    return _distinct_edges(proteins, pairs[kept], counts)


def _score_column(table: Table, ends: tuple[int, int], any_score: bool) -> int | None:
    if not (any_score or table.find(*_STRING_COLUMNS) is not None):
        return table.find("combined_score")
    unnamed = [2] if not table.has_header and len(table.columns) == 3 and 2 not in ends else []
    return table.find("combined_score", "score", *unnamed)


def _confidences(table: Table, column: int) -> np.ndarray:
    scores = table.numbers(column)
    if np.isnan(scores).any():
        raise InputError(f"{table.place(int(np.isnan(scores).argmax()), column)}: no score")
    return scores / (1000 if (scores > 1).any() else 1)  # STRING's downloads, or its website's


def _distinct_edges(proteins: np.ndarray, pairs: np.ndarray, counts: dict[str, int]) -> Network:
    flat, used = pd.factorize(pairs.ravel())
    pairs = np.sort(flat.reshape(-1, 2), axis=1)
    loops = pairs[:, 0] == pairs[:, 1]
    edges = np.column_stack(np.divmod(pd.unique(pairs[~loops] @ [len(used), 1]), len(used)))
    totals = {
        "rows_left_out_self_loop": int(loops.sum()),
        "rows_left_out_repeated": int((~loops).sum()) - len(edges),
        "proteins": len(used),
        "edges": len(edges),
    }
    return Network(proteins[used], edges, counts | totals)
