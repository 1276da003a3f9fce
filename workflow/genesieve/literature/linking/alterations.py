"""Alterations that no HGVS name describes: of whole genes, of exons and of codons.

Their names are ``fusion`` (of the gene ``EML4::ALK``, or of ``ALK`` with any partner),
``amplification``, ``deletion``, ``exon 19 deletion``, ``exon 14 skipping``, ``codon 12`` and
``internal tandem duplication``.
"""

import re
from collections.abc import Iterator, Sequence

from genesieve.literature.linking.fusions import FUSION, LEAD, NEARBY, TAG_PROTEIN, find_fusions
from genesieve.literature.linking.genes import BLANK, Tag
from genesieve.literature.mentions.grammar import DASH, Mention
from genesieve.literature.mentions.residues import CODE, LETTER

AMPLIFICATION, DELETION = "amplification", "deletion"
TANDEM_DUPLICATION = "internal tandem duplication"

Linked = tuple[Mention, str]  # with its gene

_OF_A_PCR = re.compile(r"PCR|[Pp]rimer|polymerase chain|cDNA")

_GENE_AFTER = re.compile(
    rf"""\)? (?:{DASH}|\s) (?: gene\s )? (?: (?: focal | homozygous | high-level | genomic ) \s )?
    (?: (?P<amplification> (?:co-?)? (?i: amplifi (?: cations? | ed ) ) | copy[-\s]number\sgains?
                         | (?: is | was | were ) \s (?:\w+ly\s)? amplified )
      | (?P<deletion> (?i: deletions? | deleted )
                    (?! \s (?: muta | construct | of | (?:in\s)?exon | \(? {BLANK} | [0-9] ) )
                    | copy[-\s]number\sloss | (?: is | was ) \s (?:\w+ly\s)? deleted )
      | (?P<fusion> (?i: fusions? | rearrange (?: ments? | d ) | translocations? ) ) ) \b""",
    re.VERBOSE,
)
_GENE_BEFORE = re.compile(
    r"""(?: (?P<amplification> mplifications? | opy[-\s]number\sgains? )
      | (?P<deletion> eletions? | opy[-\s]number\sloss(?:es)? )
      | (?P<fusion> earrangements? | ranslocations? | usions? (?=\sinvolving) ) )
    \s (?: of | involving ) \s (?: the\s )? \Z""",
    re.VERBOSE,
)
_AND = re.compile(r",?\s(?:and|or|and/or)\s|,\s")
_PART_OF_GENE = re.compile(
    r"""(?: 's | \s (?: exons? | introns? | codons? | residues? | amino | promoter | mRNA
    | mutations? | expression | overexpression | \S+\s(?:domain|region) | [CN]-termin ) )""",
    re.VERBOSE,
)

_CHANGES = {"del": "deletion", "ins": "insertion", "ski": "skipping", "dup": "duplication"}
_CHANGE = r"(?i: deletion | insertion | duplication | skipping | mutation | mutant ) s?"
_NUMBERS = r"[0-9]{1,4}+ (?: (?: ,\s | ,?\s(?:and|or)\s | / ) [0-9]{1,4}+ (?![%.][0-9]) ){0,5}"
_EXONS = rf"(?P<numbers> [0-9]{{1,3}}+ {DASH} [0-9]{{1,3}}+ | {_NUMBERS} )"
_IN = (
    r"\s (?: of | in | at | within | affecting | involving ) \s (?: the\s )? (?: [A-Z]\w{1,7}\s )?"
)
# Each is tried only where a plain search has found its first word.
_EXON = re.compile(
    rf"""(?i: exons? | ex ) (?:{DASH}|\s)? {_EXONS}
    (?: (?:{DASH}|\s)? (?: in[-\s]?frame\s | [A-Z]\w{{1,7}}\s | was\s )?
        (?P<change> {_CHANGE} | mutated | del | ins | dup ) \b )?""",
    re.VERBOSE,
)
_CODON = re.compile(rf"(?i: codons? ) \s (?P<numbers>{_NUMBERS}) (?P<change> \s{_CHANGE} )?", re.X)
_CHANGE_BEFORE = re.compile(rf"\b (?P<change>{_CHANGE}) {_IN} \Z", re.VERBOSE)
_MUTATED_AT = re.compile(
    rf"utations? \s at \s (?P<site> (?: {LETTER} | {CODE} ) (?P<number>[0-9]{{2,4}}) ) \b",
    re.VERBOSE,
)
_RESIDUE_BEFORE = re.compile(rf"(?<![\w/-]) (?: {LETTER} | {CODE} ) ([0-9]{{2,4}}) \Z", re.VERBOSE)


