"""Groups of proteins from elsewhere: the true families, or another program's alignment."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.alignment.inputs.identifiers import AMBIGUOUS, FEW, Directory, mismatch
from genesieve.alignment.inputs.sources import load_table
from genesieve.alignment.problem import Problem
from genesieve.errors import InputError
from genesieve.tables import is_number, open_text, read_table

_CLUSTER_COLUMNS = {"cluster", "species", "protein"}


def read_truth(
    problem: Problem, files: Mapping[str, str | Path]
) -> tuple[np.ndarray, dict[str, int]]:
    """Each protein's true group or -1, and counts, from two columns: protein and group."""
    parts = []
    for species, path in files.items():
        table = load_table(path, species, header=lambda cells: "protein" in map(str.lower, cells))
        protein, group = table.text("protein", 0), table.text("group", "family", 1)
        parts.append(pd.DataFrame({"cluster": group, "species": species, "protein": protein}))
    return _as_labels(problem, pd.concat(parts), ", ".join(map(str, files.values())))


def read_alignment(problem: Problem, path: str | Path) -> tuple[np.ndarray, dict[str, int]]:
    """Cluster numbers and counts, from one cluster a line or `cluster species protein` rows."""
    with open_text(path) as text:
        lines = [re.findall(r'[^\s,;"]+', line) for line in text if not line.startswith("#")]
    if any(_CLUSTER_COLUMNS.issubset(map(str.lower, line)) for line in lines[:20]):
        table = read_table(path)
        rows = pd.DataFrame({column: table.text(column) for column in _CLUSTER_COLUMNS})
    else:
        members = [
            (str(cluster), name)
            for cluster, line in enumerate(lines)
            for name in line
            if name.isdigit() or not is_number(name)  # FUSE's program starts a line with scores
        ]
        rows = pd.DataFrame(members, columns=["cluster", "protein"])
    return _as_labels(problem, rows, path)


def _as_labels(
    problem: Problem, rows: pd.DataFrame, path: object
) -> tuple[np.ndarray, dict[str, int]]:
    rows = rows[rows["cluster"] != ""].reset_index(drop=True)
    if "species" in rows:
        numbers = np.full(len(rows), -1)
        for species, span in zip(problem.species, problem.spans, strict=True):
            own = rows["species"] == species
            numbers[own] = Directory(problem.proteins[span], first=span.start).find(
                rows["protein"][own]
            )
    else:
        numbers = Directory(problem.proteins).find(rows["protein"])
    if (numbers == AMBIGUOUS).any():
        raise InputError(
            f"{path}: {rows['protein'][numbers == AMBIGUOUS].iloc[0]!r} names a protein in several "
            "species; give the alignment as a table with the columns cluster, species and protein"
        )
    matched = numbers >= 0
    if matched.sum() <= FEW * min(len(rows), problem.size):
        raise mismatch(
            f"{path}: only {matched.sum()} of {len(rows):,} proteins are in the networks",
            this_file=rows["protein"][~matched],
            the_networks=problem.proteins,
        )
    proteins, first_mention = np.unique(numbers[matched], return_index=True)
    labels = np.full(problem.size, -1)
    labels[proteins] = pd.factorize(rows["cluster"][matched].iloc[first_mention])[0]
    return labels, {
        "proteins": len(proteins),
        "identifiers in no network (ignored)": int((~matched).sum()),
        "proteins listed again (first kept)": int(matched.sum()) - len(proteins),
    }
