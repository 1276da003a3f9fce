"""Changes to a protein, told in words."""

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

PLACE = rf"(?: position | codon | residue | amino{SPACE}acid (?:{SPACE}(?:position|residue))? )s?"
AT_PLACE = rf"(?: at | in | of ) {SPACE} (?: the{SPACE} )? {PLACE} {SPACE}"
AND = rf"(?: ,?{SPACE}(?:or|and|and/or){SPACE} | ,{SPACE} )"
BECOMES = rf"(?: {GAP}{ARROW}{GAP} | {TO} )"
# The "(Val)" or "(GTG)" after a residue's name
GLOSS = rf"(?: {GAP} [(\[] [A-Za-z]{{1,3}} [)\]] )?"

# What parts a residue from its number: "Val600", "Val-600", "valine residue at position 600"
JOINER = rf"""(?: s? (?:{SPACE}residues?)? {SPACE} (?: {AT_PLACE} | at{SPACE} )
    | {SPACE}residues?{SPACE} | s{SPACE} | {DASH} | {GAP} )"""
# "Cys-12, Cys(15) and C20", "cysteines 12 and 15"
ONE_SITE = rf"(?: {SPELT} {JOINER} \(? | {LETTER} ) {POSITION} \)? {END}"
SITES = rf"""(?P<sites> {ONE_SITE}
    (?: {AND} (?: {ONE_SITE} | {DASH}? {POSITION} (?=[\s,]) ) ){{0,9}}+ )"""
# "Phe", "Phe or Tyr", "Cys, Thr and Met", but not the "Asp" of "Phe, Asp-35 to Asn"
ANOTHER = rf"{SPELT} {END} (?! (?:{DASH}|{GAP}) \(? [0-9] | {BECOMES}{SPELT} )"
CHOICES = rf"""(?P<new> (?: {SPELT} | {NONSENSE} ) {END} (?! {SPACE} (?: kinase | phosph ) )
    (?: (?: {AND} | / ) (?: an?{SPACE} )? {ANOTHER} ){{0,19}} )"""
CODONS = rf"(?P<old>[ACGT]{{3}}) {BECOMES} (?P<new>[ACGT]{{3}}) {END}"

REPLACED = r"(?: replaced | substituted | mutated | changed | converted | exchanged | altered )"
REPLACING = rf"""(?i: {CHANGE} {SPACE} of | replac(?:ing|e[sd]?) | substitut(?:ing|e[sd]?)
    | mutat(?:ing|ed) | (?:chang|convert)(?:ing|e[sd]) )"""
# "by an", "with the corresponding residues", "by amino acids of other sizes ("
BY = rf"""(?: by | with | for | (?:in)?to ) {SPACE} (?: (?: either | an? | the ) {SPACE} ){{0,2}}
    (?: {WORD}{{0,2}}? (?: residues | amino{SPACE}acids )
        (?: ,?{SPACE} | {SPACE}{WORD}{{0,4}}?\( ) )?"""
OTHER_WORD = rf"(?: (?! {ONE_SITE} | {SPELT}{END} ) {WORD} )"
NEW_AT_PLACE = rf"""(?P<new> {SPELT} | {NONSENSE} ) {GLOSS} \)? {SPACE} {OTHER_WORD}{{0,5}}?
    {AT_PLACE} (?P<position>{POSITION}) (?! (?<!\d\d) {SPACE} [0-9]{{3}} {END} )"""
# Two of A, C, G and T are more likely bases.
NOT_BASES = rf"(?! [ACGT] [0-9]{{0,5}}+ {TO} [ACGT] {END} )"

_SITE = re.compile(rf"{START} (?: ({SPELT}|{LETTER}) {JOINER} \(? )? ({POSITION})", re.VERBOSE)


def _read_one_site(match: re.Match[str]) -> list[Variant]:
    old = one_letter(match["old"])
    return [substitution(old, match["position"], new) for new in spelt_residues(match["new"])]


def _read_sites(match: re.Match[str]) -> list[Variant]:
    """Two lists of one length pair up ("respectively"); otherwise each site gets each residue."""
    sites: list[tuple[str, str]] = []
    for residue, position in _SITE.findall(match["sites"]):
        sites.append((one_letter(residue) if residue else sites[-1][0], position))
    choices = spelt_residues(match["new"])
    paired = len(sites) == len(choices)
    pairs = zip(sites, choices, strict=True) if paired else product(sites, choices)
    return [substitution(old, position, new) for (old, position), new in pairs]


def _read_letter(match: re.Match[str]) -> list[Variant]:
    return [substitution(match["old"], match["position"], one_letter(match["new"]))]


def _read_deletion(match: re.Match[str]) -> list[Variant]:
    return [Variant(f"{one_letter(match['old'])}{match['position']}del", "protein_deletion")]


def _read_codons(match: re.Match[str]) -> list[Variant]:
    return [substitution(GENETIC_CODE[match["old"]], match["position"], GENETIC_CODE[match["new"]])]


