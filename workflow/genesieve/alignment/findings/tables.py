"""A study's findings, as the tables that users read."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.aligners.baselines import reciprocal_best_hits
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.probability import LIKELY, ortholog_probability
from genesieve.alignment.findings.counterparts import by_name, counterparts, edge_list
from genesieve.alignment.findings.interactions import predict_interactions
from genesieve.alignment.findings.modules import find_modules
from genesieve.alignment.problem import Problem
from genesieve.genes.names import human_symbols

SOURCES_SHOWN = 3


@dataclass(frozen=True)
class Findings:
    """The tables of the same names in a study's folder, and the edges within its modules."""

    orthologs: pd.DataFrame
    interactions: pd.DataFrame
    modules: pd.DataFrame
    conserved_edges: pd.DataFrame
    module_edges: pd.DataFrame
    gene_evidence: pd.DataFrame


def gather_findings(hits: Hits, symbols: np.ndarray) -> Findings:
    """Return all findings, with each protein's symbol beside its identifier."""
    problem, probability = hits.problem, ortholog_probability(hits)
    names = problem.describe(np.arange(problem.size)).assign(symbol=symbols)
    orthologs = hits.matrix(probability * (probability > LIKELY))
    edges = by_name(problem, edge_list(problem.adjacency))
    found = counterparts(problem, edges, orthologs, problem.adjacency)
    conserved = np.column_stack([edges[found["pair"]], found[["a", "b"]]])
    modules = find_modules(problem, conserved)

    is_conserved = np.bincount(found["pair"], minlength=len(edges)) > 0
    proteins = names.assign(
        module=pd.Series(modules + 1, dtype="Int64").where(modules >= 0),
        orthologs=np.diff(orthologs.indptr),
        conserved_interactions=np.bincount(edges[is_conserved].ravel(), minlength=problem.size),
    )
    return Findings(
        orthologs=_ortholog_table(hits, names, probability),
        interactions=_interaction_table(names, *predict_interactions(hits)),
        modules=_module_table(proteins),
        conserved_edges=_conserved_table(names, conserved, found["weight"], proteins["module"]),
        module_edges=_module_edge_table(names, modules, edges, is_conserved, orthologs),
        gene_evidence=_gene_table(proteins[np.diff(problem.adjacency.indptr) > 0]),
    )


def protein_symbols(problem: Problem, *from_annotations: np.ndarray) -> np.ndarray:
    """Return symbols from the aliases or FASTA files, the annotations, or the human table."""
    symbols = np.full(problem.size, "", object)
    for source in (problem.symbols, *from_annotations):
        if len(source):
            symbols = np.where(symbols == "", source, symbols)
    for span in problem.spans:
        if not any(symbols[span]):
            symbols[span] = human_symbols(problem.proteins[span])
    return symbols


def _beside(names: pd.DataFrame, proteins: np.ndarray, pattern: str) -> pd.DataFrame:
    """Return the proteins' rows of `names`, with each column's name put into the pattern."""
    return names.iloc[proteins].rename(columns=pattern.format).reset_index(drop=True)


def _ends(names: pd.DataFrame, a: np.ndarray, b: np.ndarray, prefix: str = "") -> pd.DataFrame:
    """Return `species`, then `protein_a`, `protein_b`, `symbol_a` and `symbol_b`."""
    ends = {"a": a, "b": b}
    columns = {f"{prefix}species": names["species"].to_numpy()[a]}
    for column in ("protein", "symbol"):
        columns |= {f"{prefix}{column}_{x}": names[column].to_numpy()[ends[x]] for x in ends}
    return pd.DataFrame(columns)


