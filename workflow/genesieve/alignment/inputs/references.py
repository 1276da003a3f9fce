"""Read all that a study's alignments are judged against."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from genesieve.alignment.inputs.annotations import ASPECTS, read_annotations
from genesieve.alignment.inputs.finder import Finder
from genesieve.alignment.inputs.groups import read_alignment, read_true_pairs, read_truth
from genesieve.alignment.inputs.ontology import read_ontology
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References, Terms
from genesieve.alignment.settings import EXPERIMENTAL_EVIDENCE
from genesieve.errors import InputError
from genesieve.genes.names import read_gene_names
from genesieve.networks.identifiers import Directory, require_networks

Files = Mapping[str, str | Path]


def read_references(
    problem: Problem,
    *,
    annotations: Files | None = None,
    ontology: str | Path | None = None,
    evidence: Collection[str] = EXPERIMENTAL_EVIDENCE,
    bp_depth: int = 5,
    mf_depth: int = 4,
    truth: Files | None = None,
    orthologs: str | Path | None = None,
    compare: Files | None = None,
    aliases: Files | None = None,
) -> tuple[References, dict[str, object]]:
    """Return the references, and counts for a summary.

    Parameters
    ----------
    annotations
        A GAF file for any of the species.
    truth
        For any of the species, a table of protein and true group.
    orthologs
        A table of true pairs.
    compare
        The alignment files of other programs, by name.
    aliases
        For any of the species, a table of names, if these files use others than the problem.
    """
    require_networks(annotations or (), problem.species, "annotations")
    require_networks(truth or (), problem.species, "truth")
    references = References({}, None, {})
    counts: dict[str, object] = {}
    if not (annotations or truth or orthologs or compare):
        return references, counts
    finder = _finder(problem, aliases or {})
    if annotations:
        depths = {"BP": bp_depth, "MF": mf_depth}
        references, counts = _read_go(problem, finder, annotations, ontology, evidence, depths)
    if truth:
        groups, found = read_truth(problem, finder, truth)
        references = replace(references, truth=groups)
        counts |= {f"truth_{item}": count for item, count in found.items()}
    if orthologs:
        pairs, found = read_true_pairs(problem, finder, orthologs)
        references = replace(references, orthologs=pairs)
        counts |= found
    for name, path in (compare or {}).items():
        references.peers[name], found = read_alignment(problem, finder, path)
        counts |= {f"{name}_{item}": count for item, count in found.items()}
    return references, counts


def _finder(problem: Problem, aliases: Files) -> Finder:
    names = np.concatenate([problem.proteins, problem.synonyms])
    numbers = np.concatenate([np.arange(problem.size), problem.synonym_of]).astype(int)
    within = {}
    for number, species in enumerate(problem.species):
        own = problem.species_of[numbers] == number
        genes = read_gene_names(aliases[species]) if species in aliases else None
        within[species] = Directory(names[own], numbers[own], genes)
    return Finder(within)


def _read_go(
    problem: Problem,
    finder: Finder,
    files: Files,
    obo: str | Path | None,
    evidence: Collection[str],
    depths: Mapping[str, int],
) -> tuple[References, dict[str, object]]:
    rows, symbols, counts = read_annotations(problem, finder, files, evidence)
    ontology = read_ontology(obo) if obo else None
    if ontology:
        rows["term"] = rows["term"].map(ontology.current_ids)
        counts["annotations_left_out_unknown_term"] = int(rows["term"].isna().sum())
        rows = rows.dropna(subset="term")
    terms, lineages = {}, {}
    for aspect in ASPECTS.values():
        own = rows[rows["aspect"] == aspect]
        level = lineage = Terms.from_rows(own, problem.size)
        if ontology:
            lineage = ontology.with_ancestors(lineage, aspect)
            level = ontology.at_depth(lineage, aspect, depths[aspect])
        annotated, at_depth = (np.count_nonzero(np.diff(x.matrix.indptr)) for x in (lineage, level))
        counts[f"proteins_with_{aspect.lower()}_term"] = annotated
        counts[f"proteins_left_out_above_{aspect.lower()}_depth"] = annotated - at_depth
        if annotated:
            lineages[aspect] = lineage
        if at_depth:
            terms[aspect] = level
    if not terms:
        found = ", ".join(f"{item}: {count}" for item, count in counts.items() if count)
        raise InputError(f"no annotation is usable; see evidence, bp_depth and mf_depth ({found})")
    return References(terms, None, {}, lineages, symbols=symbols), counts
