"""One species' interactions, from an edge list, SIF, STRING, BioGRID or PSI-MITAB."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.errors import InputError
from genesieve.networks.edge_lists import endpoint_columns, load_edge_list
from genesieve.networks.sources import Source, distinct
from genesieve.tables import Table

# One organism's file has that organism in every row; far fewer means several organisms.
ONE_ORGANISM = 2 / 3
# BioGRID and PSI-MITAB have at least this many columns, and cannot be read safely without names.
DATABASE_COLUMNS = 15

_BIOGRID_IDENTIFIERS = (
    ("Official Symbol",),
    ("SWISS-PROT Accessions", "TREMBL Accessions"),
    ("Systematic Name",),
    ("Entrez Gene",),
    ("REFSEQ Accessions",),
    ("BioGRID ID",),
)
_TAXON_COLUMNS = ("Organism ID Interactor", "Organism Interactor", "Taxid interactor")
_TYPE_COLUMNS = (
    "Experimental System Type",
    "Experimental System",
    "Interaction type(s)",
    "Interaction type s",  # as R saves it
    "Interaction types",
    "Interaction type",
)
# The words of BioGRID's genetic systems, and of their PSI-MI terms.
_GENETIC = "genetic|synthetic|dosage|phenotypic"
# NA and nan are not among these: both are genes of the fly.
_NO_NAME = ("", "-", ".", "N/A", "#N/A")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Network:
    """`proteins`, (e, 2) distinct `edges` between them, and `counts` of what was left out."""

    proteins: np.ndarray
    edges: np.ndarray
    counts: dict[str, object]


def read_network(
    source: Source, species: str, *, known: set[str], min_confidence: float
) -> Network:
    """Read undirected, unweighted, physical interactions within one species.

    Args:
        known: Every spelling of the identifiers that have sequence hits. They choose among
            BioGRID's kinds of identifier, and tell a first edge from a header.
        min_confidence: The least STRING `combined_score`, from 0 to 1.
    """
    is_graph = hasattr(source, "is_multigraph")  # NetworkX, which is slow to import
    graph: Any = source
    rows_given = graph.edges() if is_graph else source
    table, titles = load_edge_list(rows_given, f"the {species} network", known)
    if not table.has_header and len(table.columns) >= DATABASE_COLUMNS:
        raise InputError(f"{table.path}: {len(table.columns)} columns but no header; put it back")
    counts: dict[str, object] = {"rows": len(table)}
    if titles:
        counts["titles or unusual headers (ignored)"] = len(titles)
        logger.warning("%s: read as a title or header, not as an edge: %s", table.path, titles)
    if is_graph:
        counts["nodes without an edge (ignored)"] = sum(not edges for _, edges in graph.degree)
    if table.find("Experimental System Type") is not None:
        kind, ends = _biogrid_endpoints(table, known)
        counts["identifiers"] = kind
    else:
        ends = [table.cells(column) for column in endpoint_columns(table, known)]
    names, codes = distinct(pa.chunked_array([*ends[0].chunks, *ends[1].chunks]))
    pairs = codes.reshape(2, -1).T

    kept = np.ones(len(table), bool)
    faults = _unwanted_rows(table, min_confidence)
    faults["rows without two identifiers"] = np.isin(names, _NO_NAME)[pairs].any(axis=1)
    for reason, rows in faults.items():
        counts[f"{reason} (ignored)"] = int((rows & kept).sum())
        kept &= ~rows
    if not kept.any():
        found = ", ".join(f"{item}: {count}" for item, count in counts.items())
        raise InputError(f"{table.path}: no usable interaction ({found})")

    flat, used = pd.factorize(pairs[kept].ravel())
    pairs = np.sort(flat.reshape(-1, 2), axis=1)
    loops = pairs[:, 0] == pairs[:, 1]
    edges = np.column_stack(np.divmod(pd.unique(pairs[~loops] @ [len(used), 1]), len(used)))
    counts |= {
        "self-loops (ignored)": int(loops.sum()),
        "repeated edges (merged)": int((~loops).sum()) - len(edges),
        "proteins": len(used),
        "edges": len(edges),
    }
    return Network(names[used], edges, counts)


def _unwanted_rows(table: Table, min_confidence: float) -> dict[str, np.ndarray]:
    unwanted = {}
    if table.find(*_TYPE_COLUMNS) is not None:
        kinds, rows = distinct(table.cells(*_TYPE_COLUMNS))
        genetic = pd.Series(kinds).str.contains(_GENETIC, case=False)
        unwanted["genetic interactions"] = genetic.to_numpy()[rows]
    if table.find("Negative") is not None:
        unwanted["negative results"] = pc.equal(
            pc.utf8_lower(table.cells("Negative")), "true"
        ).to_numpy()
    if table.find(*(f"{name} A" for name in _TAXON_COLUMNS)) is not None:
        unwanted["rows with another organism"] = _foreign_rows(table)
    if table.find("combined_score") is not None:
        scores = table.numbers("combined_score")
        scale = 1000 if (scores > 1).any() else 1  # STRING's downloads, or its website's exports
        unwanted["rows below min_confidence"] = scores / scale < min_confidence
    return unwanted


def _foreign_rows(table: Table) -> np.ndarray:
    a, b = (
        pc.replace_substring_regex(
            table.cells(*(f"{name} {side}" for name in _TAXON_COLUMNS)), r"\(.*", ""
        ).to_pandas()
        for side in "AB"
    )
    rows = a.value_counts().add(b[a != b].value_counts(), fill_value=0).nlargest(3)
    if rows.iloc[0] < ONE_ORGANISM * len(table):
        raise InputError(
            f"{table.path}: holds several organisms (taxa {', '.join(rows.index)}); "
            "give each species its own file"
        )
    return ((a != rows.index[0]) | (b != rows.index[0])).to_numpy()


def _biogrid_endpoints(table: Table, known: set[str]) -> tuple[str, list[pa.ChunkedArray]]:
    """The kind of identifier that names most proteins with hits, and both ends in that kind."""
    choices: dict[str, list[pa.ChunkedArray]] = {}
    matches: Counter[str] = Counter()
    for kinds in _BIOGRID_IDENTIFIERS:
        if any(table.find(f"{kind} Interactor A") is None for kind in kinds):
            continue
        choices[kinds[0]], named = [], set()
        for side in "AB":
            columns = [table.cells(f"{kind} Interactor {side}") for kind in kinds]
            lists, rows = distinct(pc.binary_join_element_wise(*columns, "|"))
            names = [_pick(options, known) for options in lists]
            choices[kinds[0]].append(pa.chunked_array([pa.array(names).take(rows)]))
            named.update(names)
        matches[kinds[0]] = len(named & known)
    if not matches:
        raise InputError(f"{table.path}: has none of BioGRID's identifier columns")
    ((kind, _),) = matches.most_common(1)
    return kind, choices[kind]


def _pick(options: str, known: set[str]) -> str:
    names = [name for name in options.split("|") if name not in _NO_NAME]
    return next((name for name in names if name in known), names[0] if names else "")
