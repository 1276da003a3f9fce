"""The ways of writing a change to DNA, and dbSNP's rs numbers.

Names follow HGVS: ``c.677C>T``, ``c.35del``, ``c.14_15insC``, ``g.203A>C``, ``IVS3+1G>A``.
A position with no prefix is taken to count coding bases, unless no transcript is that long.
"""

import re

from genesieve.literature.mentions.grammar import (
    ARROW,
    CHANGE,
    DASH,
    DELTA,
    END,
    GAP,
    SPACE,
    START,
    TO,
    WORD,
    Form,
    Variant,
)

BASE = r"[ACGT]"
BASES = r"(?: [ACGTU]{1,60}+ | [acgtu]{1,60}+ )"
NUMBER = r"[0-9]{1,9}+"
SIGN = rf"(?: \+ | {DASH} )"
OFFSET = rf"(?: {GAP} {SIGN} {GAP} (?: {NUMBER} | \? ) )"
POINT = rf"(?: (?: {SIGN} | \* )? {NUMBER} {OFFSET}? )"
INTRON = rf"""(?: (?: IVS (?:{DASH}|{GAP}) (?: [0-9]{{1,3}}+ | [IVX]{{1,5}}+ )
                    | intron {SPACE} [0-9]{{1,3}}+ ,? (?={GAP}{SIGN}) ) {OFFSET}? )"""
# "c.357-3", "-308", "g.10435_10809", "IVS3+1"
LOCUS = rf"""(?: {START} (?P<level>[cgmnr]) (?: \.{GAP} )? | {START} (?:nt)?
    | (?<=[a-z]) (?=\+) ) (?<![0-9][.,])
    (?P<locus> {INTRON} | {POINT} (?: [_/] {POINT} ){{0,1}} )"""
LENGTH = rf"(?: {NUMBER} (?: (?:{DASH}|{GAP}) (?: bp | kb | nt ) )? )"
STRETCH = rf"""(?: {GAP} [ACGT]{{1,60}}+ {END} | {BASES} | \( [ACGT]{{1,60}}+ \)
    | {POINT} _ {POINT} (?:inv)? | {SPACE}{NUMBER}{GAP}bp | {LENGTH} )"""
PLACE = rf"""(?: (?: cDNA{SPACE} )? (?: nucleotide | position | base | nt )
    (?: {SPACE} (?: position | pair | number ) )? )"""

_DASHES = re.compile(DASH)
_RANGE = re.compile(r"([0-9]+)-([0-9]+)")
_OPEN_ALLELE = re.compile(r"\b([cgmnr])\.[(\[](?:[^\s]*[;\[(] ?)?\Z")
_LONGEST_ALLELE = 200
_GENOMIC = re.compile(r"[0-9]{7}")


def _locus(match: re.Match[str], *, stretch: bool = False) -> str:
    """The position with its prefix. In a `stretch`, ``370-371`` is a range and ``370-2`` is not."""
    locus = _DASHES.sub("-", "".join(match["locus"].split())).replace("/", "_")
    if locus.startswith(("IVS", "intron")):
        return "IVS" + locus.removeprefix("IVS").removeprefix("intron").replace(",", "").lstrip("-")
    if stretch and (ends := _RANGE.fullmatch(locus)) and int(ends[2]) > int(ends[1]):
        locus = locus.replace("-", "_")
    level = match.groupdict().get("level") or _allele_level(match)
    level = level or ("g" if _GENOMIC.match(locus) else "c")
    return f"{level}.{locus.removeprefix('+')}"


def _allele_level(match: re.Match[str]) -> str | None:
    """A prefix holds for all that is in its brackets: ``m.[3243A>G;8993T>G]``."""
    start = match.start("mention")
    if match.string[start - 1 : start] not in "[(; ":
        return None
    allele = _OPEN_ALLELE.search(match.string, max(start - _LONGEST_ALLELE, 0), start)
    return allele[1] if allele else None


def _read_substitution(match: re.Match[str]) -> list[Variant]:
    name = f"{_locus(match)}{match['old'].upper()}>{match['new'].upper()}"
    return [Variant(name, "dna_substitution")]


