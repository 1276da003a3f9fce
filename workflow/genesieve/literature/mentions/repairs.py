"""Undo what typesetting and export do to a variant's name, and remember the way back."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

_TYPESET_SPACES = "\u00a0\u2002\u2005\u2009\u200a\u202f"  # no-break and thin ones, as in journals

Rewrite = str | Callable[[re.Match[str]], str]

# Each pattern starts with a plain character, to which the regular expression engine can skip.
_REPAIRS: tuple[tuple[re.Pattern[str], Rewrite], ...] = tuple(
    (re.compile(pattern, re.VERBOSE), rewrite)
    for pattern, rewrite in (
        # c.1799T&gt;A
        (r"& (?:amp;)? (\#?\w{2,8};)", lambda entity: html.unescape(f"&{entity[1]}")),
        # Position 1,047, but not the list R175,248
        (
            r""", (?=[0-9]{3}(?![0-9]))
            (?: (?<=\W[1-9],) | (?<=\W[1-9][0-9],) | (?<=\W[0-9]{3},) | (?<=_[1-9],) )""",
            "",
        ),
        # c.35G4A, where a PDF's font has a 4 in the place of >
        (r"\. (?<=[cgm]\.) ([-+*0-9]{1,14}[ACGT]) 4 (?=[ACGT]\b)", r".\1>"),
        # p.R175 H, but not "p.R175 A second"
        (r"p\. ([A-Z][0-9]{1,5}) [ \n] (?=[A-Z](?![-.\w])) (?!A\ [a-z])", r"p.\1"),
        # p.(I1290)fs
        (r"p\. \( ([A-Z][a-z]{0,2}[0-9]{1,5}) \) (?=fs|del|dup)", r"p.\1"),
        # COSMIC's c.2235_2252>AAT and p.L243>GCI
        (r"c\. ([-+0-9]{1,14}_[-+0-9]{1,14}) [ACGT]{0,60} > (?=[ACGT])", r"c.\1delins"),
        (r"p\. ([A-Z][0-9]{1,5}) > (?=[A-Z]{2})", r"p.\1delins"),
    )
)


class Repaired(NamedTuple):
    """A text, with the end of each repair in it and in the original."""

    text: str
    ends: list[int]
    original_ends: list[int]

    def original(self, offset: int) -> int:
        """Return the offset in the original text."""
        last = bisect_right(self.ends, offset) - 1
        return offset - self.ends[last] + self.original_ends[last]


def repair(text: str) -> Repaired:
    """Return the text with its damaged notations mended."""
    for space in _TYPESET_SPACES:
        text = text.replace(space, " ")
    text = text.replace("----", "--->")  # old MEDLINE's arrow
    faults = [(match, new) for pattern, new in _REPAIRS for match in pattern.finditer(text)]
    pieces, ends, original_ends = [], [0], [0]
    for match, rewrite in sorted(faults, key=lambda fault: fault[0].start()):
        if match.start() >= original_ends[-1]:
            mended = rewrite(match) if callable(rewrite) else rewrite and match.expand(rewrite)
            pieces.append(text[original_ends[-1] : match.start()] + mended.replace("\xa0", " "))
            ends.append(ends[-1] + len(pieces[-1]))
            original_ends.append(match.end())
    return Repaired("".join([*pieces, text[original_ends[-1] :]]), ends, original_ends)
