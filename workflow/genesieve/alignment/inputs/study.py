"""Join networks, sequences and hits into a problem, counting all that is left out."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from os import PathLike
from typing import Any, get_args

import numpy as np

from genesieve.alignment.inputs.roster import Found, Roster
from genesieve.alignment.inputs.search import search_sequences
from genesieve.alignment.inputs.similarity import HitTable, choose_score, read_similarity, weigh
from genesieve.alignment.inputs.species import Species, read_species
from genesieve.alignment.problem import Problem, build_problem
from genesieve.alignment.settings import MAX_SPECIES, Score, Search
from genesieve.errors import InputError
from genesieve.networks.identifiers import is_accession, plainest, require_networks, spellings
from genesieve.networks.sources import Source

Files = Mapping[str, str | PathLike[str]]

# With a larger share of its network missing from its FASTA file, a species draws a warning.
MOST_WITHOUT_SEQUENCE = 0.2

logger = logging.getLogger(__name__)


def read_problem(
    networks: Mapping[str, Source],
    similarity: Any = None,
    *,
    sequences: Files | None = None,
    aliases: Files | None = None,
    search: str = "diamond",
    score: str = "auto",
    max_evalue: float = 1e-3,
    min_confidence: float = 0.4,
) -> tuple[Problem, dict[str, object]]:
    """Return the problem, and the counts for a summary. The arguments are those of `align`."""
    sequences, aliases = sequences or {}, aliases or {}
    names = list({**networks, **sequences}) if isinstance(networks, Mapping) else []
    if not 2 <= len(names) <= MAX_SPECIES:
        raise InputError(
            f"networks must map the names of 2 to {MAX_SPECIES} species to their edges"
        )
    require_networks(aliases, names, "aliases")
    if score not in get_args(Score):
        raise InputError(f"score must be one of {', '.join(get_args(Score))}, not {score!r}")
    if not (0 <= max_evalue <= 1 and 0 <= min_confidence <= 1):
        raise InputError("max_evalue and min_confidence lie between 0 and 1 (STRING's 400 is 0.4)")

    must_search = similarity is None and len(sequences) == len(names)
    sources = [] if must_search else list(read_similarity(similarity, score))
    mentioned = {name for table in sources if table for side in table.names for name in side}
    known = {form for name in mentioned for form in spellings(name)}
    species = {
        str(name): read_species(
            name,
            networks.get(name),
            sequences.get(name),
            aliases.get(name),
            known=known,
            min_confidence=min_confidence,
        )
        for name in names
    }
    if must_search:  # only now, since a wrong file must cost no search
        settings = Search.checked({"search": search, "max_evalue": max_evalue})
        hits = {
            (a, b): search_sequences(sequences[a], sequences[b], settings)
            for a, b in combinations(names, 2)
        }
        sources = list(read_similarity(hits, score))
    if not (tables := [table for table in sources if table]):
        raise InputError("the similarity tables have no rows, so there is nothing to align by")
    problem, counts = _join(species, tables, choose_score(tables, score), max_evalue)
    _warn_of_missing_searches(problem)
    return problem, counts | {"empty_similarity_tables": len(sources) - len(tables)}


def _join(
    species: dict[str, Species], tables: list[HitTable], score: str, max_evalue: float
) -> tuple[Problem, dict[str, object]]:
    roster = Roster(species)
    found = [roster.find(table) for table in tables]
    roster.check(tables, found)
    if any((outsiders := roster.outsiders(tables, found)).values()):
        species = {name: one.with_outsiders(outsiders[name]) for name, one in species.items()}
        roster = Roster(species)
        found = [roster.find(table) for table in tables]
    pairs, weights, hit_counts = _usable_hits(tables, found, roster, score, max_evalue)
    is_guest = _guest_hits(roster, pairs, weights)
    pairs, weights = pairs[~is_guest], weights[~is_guest]

    edges = np.concatenate([one.edges + roster.starts[name] for name, one in species.items()])
    proteins = {name: one.proteins for name, one in species.items()}
    problem, number_of = build_problem(proteins, edges, pairs, weights, score=score)
    symbols = np.empty(problem.size, object)
    symbols[number_of] = np.concatenate([one.symbols for one in species.values()])
    is_synonym = roster.names != roster.proteins[roster.protein_of]
    problem = replace(
        problem,
        symbols=symbols,
        synonyms=roster.names[is_synonym],
        synonym_of=number_of[roster.protein_of[is_synonym]],
    )
    return problem, _species_counts(problem, species) | {
        "score": score,
        **hit_counts,
        "hits_left_out_guest_protein": int(is_guest.sum()),
        "hits_left_out_repeated": len(pairs) - problem.similarity.nnz // 2,
        "sequence_pairs": problem.similarity.nnz // 2,
    }


def _usable_hits(
    tables: list[HitTable], found: list[Found], roster: Roster, score: str, max_evalue: float
) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    counts = Counter({"hit_rows": sum(len(table.codes[0]) for table in tables)})
    kept_rows = []
    for table, columns in zip(tables, found, strict=True):
        pairs = np.column_stack([x[codes] for x, codes in zip(columns, table.codes, strict=True)])
        scores = {score if kind == "unknown" else kind: x for kind, x in table.scores.items()}
        values, evalues = scores[score], scores.get("evalue")
        is_weak = (values == 0) & (score == "bitscore")
        if evalues is not None:
            is_weak |= (evalues > max_evalue) | (evalues >= 1)
        kept = np.ones(len(pairs), bool)
        for reason, rows in {
            "unknown_protein": (pairs < 0).any(axis=1),
            "within_species": np.equal(*roster.species_of[pairs.clip(0).T]),
            "weak": is_weak,
        }.items():
            counts[f"hits_left_out_{reason}"] += int((rows & kept).sum())
            kept &= ~rows
        bits = scores.get("bitscore", np.full(len(pairs), np.nan))
        kept_rows.append((pairs[kept], values[kept], bits[kept]))

    pairs, values, bits = map(np.concatenate, zip(*kept_rows, strict=True))
    if not len(pairs):
        tally = ", ".join(f"{item}: {count:,}" for item, count in counts.items())
        raise InputError(f"no usable hit links two species ({tally})")
    if unknown := counts["hits_left_out_unknown_protein"]:
        logger.warning(
            "%s hits name a protein of no known species, so a paralog may take an ortholog's "
            "place. Give one table for each pair of species, or all proteins in `sequences`",
            f"{unknown:,}",
        )
    return pairs, weigh(score, values, bits), dict(counts)


def _guest_hits(roster: Roster, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return which hits belong to a protein that is only a guest in another species' network.

    A human bait in mouse data hits itself. It is at home where its next best hit, its ortholog,
    is the stronger. Only an accession proves this: species may share symbols.
    """
    no_guests = np.zeros(len(pairs), bool)
    if all(one.records for one in roster.species.values()):  # the FASTA files say who is at home
        return no_guests
    _, name_of = np.unique(list(map(plainest, roster.proteins)), return_inverse=True)
    is_self_hit = np.equal(*name_of[pairs.T]) & (weights >= np.median(weights))
    namesakes = np.unique(np.sort(pairs[is_self_hit]), axis=0)
    # Where most proteins are namesakes, these are symbols, or two networks of one species.
    if not 0 < 2 * len(namesakes) < np.bincount(roster.species_of[np.unique(pairs)]).min():
        return no_guests
    names = sorted(roster.proteins[namesakes[:, 0]])
    if not all(map(is_accession, names)):
        logger.warning(
            "%s is in two networks and hits itself. If it is the same protein in both, as a bait "
            "from another species is, take it out of that network",
            ", ".join(names[:3]),
        )
        return no_guests
    next_best = np.zeros(len(roster.proteins))
    np.maximum.at(next_best, pairs[~is_self_hit], weights[~is_self_hit, None])
    first, second = namesakes.T
    guests = np.where(next_best[first] < next_best[second], first, second)
    return np.isin(pairs[:, 0], guests) | np.isin(pairs[:, 1], guests)


