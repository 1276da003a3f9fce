"""Substitutions in a protein, told in words."""

import re
from itertools import product

from genesieve.literature.mentions.grammar import (
    ARROW,
    CHANGE,
    DASH,
    END,
    GAP,
    SPACE,
    START,
    TO,
    WORD,
    Form,
    Variant,
)
from genesieve.literature.mentions.protein import POSITION, PREFIX, substitution
from genesieve.literature.mentions.residues import (
    CODE,
    GENETIC_CODE,
    LETTER,
    NONSENSE,
    SPELT,
    one_letter,
    spelt_residues,
)

PLACE = rf"(?: position | codon | residue | amino{SPACE}acid (?:{SPACE}(?:position|residue))? )"
AT_PLACE = rf"(?: at | in | of ) {SPACE} (?: the{SPACE} )? {PLACE} {SPACE}"
AND = rf"(?: ,?{SPACE}(?:or|and|and/or){SPACE} | ,{SPACE} )"
# "Val600", "Val-600", "valine 600", "valine residue at position 600"
BEFORE_NUMBER = rf"""(?: (?:{SPACE}residue)? {SPACE} (?: {AT_PLACE} | at{SPACE} )
    | {SPACE}residue{SPACE} | {DASH} | {GAP} )"""
NUMBERED = rf"""(?P<old>{SPELT}) {BEFORE_NUMBER}
    (?P<bracket>\()? (?P<position>{POSITION}) (?(bracket)\))"""
# "Cys-12, Cys(15) and C20"
ONE_SITE = rf"(?: {SPELT} {BEFORE_NUMBER} \(? | {LETTER} ) {POSITION} \)? {END}"
SITES = rf"(?P<sites> {ONE_SITE} (?: {AND} {ONE_SITE} ){{0,9}}+ )"
# "Phe", "Phe or Tyr", "Cys, Thr and Met", but not the "Asp" of "Phe, Asp-35 to Asn"
ANOTHER = rf"{SPELT} {END} (?! (?:{DASH}|{GAP}) \(? [0-9] | {GAP}{ARROW} | {TO}{SPELT} )"
CHOICES = rf"""(?P<new> (?: {SPELT} | {NONSENSE} ) {END}
    (?: (?: {AND} | / ) {ANOTHER} ){{0,19}} )"""
CODONS = rf"(?P<old>[ACGT]{{3}}) (?: {GAP}{ARROW}{GAP} | {TO} ) (?P<new>[ACGT]{{3}}) {END}"
REPLACED = r"(?: replaced | substituted | mutated | changed | converted | exchanged | altered )"
# "by an", "with the corresponding residues", "by amino acids of other sizes ("
BY = rf"""(?: by | with | for | (?:in)?to ) {SPACE} (?: (?: either | an? | the ) {SPACE} )?
    (?: {WORD}{{0,2}}? (?: residues | amino{SPACE}acids )
        (?: ,?{SPACE} | {SPACE}{WORD}{{0,4}}?\( ) )?"""

_ONE_SITE = re.compile(rf"{START} ({SPELT}|{LETTER}) {BEFORE_NUMBER} \(? ({POSITION})", re.VERBOSE)


def _read_spelt(match: re.Match[str]) -> list[Variant]:
    old = one_letter(match["old"])
    return [substitution(old, match["position"], new) for new in spelt_residues(match["new"])]


def _read_sites(match: re.Match[str]) -> list[Variant]:
    """Two lists of one length pair up ("respectively"); otherwise each site gets each residue."""
    sites, choices = _ONE_SITE.findall(match["sites"]), spelt_residues(match["new"])
    pairs = (
        zip(sites, choices, strict=True) if len(sites) == len(choices) else product(sites, choices)
    )
    return [substitution(one_letter(old), position, new) for (old, position), new in pairs]


def _read_codons(match: re.Match[str]) -> list[Variant]:
    return [substitution(GENETIC_CODE[match["old"]], match["position"], GENETIC_CODE[match["new"]])]


# Val-600-Glu, Val(600)-->Glu, Cys 23-Ser 23, Trp-64 to Phe or Tyr. With no arrow or "to", it must
# not be a bond (Cys23-Cys88) or a peptide (Arg15-Gly-Asp).
SPELT_OUT = Form(
    rf"""{PREFIX}? (?<![a-z]{{2}}) {NUMBERED}
    (?: {GAP}{ARROW}{GAP} | {TO}
      | (?: {DASH}{{1,2}} | {GAP} ) (?= (?: {SPELT} | {NONSENSE} ) {END} (?! {DASH}{CODE}{END} ) ) )
    {CHOICES} (?: (?:{DASH}|{GAP}) (?P=position) {END} | (?! (?:{DASH}|{GAP}) \(? [0-9] ) )""",
    _read_spelt,
    lead=44,
)

# "Trp-241 was replaced with Ala or Gln", "Cys-12 and Cys-15 of IIA were mutated to serine"
WAS_REPLACED = Form(
    rf"""{START} {SITES} ,? {SPACE} (?: (?!{ONE_SITE}) {WORD} ){{0,6}}? {REPLACED} {SPACE}
    (?: [a-z]{{1,12}}ly {SPACE} )? {BY} {CHOICES}""",
    _read_sites,
    lead=44,
)

# "replacement of Tyr74 by Phe", "substituting glycine 12 with valine"
REPLACEMENT_OF = Form(
    rf"""{START} (?i: {CHANGE} {SPACE} of | replac(?:ing|e[sd]?) | substitut(?:ing|e[sd]?)
                    | mutat(?:ing|ed) | (?:chang|convert)(?:ing|e[sd]) ) {SPACE} {WORD}{{0,3}}?
    {SITES} {SPACE} (?: (?: of | in | residue ) {SPACE} {WORD}{{0,4}}? )? {BY} {CHOICES}""",
    _read_sites,
    lead=80,
)

# "valine to glutamic acid substitution at codon 600", "Phe-->Ser at codon 15"
CHANGE_AT = Form(
    rf"""{START} (?P<old>{SPELT}) (?: {GAP}{ARROW}{GAP} | {TO} | {SPACE}(?:by|with){SPACE} )
    (?P<new> {SPELT} | {NONSENSE} ) \)? {SPACE} (?: (?!{SPELT}{END}) {WORD} ){{0,5}}?
    {AT_PLACE}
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
    (?P<old>{SPELT}) (?: {GAP}{ARROW}{GAP} | {TO} ) {CHOICES} (?! {SPACE} {AT_PLACE} )""",
    _read_spelt,
    lead=20,
)

# "GGT-->GAT transition at codon 12"
CODONS_AT = Form(
    rf"""(?P<bracket>\()? {START} {CODONS} (?(bracket)\)) {SPACE} (?: {CHANGE} {SPACE} )?
    (?: at | in | of ) {SPACE} codon {SPACE} (?P<position>{POSITION})""",
    _read_codons,
    lead=50,
)

# "codon 12 (GGT-->GAT)"
CODON_FIRST = Form(
    rf"""{START} codon {SPACE} (?P<position>{POSITION}) [,:]? {GAP} (?P<bracket>\()? {CODONS}
    (?(bracket)\))""",
    _read_codons,
    lead=6,
)