def _read_unplaced(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{match['old']}>{match['new']}", "dna_substitution")]


def _read_indel(match: re.Match[str]) -> list[Variant]:
    if match["inserted"] is not None:
        edit, kind = ("delins", "indel") if match["replaced"] else ("ins", "insertion")
        edit += match["inserted"].upper().strip().removesuffix("BP").strip("()- ")
        edit = edit.replace("INV", "inv")
    elif match["inverted"]:
        edit, kind = "inv", "inversion"
    else:
        edit, kind = ("dup", "duplication") if match["duplicated"] else ("del", "deletion")
    return [Variant(_locus(match, stretch=True) + edit, f"dna_{kind}")]


def _read_unplaced_indel(match: re.Match[str]) -> list[Variant]:
    kind = {"ins": "insertion", "dup": "duplication"}.get(match["mention"][:3], "deletion")
    return [Variant(kind[:3] + match["bases"], f"dna_{kind}")]


def _read_repeat(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{_locus(match)}{match['unit']}[{match['copies']}]", "dna_repeat")]


def _read_rs_number(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"rs{match['number']}", "rs_number")]


# c.677C>T, 677 C-->T, -491A/T, -491 A to T, IVS10+1, g-->t, -588 (A>G), 962 G-A (not "Fig. 1A-C")
SUBSTITUTION = Form(
    rf"""{LOCUS} [,:]? {GAP} (?P<bracket>\()?
    (?P<old>{BASES}) (?: {GAP}{ARROW}{GAP} | (?<!{SPACE}[a-z]) (?: / | {TO} )
                       | (?: (?<= [0-9]{{2}}. ) | (?<= [0-9]{{2}}\ . ) ) -{{1,2}} )
    (?P<new>{BASES}) {END}
    (?(bracket)\))""",
    _read_substitution,
    lead=12,
)

# c.C677T, T-189C, G(-455)A, CAC(3543)TAC, T1270533G: what cannot be read as a protein change
INFIX_SUBSTITUTION = Form(
    rf"""{START} (?: (?P<level>[cgm]) \. )? (?P<old> [ACGT]{{3}} | {BASE} )
    (?(level) | (?= {SIGN} | \( | [0-9]{{5}} ) )
    (?P<bracket>\()? (?P<locus> {SIGN}? {NUMBER} ) (?(bracket)\))
    {GAP} (?: {ARROW}{GAP} )? (?!(?P=old)) (?P<new> [ACGT]{{3}} | {BASE} ) {END}""",
    _read_substitution,
    lead=5,
)

# c.35delG, 1067 del A, c.370-371insA, 1494del6, c.330_331delinsTT, 899dupC
# An exon's or a chromosome's number is no position, nor is the tail of a range that was not read.
INDEL = Form(
    rf"""(?<! (?i: exon | xons | some ) {SPACE} ) (?<! [0-9]{{2}} {DASH} )
    {LOCUS} :? {GAP} (?![Dd]elta)
    (?: (?P<replaced> [Dd]el {STRETCH}? {GAP} )? [Ii]ns (?: /del )? (?P<inserted> {STRETCH}? )
      | (?: [Dd]el | (?P<duplicated>[Dd]up) | (?(level) (?P<inverted>inv) | (?!) ) ) {STRETCH}? )
    {END}""",
    _read_indel,
    lead=12,
)

# 1978(TATC)(1-2), c.53AGC[19]
REPEAT = Form(
    rf"""{LOCUS} \(? (?P<unit>[ACGT]{{2,12}}+) \)?
    [(\[] (?P<copies> {NUMBER} (?: [-_]{NUMBER} )? ) [)\]]""",
    _read_repeat,
    lead=4,
)

# "G-->C substitution at position 135", "A to G transition at nucleotide 313"
CHANGE_AT = Form(
    rf"""(?P<bracket>\()? {START} (?P<old>{BASE}) (?: {GAP}{ARROW}{GAP} | {TO} ) (?P<new>{BASE})
    (?(bracket)\)) {SPACE} (?: {WORD}{{0,2}}? {CHANGE} {SPACE} )? (?: at | in | of ) {SPACE}
    (?: the{SPACE} )? {PLACE} {GAP} (?: c\. )? (?P<locus>{POINT})
    (?: {SPACE} (?:of|in) {SPACE} intron {SPACE} {NUMBER} )?""",
    _read_substitution,
    lead=70,
)

# "G-->A transition at codon 12": a codon's number does not say which base, so it stays unplaced
IN_CODON = Form(
    rf"""(?P<bracket>\()? {START} (?P<old>[ACGT]{{1,3}}) {GAP}{ARROW}{GAP} (?P<new>[ACGT]{{1,3}})
    (?(bracket)\)) {SPACE} (?: {CHANGE} {SPACE} )? (?: at | in ) {SPACE} codon {SPACE} {NUMBER}""",
    _read_unplaced,
    lead=10,
)

# G/A-308, C/T(-13910), A-->G1234
BASES_FIRST = Form(
    rf"""{START} (?P<old>{BASE}) (?: {ARROW} | / ) (?P<new>{BASE})
    (?P<bracket>\()? (?P<locus> {SIGN}? [0-9]{{2,9}}+ ) (?(bracket)\)) {END}""",
    _read_substitution,
    lead=5,
)

# C>T, G-->A, G/A
UNPLACED = Form(
    rf"""{START} (?<![/>]) (?<![Pp]rotein.)
    (?P<old> {BASE} | [ACGT]{{3}} (?!/) ) (?: {GAP}{ARROW}{GAP} | / )
    (?!(?P=old)) (?P<new> {BASE} | (?<!/) [ACGT]{{3}} ) {END} (?! / | {GAP}> )""",
    _read_unplaced,
    lead=8,
)

# delTTCA
UNPLACED_INDEL = Form(
    rf"{START} (?: del | ins | dup ) (?P<bases>[ACGT]{{1,60}}+) {END}", _read_unplaced_indel, lead=3
)

# Delta32
SIZED_DELETION = Form(
    rf"{DELTA} (?P<bases> [1-9][0-9]{{1,2}} ) {END} (?! (?:{DASH}|[.,]) [0-9] | \( )",
    _read_unplaced_indel,
    lead=5,
)

RS_NUMBER = Form(
    rf"{START} (?i:rs) [ \#]? (?P<number>[1-9][0-9]{{2,9}}+) (?={BASE}?{END})",
    _read_rs_number,
    lead=3,
)
