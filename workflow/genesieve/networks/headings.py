"""Tell an edge list's first edges from the titles and headers above them.

"Yeast network" splits into two cells just as an edge does. But a heading's words occur nowhere
else, in the network or in the hits, and they do not look like the identifiers that do.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from string import digits

import pyarrow as pa
import pyarrow.compute as pc

from genesieve.networks.identifiers import is_known

MAX_HEADINGS = 4


class Proteins:
    """The names at the ends of a table's rows, but for those that only its top rows have."""

    def __init__(self, ends: Sequence[pa.ChunkedArray], known: set[str]) -> None:
        rows = zip(*(cells[:MAX_HEADINGS].to_pylist() for cells in ends), strict=True)
        top = Counter(name for row in rows for name in set(row))
        below = [chunk for cells in ends for chunk in cells[MAX_HEADINGS:].chunks]
        self._names = {name for name, count in top.items() if count > 1 or is_known(name, known)}
        self._names.update(pc.unique(pa.chunked_array(below, pa.string())).to_pylist())
        self._top, self._known = top, known

    def __contains__(self, name: str) -> bool:
        return name in self._names or is_known(name, self._known)

    def are_edge(self, names: Sequence[str]) -> bool:
        """Whether two names are surely proteins."""
        strangers = [name for name in names if name not in self]
        if len(strangers) < len(names):  # "TP53 interactors" is no edge
            return not any(_is_word(name) and not self._resemble(name) for name in strangers)
        first, second = names
        are_twins = (first[-1:], second[-1:]) == ("1", "2") and first[:-1] == second[:-1]
        has_digits = all(re.search(r"\d", name) for name in names)
        look_alike = has_digits and not are_twins and any(map(self._resemble, names))
        return look_alike or self.are_numbered_like(names)

    def are_numbered_like(self, names: Sequence[str]) -> bool:
        """Whether the names differ from proteins only in a number, as gene1 does from gene17."""
        matches = [re.fullmatch(r"(\D{3,})\d+", name) for name in names]
        stems = {match and match[1] for match in matches}
        return None not in stems and stems <= {name.rstrip(digits) for name in self._names}

    def are_heading(self, names: Sequence[str]) -> bool:
        """Whether two names, which `are_edge` doubts, are surely words."""
        words = (name for name in names if re.search(r"^\D+$|[a-z]{2}", name))
        return not any(name in self for name in names) and not all(map(self._resemble, words))

    def _resemble(self, name: str) -> bool:
        return _shape(name) in self._shapes

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(_shape, self._names or self._top))


def _is_word(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][a-z]{3,}:?", name))


def _shape(name: str) -> str:
    """P04637 and Q9Y6K9 are "A9" and "A9A9A9"; Bait_ORF is "Aa_A"."""
    return re.sub("[0-9]+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", name)))