def gene_alterations(text: str, tags: Sequence[Tag]) -> list[Linked]:
    """Return the fusions, amplifications and deletions of the tagged genes."""
    found = find_fusions(text, tags)
    fused = {edge for mention, _ in found for edge in mention[:2]}
    single = [tag for tag in tags if tag.start not in fused and tag.end not in fused]
    listed, previous_end = None, 0  # "amplification of MYC" goes on in ", CCND1 and MDM2"
    for tag in single:
        start, end, name = tag.start, tag.end, None
        if after := _GENE_AFTER.match(text, end):
            end, name, listed = after.end(), after.lastgroup, None
        elif text.endswith(("of ", "the ", "ing "), 0, start):
            before = _GENE_BEFORE.search(text, max(start - LEAD, 0), start)
            name = listed = before and before.lastgroup
            start = max(before.start() - 1, 0) if before else start
        else:
            name = listed = listed if listed and _AND.fullmatch(text, previous_end, start) else None
        previous_end = tag.end
        if name and tag.is_certain and (after or not _PART_OF_GENE.match(text, end)):
            method = TAG_PROTEIN if name == FUSION else _OF_A_PCR
            if name == DELETION or not method.search(text, max(start - NEARBY, 0), end + NEARBY):
                found.append((Mention(start, end, name, f"gene_{name}"), tag.gene))
    return found


def local_alterations(text: str) -> list[Mention]:
    """Return the changes of exons and codons, and tandem duplications, as yet without a gene."""
    found = [
        Mention(*match.span(), TANDEM_DUPLICATION, "tandem_duplication")
        for pattern in (r"ITD(?<![A-Za-z]ITD)s?\b", r"internal tandem duplications?(?! \(ITD)")
        for match in re.finditer(pattern, text)
    ]
    for match in _at_each(_EXON, text, "exon", "Exon", "ex1", "ex2", "Ex1", "Ex2"):
        for start, change, number in _changed(match):
            name = f"exon {number} {_CHANGES.get(change[:3].lower(), 'mutation')}"
            found.append(Mention(start, match.end(), name, "exon_change"))
    for match in _at_each(_CODON, text, "codon", "Codon"):
        for start, _, number in _changed(match):
            found.append(Mention(start, match.end(), f"codon {number}", "codon_change"))
    for word in re.finditer(r"muta(?<=[0-9][- ]muta)\w+", text):  # BRAF V600 mutations
        if site := _RESIDUE_BEFORE.search(text, max(word.start() - 9, 0), word.start() - 1):
            found.append(Mention(site.start(), word.end(), f"codon {site[1]}", "codon_change"))
    for site in _MUTATED_AT.finditer(text):
        found.append(Mention(*site.span("site"), f"codon {site['number']}", "codon_change"))
    return found


def _at_each(pattern: re.Pattern[str], text: str, *words: str) -> Iterator[re.Match[str]]:
    for word in words:
        for found in re.finditer(word, text):
            start = found.start()
            if not text[start - 1 : start].islower() and (match := pattern.match(text, start)):
                yield match


def _changed(match: re.Match[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the start, change and number of "exon 9 mutations" or "mutations in exon 9"."""
    start = match.start()
    told = match if match["change"] else None
    if told := told or _CHANGE_BEFORE.search(match.string, max(start - LEAD, 0), start):
        numbers = re.findall(r"[0-9]+(?:-[0-9]+)?", re.sub(DASH, "-", match["numbers"]))
        is_a_list = re.search(r"ons |and|or|/", match[0])  # unlike "in exon 11, 13 patients"
        for number in numbers if is_a_list else numbers[:1]:
            yield told.start(), told["change"].strip(), number
