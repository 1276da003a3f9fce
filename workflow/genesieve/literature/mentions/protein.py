"""The ways of writing a change to a protein.

Names follow HGVS (den Dunnen et al. 2016) in one-letter code without ``p.``: ``V600E``,
``R213*``, ``E746_A750del``, ``L747_P753delinsS``, ``D770_N771insG``, ``T599dup``. A frameshift
takes the short form, ``F1088fs``, since papers disagree on how much of the new frame to give.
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
from genesieve.literature.mentions.residues import (
    CODE,
    LETTER,
    NONSENSE,
    SPELT,
    STOP,
    one_letter,
    peptide,
    spelt_residues,
)

POSITION = r"[1-9][0-9]{0,4}+"
PREFIX = rf"(?: {START} p (?: \.{GAP} )? )"
RESIDUE = rf"(?: {CODE} | {LETTER} )"
PEPTIDE = rf"(?: (?: {CODE} ){{1,40}}+ {END} | [A-Z*]{{1,60}}+ | [0-9]{{1,3}}+ )"
SITE = rf"""(?P<old>{RESIDUE}) (?P<position>{POSITION})
    (?: (?: _ | {DASH} | (?={RESIDUE}[0-9]) ) (?P<last>{RESIDUE})? (?P<end>{POSITION}) )?"""
# "Val600", "Val-600", "Val(600)", "valine 600", "valine residue at position 600"
PLACE = rf"(?: position | codon | residue | amino{SPACE}acid (?:{SPACE}(?:position|residue))? )"
AT_PLACE = rf"(?: at | in | of ) {SPACE} (?: the{SPACE} )? {PLACE} {SPACE}"
NUMBERED = rf"""(?P<old>{SPELT})
    (?: (?:{SPACE}residue)? {SPACE} (?: {AT_PLACE} | at{SPACE} ) | {SPACE}residue{SPACE}
      | {DASH} | {GAP} )
    (?P<bracket>\()? (?P<position>{POSITION}) (?(bracket)\))"""
# "Phe", "Phe or Tyr", "Cys, Thr and Met", but not the "Asp" of "Phe, Asp-35 to Asn"
ANOTHER = rf"{SPELT} {END} (?! (?:{DASH}|{GAP}) \(? [0-9] | {GAP}{ARROW} | {TO}{SPELT} )"
CHOICES = rf"""(?P<new> (?: {SPELT} | {NONSENSE} ) {END}
    (?: (?: ,?{SPACE}(?:or|and){SPACE} | ,{SPACE} | / ) {ANOTHER} ){{0,19}} )"""
REPLACED = r"(?: replaced | substituted | mutated | changed | converted | exchanged | altered )"
BY = rf"(?: by | with | (?:in)?to ) {SPACE} (?: either{SPACE} )? (?: an?{SPACE} )?"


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


def _read_spelt(match: re.Match[str]) -> list[Variant]:
    old = one_letter(match["old"])
    return [substitution(old, match["position"], new) for new in spelt_residues(match["new"])]


def _read_unplaced(match: re.Match[str]) -> list[Variant]:
    name = f"{one_letter(match['old'])}>{one_letter(match['new'])}"
    return [Variant(name, "protein_substitution")]


def _read_frameshift(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{one_letter(match['old'])}{match['position']}fs", "protein_frameshift")]


def _read_deletion(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{_site(match)}del", "protein_deletion")]


def _read_indel(match: re.Match[str]) -> list[Variant]:
    if match["duplicated"]:
        return [Variant(f"{_site(match)}dup", "protein_duplication")]
    if match["inserted"] is None:
        return _read_deletion(match)
    edit, kind = ("delins", "indel") if match["replaced"] else ("ins", "insertion")
    return [Variant(f"{_site(match)}{edit}{peptide(match['inserted'])}", f"protein_{kind}")]


# V600E, p.R213*, V600E/K, V600->E, p.L12=. Papers glue it to the gene: BRAFV600E.
ONE_LETTER = Form(
    rf"""{PREFIX}? (?P<bracket> (?<=p\.) \( )?
    (?P<old>{LETTER}) (?P<position>{POSITION}) (?: {GAP}{ARROW}{GAP} )?
    (?P<new> (?: {NONSENSE} | {LETTER} | = (?![0-9>]) ) (?: /[A-Z] {END} ){{0,19}} )
    (?(bracket)\)) {END}""",
    _read_letters,
    lead=4,
)

# Val600Glu, p.(Val600Glu), Val-600-Glu, Val(600)-->Glu, Cys 23-Ser 23, Trp-64 to Phe or Tyr
THREE_LETTER = Form(
    rf"""{PREFIX}? (?P<predicted> (?<=p\.) \( )? (?<![a-z]{{2}}) {NUMBERED}
    (?: (?: {GAP}{ARROW}{GAP} | {TO} ) | (?P<joined> {DASH}{{1,2}} | {GAP} ) )
    (?(joined) (?= (?: {SPELT} | {NONSENSE} ) {END}
                   (?! (?:{DASH}|{GAP}) \(? (?! (?P=position) ) [0-9] | {DASH}{CODE}{END} ) ) )
    {CHOICES} (?: {SPACE} (?P=position) {END} )? (?! (?:{DASH}|\() [0-9] ) (?(predicted)\))""",
    _read_spelt,
    lead=44,
)

# P686fs, p.Arg97ProfsTer23, C105Vfs114X, N1068fs*4
FRAMESHIFT = Form(
    rf"""(?: {PREFIX} | {START} ) (?P<old>{RESIDUE}) (?P<position>{POSITION}) {RESIDUE}?? {GAP}
    (?i:fs) (?: {GAP}{NONSENSE} )? [0-9]{{0,4}}+ X? {END}""",
    _read_frameshift,
    lead=6,
)

# F508del, E746_A750del, L747_P753delinsS, E746_T751>I, D770_N771insG, A767_V769dupASV
INDEL = Form(
    rf"""(?: {PREFIX} | {START} ) {SITE} {GAP}
    (?: (?: (?P<replaced> (?i:del) {PEPTIDE}? {GAP} (?i:ins) | (?i:delins) | (?(end)>|(?!)) )
          | (?i:ins) ) (?P<inserted> {PEPTIDE}? )
      | (?: (?i:del) | (?P<duplicated> (?i:dup) ) ) {PEPTIDE}? ) {END}""",
    _read_indel,
    lead=6,
)

# DeltaF508, delE746-A750
LEADING_DELETION = Form(
    rf"(?: {PREFIX} | {START} ) (?: {DELTA} | del ) {GAP} {SITE} {END}", _read_deletion, lead=11
)

# "Trp-241 was replaced with Ala or Gln", "His-554 of IIA was mutated to glutamine"
WAS_REPLACED = Form(
    rf"""{START} {NUMBERED} ,? {SPACE} (?: (?!{SPELT}) {WORD} ){{0,6}}? {REPLACED} {SPACE}
    {BY} {CHOICES}""",
    _read_spelt,
    lead=44,
)

# "replacement of Tyr74 by Phe", "substituting glycine 12 with valine"
REPLACEMENT_OF = Form(
    rf"""{START} (?i: {CHANGE} {SPACE} of | replac(?:ing|e[sd]?) | substitut(?:ing|e[sd]?)
                    | mutat(?:ing|ed) | chang(?:ing|e[sd]) ) {SPACE} {WORD}{{0,3}}?
    {NUMBERED} {SPACE} (?: (?: of | in | residue ) {SPACE} {WORD}{{0,4}}? )? {BY} {CHOICES}""",
    _read_spelt,
    lead=80,
)

# "valine to glutamic acid substitution at codon 600", "Phe-->Ser at codon 15"
CHANGE_AT = Form(
    rf"""{START} (?P<old>{SPELT}) (?: {GAP}{ARROW}{GAP} | {TO} | {SPACE}(?:by|with){SPACE} )
    (?P<new> {SPELT} | {NONSENSE} ) \)? {SPACE} {WORD}{{0,3}}? {AT_PLACE}
    (?P<position>{POSITION})""",
    _read_spelt,
    lead=90,
)

# "glutamic acid for valine at position 600"
NEW_FOR_OLD = Form(
    rf"""{START} (?P<new>{SPELT}) {SPACE}
    (?: (?: residue | is | was | substituted | substitution ) {SPACE} ){{0,3}}
    (?: for | instead{SPACE}of | in{SPACE}place{SPACE}of ) {SPACE} (?: (?:an?|the){SPACE} )?
    {NUMBERED} {END}""",
    _read_spelt,
    lead=80,
)

# "residue 300 from alanine to aspartic acid", "codon 12 (Gly-->Val)"
PLACE_FIRST = Form(
    rf"""{START} {PLACE} {SPACE} (?P<position>{POSITION}) ,? {SPACE} {WORD}{{0,4}}? \(?
    (?P<old>{SPELT}) (?: {GAP}{ARROW}{GAP} | {TO} ) {CHOICES}""",
    _read_spelt,
    lead=20,
)

# Val-->Ala
UNPLACED = Form(
    rf"{START} (?P<old>{CODE}) {GAP}{ARROW}{GAP} (?P<new> {CODE} | {NONSENSE} ) {END}",
    _read_unplaced,
    lead=8,
)
