"""Join networks and sequence hits into a problem, counting all that is left out."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from genesieve.alignment.inputs.similarity import HitTable, choose_score, read_hits, weigh
from genesieve.alignment.problem import Problem, build_problem
from genesieve.alignment.settings import MAX_HITS, MAX_PROTEINS, MAX_SPECIES
from genesieve.errors import InputError
from genesieve.networks.identifiers import (
    AMBIGUOUS,
    FEW,
    Directory,
    mismatch,
    require_networks,
    spellings,
)
from genesieve.networks.reader import read_network
from genesieve.networks.sources import Source

# Fewer identifiers than this may all miss a network by chance.
ENOUGH_TO_JUDGE = 10

logger = logging.getLogger(__name__)


def read_problem(
    networks: Mapping[str, Source],
    similarity: Any,
    *,
    score: str = "auto",
    max_evalue: float = 1e-3,
    min_confidence: float = 0.4,
) -> tuple[Problem, dict[str, object]]:
    """The problem, and the counts for a summary. The arguments are those of `align`."""
    if not isinstance(networks, Mapping) or not 2 <= len(networks) <= MAX_SPECIES:
        raise InputError(
            f"networks must map the names of 2 to {MAX_SPECIES} species to their edges"
        )
    if score not in ("auto", "evalue", "bitscore"):
        raise InputError(f"score must be auto, evalue or bitscore, not {score!r}")
    if not (0 <= max_evalue <= 1 and 0 <= min_confidence <= 1):
        raise InputError("max_evalue and min_confidence lie between 0 and 1 (STRING's 400 is 0.4)")
    sources = list(_read_similarity(similarity, score))
    tables = [table for table in sources if table is not None]
    if not tables:
        raise InputError("the similarity tables have no rows, so there is nothing to align by")
    score = choose_score(tables, score)

    mentioned = {name for table in tables for names in table.names for name in names}
    known = {form for name in mentioned for form in spellings(name)}
    read = {
        str(name): read_network(
            source, f"the {name} network", known=known, min_confidence=min_confidence
        )
        for name, source in networks.items()
    }
    roster = _Roster({name: network.proteins for name, network in read.items()})
    pairs, weights, hit_counts = _usable_hits(tables, roster, score, max_evalue)
    edges = [network.edges + roster.starts[name] for name, network in read.items()]
    problem = build_problem(roster.proteins, np.concatenate(edges), pairs, weights, score=score)

    counts: dict[str, object] = {}
    has_hit = np.diff(problem.similarity.indptr) > 0
    for name, span in zip(problem.species, problem.spans, strict=True):
        counts |= {f"{name}: {item}": count for item, count in read[name].counts.items()}
        counts[f"{name}: proteins with a hit"] = int(has_hit[span].sum())
        if not has_hit[span].any():
            logger.warning("No protein of %s has a usable hit. Is one of its tables missing?", name)
    counts |= {"score": score, "empty similarity tables": len(sources) - len(tables), **hit_counts}
    counts["repeated hits (best kept)"] = len(pairs) - problem.similarity.nnz // 2
    counts["sequence pairs"] = problem.similarity.nnz // 2
    return problem, counts


def _read_similarity(similarity: Any, score: str) -> Iterator[HitTable | None]:
    """Each table in turn, up to the one that passes the limit."""
    rows = 0
    for entry in _entries(similarity):
        table = read_hits(*entry, score=score)
        if table and (rows := rows + len(table.codes[0])) > MAX_HITS:
            raise InputError(f"{table.path}: makes {rows:,} hits; the limit is {MAX_HITS:,}")
        yield table


def _entries(similarity: Any) -> Iterator[tuple[Source, str, tuple[str, str] | None]]:
    """Each table that was given, what to call it if it is no file, and its species if named."""
    entries: list[Any]
    if isinstance(similarity, Mapping) and "file" not in similarity:
        entries = [{"file": source, "species": pair} for pair, source in similarity.items()]
    elif isinstance(similarity, str | os.PathLike | pd.DataFrame | Mapping):
        entries = [similarity]
    elif not isinstance(similarity, Iterable):
        raise InputError(f"similarity must be one or more tables of hits, not {similarity!r}")
    else:
        entries = list(similarity)
        first = entries[0] if entries else None
        if isinstance(first, tuple | list | np.ndarray) and len(first) and np.isscalar(first[0]):
            entries = [entries]  # the rows of one table
    for number, entry in enumerate(entries, start=1):
        entry = entry if isinstance(entry, Mapping) else {"file": entry}
        if entry.keys() - {"species"} != {"file"}:
            raise InputError(
                f"similarity table {number}: the keys are file and species, not {list(entry)}"
            )
        species = entry.get("species")
        if species is not None and (isinstance(species, str) or len(species) != 2):
            raise InputError(f"similarity table {number}: {species!r} is not a pair of species")
        yield entry["file"], f"similarity table {number}", species and tuple(map(str, species))


class _Roster:
    """The proteins of all networks, numbered in the order given."""

    def __init__(self, proteins: dict[str, np.ndarray]) -> None:
        sizes = [len(names) for names in proteins.values()]
        if sum(sizes) > MAX_PROTEINS:
            raise InputError(
                f"the networks have {sum(sizes):,} proteins; the limit is {MAX_PROTEINS:,}"
            )
        self.proteins = proteins
        self.starts = dict(zip(proteins, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
        self.species_of = np.repeat(np.arange(len(sizes)), sizes)
        self._everyone = Directory(np.concatenate(list(proteins.values())))
        self.named = np.zeros(sum(sizes), bool)
        self.strangers: set[str] = set()

    @cached_property
    def _within(self) -> dict[str, Directory]:
        return {name: Directory(self.proteins[name], first=at) for name, at in self.starts.items()}

    def locate(self, table: HitTable) -> np.ndarray:
        """(rows, 2) protein numbers, negative where an identifier is in no network."""
        if table.species is None:
            found = [self._find_anywhere(table, names) for names in table.names]
        else:
            found = self._find_in_species(table, table.species)
        for side, (names, numbers) in enumerate(zip(table.names, found, strict=True), start=1):
            matched = numbers >= 0
            self.named[numbers[matched]] = True
            self.strangers.update(names[~matched])
            # A search of whole proteomes names many proteins outside a small network, and rightly.
            smallest = min(map(len, self.proteins.values()))
            if len(names) >= ENOUGH_TO_JUDGE and matched.sum() < FEW * min(len(names), smallest):
                raise mismatch(
                    f"{table.path}: only {matched.sum()} of the {len(names):,} identifiers in "
                    f"column {side} are in the networks",
                    {"this file": names[~matched]}
                    | {f"the {name} network": ids for name, ids in self.proteins.items()},
                )
        return np.column_stack(
            [numbers[codes] for numbers, codes in zip(found, table.codes, strict=True)]
        )

    def check_coverage(self) -> None:
        """Refuse a network that the hits seem to know by other names."""
        for species, (name, proteins) in enumerate(self.proteins.items()):
            named = self.named[self.species_of == species]
            # A small network has hits to only a small part of a large one.
            largest_other = np.delete(np.bincount(self.species_of), species).max()
            if named.sum() < min(FEW * len(named), FEW * largest_other, len(self.strangers)):
                raise mismatch(
                    f"only {named.sum()} of the {len(named):,} proteins of {name} are in the "
                    "similarity tables",
                    {"its network": proteins[~named], "the tables": self.strangers},
                )

    def _find_anywhere(self, table: HitTable, names: np.ndarray) -> np.ndarray:
        numbers = self._everyone.find(names)
        if (numbers == AMBIGUOUS).any():
            name = names[numbers == AMBIGUOUS][0]
            owners = [species for species, own in self._within.items() if own.find([name])[0] >= 0]
            raise InputError(
                f"{table.path}: {name!r} names a protein in {' and '.join(owners)}. Give one table "
                "per pair of species, as {file: ..., species: [first column's, second column's]}"
            )
        return numbers

    def _find_in_species(self, table: HitTable, species: tuple[str, str]) -> list[np.ndarray]:
        require_networks(species, self._within, table.path)
        own, other = (
            [self._within[name].find(names) for name, names in zip(order, table.names, strict=True)]
            for order in (species, species[::-1])
        )
        if set(self.proteins[species[0]]).isdisjoint(self.proteins[species[1]]):
            # No name can be mistaken, so rows may run either way.
            return [np.maximum(*numbers) for numbers in zip(own, other, strict=True)]
        if all((a >= 0).sum() < (b >= 0).sum() for a, b in zip(own, other, strict=True)):
            raise InputError(
                f"{table.path}: the columns match the networks better the other way round; "
                f"give its species as [{species[1]}, {species[0]}]"
            )
        return own


def _usable_hits(
    tables: list[HitTable], roster: _Roster, score: str, max_evalue: float
) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    counts = Counter({"hit rows": sum(len(table.codes[0]) for table in tables)})
    kept_rows = []
    for table in tables:
        pairs = roster.locate(table)
        scores = {score if kind == "unknown" else kind: x for kind, x in table.scores.items()}
        values, evalues = scores[score], scores.get("evalue")
        weak = values == 0 if evalues is None else (evalues > max_evalue) | (evalues >= 1)
        kept = np.ones(len(pairs), bool)
        for reason, rows in {
            "hits to a protein in no network (ignored)": (pairs < 0).any(axis=1),
            "hits within a species (ignored)": np.equal(*roster.species_of[pairs.clip(0).T]),
            "hits above max_evalue or of score 0 (ignored)": weak,
        }.items():
            counts[reason] += int((rows & kept).sum())
            kept &= ~rows
        bits = scores.get("bitscore", np.full(len(pairs), np.nan))
        kept_rows.append((pairs[kept], values[kept], bits[kept]))
    roster.check_coverage()
    counts["hit identifiers in no network"] = len(roster.strangers)

    pairs, values, bits = map(np.concatenate, zip(*kept_rows, strict=True))
    if not len(pairs):
        found = ", ".join(f"{item}: {count:,}" for item, count in counts.items())
        raise InputError(f"no usable hit links two species ({found})")
    return pairs, weigh(score, values, bits), dict(counts)
