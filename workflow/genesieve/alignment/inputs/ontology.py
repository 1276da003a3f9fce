"""The Gene Ontology, from an OBO file."""

import io
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import obonet
import pandas as pd
from scipy import sparse

from genesieve.alignment.references import Terms
from genesieve.errors import InputError
from genesieve.tables import read_text

_ROOTS = {"BP": "GO:0008150", "MF": "GO:0003674"}
# Other tags, and the remarks after ids, are most of GO and so of the time that parsing it takes.
_UNUSED_IN_OBO = re.compile(
    r"\n(?!(?:id|alt_id|name|namespace|is_a|relationship|is_obsolete|ontology):)[\w-]+:.*| ! .*"
    r"|\n[ \t]*(?=\n)"
)


@dataclass(frozen=True)
class Ontology:
    """Links from terms to their `parents` within an aspect, and the terms' `names`.

    `current_ids` maps each live term's id, and those of the terms merged into it, to that id.
    """

    parents: nx.DiGraph
    names: dict[str, str]
    current_ids: dict[str, str]

    def with_ancestors(self, terms: Terms, aspect: str) -> Terms:
        """Return each protein's terms and all their ancestors, but for the root."""

        @cache
        def lineage(term: str) -> frozenset[str]:
            return frozenset({term} - {_ROOTS[aspect]}).union(*map(lineage, self.parents[term]))

        lineages = [lineage(term) for term in terms.ids]
        flat = np.array([ancestor for line in lineages for ancestor in line], object)
        columns, ids = pd.factorize(flat, sort=True)
        entries = np.ones(len(flat), np.float32), columns, np.cumsum([0, *map(len, lineages)])
        closure = sparse.csr_array(entries, shape=(len(lineages), len(ids)))
        column_of = {term: column for column, term in enumerate(ids)}
        links = [
            (column, column_of[parent])
            for column, term in enumerate(ids)
            for parent in self.parents[term]
            if parent in column_of
        ]
        return Terms(
            (terms.matrix @ closure).sign().sorted_indices(),
            ids,
            np.array([self.names[term] for term in ids], object),
            np.array(links, int).reshape(-1, 2),
        )

    def at_depth(self, lineages: Terms, aspect: str, depth: int) -> Terms:
        """Return only the terms this far below the root, so that all have one level of detail."""
        children, root = self.parents.reverse(copy=False), _ROOTS[aspect]
        level = nx.descendants_at_distance(children, root, depth) if root in children else set()
        kept = np.flatnonzero([term in level for term in lineages.ids])
        return Terms(lineages.matrix[:, kept], lineages.ids[kept], lineages.names[kept])


def read_ontology(path: str | Path) -> Ontology:
    """Return the live terms of an OBO file, linked by `is_a` and `part_of`."""
    # obonet takes each blank line, and nothing else, for the end of a stanza.
    text = io.StringIO(_UNUSED_IN_OBO.sub("", read_text(path)).replace("\n[", "\n\n["))
    try:
        graph = obonet.read_obo(text)
    except ValueError as error:
        raise InputError(f"{path}: not an OBO file: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}: a term has no id; is the file cut short?") from error
    terms = dict(graph.nodes(data=True))
    parents = nx.DiGraph()
    for child, parent, relation in graph.edges(keys=True):
        if relation == "is_a" and parent.startswith("GO:") and not terms[parent]:
            raise InputError(f"{path}: lacks {parent}, the parent of {child}; is it cut short?")
        is_within = terms[child].get("namespace") == terms[parent].get("namespace")
        if relation in ("is_a", "part_of") and is_within:
            parents.add_edge(child, parent)
    if not nx.is_directed_acyclic_graph(parents):
        raise InputError(f"{path}: {nx.find_cycle(parents)[0][0]} is its own ancestor")
    if not any(root in parents for root in _ROOTS.values()):
        raise InputError(
            f"{path}: has no terms below {' or '.join(_ROOTS.values())}, the roots of GO"
        )
    return Ontology(
        parents,
        {term: tags.get("name", "") for term, tags in terms.items()},
        {old: term for term in parents for old in (*terms[term].get("alt_id", ()), term)},
    )
