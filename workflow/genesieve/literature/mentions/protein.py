"""The notations for a change to a protein.

Names follow HGVS (den Dunnen et al. 2016) in one-letter code without ``p.``: ``V600E``,
``R213*``, ``E746_A750del``, ``L747_P753delinsS``, ``D770_N771insG``, ``T599dup``. A frameshift
takes the short form, ``F1088fs``, since papers disagree on how much of the new frame to give.
"""

import re

from genesieve.literature.mentions.grammar import (
    ARROW,
    DASH,
    DELTA,
    END,
    GAP,
    SPACE,
    START,
    Form,
    Variant,
)
from genesieve.literature.mentions.residues import CODE, LETTER, NONSENSE, STOP, one_letter, peptide

POSITION = r"(?: [1-9][0-9]{0,4}+ (?![0-9]) )"
PREFIX = rf"(?: {START} p (?: \.{GAP} )? )"
RESIDUE = rf"(?: {CODE} | {LETTER} )"
PEPTIDE = rf"(?: (?: {CODE} | Ter ){{1,40}}+ {END} | [A-Z*]{{1,60}}+ | [0-9]{{1,3}}+ )"
SITE = rf"""(?P<old>{RESIDUE}) (?P<position>{POSITION})
    (?: (?: _ | {DASH} | (?={RESIDUE}[0-9]) ) (?P<last>{RESIDUE})? (?P<end>{POSITION}) )?"""
# "Arg97Pro fs*23" only starts like a substitution.
NO_FRAMESHIFT = rf"(?! (?:{SPACE}|{DASH}) fs (?: Ter | (?![a-wyz]) ) )"
# The second half of a double mutant, L858RT790M
RUN_ON = rf"(?<= [0-9]{{2}} [A-Z] ) {LETTER} [1-9][0-9]{{1,3}}+ {LETTER} {END}"


def substitution(old: str, position: str, new: str) -> Variant:
    """Name the change of one residue; `old` and `new` are one-letter codes."""
    kind = "nonsense" if new == STOP else "silent" if new == old else "substitution"
    return Variant(f"{old}{position}{new}", f"protein_{kind}")


def _site(match: re.Match[str]) -> str:
    first = one_letter(match["old"]) + match["position"]
    return f"{first}_{one_letter(match['last'] or '')}{match['end']}" if match["end"] else first


def _read_letters(match: re.Match[str]) -> list[Variant]:
    old = one_letter(match["old"])
    choices = match["new"].replace("=", old).split("/")
    return [substitution(old, match["position"], one_letter(new)) for new in choices]


def _read_unplaced(match: re.Match[str]) -> list[Variant]:
    name = f"{one_letter(match['old'])}>{one_letter(match['new'])}"
    return [Variant(name, "protein_substitution")]


def _read_frameshift(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{one_letter(match['old'])}{match['position']}fs", "protein_frameshift")]


def _read_start_loss(_: re.Match[str]) -> list[Variant]:
    return [Variant("M1?", "protein_start_loss")]


def _read_stop_loss(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"*{match['position']}{one_letter(match['new'])}ext", "protein_stop_loss")]


def _read_splice(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"X{match['position']}_splice", "protein_splice")]


