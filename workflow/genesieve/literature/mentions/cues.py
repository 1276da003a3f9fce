"""The cheap scan that tells the finder where a variant could be, and in which forms.

The scan stops only at digits, arrow heads, slashes and bases, which the regular expression engine
skips to in a tight loop, and then looks at their neighbours. In each condition below, the last
``.`` of a look-behind is the character that the scan stopped at.
"""

import re
from collections.abc import Iterable

from genesieve.literature.mentions import dna, protein
from genesieve.literature.mentions.grammar import ARROW_HEADS, DASH, END, GAP, SPACE, Form
from genesieve.literature.mentions.residues import CODES, LETTER, NAMES


def _ending(words: Iterable[str]) -> str:
    """The last three letters of any of `words`: a look-behind must have a fixed width."""
    return f"(?i:{'|'.join(sorted({word[-3:] for word in words}))})"


_REST = r"[0-9]{0,8}+"
_JOINER = rf"(?: {SPACE} | {DASH} | \( )"
_EDITS = (protein.FRAMESHIFT, protein.INDEL, protein.LEADING_DELETION)
_SPELT = (protein.THREE_LETTER, protein.WAS_REPLACED, protein.REPLACEMENT_OF, protein.NEW_FOR_OLD)
_DNA = (dna.SUBSTITUTION, dna.INDEL, dna.REPEAT)

# Conditions on a number's first digit. The first that holds decides which forms are tried.
_NUMBER_CUES: dict[str, tuple[Form, ...]] = {
    # V600E
    rf"""(?<={LETTER}.) {_REST}
        (?= (?: [A-Z*=] | (?i:stop|ter) ) {END} | {GAP} {DASH}{{0,4}} [{ARROW_HEADS}] )""": (
        protein.ONE_LETTER,
        dna.INFIX_SUBSTITUTION,
        dna.SUBSTITUTION,
    ),
    # Val600
    rf"(?<=[A-Za-z].) (?<={_ending(CODES)}.)": (_SPELT[0], *_EDITS, *_SPELT[1:]),
    # E746_A750del, P686fs, delF508
    rf"""(?<={LETTER}.) (?: (?<= (?i:el|ta|.[\u0394\u2206]) .. ) | {_REST}
        (?= [-_\u2013]? [A-Z]? [0-9]{{0,5}}+ {GAP} (?i: fs | del | ins | dup | > ) ) )""": (
        *_EDITS,
        *_DNA,
    ),
    # rs334, Delta32
    r"(?<= (?i:rs) . ) | (?<= rs[ \#] . )": (dna.RS_NUMBER,),
    r"(?<= [\u0394\u2206] . ) | (?<= elta . )": (dna.SIZED_DELETION,),
    # 677C>T, 35delG, IVS3+1G>A, 1978(TATC)
    rf"""{_REST} (?= [-+_/?*,:(0-9 \u2013\u2212\u2009]{{0,24}}+
        (?: (?:del|ins|dup) (?![a-z]) | delins | (?:del|ins|dup) [acgt]{{1,60}}+ {END}
          | [ACGTUacgtu]{{1,60}}+ (?: {GAP} (?: [{ARROW_HEADS}/=\[] | {DASH} | to ) | \)[(\[] ) )
        )""": (*_DNA, protein.PLACE_FIRST),
    rf"""(?<={_JOINER}.) (?<= (?i: [a-z] ) .. ) (?<= {_ending(CODES + NAMES)} .. )""": _SPELT,
    # "at position 600", "codon 12"
    rf"(?<= [net]{SPACE}. ) (?<= (?: ition | codon | sidue | otide | ne\ at | id\ at ) .. )": (
        dna.CHANGE_AT,
        protein.CHANGE_AT,
        protein.PLACE_FIRST,
        *_SPELT,
    ),
    # T-189C, G(-455)A
    rf"(?<=[-+(\u2013\u2212].) {_REST} (?= \)? {GAP} [ACGT] )": (dna.INFIX_SUBSTITUTION,),
}
_OTHER_CUES: dict[str, tuple[Form, ...]] = {
    rf"(?<=[{ARROW_HEADS}]) (?= {GAP} [ACGT]{{1,3}}+ {END} )": (
        dna.CHANGE_AT,
        dna.CODON_CHANGE,
        dna.UNPLACED,
    ),
    rf"(?<=[{ARROW_HEADS}]) (?= {GAP} [A-Za-z]{{3}} )": (protein.CHANGE_AT, protein.UNPLACED),
    r"(?<= [ACGT]/ ) (?= [ACGT] )": (dna.UNPLACED,),
    r"(?<= (?:del|ins|dup) [ACGT] )": (dna.UNPLACED_INDEL,),
}


def _any_of(conditions: Iterable[str]) -> str:
    """Each condition ends in an empty group, so that `Match.lastindex` tells which one held."""
    return "|".join(f"(?:{condition})()" for condition in conditions)


CUE = re.compile(
    rf"""[0-9{ARROW_HEADS}/ACGT]
    (?: (?<=[0-9]) (?<![0-9].) (?: {_any_of(_NUMBER_CUES)} )
      | (?<![0-9]) (?: {_any_of(_OTHER_CUES)} ) )""",
    re.VERBOSE,
)
FORMS_BY_CUE: dict[int | None, tuple[Form, ...]] = dict(
    enumerate([*_NUMBER_CUES.values(), *_OTHER_CUES.values()], start=1)
)
