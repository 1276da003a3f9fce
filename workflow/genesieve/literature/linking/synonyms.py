"""Join the names that one paper gives to one variant: c.1799T>A, p.Val600Glu and rs113488022."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from genesieve.literature.mentions.grammar import Mention
from genesieve.literature.mentions.residues import GENETIC_CODE

SAME_STATEMENT = 150
"""Characters within which a base change and the residue change that it causes are joined."""
INDEL_SLACK = 10
"""Codons by which an indel's first changed residue may lie from its first base."""

_LEVELS = ("protein", "dna", "rs")
_CODING = re.compile(r"c\.([0-9]+)(?:([ACGT])>([ACGT])\Z|(?=_|del|ins|dup))")
_RESIDUE = re.compile(r"([A-Z])([0-9]+)(?:([A-Z*])\Z)?")
_GLOSS = re.compile(r"\s?[(\[]\s?(?:dbSNP:?\s)?|\s?[/=:\t]\s?")
_IN_ONE_BRACKET = re.compile(r"[,;]\s?")


def join_names(text: str, mentions: Sequence[Mention]) -> dict[str, str]:
    """Return the preferred name, a protein's before DNA's, of each name that has another.

    A name that the text pairs with two of one level, as an rs number with two alleles, stays apart.
    """
    partners: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for pair in _pairs(text, mentions):
        better, other = sorted(pair, key=_level)
        partners[other.name][_level(better)].add(better.name)
    best = {name: levels[min(levels)] for name, levels in partners.items()}
    preferred = {name: min(names) for name, names in best.items() if len(names) == 1}
    return {name: preferred.get(better, better) for name, better in preferred.items()}


def _pairs(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[Mention, Mention]]:
    placed = [mention for mention in mentions if mention.name[1:2] != ">"]
    for number, first in enumerate(placed):
        for second in placed[number + 1 : number + 5]:
            is_near = second.start - first.end < SAME_STATEMENT
            if is_near and _level(first) != _level(second) and _agree(first, second, exactly=True):
                yield first, second
    for first, second in pairwise(placed):
        if _level(first) != _level(second) and _are_apposed(text, first, second):
            is_numbered = "rs_number" not in (first.kind, second.kind)
            if not is_numbered or _agree(first, second, exactly=False):
                yield first, second


def _level(mention: Mention) -> int:
    return _LEVELS.index(mention.kind.partition("_")[0])


def _are_apposed(text: str, first: Mention, second: Mention) -> bool:
    if _GLOSS.fullmatch(text, first.end, second.start):
        return True
    is_bracketed = text.endswith("(", 0, first.start) and text.startswith(")", second.end)
    return is_bracketed and _IN_ONE_BRACKET.fullmatch(text, first.end, second.start) is not None


def _agree(first: Mention, second: Mention, *, exactly: bool) -> bool:
    """Whether the change of bases can cause the change of residues; roughly so for an indel."""
    protein, dna = sorted((first, second), key=_level)
    residue, coding = _RESIDUE.match(protein.name), _CODING.match(dna.name)
    if not (residue and coding):
        return False
    codon, place = divmod(int(coding[1]) - 1, 3)
    if not coding[2]:
        return not (exactly or residue[3]) and abs(codon + 1 - int(residue[2])) <= INDEL_SLACK
    return codon + 1 == int(residue[2]) and any(
        bases[place] == coding[2]
        and GENETIC_CODE[bases[:place] + coding[3] + bases[place + 1 :]] == residue[3]
        for bases, old in GENETIC_CODE.items()
        if old == residue[1]
    )
