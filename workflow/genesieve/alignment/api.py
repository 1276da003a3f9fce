"""Align networks in one call."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import pandas as pd

from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.members import cluster_table
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.fuse.model import Fuse
from genesieve.alignment.inputs.study import read_problem
from genesieve.alignment.settings import METHODS
from genesieve.errors import InputError
from genesieve.networks.sources import Source


def align(
    networks: Mapping[str, Source],
    similarity: Any,
    method: str = "refined",
    *,
    score: str = "auto",
    max_evalue: float = 1e-3,
    min_confidence: float = 0.4,
    seed: int = 1,
    threads: int | None = None,
    **fuse: Any,
) -> pd.DataFrame:
    """Align the protein interaction networks of two or more species.

    Args:
        networks: Each species' edges: a file, a data frame, a list of pairs or a NetworkX graph.
        similarity: Sequence hits: a file, a data frame or a list of (protein, protein, score), or
            a list of such tables. Where species share identifiers, map each pair of species to its
            table: `{("human", "mouse"): table}`.
        method: `refined` (one-to-one), `families` (keeps paralogs), `fuse`, or one of the
            controls `sequence`, `isorank` and `shuffled`.
        score: `evalue`, `bitscore` (any score where larger is better), or `auto`.
        max_evalue: Weaker hits are ignored.
        min_confidence: STRING links with a lower combined score, from 0 to 1, are ignored.
        seed: For the random start of `fuse` and `shuffled`; the others draw nothing.
        threads: For the factorisation; all cores by default.
        **fuse: The settings of `Fuse`, such as `ranks`, `gamma` and `alpha`.

    Returns:
        One row per aligned protein: `cluster`, `species`, `protein`, `support` (0 to 1) and
        `sequence_weight`. Its `attrs["summary"]` counts what was read and what was ignored.
    """
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    _refuse_unknown_options(fuse)
    model = Fuse(**fuse)
    problem, summary = read_problem(
        networks, similarity, score=score, max_evalue=max_evalue, min_confidence=min_confidence
    )
    hits = Hits(problem)
    if method in ALIGNERS:
        labels = ALIGNERS[method](hits)
    else:
        factors, _ = model.factorise(problem, seed=seed, threads=threads or os.cpu_count() or 1)
        labels = model.match(problem, factors if method == "fuse" else factors.shuffled(seed=seed))
    clusters = cluster_table(hits, labels)
    clusters.attrs["summary"] = summary
    return clusters


def _refuse_unknown_options(names: Iterable[str]) -> None:
    options = ["method", *(align.__kwdefaults__ or ()), *(field.name for field in fields(Fuse))]
    for name in names:
        if name not in options:
            likely = get_close_matches(name, options, n=1) or options
            raise InputError(f"align has no option {name!r}; did you mean {' or '.join(likely)}?")