# Val-600-Glu, Val(600)-->Glu, Cys 23-Ser 23, Trp-64 to Phe or Tyr. With no arrow or "to", it must
# not be a bond (Cys23-Cys88) or a peptide (Arg15-Gly-Asp).
SPELT_OUT = Form(
    rf"""(?<![a-z]{{2}}) {PREFIX}? (?P<old>{SPELT}) {JOINER}
    (?P<bracket>\()? (?P<position>{POSITION}) (?(bracket)\))
    (?: {BECOMES}
      | (?: {DASH}{{1,2}} | {GAP} ) (?= (?: {SPELT} | {NONSENSE} ) {END} (?! {DASH}{CODE}{END} ) ) )
    {CHOICES} (?: (?:{DASH}|{GAP}) (?P=position) {END} | (?! (?:{DASH}|{GAP}) \(? [0-9] ) )""",
    _read_one_site,
    lead=44,
)

# "Trp-241 was replaced with Ala or Gln", "Cys-12 and Cys-15 of IIA were mutated to serine"
WAS_REPLACED = Form(
    rf"""{START} {SITES} ,? {SPACE} {OTHER_WORD}{{0,6}}? {REPLACED} {SPACE} {OTHER_WORD}{{0,3}}?
    {BY} {CHOICES}""",
    _read_sites,
    lead=44,
    in_words=True,
)

# "replacement of Tyr74 by Phe", "substituting glycine 12 with valine"
REPLACEMENT_OF = Form(
    rf"""{START} {REPLACING} {SPACE} {WORD}{{0,4}}? \(? {SITES} {SPACE}
    (?: (?: of | in | residues? ) {SPACE} {OTHER_WORD}{{0,4}}? )? {BY} {CHOICES}""",
    _read_sites,
    lead=80,
    in_words=True,
)

# "glutamic acid for valine at position 600", "alanine substitutions at Lys-18 and Ser-22"
NEW_FOR_OLD = Form(
    rf"""{START} {CHOICES} {SPACE}
    (?: (?: residue | is | was | were | substituted ) {SPACE} ){{0,3}}
    (?: for | instead{SPACE}of | in{SPACE}place{SPACE}of | replac(?:es|ing)
      | (?: substitution | replacement | mutation )s? {SPACE} (?: for | of | at ) ) {SPACE}
    (?: (?: an? | the | residues? ) {SPACE} ){{0,2}} {SITES}
    (?! {SPACE} (?: by | with | to ) {SPACE} {SPELT} )""",
    _read_sites,
    lead=80,
    in_words=True,
)

# "valine to glutamic acid substitution at codon 600"
CHANGE_AT = Form(
    rf"""{START} (?P<old>{SPELT}) {GLOSS}
    (?: {TO} | {SPACE} (?:by|with) {SPACE} (?: an?{SPACE} )? ) {NEW_AT_PLACE}""",
    _read_one_site,
    lead=90,
    in_words=True,
)

# "mutation of Y705 to F", "K48-to-R", "S473-to-alanine"
LETTER_TO = Form(
    rf"""{START} (?: {REPLACING} {SPACE} | (?= {LETTER} {POSITION} {DASH} ) ) {NOT_BASES}
    (?P<old>{LETTER}) (?P<position>{POSITION}) {TO} (?P<new> {SPELT} | {LETTER} ) {END}
    (?! {DASH} (?: [0-9] | termin ) )""",
    _read_letter,
    lead=20,
    in_words=True,
)

# "V-to-E substitution at position 600"
LETTERS_AT = Form(
    rf"""{START} {NOT_BASES} (?P<old>{LETTER}) {TO} (?P<new>{LETTER}) {SPACE} {CHANGE} {SPACE}
    {AT_PLACE} (?P<position>{POSITION})""",
    _read_letter,
    lead=50,
    in_words=True,
)

# "deletion of phenylalanine 508", but not of a stretch that starts there
DELETION_OF = Form(
    rf"""{START} [Dd]eletion {SPACE} of {SPACE} (?: (?: an? | the ) {SPACE} )?
    (?P<old>{SPELT}) {JOINER} (?P<position>{POSITION}) {END}
    (?! {DASH} | [_/] | {TO} | {SPACE}through | {AND} (?: {ONE_SITE} | [0-9] ) )""",
    _read_deletion,
    lead=60,
    in_words=True,
)

# "Phe-->Ser at codon 15"
ARROW_AT = Form(
    rf"{START} (?P<old>{SPELT}) {GAP}{ARROW}{GAP} {NEW_AT_PLACE}", _read_one_site, lead=20
)

# "residue 300 from alanine to aspartic acid", "codon 12 (Gly-->Val)"
PLACE_FIRST = Form(
    rf"""{START} {PLACE} {SPACE} (?P<position>{POSITION}) ,? {SPACE} {WORD}{{0,4}}? \(?
    (?P<old>{SPELT}) {GLOSS} {BECOMES} {CHOICES} (?! {SPACE} {AT_PLACE} )""",
    _read_one_site,
    lead=20,
    in_words=True,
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
    rf"""{START} codon {SPACE} (?P<position>{POSITION}) [,:]? {GAP}
    (?P<bracket>\()? {CODONS} (?(bracket)\))""",
    _read_codons,
    lead=6,
)
