"""The settings of an alignment study, stage by stage."""

# ruff: noqa: RUF012  # pydantic copies each default

import shutil
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from genesieve.errors import InputError
from genesieve.settings import File, Listed, Settings, Whole

MAX_SPECIES = 64
MAX_PROTEINS = 1_000_000
MAX_HITS = 100_000_000

Method = Literal["refined", "families", "fuse", "sequence", "isorank", "shuffled"]
METHODS: tuple[Method, ...] = ("refined", "families", "fuse", "sequence", "isorank", "shuffled")
FACTORISED = ("fuse", "shuffled")
UNFACTORISED = tuple(method for method in METHODS if method not in FACTORISED)
BASELINE = "reciprocal_best_hits"  # scored beside the methods of every study
# Neither inferred from interactions (IPI) nor from sequence, which would make the test circular.
EXPERIMENTAL_EVIDENCE = ("EXP", "IDA", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP")
# The measure that sums up an alignment: the first of these that a study has.
HEADLINES = {
    "correct_nodes": "correctly aligned proteins",
    "right_pairs": "true pairs of orthologs",
    "bp_consistent": "BP-consistent clusters",
    "mf_consistent": "MF-consistent clusters",
    "conserved_edges": "conserved edges",
}

Data = Literal["simulated", "paper", "other"]
Score = Literal["auto", "evalue", "bitscore", "distance"]
Share = Annotated[float, Field(ge=0, le=1)]
Gamma = Annotated[float, Field(ge=0, le=1_000_000)]
Rank = Annotated[Whole, Field(ge=1, le=2000)]
Iterations = Annotated[Whole, Field(ge=1, le=100_000)]
Files = Annotated[dict[str, File], Field(max_length=MAX_SPECIES)]


class HitsFile(Settings):
    """A table of hits between two species that may share identifiers."""

    file: File
    species: Annotated[list[str], Field(min_length=2, max_length=2)]
    """The species of the first column and of the second."""


class _Hits(Settings):
    max_evalue: Share = 1e-3
    """Weaker hits are ignored."""


class _Names(Settings):
    aliases: Files = {}
    """For any of the species, a table of its genes' names: STRING's aliases, HGNC or gene_info."""


class Search(_Hits):
    """How hits are found from `sequences`."""

    search: Literal["diamond", "phmmer"] = "diamond"
    """The program. phmmer comes with genesieve, and takes about 60 times as long."""


class NetworkInputs(_Hits, _Names):
    """What is aligned."""

    networks: Files = {}
    """Each species' edge list, or its BioGRID, STRING or PSI-MITAB file."""
    sequences: Files = {}
    """Each species' proteins as FASTA. They are searched, unless `similarity` gives the hits."""
    similarity: Listed[File | HitsFile] = []
    """BLAST or DIAMOND tables, or tables of protein, protein and score."""
    score: Score = "auto"
    """What the scores are; bitscore stands for any score where larger is better."""
    min_confidence: Share = 0.4
    """STRING links with a lower combined score are ignored; 0.4 is STRING's 400."""


class ReferenceInputs(_Names):
    """What alignments are judged against."""

    annotations: Files = {}
    """A GAF file for any of the species. Used to judge alignments, never to make them."""
    ontology: File | None = None
    """GO as an OBO file. Without it, terms are compared as they are."""
    evidence: Annotated[
        Listed[Annotated[str, StringConstraints(pattern="^[A-Z]{2,3}$")]], Field(min_length=1)
    ] = list(EXPERIMENTAL_EVIDENCE)
    """The GO evidence codes that count."""
    bp_depth: Annotated[Whole, Field(ge=1)] = 5
    """Biological processes are compared at this depth below the root."""
    mf_depth: Annotated[Whole, Field(ge=1)] = 4
    """Molecular functions are compared at this depth below the root."""
    truth: Files = {}
    """For any of the species, a table of protein and true group."""
    orthologs: File | None = None
    """A table of true pairs of orthologs, in place of `truth`."""
    compare: Files = {}
    """Other programs' alignment files by name, to be scored beside these."""


class _SequenceWeights(Settings):
    weights: Literal["log_evalue", "one_minus_evalue"] = "log_evalue"
    """How an E-value becomes a weight."""


class Factorisation(_SequenceWeights):
    """FUSE's first step."""

    ranks: Rank | dict[str, Rank] | Literal["pca"] = "pca"
    """One rank for all species, one for each by name, or pca."""
    gamma: Gamma = 0.01
    """The weight of the networks in the factorisation."""
    max_iterations: Iterations = 1000
    """The factorisation stops here if it has not settled."""


class Matching(_SequenceWeights):
    """FUSE's second step."""

    top: Annotated[float, Field(gt=0, le=1)] = 0.05
    """The share of each protein's predicted scores that is kept."""
    alpha: Share = 0.6
    """The weight of sequence against predicted scores in the matching."""


class FuseSettings(Factorisation, Matching):
    """The settings of `fuse` and of its control, `shuffled`."""


class Sweep(Settings):
    """Values of FUSE's settings to try, one at a time."""

    gamma: Annotated[Listed[Gamma], Field(min_length=1)] = [0, 0.01, 0.7, 10]
    """Values of gamma."""
    alpha: Annotated[Listed[Share], Field(min_length=1)] = [0.1, 0.6, 0.9, 1]
    """Values of alpha."""
    ranks: Annotated[Listed[Rank], Field(min_length=1)] = [20, 80, 160]
    """Ranks, each for all species."""
    max_iterations: Iterations = 200
    """Iterations of each fit of the sweep."""


class Simulate(Settings):
    """Networks, hits, true families and annotations that descend from one simulated ancestor."""

    proteins: Annotated[
        Listed[Annotated[Whole, Field(ge=20, le=200_000)]],
        Field(min_length=2, max_length=MAX_SPECIES),
    ] = [600, 800, 1000, 1200]
    """The size of each species' network."""
    degree: Annotated[float, Field(ge=1, le=200)] = 8
    """About the mean number of interactions of a protein in the largest network."""
    superfamily_size: Annotated[float, Field(ge=1, le=200)] = 5
    """The mean number of families that resemble each other in sequence."""
    conservation: Annotated[float, Field(ge=0.05, le=1)] = 0.5
    """The chance that a species keeps an ancestral interaction."""
    planted: Listed[str] = []
    """Names for the first species' proteins in complexes that all species have."""


class Study(Search, NetworkInputs, ReferenceInputs):
    """One alignment study, of the user's networks or of simulated ones."""

    methods: Annotated[Listed[Method], Field(min_length=1)] = list(METHODS)
    """The aligners and controls to run."""
    fuse: FuseSettings = Field(default_factory=FuseSettings)
    """The settings of fuse and of its control, shuffled."""
    sweep: Sweep | None = None
    """Values of FUSE's settings to try, one at a time; {} takes the defaults."""
    simulate: Simulate | None = None
    """Simulate the inputs."""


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


def require_program(search: str) -> None:
    """Refuse a search by a program that is not installed."""
    if search == "diamond" and not shutil.which("diamond"):
        raise InputError(
            "DIAMOND is not installed. Install it (apt install diamond-aligner, brew install "
            "diamond, or conda install -c bioconda diamond), or set the slower `search: phmmer`"
        )
