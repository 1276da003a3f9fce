"""Proteins grouped elsewhere: true families, true pairs, or another program's alignment."""

import re
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.alignment.inputs.finder import Finder
from genesieve.alignment.problem import Problem
from genesieve.alignment.references import TruePairs
from genesieve.errors import InputError
from genesieve.networks.identifiers import AMBIGUOUS, FEW, UNKNOWN, mismatch, require_networks
from genesieve.networks.sources import counts_rows, load_table, without_row_numbers
from genesieve.tables import MISSING, Table, is_number, open_text, read_table

_GROUP_COLUMNS = ("cluster", "group", "family")
# True pairs are looked for among the first columns of a table.
MOST_COLUMNS = 20
_HEADER_LINES = 20
# Any line that starts with "#", but for a header.
_COMMENT = re.compile(r"(?i)#(?!(?:\W*(?:cluster|species|protein)\b){2,3}\W*$)")


def read_truth(
    problem: Problem, finder: Finder, files: Mapping[str, str | Path]
) -> tuple[np.ndarray, dict[str, int]]:
    """Return each protein's true group or -1, and counts, from columns of protein and group."""
    parts = []
    for species, path in files.items():
        table = load_table(path, species, header=lambda cells: "protein" in map(str.lower, cells))
        table = without_row_numbers(table)
        protein = table.position("protein", 0)
        group = table.text(*_GROUP_COLUMNS, 0 if protein else 1)
        if len(files) == 1 or list(files.values()).count(path) > 1:
            _refuse_pairs(problem, finder, table.text(protein), group, path)
        rows = pd.DataFrame({"cluster": group, "species": species, "protein": table.text(protein)})
        parts.append(rows.assign(number=_locate(problem, finder, rows, path)))
    return _as_labels(problem, pd.concat(parts))


def _refuse_pairs(
    problem: Problem, finder: Finder, proteins: pd.Series, groups: pd.Series, path: str | Path
) -> None:
    """Groups that are proteins of another species, with no file of their own, are orthologs."""
    own, other = finder.anywhere(proteins), finder.anywhere(groups)
    is_pair = (own >= 0) & (other >= 0) & (problem.species_of[own] != problem.species_of[other])
    if (is_pair & ~groups.str.isdigit()).mean() > 1 / 2:
        raise InputError(f"{path}: lists pairs of proteins, not groups; give it as `orthologs`")


def read_true_pairs(
    problem: Problem, finder: Finder, path: str | Path
) -> tuple[TruePairs, dict[str, int]]:
    """Return the pairs in the two columns that pair the most proteins, and counts.

    Species that share names are told apart by columns `species_a` and `species_b`, or by the
    species' names as the headings of the two columns.
    """
    table = read_table(path, header=lambda cells: set(finder.anywhere(cells)) == {UNKNOWN})
    table = without_row_numbers(table)
    width = min(len(table.columns), MOST_COLUMNS)
    found = [_proteins_in(table, column, finder) for column in range(width)]
    if len(found) < 2:
        raise InputError(f"{path}: pairs of orthologs need two columns, but there is one")

    def paired_proteins(columns: tuple[int, int]) -> int:
        a, b = (found[column] for column in columns)
        is_pair = (a >= 0) & (b >= 0) & (problem.species_of[a] != problem.species_of[b])
        return min(len(set(a[is_pair])), len(set(b[is_pair])))

    columns = max(combinations(range(len(found)), 2), key=paired_proteins)
    pairs = np.column_stack([found[column] for column in columns])
    if (pairs == AMBIGUOUS).any():
        row, end = np.argwhere(pairs == AMBIGUOUS)[0]
        name = table.text(columns[end])[row]
        raise InputError(
            f"{table.place(row)}: {name!r} names a protein in {finder.owners(name)}; "
            "name the columns species_a, protein_a, species_b and protein_b"
        )
    species = np.where(pairs >= 0, problem.species_of[pairs], -1)
    is_pair = (pairs >= 0).all(axis=1) & (species[:, 0] != species[:, 1])
    if not is_pair.any():
        raise mismatch(
            f"{path}: no row pairs proteins of two of the species",
            {"this file": set(table.text(columns[1])), "the networks": problem.proteins},
        )
    is_listed = np.zeros((problem.size, len(problem.species)), bool)
    for own, other in ((0, 1), (1, 0)):
        # An ortholog that the study lacks is of its column's species, if that has only one.
        in_column = np.unique(species[species[:, other] >= 0, other])
        against = species[:, other].clip(in_column[0] if len(in_column) == 1 else -1)
        is_known = (pairs[:, own] >= 0) & (against >= 0)
        is_listed[pairs[is_known, own], against[is_known]] = True
    distinct = np.unique(np.sort(pairs[is_pair]), axis=0)
    counts = {"true_pairs": len(distinct), "true_pairs_left_out_unknown": int((~is_pair).sum())}
    return TruePairs(distinct, is_listed), counts