def _species_counts(problem: Problem, species: Mapping[str, Species]) -> dict[str, object]:
    counts: dict[str, object] = {}
    has_hit = np.diff(problem.similarity.indptr) > 0
    for name, span in zip(problem.species, problem.spans, strict=True):
        one = species[name]
        own = one.network.counts | {
            "network_proteins": len(set(one.protein_of[: len(one.network.proteins)])),
            "proteins": len(one.proteins),
            "edges": problem.adjacency[span].nnz // 2,
            "proteins_with_hit": int(has_hit[span].sum()),
        }
        if one.records:
            own["sequences"] = len(one.records)
            own["network_proteins_without_sequence"] = len(lacking := one.nodes_without_sequence())
            if len(lacking) > MOST_WITHOUT_SEQUENCE * len(one.network.proteins):
                logger.warning(
                    "The FASTA file of %s lacks %s proteins of its network, such as %s; "
                    "`aliases` may match them",
                    *(name, f"{len(lacking):,}", min(lacking)),
                )
        counts |= {f"{name}_{item}": count for item, count in own.items()}
    return counts


def _warn_of_missing_searches(problem: Problem) -> None:
    is_searched = problem.compared.any(axis=1)
    for name in np.array(problem.species)[~is_searched]:
        logger.warning("No protein of %s has a usable hit. Is one of its tables missing?", name)
    gaps = np.argwhere(np.triu(~problem.compared & np.outer(is_searched, is_searched), 1))
    if len(gaps):
        logger.warning(
            "No hit joins %s. Clusters join them through other species, but orthologs.tsv lists "
            "only pairs with a hit",
            ", ".join(" and ".join(problem.species[end] for end in gap) for gap in gaps[:3]),
        )
