"""Read all that a study's alignments are judged against."""

from collections.abc import Collection, Mapping
from pathlib import Path

from genesieve.alignment.inputs.groups import read_alignment, read_truth
from genesieve.alignment.inputs.ontology import ASPECTS, read_annotations
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import References, Terms
from genesieve.alignment.settings import EXPERIMENTAL_EVIDENCE
from genesieve.errors import InputError
from genesieve.networks.identifiers import require_networks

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
    compare: Files | None = None,
) -> tuple[References, dict[str, object]]:
    """The references, and counts for a summary.

    Args:
        annotations: A GAF file for any of the species.
        truth: For any of the species, a table of protein and true group.
        compare: The alignment files of other programs, by name.
    """
    require_networks(annotations or (), problem.species, "annotations")
    require_networks(truth or (), problem.species, "truth")
    terms, true_groups, peers = {}, None, {}
    counts: dict[str, object] = {}
    if annotations:
        depths = {"BP": bp_depth, "MF": mf_depth}
        rows, counts = read_annotations(
            problem, annotations, ontology=ontology, evidence=evidence, depths=depths
        )
        for aspect in ASPECTS.values():
            if (chosen := rows["aspect"] == aspect).any():
                terms[aspect] = Terms.from_rows(rows[chosen], problem.size)
        if not terms:
            found = ", ".join(f"{item}: {count}" for item, count in counts.items() if count)
            raise InputError(
                f"no annotation is usable; see evidence, bp_depth and mf_depth ({found})"
            )
    if truth:
        true_groups, found_in_truth = read_truth(problem, truth)
        counts |= {f"truth: {item}": count for item, count in found_in_truth.items()}
    for name, path in (compare or {}).items():
        peers[name], found_in_peer = read_alignment(problem, path)
        counts |= {f"{name}: {item}": count for item, count in found_in_peer.items()}
    return References(terms, true_groups, peers), counts
