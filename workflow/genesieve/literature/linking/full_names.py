"""Find genes' full names, such as "androgen receptor", without a Python step for each word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from genesieve.literature.mentions.sentences import fold

_SHORT, _LONG = 8, 16
"""A name is indexed by this many of its first bytes; shorter ones are too like ordinary words."""
_HASH_BITS = 22
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class FullNames:
    """The names that belong to one gene only, from pairs of name and symbol."""

    def __init__(self, genes: Iterable[tuple[str, str]]) -> None:
        named = [(b" ".join(fold(_as_papers_say(name)).split()) + b" ", it) for name, it in genes]
        holders = Counter(name for name, _ in named)
        self._by_prefix: dict[bytes, list[tuple[bytes, str]]] = defaultdict(list)
        for name, symbol in named:
            if holders[name] == 1 and len(name) >= _SHORT:
                self._by_prefix[name[: _LONG if len(name) >= _LONG else _SHORT]].append(
                    (name, symbol)
                )
        prefixes = b"".join(prefix.ljust(_LONG, b"\0") for prefix in self._by_prefix)
        self._is_prefix = np.zeros(1 << _HASH_BITS, bool)
        self._is_prefix[_hash(*np.frombuffer(prefixes, "<u8").reshape(-1, 2).T)] = True

    def find(self, folded: bytes) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and symbol of each name in a text that `fold` gave."""
        padded = folded + b" " * _LONG
        is_letter = np.frombuffer(b" " + folded, np.uint8) != ord(" ")
        starts = np.flatnonzero(is_letter[1:] > is_letter[:-1])
        eights = np.ndarray(len(folded) + _SHORT, "<u8", padded, strides=1)
        first = eights[starts]
        for length, second in ((_SHORT, np.zeros_like(first)), (_LONG, eights[starts + _SHORT])):
            for start in starts[self._is_prefix[_hash(first, second)]].tolist():
                for name, symbol in self._by_prefix.get(padded[start : start + length], ()):
                    if padded.startswith(name, start):
                        yield start, start + len(name) - 1, symbol


def _as_papers_say(name: str) -> str:
    """Papers say "factor V" for "coagulation factor V", and leave out what follows a comma."""
    return name.partition(", ")[0].removeprefix("coagulation ")


def _hash(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return ((first * _MIXER ^ second) * _MIXER) >> np.uint64(64 - _HASH_BITS)
