"""The vocabulary that the protein and DNA grammars share.

Every repetition in the grammars is bounded, and a form is only ever tried within a fixed
distance of a cue, so the time to search a text is linear in its length whatever it holds.
"""

import re
from collections.abc import Callable
from typing import NamedTuple


class Variant(NamedTuple):
    """A normalised name, such as ``V600E``, and its kind, such as ``protein_substitution``."""

    name: str
    kind: str


class Mention(NamedTuple):
    """``text[start:end]`` names a variant. ``V600E/K`` gives two mentions with one span."""

    start: int
    end: int
    name: str
    kind: str


class Form:
    """One way of writing a variant.

    Parameters
    ----------
    pattern
        A verbose regular expression. Its whole match is the group ``mention``.
    read
        Turns a match into the variants it names: two for ``V600E/K``, none for a false alarm.
    lead
        The most characters that can precede the form's cue (its position, or else its arrow).
    in_words
        Whether it is a phrase, which often only explains the notation beside it.
    """

    def __init__(
        self,
        pattern: str,
        read: Callable[[re.Match[str]], list[Variant]],
        *,
        lead: int,
        in_words: bool = False,
    ) -> None:
        self.pattern = re.compile(rf"(?s:.{{0,{lead}}}?) (?P<mention> {pattern} )", re.VERBOSE)
        self.read = read
        self.lead = lead
        self.in_words = in_words


START = r"(?<![A-Za-z0-9])"
END = r"(?![A-Za-z0-9])"
SPACE = r"[ \n]"
GAP = rf"{SPACE}?"
DASH = r"[-\u2010-\u2014\u2212]"
ARROW_HEADS = r">\u2192\u21d2\u27f6\u2794\uff1e"
ARROW = rf"(?: (?: {DASH}{{1,4}} {GAP} | ={{1,2}} )? [{ARROW_HEADS}] )"
TO = rf"(?: (?:{SPACE}|{DASH}) (?:in)?to (?:{SPACE}|{DASH}) (?: an?{SPACE} )? )"
DELTA = r"(?: [Dd]elta | [\u0394\u2206] )"
# A word, or an aside in brackets.
WORD = rf"(?: (?> \( [^.;]{{1,80}}? \) (?={SPACE}) | [^\s.;,:]{{1,24}}+ ) {SPACE} )"
CHANGE = r"""(?: substitution | transition | transversion | mutation | change | exchange
               | replacement | polymorphism | conversion | variant | alteration )s?"""
