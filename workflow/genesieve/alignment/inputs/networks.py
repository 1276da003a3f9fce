"""One species' interactions, from an edge list, SIF, STRING, BioGRID or PSI-MITAB."""

import os
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.alignment.inputs.identifiers import spellings
from genesieve.alignment.inputs.sources import Source, distinct, load_table
from genesieve.errors import InputError
from genesieve.tables import Table, is_number

# One organism's file has that organism in every row; far fewer means several organisms.
ONE_ORGANISM = 2 / 3
# BioGRID and PSI-MITAB have at least this many columns, and cannot be read safely without names.
DATABASE_COLUMNS = 15

_ENDPOINT = re.compile(
    r"#?\s*(?:(?:protein|prot|gene|node|vertex|interactor|partner|uniprot|symbol|orf)[\w .()-]*"
    r"|(?:id|name)[\W_]*[ab12]|.*interactor.*|source|target|from|to|bait|prey|[abuvxy01]|[pvx][12])",
    re.IGNORECASE,
)
_SAMPLE_ROWS = 2000
_BIOGRID_IDENTIFIERS = (
    ("Official Symbol",),
    ("SWISS-PROT Accessions", "TREMBL Accessions"),
    ("Systematic Name",),
    ("Entrez Gene",),
    ("REFSEQ Accessions",),
    ("BioGRID ID",),
)
_TAXON_COLUMNS = ("Organism ID Interactor", "Organism Interactor", "Taxid interactor")
_NO_NAME = ("", "-")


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
    table = _load(source, f"the {species} network", known)
    if not table.has_header and len(table.columns) >= DATABASE_COLUMNS:
        raise InputError(f"{table.path}: {len(table.columns)} columns but no header; put it back")
    counts: dict[str, object] = {"rows": len(table)}
    if table.find("Experimental System Type") is not None:
        kind, ends = _biogrid_endpoints(table, known)
        counts["identifiers"] = kind
    else:
        ends = [table.cells(column) for column in _endpoint_columns(table, known)]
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


def _load(source: Source, label: str, known: set[str]) -> Table:
    def names_columns(cells: list[str]) -> bool:
        words = sum(bool(_ENDPOINT.fullmatch(cell)) and cell not in known for cell in cells)
        return words >= 2

    table = load_table(getattr(source, "edges", source), label, header=names_columns)
    if len(table.columns) < 2:
        raise InputError(f"{table.path}: an edge list needs two columns, but there is one")
    is_file = isinstance(source, str | os.PathLike)
    if is_file and table.has_header != _starts_with_header(table, known):
        return load_table(source, label, header=not table.has_header)
    return table


def _starts_with_header(table: Table, known: set[str]) -> bool:
    """A second look, with all rows in view: a header's words are no proteins, nor like any."""
    columns = [table.cells(column) for column in _endpoint_columns(table, known)]
    if table.has_header:
        first = [table.names[column] for column in _endpoint_columns(table, known)]
    else:
        first, columns = [cells[0].as_py() for cells in columns], [cells[1:] for cells in columns]
    below = pc.unique(pa.chunked_array([*columns[0].chunks, *columns[1].chunks], pa.string()))
    proteins = set(below.to_pylist())
    if not proteins or any(name in proteins or _is_known(name, known) for name in first):
        return False
    if table.has_header:
        return True
    names_a_score = any(
        is_number(cells[1].as_py().strip()) and cells[0].as_py().strip().isidentifier()
        for cells in table.columns[2:]
    )
    return names_a_score or set(map(_shape, first)).isdisjoint(map(_shape, proteins))


def _shape(name: str) -> str:
    """P04637 and Q9Y6K9 are "A9" and "A9A9A9"; Bait_ORF is "Aa_A"."""
    return re.sub("[0-9]+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", name)))


def _endpoint_columns(table: Table, known: set[str]) -> tuple[int, int]:
    if table.has_header:
        # The two ends have twin names, such as "Gene A" and "Gene B", or well-known ones.
        for first, second in (("source", "target"), ("from", "to"), ("bait", "prey")):
            if None not in (table.find(first), table.find(second)):
                return table.position(first), table.position(second)
        stems = [re.sub(r"(?i)[ab12](?![a-z\d])", "*", name.strip("# ")) for name in table.names]
        for column, stem in enumerate(stems):
            if _ENDPOINT.fullmatch(table.names[column]) and stem in stems[column + 1 :]:
                return column, stems.index(stem, column + 1)
    # SIF has a relation between the two ends, and other lists a row number before them.
    with_proteins = [
        column
        for column in range(min(len(table.columns), 3))
        if any(_is_known(name, known) for name in table.cells(column)[:_SAMPLE_ROWS].to_pylist())
    ]
    return (with_proteins[0], with_proteins[1]) if len(with_proteins) == 2 else (0, 1)


def _is_known(name: str, known: set[str]) -> bool:
    return not known.isdisjoint(spellings(name))


def _unwanted_rows(table: Table, min_confidence: float) -> dict[str, np.ndarray]:
    unwanted = {}
    if table.find("Experimental System Type") is not None:
        kinds = pc.utf8_lower(table.cells("Experimental System Type"))
        unwanted["genetic interactions"] = pc.equal(kinds, "genetic").to_numpy()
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
