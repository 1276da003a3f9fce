"""What an alignment study reads and writes. Light to import: the Snakefile loads this."""

from itertools import combinations

from genesieve.alignment.settings import (
    BASELINE,
    FACTORISED,
    METHODS,
    UNFACTORISED,
    Data,
    HitsFile,
    NetworkInputs,
    ReferenceInputs,
    Study,
    require_program,
    simulated_files,
)
from genesieve.errors import InputError
from genesieve.settings import file_of

FINDINGS = (
    "orthologs",
    "interactions",
    "modules",
    "module_edges",
    "conserved_edges",
    "gene_evidence",
)

_FILE_KEYS = (
    "networks",
    "sequences",
    "aliases",
    "similarity",
    "annotations",
    "ontology",
    "truth",
    "orthologs",
    "compare",
)


def check(study: Study) -> None:
    """Refuse settings that do not go together."""
    if study.simulate:
        if given := [key for key in _FILE_KEYS if getattr(study, key)]:
            raise InputError(f"a simulated study makes its own data, so it takes no {given[0]}")
    elif not (study.networks and (study.sequences or study.similarity)):
        raise InputError("give networks and similarity or sequences, or else simulate")
    elif len(species(study)) < 2:
        raise InputError("give at least two species")
    elif not study.similarity:
        if lacking := [name for name in study.networks if name not in study.sequences]:
            raise InputError(f"sequences lacks {lacking[0]!r}; give its FASTA file")
        require_program(study.search)
    _check_species_names(study)
    if study.ontology and not study.annotations:
        raise InputError("an ontology needs annotations")
    if study.truth and study.orthologs:
        raise InputError("give the truth as groups (truth) or as pairs (orthologs), not both")
    if taken := [name for name in study.compare if name in (*METHODS, BASELINE)]:
        raise InputError(f"compare: {taken[0]!r} is the name of one of this workflow's methods")


def _check_species_names(study: Study) -> None:
    known = species(with_simulated_files(study, ""))
    ranks = study.fuse.ranks if isinstance(study.fuse.ranks, dict) else {}
    named = {
        "aliases": list(study.aliases),
        "annotations": list(study.annotations),
        "truth": list(study.truth),
        "fuse.ranks": list(ranks),
        "similarity": [
            name for hits in study.similarity if isinstance(hits, HitsFile) for name in hits.species
        ],
    }
    for key, names in named.items():
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"{key} names {unknown[0]!r}, but the species are {', '.join(known)}")
    if 0 < len(ranks) < len(known):
        raise InputError(f"fuse.ranks must name all of {', '.join(known)}")


def inputs(study: Study) -> list[str]:
    """Return the user's or downloaded files."""
    return list(dict.fromkeys(network_files(study) + reference_files(study)))


def tables(study: Study) -> list[str]:
    """Return the result tables, within the study's folder."""
    return [
        *(f"{name}.tsv" for name in FINDINGS),
        "modules.graphml",
        *cluster_tables(study),
        f"{BASELINE}/clusters.tsv",
        "metrics.tsv",
        "coverage.tsv",
        *optional_tables(study).values(),
        "summary.tsv",
        "claims.tsv",
    ]


def figures(study: Study) -> list[str]:
    """Return the stems of the figures."""
    return (
        ["modules", "orthologs", "quality", "coverage"]
        + ["factorisation"] * is_factorised(study)
        + ["sweep"] * (study.sweep is not None)
    )


def is_simulated(study: Study) -> bool:
    """Return whether the networks are simulated, here or by NAPAbench."""
    napabench = "resources/downloads/napabench/"
    return bool(study.simulate) or any(napabench in path for path in study.networks.values())


def is_factorised(study: Study) -> bool:
    return any(method in FACTORISED for method in study.methods)


def has_all_aligners(study: Study) -> bool:
    return all(method in study.methods for method in UNFACTORISED)


def species(study: NetworkInputs) -> list[str]:
    """Return the species that have a network, sequences or both."""
    return list({**study.networks, **study.sequences})


def searches(study: Study) -> dict[str, tuple[str, str]]:
    """Return the pairs of species to search, by a name that is fit for a file."""
    if study.similarity:
        return {}
    pairs = combinations(enumerate(sorted(study.sequences), start=1), 2)
    return {f"{i}-{j}": (first, second) for (i, first), (j, second) in pairs}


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


def claim_tables(study: Study) -> list[str]:
    """Return the names of the tables by which the claims made for FUSE are judged."""
    judged_by = ("convergence", "association_classes", "association_agreement", "sweep")
    return ["metrics", *(name for name in optional_tables(study) if name in judged_by)]


def kind_of_data(study: Study) -> Data:
    """Return whether the networks are simulated, of the species of FUSE's paper, or others."""
    if is_simulated(study):
        return "simulated"
    return "paper" if set(study.networks) == {"human", "mouse", "fly", "worm", "yeast"} else "other"


def network_files(study: NetworkInputs) -> list[str]:
    hits = [entry.file if isinstance(entry, HitsFile) else entry for entry in study.similarity]
    others = [*study.sequences.values(), *study.aliases.values()]
    return list(map(file_of, [*study.networks.values(), *hits, *others]))


def reference_files(study: ReferenceInputs) -> list[str]:
    files = [*study.annotations.values(), *study.truth.values(), *study.compare.values()]
    return [
        file_of(path)
        for path in (*files, *study.aliases.values(), study.ontology, study.orthologs)
        if path
    ]


def with_simulated_files(study: Study, folder: str) -> Study:
    """Return the study, reading from `folder` if it simulates its inputs."""
    if not study.simulate:
        return study
    return study.model_copy(update=simulated_files(len(study.simulate.proteins), folder))
