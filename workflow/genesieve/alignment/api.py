"""Align networks in one call."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import pandas as pd

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_table
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.findings.tables import Findings, gather_findings, protein_symbols
from genesieve.alignment.fuse.model import Fuse
from genesieve.alignment.inputs.study import Files, read_problem
from genesieve.alignment.settings import METHODS
from genesieve.errors import InputError
from genesieve.networks.sources import Source
from genesieve.threads import thread_count


def align(
    networks: Mapping[str, Source],
    similarity: Any = None,
    method: str = "refined",
    *,
    sequences: Files | None = None,
    aliases: Files | None = None,
    search: str = "diamond",
    score: str = "auto",
    max_evalue: float = 1e-3,
    min_confidence: float = 0.4,
    seed: int = 1,
    threads: int | None = None,
    **fuse: Any,
) -> pd.DataFrame:
    """Return the clusters in which the proteins of two or more species are aligned.

    Parameters
    ----------
    networks
        Each species' edges: a file, a data frame, a list of pairs or a NetworkX graph.
    similarity
        Sequence hits: a file, a data frame or a list of (protein, protein, score), or a list of
        such tables. Where species share identifiers, map each pair of species to its table:
        ``{("human", "mouse"): table}``.
    method
        `refined` (one-to-one), `families` (keeps recent paralogs), `fuse`, or one of the controls
        `sequence`, `isorank` and `shuffled`.
    sequences
        Each species' FASTA file. Without `similarity`, they are searched against each other.
    aliases
        For any of the species, a table of its genes' names.
    search
        `diamond`, which must be installed, or `phmmer`.
    score
        `evalue`, `bitscore` (any score where larger is better), `distance` or `auto`.
    max_evalue
        Weaker hits are ignored.
    min_confidence
        STRING links with a lower combined score, from 0 to 1, are ignored.
    seed
        For the random start of `fuse` and `shuffled`; the others draw nothing.
    threads
        For the factorisation; all cores by default.
    **fuse
        The settings of `Fuse`, such as `ranks`, `gamma` and `alpha`.

    Returns
    -------
    One row per aligned protein: `cluster`, `species`, `protein`, `support` (0 to 1) and
    `sequence_weight`. Its ``attrs["summary"]`` counts what was read and what was left out.
    """
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    _refuse_unknown_options(fuse)
    model = Fuse(**fuse)
    problem, summary = read_problem(
        networks,
        similarity,
        sequences=sequences,
        aliases=aliases,
        search=search,
        score=score,
        max_evalue=max_evalue,
        min_confidence=min_confidence,
    )
    hits = Hits(problem)
    if method in ALIGNERS:
        labels = ALIGNERS[method](hits)
    else:
        factors, _ = model.factorise(problem, seed=seed, threads=threads or thread_count())
        labels = model.match(problem, factors if method == "fuse" else factors.shuffled(seed=seed))
    clusters = cluster_table(hits, labels)
    clusters.attrs["summary"] = summary
    return clusters


def find_orthologs(
    networks: Mapping[str, Source], similarity: Any = None, **options: Any
) -> Findings:
    """Return the tables of orthologs, predicted interactions and conserved complexes.

    The arguments are those of `align`, from `sequences` to `min_confidence`.
    """
    problem, _ = read_problem(networks, similarity, **options)
    return gather_findings(Hits(problem), protein_symbols(problem))


def _refuse_unknown_options(names: Iterable[str]) -> None:
    options = ["method", *(align.__kwdefaults__ or ()), *(field.name for field in fields(Fuse))]
    for name in names:
        if name not in options:
            likely = get_close_matches(name, options, n=1) or options
            raise InputError(f"align has no option {name!r}; did you mean {' or '.join(likely)}?")
