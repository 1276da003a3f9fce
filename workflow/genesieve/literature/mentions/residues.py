"""Amino acids by one-letter code, three-letter code and name."""

import re
from collections.abc import Iterable
from itertools import groupby, product

LETTERS = "ACDEFGHIKLMNPQRSTVWY"
STOP = "*"
GENETIC_CODE = dict(
    zip(
        map("".join, product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)

_SPELLINGS = {
    "A": ("ala", "alanine"),
    "C": ("cys", "cysteine"),
    "D": ("asp", "aspartic acid", "aspartate"),
    "E": ("glu", "glutamic acid", "glutamate"),
    "F": ("phe", "phenylalanine"),
    "G": ("gly", "glycine"),
    "H": ("his", "histidine"),
    "I": ("ile", "isoleucine"),
    "K": ("lys", "lysine"),
    "L": ("leu", "leucine"),
    "M": ("met", "methionine"),
    "N": ("asn", "asparagine"),
    "P": ("pro", "proline"),
    "Q": ("gln", "glutamine"),
    "R": ("arg", "arginine"),
    "S": ("ser", "serine"),
    "T": ("thr", "threonine"),
    "V": ("val", "valine"),
    "W": ("trp", "tryptophan"),
    "Y": ("tyr", "tyrosine"),
}
_LETTER_OF = {word: letter for letter, words in _SPELLINGS.items() for word in words}
_LETTER_OF |= dict.fromkeys(("x", "ter", "term", "stop", "\u2217"), STOP)

CODES = tuple(words[0] for words in _SPELLINGS.values())
NAMES = tuple(name for words in _SPELLINGS.values() for name in words[1:])


def any_word(words: Iterable[str]) -> str:
    """A pattern for the longest of some lower-case words, in any case.

    Branching on the first letter makes it several times faster than a flat list.
    """
    branches = []
    for first, group in groupby(sorted(set(words), reverse=True), key=lambda word: word[0]):
        rests = "|".join(re.escape(word[1:]) for word in group)
        branches.append(f"[{first}{first.upper()}](?ai:{rests})")
    return f"(?:{'|'.join(branches)})"


LETTER = f"[{LETTERS}]"
CODE = any_word(CODES)
SPELT = any_word(CODES + NAMES)
NONSENSE = r"(?:(?ai:stop|term?)|[X*\u2217])"

_SPELT_OR_STOP = re.compile(f"{SPELT}|{NONSENSE}")
_CODED_PEPTIDE = re.compile(f"(?:{CODE}|Ter)+")


def one_letter(residue: str) -> str:
    """``Val``, ``valine`` and ``V`` all give ``V``; a stop gives ``*``."""
    return _LETTER_OF.get(residue.lower(), residue.upper())


def spelt_residues(text: str) -> list[str]:
    """The one-letter codes of a list such as ``Ala, Gln or serine``."""
    return [one_letter(residue) for residue in _SPELT_OR_STOP.findall(text)]


def peptide(sequence: str) -> str:
    """``AlaSerVal`` gives ``ASV``. Capitals are one-letter codes already: ``SER`` is S, E, R."""
    if not sequence.isupper() and _CODED_PEPTIDE.fullmatch(sequence):
        return "".join(spelt_residues(sequence))
    return sequence.upper()
