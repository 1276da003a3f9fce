"""Groups of proteins from elsewhere: the true families, or another program's alignment."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.alignment.problem import Problem
from genesieve.errors import InputError
from genesieve.networks.identifiers import AMBIGUOUS, FEW, Directory, mismatch, require_networks
from genesieve.networks.sources import counts_rows, load_table
from genesieve.tables import MISSING, is_number, open_text, read_table

_GROUP_COLUMNS = ("cluster", "group", "family")
_HEADER_LINES = 20
# Any line that starts with "#", but for a header.
_COMMENT = re.compile(r"(?i)#(?!(?:\W*(?:cluster|species|protein)\b){2,3}\W*$)")


def read_truth(
    problem: Problem, files: Mapping[str, str | Path]
) -> tuple[np.ndarray, dict[str, int]]:
    """Each protein's true group or -1, and counts, from two columns: protein and group."""
    parts = []
    for species, path in files.items():
        table = load_table(path, species, header=lambda cells: "protein" in map(str.lower, cells))
        protein = table.position("protein", 0)
        group = table.text(*_GROUP_COLUMNS, 0 if protein else 1)
        rows = pd.DataFrame({"cluster": group, "species": species, "protein": table.text(protein)})
        parts.append(rows.assign(number=_locate(problem, rows, path)))
    return _as_labels(problem, pd.concat(parts))


def read_alignment(problem: Problem, path: str | Path) -> tuple[np.ndarray, dict[str, int]]:
    """Cluster numbers and counts, from one cluster a line or `cluster [species] protein` rows."""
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
    labels, counts = _as_labels(problem, rows.assign(number=_locate(problem, rows, path)))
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


def _locate(problem: Problem, rows: pd.DataFrame, path: str | Path) -> np.ndarray:
    """Each row's protein number, negative if it is in no network."""
    if "species" in rows:
        named, numbers = set(rows["species"]), np.full(len(rows), -1)
        if not named.issuperset(problem.species):  # then another name is a slip, not an extra
            require_networks(named, problem.species, path)
        for species, span in zip(problem.species, problem.spans, strict=True):
            own = rows["species"] == species
            directory = Directory(problem.proteins[span], first=span.start)
            numbers[own] = directory.find(rows["protein"][own])
        candidates = problem.proteins[np.isin(problem.species, list(named))[problem.species_of]]
    else:
        candidates = problem.proteins
        numbers = Directory(candidates).find(rows["protein"])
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
        "rows without a group (ignored)": len(rows) - len(grouped),
        "identifiers in no network (ignored)": len(grouped) - len(matched),
        "proteins listed again (first kept)": len(matched) - len(members),
    }