def _proteins_in(table: Table, column: int, finder: Finder) -> np.ndarray:
    heading, names = table.names[column], table.text(column)
    if heading in finder.within:
        return finder.within[heading].find(names)
    species = heading.lower().replace("protein", "species")
    if species == heading.lower() or table.find(species) is None:
        return finder.anywhere(names)
    numbers = np.full(len(table), UNKNOWN)
    for name, directory in finder.within.items():
        own = table.text(species) == name
        numbers[own] = directory.find(names[own])
    return numbers


def read_alignment(
    problem: Problem, finder: Finder, path: str | Path
) -> tuple[np.ndarray, dict[str, int]]:
    """Return cluster numbers and counts, from a cluster a line or `cluster protein` rows."""
    with open_text(path) as text:
        rows_of_text = (line for line in text if not _COMMENT.match(line))
        lines = [re.findall(r'[^\s,;"]+', line.lstrip("#")) for line in rows_of_text]
    if any({"cluster", "protein"} <= set(map(str.lower, line)) for line in lines[:_HEADER_LINES]):
        table = read_table(path)
        columns = ["cluster", "protein"] + ["species"] * (table.find("species") is not None)
        rows = pd.DataFrame({column: table.text(column) for column in columns})
    else:
        proteins = set(problem.proteins)
        members = [
            (str(cluster), name)
            for cluster, line in enumerate(_without_numbering(lines, proteins))
            for name in line
            # FUSE's program starts a line with scores.
            if name in proteins or name.isdigit() or not is_number(name)
        ]
        rows = pd.DataFrame(members, columns=["cluster", "protein"])
    labels, counts = _as_labels(problem, rows.assign(number=_locate(problem, finder, rows, path)))
    if counts["proteins"] == labels.max() + 1:
        raise InputError(
            f"{path}: no cluster holds two proteins of the networks; give one cluster a line, "
            "or a table with the columns cluster, species and protein"
        )
    return labels, counts


def _without_numbering(lines: list[list[str]], proteins: set[str]) -> list[list[str]]:
    """Clusters' numbers, at the start of their lines, would pass for Entrez identifiers."""
    starts = [line[0] for line in lines if line]
    is_numbered = counts_rows(starts) and not proteins.issuperset(starts)
    return [line[1:] for line in lines] if is_numbered else lines


def _locate(problem: Problem, finder: Finder, rows: pd.DataFrame, path: str | Path) -> np.ndarray:
    """Return each row's protein number, negative if it is in no network."""
    if "species" in rows:
        named, numbers = set(rows["species"]), np.full(len(rows), -1)
        if not named.issuperset(problem.species):  # then another name is a slip, not an extra
            require_networks(named, problem.species, path)
        for species, directory in finder.within.items():
            own = rows["species"] == species
            numbers[own] = directory.find(rows["protein"][own])
        candidates = problem.proteins[np.isin(problem.species, list(named))[problem.species_of]]
    else:
        candidates = problem.proteins
        numbers = finder.anywhere(rows["protein"])
    if (numbers == AMBIGUOUS).any():
        raise InputError(
            f"{path}: {rows['protein'][numbers == AMBIGUOUS].iloc[0]!r} names a protein in several "
            "species; give the alignment as a table with the columns cluster, species and protein"
        )
    matched = numbers >= 0
    if matched.sum() <= FEW * min(len(rows), len(candidates)):
        raise mismatch(
            f"{path}: only {matched.sum()} of {len(rows):,} proteins are in the networks",
            {"this file": rows["protein"][~matched], "the networks": candidates},
        )
    return numbers


def _as_labels(problem: Problem, rows: pd.DataFrame) -> tuple[np.ndarray, dict[str, int]]:
    grouped = rows[~rows["cluster"].str.lower().isin(MISSING)]
    matched = grouped[grouped["number"] >= 0]
    members = matched.drop_duplicates("number").sort_values("number")
    labels = np.full(problem.size, -1)
    labels[members["number"]] = pd.factorize(members["cluster"])[0]
    return labels, {
        "proteins": len(members),
        "rows_left_out_without_group": len(rows) - len(grouped),
        "rows_left_out_unknown_protein": len(grouped) - len(matched),
        "rows_left_out_repeated": len(matched) - len(members),
    }
