"""Words, sentences and their hashes."""

import re
import string
from collections.abc import Iterable, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

STEM_LENGTH = 6
MAX_SENTENCE = 600
"""Characters. Flattened tables run on for pages without a full stop, and are cut into pieces."""

_KEPT = (string.ascii_letters + string.digits).encode()
_FOLD = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()
_SENTENCE_END = re.compile(
    r"""[.!?] (?=\s) (?<! \b[A-Zpcg]\. ) (?<! \b(?:al|vs|no)\. ) (?<! (?:e\.g|i\.e|Fig|[Rr]ef)\. )
    \s++""",
    re.VERBOSE,
)


def fold(text: str) -> bytes:
    """Lower-case ASCII letters and digits, with a space for all else. Offsets are kept."""
    return text.encode("ascii", "replace").translate(_FOLD)


def stems(folded: bytes) -> list[bytes]:
    """The beginning of each word, which joins "resistant" with "resistance" in any vocabulary."""
    return [word[:STEM_LENGTH] for word in folded.split()]


def word_pairs(sequence: Sequence[bytes]) -> list[bytes]:
    """Each two neighbouring words as one term."""
    return list(map(b" ".join, pairwise(sequence)))


def hash_terms(terms: Iterable[bytes]) -> NDArray[np.uint32]:
    """Hashes that are the same in every process, and too wide to collide often."""
    return np.fromiter(map(crc32, terms), np.uint32)


def sentence_bounds(text: str) -> list[int]:
    """Offsets from 0 to ``len(text)``; each two neighbours enclose one sentence."""
    bounds = [0]
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        while end - bounds[-1] > MAX_SENTENCE:
            limit = bounds[-1] + MAX_SENTENCE
            bounds.append(text.rfind(" ", limit - MAX_SENTENCE // 2, limit) + 1 or limit)
        if end > bounds[-1]:
            bounds.append(end)
    return bounds


def look_up(
    vocabulary: NDArray[np.uint32], hashes: NDArray[np.uint32]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each hash's place in a sorted vocabulary (0 if it has none), and whether it has one."""
    places = np.searchsorted(vocabulary, hashes)
    known = places < len(vocabulary)
    known[known] = vocabulary[places[known]] == hashes[known]
    return places * known, known
