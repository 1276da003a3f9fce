"""Words and their hashes."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

STEM_LENGTH = 6


def stems(folded: bytes) -> list[bytes]:
    """The beginning of each word, which joins "resistant" with "resistance" in any vocabulary."""
    return [word[:STEM_LENGTH] for word in folded.split()]


def word_pairs(sequence: Sequence[bytes]) -> list[bytes]:
    """Each two neighbouring words as one term."""
    return list(map(b" ".join, pairwise(sequence)))


def hash_terms(terms: Iterable[bytes]) -> NDArray[np.uint32]:
    """Hashes that are the same in every process, and too wide to collide often."""
    return np.fromiter(map(crc32, terms), np.uint32)


def look_up(
    vocabulary: NDArray[np.uint32], hashes: NDArray[np.uint32]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each hash's place in a sorted vocabulary (0 if it has none), and whether it has one."""
    places = np.searchsorted(vocabulary, hashes)
    known = places < len(vocabulary)
    known[known] = vocabulary[places[known]] == hashes[known]
    return places * known, known
