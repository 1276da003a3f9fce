"""The cheap scan that tells the finder where a variant could be, and in which forms.

The scan stops only at digits, arrow heads, slashes and bases, which the regular expression engine
skips to in a tight loop, and then looks at their neighbours. In each condition below, the last
``.`` of a look-behind is the character that the scan stopped at.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from genesieve.literature.mentions import dna, prose, protein
from genesieve.literature.mentions.grammar import ARROW_HEADS, DASH, END, GAP, SPACE, Form
from genesieve.literature.mentions.residues import CODES, LETTER, NAMES, any_word


class Cue(NamedTuple):
    """A condition on a character's neighbours, and the forms to try there, in order."""

    condition: str
    forms: tuple[Form, ...]


def _ending(words: Iterable[str]) -> str:
    """The last three letters of any of `words`: a look-behind must have a fixed width."""
    return any_word(word[-3:] for word in words)


_DIGITS = r"[0-9]{0,8}+"
_ARROW = rf"{GAP} {DASH}{{0,4}}+ [{ARROW_HEADS}]"
_EDITS = (protein.FRAMESHIFT, protein.INDEL, protein.LEADING_DELETION)
_SENTENCES = (prose.WAS_REPLACED, prose.REPLACEMENT_OF)
_SPELT = (prose.SPELT_OUT, *_SENTENCES, prose.NEW_FOR_OLD, prose.DELETION_OF)
_DNA = (dna.SUBSTITUTION, protein.RANGE_INDEL, dna.INDEL, dna.REPEAT)

# The first cue that holds at a character is the only one used.
_AFTER_A_LETTER = (
    Cue(  # V600E
        rf"""(?<={LETTER}.) {_DIGITS}
        (?= (?: [A-Z*\u2217=] | (?i:stop|ter) ) (?: {END} | {protein.RUN_ON} ) | {_ARROW} )""",
        (protein.ONE_LETTER, protein.FRAMESHIFT, dna.INFIX_SUBSTITUTION, dna.SUBSTITUTION),
    ),
    Cue(  # Val600, valine600
        rf"(?<={_ending((*CODES, *NAMES))}.)",
        (protein.THREE_LETTER, *_EDITS, *_SPELT, protein.START_LOSS, protein.STOP_LOSS),
    ),
    Cue(  # delF508, E746_A750del, P686fs
        rf"""(?<={LETTER}.) (?: (?<= (?i: el | ta | [la]\  | l\( ) .. ) | (?<= [\u0394\u2206] .. )
        | {_DIGITS}
        (?= [-_\u2013]? [A-Z]? [0-9]{{0,5}}+ {GAP} (?i: fs | del | ins | dup | [>\u0394] ) ) )""",
        (*_EDITS, *_DNA),
    ),
    Cue(  # W92 was replaced by alanine
        rf"""(?<=\b{LETTER}.) {_DIGITS}
        (?= \)? {SPACE} (?: was | were | is | has | have | to | by | with | and ) {SPACE}
          | {DASH}to{DASH} )""",
        (*_SENTENCES, prose.LETTER_TO),
    ),
    Cue(r"(?<=(?i:rs).)", (dna.RS_NUMBER,)),
    Cue(r"(?<=elta.)", (dna.SIZED_DELETION,)),
)
_AT_ANY_NUMBER = (
    Cue(  # 677C>T, 35delG, IVS3+1G>A, 1978(TATC)
        rf"""{_DIGITS} (?= [-+_/?*,:(0-9 \u2013\u2212]{{0,24}}+
        (?: (?: [Dd]el | [Ii]n[sv] | [Dd]up ) (?: ins )? [acgt]{{0,60}}+ (?![a-z])
          | [ACGTUacgtu]{{1,60}}+
            (?: {GAP} (?: [{ARROW_HEADS}/=\[] | {DASH} | to ) | \)[(\[] ) ) )""",
        (prose.CODON_FIRST, *_DNA, protein.POSITION_FIRST, dna.INFIX_SUBSTITUTION),
    ),
    Cue(  # at position 600
        rf"""(?<= [nedst]{SPACE}. )
        (?<= (?: ition | tions | codon | sidue | idues | otide | \ acid | ne\ at | id\ at ) .. )""",
        (
            dna.CHANGE_AT,
            prose.CHANGE_AT,
            prose.CODONS_AT,
            prose.PLACE_FIRST,
            *_SPELT,
            prose.LETTERS_AT,
        ),
    ),
    Cue(  # Val-600, valine 600, cysteines 12 and 15
        rf"(?<= [A-Za-z] (?:{SPACE}|{DASH}|\() . ) (?<= {_ending((*CODES, *NAMES, 'ines'))} .. )",
        _SPELT,
    ),
    Cue(  # 371Y>H
        rf"{_DIGITS} (?= {GAP} (?: \(\w{{2,4}}\) {GAP} )? [A-Z][a-z]{{0,2}}+ (?: / | {_ARROW} ) )",
        (protein.POSITION_FIRST,),
    ),
    Cue(  # T-189C, G(-455)A
        rf"(?<=[-+(\u2013\u2212].) {_DIGITS} (?= \)? {GAP} [ACGT] )", (dna.INFIX_SUBSTITUTION,)
    ),
    Cue(  # M1?, X307_splice, *394Wext*9
        rf"(?<=[A-Zr*].) {_DIGITS} (?= \? | _splice | [A-Z][a-z]{{0,2}}ext )",
        (protein.START_LOSS, protein.SPLICE, protein.STOP_LOSS),
    ),
    Cue(r"(?<= rs[ \#] . )", (dna.RS_NUMBER,)),
    Cue(r"(?<= [\u0394\u2206] . )", (dna.SIZED_DELETION,)),
)
_ELSEWHERE = (
    Cue(  # C>T
        rf"(?<=[{ARROW_HEADS}]) (?= {GAP} [ACGT]{{1,3}}+ (?![A-Za-z]) )",
        (dna.CHANGE_AT, prose.CODONS_AT, dna.IN_CODON, dna.BASES_FIRST, dna.UNPLACED),
    ),
    Cue(  # Val-->Ala
        rf"(?<=[{ARROW_HEADS}]) (?= {GAP} [A-Za-z]{{3}} )", (prose.ARROW_AT, protein.UNPLACED)
    ),
    Cue(r"(?<= [ACGT]/ ) (?= [ACGT] )", (dna.BASES_FIRST, dna.UNPLACED)),
    Cue(r"(?<= (?:del|ins|dup) [ACGT] )", (dna.UNPLACED_INDEL,)),
)


def _any_of(cues: Iterable[Cue]) -> str:
    """Each condition ends in an empty group, so that `Match.lastindex` tells which one held."""
    return "|".join(f"(?:{cue.condition})()" for cue in cues)


CUE = re.compile(
    rf"""[0-9{ARROW_HEADS}/ACGT] (?<![0-9][0-9])
    (?: (?<=[0-9]) (?: (?<=[A-Za-z].) (?: {_any_of(_AFTER_A_LETTER)} ) | {_any_of(_AT_ANY_NUMBER)} )
      | (?<![0-9]) (?<![^a-z][ACGT]) (?: {_any_of(_ELSEWHERE)} ) )""",
    re.VERBOSE,
)
FORMS_BY_CUE: dict[int | None, tuple[Form, ...]] = {
    group: cue.forms
    for group, cue in enumerate((*_AFTER_A_LETTER, *_AT_ANY_NUMBER, *_ELSEWHERE), start=1)
}