def _ortholog_table(hits: Hits, names: pd.DataFrame, probability: np.ndarray) -> pd.DataFrame:
    kept = np.flatnonzero(probability > LIKELY)
    pairs = np.array([hits.first[kept], hits.second[kept]])
    partners = hits.totals((probability > LIKELY) * 1.0)
    many = (np.array([partners[contest[kept]] for contest in hits.contests]) > 1).sum(axis=0)
    species = names["species"].to_numpy()[pairs]
    a, b = np.where(species[0] < species[1], pairs, pairs[::-1])
    table = pd.concat([_beside(names, a, "{}_a"), _beside(names, b, "{}_b")], axis=1).assign(
        probability=probability[kept].round(4),
        relation=np.array(["one_to_one", "one_to_many", "many_to_many"])[many],
        reciprocal_best_hit=reciprocal_best_hits(hits)[kept],
    )
    return _best_first(table, "probability", ["species_a", "species_b", "protein_a", "protein_b"])


def _interaction_table(
    names: pd.DataFrame, predicted: pd.DataFrame, sources: pd.DataFrame
) -> pd.DataFrame:
    labels = names["symbol"].where(names["symbol"] != "", names["protein"]).to_numpy()
    sources = sources.sort_values(["pair", "weight"], ascending=[True, False])
    places = sources.groupby("pair").cumcount()
    evidence = np.full(len(predicted), "", object)
    for place in range(SOURCES_SHOWN):
        pair, a, b = sources.loc[places == place, ["pair", "a", "b"]].to_numpy().T
        species = names["species"].to_numpy()[a]
        evidence[pair] += "; " * (place > 0) + labels[a] + " with " + labels[b] + " in " + species
    table = _ends(names, predicted["a"].to_numpy(), predicted["b"].to_numpy()).assign(
        score=predicted["score"].round(4),
        sources=np.bincount(sources["pair"], minlength=len(predicted)),
        evidence=evidence,
    )
    return _best_first(table, "score", ["species", "protein_a", "protein_b"])


def _module_table(proteins: pd.DataFrame) -> pd.DataFrame:
    columns = ["module", "species", "protein", "symbol", "conserved_interactions"]
    return proteins.dropna(subset="module")[columns].sort_values(columns, ignore_index=True)


def _conserved_table(
    names: pd.DataFrame, ends: np.ndarray, probability: pd.Series, modules: pd.Series
) -> pd.DataFrame:
    a, b, other_a, other_b = ends.T
    first, second = (modules.iloc[end].reset_index(drop=True) for end in (a, b))
    table = pd.concat([_ends(names, a, b), _ends(names, other_a, other_b, "other_")], axis=1)
    table["probability"] = probability.astype(float).round(4)
    table["module"] = first.where((first == second).fillna(False))
    return table.sort_values(list(table), ignore_index=True)


def _module_edge_table(
    names: pd.DataFrame,
    modules: np.ndarray,
    edges: np.ndarray,
    is_conserved: np.ndarray,
    orthologs: sparse.csr_array,
) -> pd.DataFrame:
    pairs = edge_list(orthologs)
    kinds = np.append(
        np.where(is_conserved, "conserved", "interaction"), ["orthologs"] * len(pairs)
    )
    a, b = np.vstack([edges, pairs]).T
    inside = (modules[a] == modules[b]) & (modules[a] >= 0)
    ids = names[["species", "protein"]]
    table = pd.concat([_beside(ids, a[inside], "{}_a"), _beside(ids, b[inside], "{}_b")], axis=1)
    table.insert(0, "module", modules[a[inside]] + 1)
    return table.assign(kind=kinds[inside]).sort_values(list(table), ignore_index=True)


def _gene_table(proteins: pd.DataFrame) -> pd.DataFrame:
    table = proteins.rename(columns={"protein": "gene"}).assign(
        supported=proteins["module"].notna()
    )
    columns = ["gene", "symbol", "supported", "species", "module", "conserved_interactions"]
    return table[columns].sort_values(["module", "species", "gene"], ignore_index=True)


def _best_first(table: pd.DataFrame, column: str, names: list[str]) -> pd.DataFrame:
    order = [False] + [True] * len(names)
    return table.sort_values([column, *names], ascending=order, ignore_index=True)
