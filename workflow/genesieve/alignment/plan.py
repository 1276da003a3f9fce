"""What an alignment study reads and writes. Standard library only: the Snakefile imports this."""

from pathlib import Path
from typing import Any

from genesieve.errors import InputError

Study = dict[str, Any]

MAX_SPECIES = 64
MAX_PROTEINS = 1_000_000
MAX_HITS = 100_000_000

METHODS = ("refined", "families", "fuse", "sequence", "isorank", "shuffled")
FACTORISED = ("fuse", "shuffled")
# The measure that sums up an alignment: the first of these that a study has.
HEADLINES = {
    "correct_nodes": "correctly aligned proteins",
    "bp_consistent": "BP-consistent clusters",
    "mf_consistent": "MF-consistent clusters",
    "conserved_edges": "conserved edges",
}

_NETWORK_KEYS = ("networks", "similarity", "score", "max_evalue", "min_confidence")
_REFERENCE_KEYS = (
    "annotations",
    "ontology",
    "evidence",
    "bp_depth",
    "mf_depth",
    "truth",
    "compare",
)
_FILE_KEYS = ("networks", "similarity", "annotations", "ontology", "truth", "compare")


def check(study: Study) -> None:
    """Refuse the combinations of settings that the schema cannot describe well."""
    if study["simulate"] is not None:
        if given := [key for key in _FILE_KEYS if study[key]]:
            raise InputError(f"a simulated study makes its own data, so it takes no {given[0]}")
    elif not (study["networks"] and study["similarity"]):
        raise InputError("give networks and similarity, or else simulate")
    species = list(_with_simulated_files(study, "")["networks"])
    ranks = study["fuse"]["ranks"]
    named = {
        "annotations": study["annotations"] or (),
        "truth": study["truth"] or (),
        "fuse.ranks": ranks if isinstance(ranks, dict) else (),
        "similarity": [
            name
            for entry in _listed(study["similarity"])
            if isinstance(entry, dict)
            for name in entry["species"]
        ],
    }
    for key, names in named.items():
        if unknown := [name for name in names if name not in species]:
            raise InputError(
                f"{key} names {unknown[0]!r}, but the networks are {', '.join(species)}"
            )
    if isinstance(ranks, dict) and len(ranks) < len(species):
        raise InputError(f"fuse.ranks must name all of {', '.join(species)}")
    if study["ontology"] and not study["annotations"]:
        raise InputError("an ontology needs annotations")
    if taken := [name for name in study["compare"] or () if name in METHODS]:
        raise InputError(f"compare: {taken[0]!r} is the name of one of this workflow's methods")


def inputs(study: Study) -> list[str]:
    return network_files(study) + reference_files(study)


def tables(study: Study) -> list[str]:
    clusters = [f"{method}/clusters.tsv" for method in methods(study)]
    return [
        *clusters,
        "metrics.tsv",
        "coverage.tsv",
        *optional_tables(study).values(),
        "summary.tsv",
        "claims.tsv",
    ]


def optional_tables(study: Study) -> dict[str, str]:
    """The tables that only some studies have, by name."""
    names = []
    if is_factorised(study):
        names += ["convergence", "coclusters", "association_classes", "association_agreement"]
    if study["annotations"] or study["simulate"] is not None:
        names += ["transferred_annotations", "transfer_precision"]
    if study["sweep"] is not None:
        names += ["sweep"]
    return {name: f"{name}.tsv" for name in names}


def figures(study: Study) -> list[str]:
    return (
        ["quality", "coverage"]
        + ["factorisation"] * is_factorised(study)
        + ["sweep"] * (study["sweep"] is not None)
    )


def methods(study: Study) -> list[str]:
    """The study's methods, the most recommended first."""
    return [method for method in METHODS if method in study["methods"]]


def is_factorised(study: Study) -> bool:
    return any(method in FACTORISED for method in study["methods"])


def network_files(study: Study) -> list[str]:
    hits = [
        entry["file"] if isinstance(entry, dict) else entry
        for entry in _listed(study["similarity"])
    ]
    return [*(study["networks"] or {}).values(), *hits]


def reference_files(study: Study) -> list[str]:
    files = [
        path for key in ("annotations", "truth", "compare") for path in (study[key] or {}).values()
    ]
    return files + _listed(study["ontology"])


def network_settings(study: Study, simulated: str) -> Study:
    """The arguments of `read_problem`; a simulated study's files are in the folder `simulated`."""
    return {key: _with_simulated_files(study, simulated)[key] for key in _NETWORK_KEYS}


def reference_settings(study: Study, simulated: str) -> Study:
    """The arguments of `read_references`."""
    return {key: _with_simulated_files(study, simulated)[key] for key in _REFERENCE_KEYS}


def references_to_check(study: Study) -> Study:
    """`reference_settings`, or none while a rule has yet to make one of the files."""
    files = reference_files(study)
    is_ready = files and all(Path(path).exists() for path in files)
    return reference_settings(study, "") if is_ready else {}


def fuse_settings(study: Study, *keys: str) -> Study:
    """Only some arguments of `Fuse`, so that changing another reruns nothing."""
    return {key: study["fuse"][key] for key in keys}


def simulated_species(count: int) -> list[str]:
    return [f"simulated{number + 1}" for number in range(count)]


def simulated_files(species: int, folder: str) -> Study:
    """The files that the simulator writes, as the settings of a study."""
    suffixes = {"networks": "network.tsv", "truth": "truth.tsv", "annotations": "gaf"}
    files: Study = {
        key: {name: f"{folder}/{name}.{suffix}" for name in simulated_species(species)}
        for key, suffix in suffixes.items()
    }
    return files | {"similarity": [f"{folder}/simulated_hits.tsv"]}


def _with_simulated_files(study: Study, folder: str) -> Study:
    if study["simulate"] is None:
        return study
    return study | simulated_files(len(study["simulate"]["proteins"]), folder)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
