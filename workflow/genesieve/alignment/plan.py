"""What an alignment study reads and writes. Light to import: the Snakefile loads this."""

from typing import Any

from genesieve.alignment.settings import (
    FACTORISED,
    METHODS,
    HitsFile,
    NetworkInputs,
    ReferenceInputs,
    Study,
)
from genesieve.errors import InputError
from genesieve.settings import file_of

_FILE_KEYS = ("networks", "similarity", "annotations", "ontology", "truth", "compare")


def check(study: Study) -> None:
    """Refuse settings that do not go together."""
    if study.simulate:
        if given := [key for key in _FILE_KEYS if getattr(study, key)]:
            raise InputError(f"a simulated study makes its own data, so it takes no {given[0]}")
    elif not (study.networks and study.similarity):
        raise InputError("give networks and similarity, or else simulate")
    elif len(study.networks) < 2:
        raise InputError("networks must name at least two species")
    _check_species_names(study)
    if study.ontology and not study.annotations:
        raise InputError("an ontology needs annotations")
    if taken := [name for name in study.compare if name in METHODS]:
        raise InputError(f"compare: {taken[0]!r} is the name of one of this workflow's methods")


def _check_species_names(study: Study) -> None:
    species = list(with_simulated_files(study, "").networks)
    ranks = study.fuse.ranks if isinstance(study.fuse.ranks, dict) else {}
    named = {
        "annotations": list(study.annotations),
        "truth": list(study.truth),
        "fuse.ranks": list(ranks),
        "similarity": [
            name for hits in study.similarity if isinstance(hits, HitsFile) for name in hits.species
        ],
    }
    for key, names in named.items():
        if unknown := [name for name in names if name not in species]:
            raise InputError(
                f"{key} names {unknown[0]!r}, but the networks are {', '.join(species)}"
            )
    if 0 < len(ranks) < len(species):
        raise InputError(f"fuse.ranks must name all of {', '.join(species)}")


def inputs(study: Study) -> list[str]:
    """Return the user's or downloaded files."""
    return list(dict.fromkeys(network_files(study) + reference_files(study)))


def tables(study: Study) -> list[str]:
    """Return the result tables, within the study's folder."""
    return [
        *cluster_tables(study),
        "metrics.tsv",
        "coverage.tsv",
        *optional_tables(study).values(),
        "summary.tsv",
        "claims.tsv",
    ]


def figures(study: Study) -> list[str]:
    """Return the stems of the figures."""
    return (
        ["quality", "coverage"]
        + ["factorisation"] * is_factorised(study)
        + ["sweep"] * (study.sweep is not None)
    )


def is_simulated(study: Study) -> bool:
    """Return whether the networks are simulated, here or by NAPAbench."""
    napabench = "resources/downloads/napabench/"
    return bool(study.simulate) or any(napabench in path for path in study.networks.values())


def is_factorised(study: Study) -> bool:
    return any(method in FACTORISED for method in study.methods)


def cluster_tables(study: Study) -> list[str]:
    """Return each method's table, the most recommended first."""
    return [f"{method}/clusters.tsv" for method in METHODS if method in study.methods]


def optional_tables(study: Study) -> dict[str, str]:
    """Return the tables that only some studies have, by name."""
    names = []
    if is_factorised(study):
        names += ["convergence", "coclusters", "association_classes", "association_agreement"]
    if study.annotations or study.simulate:
        names += ["transferred_annotations", "transfer_precision"]
    if study.sweep:
        names += ["sweep"]
    return {name: f"{name}.tsv" for name in names}


def network_files(study: NetworkInputs) -> list[str]:
    hits = [entry.file if isinstance(entry, HitsFile) else entry for entry in study.similarity]
    return list(map(file_of, [*study.networks.values(), *hits]))


def reference_files(study: ReferenceInputs) -> list[str]:
    files = [*study.annotations.values(), *study.truth.values(), *study.compare.values()]
    return [file_of(path) for path in (*files, study.ontology) if path]


def simulated_species(count: int) -> list[str]:
    return [f"simulated{number + 1}" for number in range(count)]


def simulated_files(species: int, folder: str) -> dict[str, Any]:
    """Return the files that the simulator writes, as the settings of a study."""
    suffixes = {"networks": "network.tsv", "truth": "truth.tsv", "annotations": "gaf"}
    files: dict[str, Any] = {
        key: {name: f"{folder}/{name}.{suffix}" for name in simulated_species(species)}
        for key, suffix in suffixes.items()
    }
    return files | {"similarity": [f"{folder}/simulated_hits.tsv"]}


def with_simulated_files(study: Study, folder: str) -> Study:
    """Return the study, reading from `folder` if it simulates its inputs."""
    if not study.simulate:
        return study
    return study.model_copy(update=simulated_files(len(study.simulate.proteins), folder))
