"""Gene Ontology annotations, from GAF files and an OBO file."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import obonet
import pandas as pd

from genesieve.alignment.problem import Problem
from genesieve.errors import InputError
from genesieve.networks.identifiers import FEW, Directory, mismatch
from genesieve.tables.files import read_text

ASPECTS = {"P": "BP", "F": "MF"}
_ROOTS = {"BP": "GO:0008150", "MF": "GO:0003674"}
# Other tags, and the remarks after ids, are most of GO and so of the time that parsing it takes.
_UNUSED_IN_OBO = re.compile(
    r"\n(?!(?:id|name|namespace|is_a|relationship|is_obsolete|ontology):)[\w-]+:.*| ! .*"
    r"|\n[ \t]*(?=\n)"
)
_GAF_COLUMNS = {
    1: "id",
    2: "symbol",
    3: "qualifier",
    4: "term",
    6: "evidence",
    8: "aspect",
    10: "synonyms",
}


def read_annotations(
    problem: Problem,
    files: Mapping[str, str | Path],
    *,
    ontology: str | Path | None,
    evidence: Collection[str],
    depths: Mapping[str, int],
) -> tuple[pd.DataFrame, dict[str, object]]:
    """Distinct rows of (`protein` number, `aspect`, `term`, `name`), and counts for a summary.

    With an ontology, each term stands for its ancestors at the aspect's depth below the root, so
    that terms compare at one level of detail. Without one, terms are taken as they are.
    """
    counts: dict[str, object] = {}
    parts = []
    for species, span in zip(problem.species, problem.spans, strict=True):
        if species not in files:
            continue
        rows = parse_gaf(read_text(files[species]), files[species])
        counts[f"{species}: annotations"] = len(rows)
        rows["protein"] = _locate(
            rows, Directory(problem.proteins[span], first=span.start), files[species]
        )
        kept = np.ones(len(rows), bool)
        for reason, unwanted in {
            "without an aspect": ~rows["aspect"].isin(list("PFC")),
            "outside the network": rows["protein"] < 0,
            "with NOT": _where(rows["qualifier"], lambda text: "NOT" in text.upper().split("|")),
            "of cellular components": ~rows["aspect"].isin(ASPECTS),
            "with other evidence": ~rows["evidence"].isin(evidence),
        }.items():
            counts[f"{species}: annotations {reason} (ignored)"] = int((unwanted & kept).sum())
            kept &= ~np.asarray(unwanted)
        parts.append(
            rows.loc[kept, ["protein", "aspect", "term"]].astype({"aspect": str, "term": str})
        )

    annotations = pd.concat(parts).assign(name="")
    annotations["aspect"] = annotations["aspect"].map(ASPECTS)
    if ontology is not None:
        annotations = _raise_to_depth(annotations, ontology, depths, counts)
    annotations = annotations.drop_duplicates().sort_values(["aspect", "protein", "term"])
    for aspect in ASPECTS.values():
        proteins = annotations.loc[annotations["aspect"] == aspect, "protein"]
        counts[f"proteins with a {aspect} term"] = proteins.nunique()
    return annotations, counts


def parse_gaf(text: str, path: str | Path) -> pd.DataFrame:
    """Return the rows of a GAF file's text, in columns of categories."""
    # Not a users' table: the format fixes tabs and no quoting, and lets rows differ in length.
    body = io.BytesIO(re.sub(r"\n(?:!.*|[\t ]+(?![^\n]))", "", "\n" + text).encode())
    try:
        rows = pd.read_csv(
            body,
            sep="\t",
            header=None,
            usecols=list(_GAF_COLUMNS),
            dtype="category",
            quoting=csv.QUOTE_NONE,
            na_filter=False,
        ).rename(columns=_GAF_COLUMNS)
    except ValueError as error:
        raise InputError(f"{path}: not a GAF file, with 15 to 17 columns between tabs") from error
    if not rows["aspect"].isin(list("PFC")).any():
        raise InputError(f"{path}: not a GAF file, whose column 9 is P, F or C")
    if not (text.endswith("\n") or rows["aspect"].iloc[-1]):
        line = text.count("\n") + 1
        raise InputError(f"{path}, line {line}: the file ends within this row; is it cut short?")
    return rows


def _where(column: pd.Series, test: Callable[[str], bool]) -> pd.Series:
    return column.isin([text for text in column.cat.categories if test(text)])


def _locate(rows: pd.DataFrame, directory: Directory, path: str | Path) -> np.ndarray:
    """Each row's protein, by whichever of accession, symbol and synonyms names most of them."""
    best, most = np.full(len(rows), -1), 0
    for kind in ("id", "symbol", "synonyms"):
        options = pd.Series(rows[kind].cat.categories).str.split("|").explode()
        found = pd.Series(directory.find(options), options.index)
        found = found[found >= 0].groupby(level=0).first()
        if found.nunique() > most:
            numbers = found.reindex(range(len(rows[kind].cat.categories)), fill_value=-1)
            best, most = numbers.to_numpy()[rows[kind].cat.codes], found.nunique()
        if most > len(directory.proteins) / 2:
            break
    if most < FEW * min(len(directory.proteins), rows["id"].nunique()):
        raise mismatch(
            f"{path}: only {most} of the network's {len(directory.proteins):,} proteins are in it",
            {"this file": rows["id"].cat.categories, "the network": directory.proteins},
        )
    return best


def _raise_to_depth(
    annotations: pd.DataFrame,
    path: str | Path,
    depths: Mapping[str, int],
    counts: dict[str, object],
) -> pd.DataFrame:
    parents, names = _read_obo(path)
    roots = {aspect: root for aspect, root in _ROOTS.items() if root in parents}
    if not roots:
        raise InputError(
            f"{path}: has no terms below {' or '.join(_ROOTS.values())}, the roots of GO"
        )
    level = {
        term
        for aspect, root in roots.items()
        for term in nx.descendants_at_distance(parents.reverse(copy=False), root, depths[aspect])
    }

    @cache
    def ancestors_at_level(term: str) -> frozenset[str]:
        return frozenset({term} & level).union(*map(ancestors_at_level, parents[term]))

    is_known = annotations["term"].isin(list(parents))
    known = annotations[is_known]
    raised = known["term"].map(
        {term: list(ancestors_at_level(term)) for term in set(known["term"])}
    )
    counts["annotations to unknown or obsolete terms (ignored)"] = int((~is_known).sum())
    counts["annotations above the chosen depth (ignored)"] = int((raised.map(len) == 0).sum())
    known = known.assign(term=raised).explode("term").dropna(subset="term")
    return known.assign(name=known["term"].map(names))


def _read_obo(path: str | Path) -> tuple[nx.DiGraph, dict[str, str]]:
    """The links from terms to their parents within an aspect, and the terms' names."""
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
    return parents, {term: tags.get("name", "") for term, tags in terms.items()}
