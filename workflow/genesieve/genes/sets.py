"""Read gene sets."""

import csv

from genesieve.errors import InputError
from genesieve.tables.files import FilePath, read_text


def read_gene_sets(path: FilePath) -> dict[str, list[str]]:
    """Return the distinct genes of each set in a GMT file, in the file's order.

    A line holds a set's name, a description and its genes, separated by tabs.
    """
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter="\t"), [])]
        if not any(cells) or cells[0].startswith("#"):
            continue
        if len(cells) < 2 or not cells[0]:
            raise InputError(
                f"{path}, line {number}: a line of a GMT file holds a set's name, a description "
                "and its genes, separated by tabs"
            )
        genes = list(dict.fromkeys(filter(None, cells[2:])))
        if set(sets.setdefault(cells[0], genes)) != set(genes):
            raise InputError(f"{path}, line {number}: a second set is named {cells[0][:60]!r}")
    if not any(sets.values()):
        raise InputError(
            f"{path}: no set has a gene; in a GMT file they follow its name and a description"
        )
    return sets