def _read_deletion(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{_site(match)}del", "protein_deletion")]


def _read_indel(match: re.Match[str]) -> list[Variant]:
    if match["duplicated"]:
        return [Variant(f"{_site(match)}dup", "protein_duplication")]
    if match["inserted"] is None:
        return _read_deletion(match)
    # An insertion lies between neighbours, so "L747-S752insQ" has lost what was between these.
    spans_more = match["end"] and int(match["end"]) > int(match["position"]) + 1
    edit, kind = ("delins", "indel") if match["replaced"] or spans_more else ("ins", "insertion")
    return [Variant(f"{_site(match)}{edit}{peptide(match['inserted'])}", f"protein_{kind}")]


# V600E, p.R213*, V600E/K, V600->E, p.L12=. Papers glue it to the gene: BRAFV600E.
ONE_LETTER = Form(
    rf"""(?: {PREFIX} (?P<bracket> (?<=p\.) \( )? | (?<!\b[cgm]\.) )
    (?P<old>{LETTER}) (?P<position>{POSITION}) (?: {GAP}{ARROW}{GAP} )?
    (?P<new> (?: {NONSENSE} | {LETTER} | = (?![0-9>]) ) (?: /(?:{LETTER}|X) {END} ){{0,19}} )
    (?(bracket)\)) (?: {END} | (?={RUN_ON}) ) {NO_FRAMESHIFT}""",
    _read_letters,
    lead=4,
)

# Val600Glu, p.(Val600Glu), Arg343X, p.Leu12=
THREE_LETTER = Form(
    rf"""{PREFIX}? (?P<bracket> (?<=p\.) \( )? (?<![a-z]{{2}}) (?P<old>{CODE})
    (?P<position>{POSITION}) (?P<new> (?: {CODE} | {NONSENSE} | = (?![0-9>]) )
    (?: /{CODE}{END} ){{0,19}} ) (?(bracket)\)) {END} {NO_FRAMESHIFT}""",
    _read_letters,
    lead=6,
)

# p.371Y>H, 192 Gln-->Arg, 72Arg/Pro, and a globin's beta6(A3)Glu-->Val
POSITION_FIRST = Form(
    rf"""(?: {PREFIX} | {START} (?: alpha | beta | gamma | delta | (?<![0-9][.,]) ) )
    (?P<position>{POSITION}) {GAP} (?: \( [A-Za-z]{{1,2}} [0-9]{{1,2}} \) {GAP} )?
    (?P<old> {CODE} | {LETTER} ) (?: {GAP}{ARROW}{GAP} | (?<=[a-z]) / (?!(?P=old)) )
    (?P<new> {CODE} | {NONSENSE} | {LETTER} ) {END}""",
    _read_letters,
    lead=5,
)

# P686fs, p.Arg97ProfsTer23, C105Vfs114X, N1068fs*4
FRAMESHIFT = Form(
    rf"""(?: {PREFIX} | {START} ) (?P<old>{RESIDUE}) (?P<position>{POSITION}) {RESIDUE}??
    (?:{DASH}|{GAP}) (?i:fs) (?: {GAP}{NONSENSE} \?? | x )? [0-9]{{0,4}}+ X? {END}""",
    _read_frameshift,
    lead=6,
)

# F508del, E746_A750del, L747_P753delinsS, E746_T751>I, D770_N771insG, A767_V769dupASV
INDEL = Form(
    rf"""(?: {PREFIX} | {START} ) (?: del {GAP} (?= [^ ]{{3,14}} {GAP} ins ) )? {SITE} {GAP}
    (?: (?: (?P<replaced> (?i:del) {PEPTIDE}? {GAP} (?i:ins) | (?i:delins) | (?(end)>|(?!)) )
          | (?i:ins) ) (?: (?<={SPACE}ins) {SPACE} (?=[A-Z]) )? (?P<inserted> {PEPTIDE}? )
      | (?: {DELTA} | (?i:del) | (?P<duplicated> (?i:dup) ) ) {PEPTIDE}? ) {END}""",
    _read_indel,
    lead=7,
)

# p.385_418del, 385_418del, 560_561insER. With no base and no "c.", a range counts residues.
RANGE_INDEL = Form(
    rf"""(?: {PREFIX} | {START} (?<![cgmnr]\.) (?<![cgmnr]\.{SPACE}) (?<![-+*]) )
    (?P<old>) (?P<position>{POSITION}) _ (?P<last>) (?P<end>{POSITION})
    (?: (?P<replaced>del)? ins (?! [ACGT]{{1,60}}+ {END} ) (?P<inserted> [A-Z]{{1,60}}+ )
      | del | (?P<duplicated>dup) )
    {END} (?! {SPACE} (?: [ACGT]{{1,60}}+ {END} | [0-9] | ins ) )""",
    _read_indel,
    lead=3,
)

# DeltaF508, delE746-A750, del(E746-A750)
LEADING_DELETION = Form(
    rf"""(?: {PREFIX} | {START} ) (?: {DELTA} | del (?P<bracket>\()? ) {GAP} {SITE} {END}
    (?(bracket)\))""",
    _read_deletion,
    lead=11,
)

# p.Met1?
START_LOSS = Form(rf"{PREFIX} \(? M (?:et)? 1 \?", _read_start_loss, lead=7)

# p.Ter394TrpextTer9, p.*394Wext*9
STOP_LOSS = Form(
    rf"""(?: {PREFIX} | {START} ) {NONSENSE} (?P<position>{POSITION}) (?P<new>{RESIDUE})
    ext (?: {NONSENSE} (?: [0-9]{{1,4}}+ | \? )? )?""",
    _read_stop_loss,
    lead=6,
)

# X307_splice, as in a MAF
SPLICE = Form(
    rf"(?: {PREFIX} | {START} ) [A-Z] (?P<position>{POSITION}) _splice", _read_splice, lead=4
)

# Val-->Ala
UNPLACED = Form(
    rf"{START} (?P<old>{CODE}) {GAP}{ARROW}{GAP} (?P<new> {CODE} | {NONSENSE} ) {END}",
    _read_unplaced,
    lead=8,
)
