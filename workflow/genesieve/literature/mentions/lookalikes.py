"""Tell a bare one-letter substitution from the cell lines, genes, figures and codes like it."""

import re

NOT_VARIANTS = frozenset(
    {
        # Cell lines and animal strains
        *("A375M", "A375P", "A2780S", "C33A", "C57L", "F344N", "H295R", "H322M", "H460M"),
        *("L5178Y", "P388D", "R26R", "T24T", "T47D", "T98G"),
        # Genes and proteins
        *("F11R", "F13A", "S100A", "S100G", "S100P"),
        *("A2A", "C3H", "E1A", "E2A", "E2F", "H2A", "H3K", "N2A", "P2X", "P2Y", "S1P", "S6K"),
        # Primers
        *("M13F", "M13R"),
        # Diseases
        *("T1D", "T2D"),
    }
)

_FIGURE_BEFORE = re.compile(
    r"""(?i: fig(?:ure)? | table | movie | panel ) s? \.? \s?
    (?: S? [0-9]{1,2} [A-Z]? (?: [-,;\u2013] | ,?\sand ) \s? )* \Z""",
    re.VERBOSE,
)
# PLOS writes "S10A Fig" and "S2A-S2C Figs"; "S10A Fig. 2" is a variant and then a caption.
_FIGURE_AFTER = re.compile(
    r"""(?: (?: [-,\u2013] | ,?\sand ) \s? S? [0-9]{0,2} [A-Z]? \b ){0,8}
    \s (?: Fig | Table | Movie | Video | File | Data ) s? \b (?! \.? \s? S? [0-9] )""",
    re.VERBOSE,
)
# The codes of products and grants, alone or in a list of such codes.
_CODE_BEFORE = re.compile(
    r"""(?: (?i: \b (?: cat | catalog | catalogue | lot | accession )
                 \b | \b (?: grant | award | contract ) s? \b )
          | \b (?: Sigma | Aldrich | Promega | Invitrogen | Millipore | Abcam | Takara | TaKaRa
                 | Biolabs | BioLabs | NEB | Dako | DAKO | Fisher | ATCC ) \b | \s\# )
    (?: [\s.,;:(\#] | (?i: nos? | numbers? | and ) \b
      | [-/A-Z]{0,8}+ [0-9] [-/A-Z0-9]{3,16}+ [,;\s] )*+ \Z""",
    re.VERBOSE,
)
_CODE_LEAD = 48
_PRIMER_BEFORE = re.compile(r"primers? (?:\w+[FR](?:,| and|/) ?)?\Z")
# What follows tells nothing: "V600E cells" and "a V600E cell line" carry the variant.
_CELL_LINE_BEFORE = re.compile(r"(?:NCI-|(?<!this )(?<!that )(?<!each )cell line )\Z")
_CELL_LINE_LEAD = 10
_SPEAKS_OF_VARIANTS = re.compile(r"muta(?:tion|nt)|variant|substitution|polymorphism")
_NEARBY = 30
# A symbol that a superscript was flattened on to. Short positions are mostly part of the symbol
# (RAD51C, CDC25A), except after a symbol's own number (SOD1G93A), RAS and RHOA.
_ANY_SYMBOL_END = r"[a-z\u03b1-\u03c9]|\bP|[0-9]{2}[A-Z]"  # the last is that of another variant
_GENE_BEFORE = re.compile(
    rf"(?:[A-Za-z][A-Za-z0-9]{{2,3}}|{_ANY_SYMBOL_END})(?<!TME|CCD|KIA|LIN|MPD)\Z"
)
_GENE_BEFORE_SHORT_POSITION = re.compile(
    rf"(?:RAS|RHOA|[A-Za-z]{{2}}[0-9]|[Pp]53|{_ANY_SYMBOL_END})(?<!PPP[0-9]|TBC1|PLA2)\Z"
)
_HISTONE_BEFORE = re.compile(r"H(?:3(?:\.[123])?|4)\Z")
_SYMBOL_END = 4


def is_lookalike(match: re.Match[str], *, expected: bool) -> bool:
    """Whether a match of `protein.ONE_LETTER` is more likely something other than a variant.

    An `expected` variant is given the benefit of the doubt that a short position raises.
    """
    text, written, digits = match.string, match["mention"], len(match["position"])
    start, end = match.span("mention")
    if written.startswith("p."):
        return False
    if written.removeprefix("p") in NOT_VARIANTS:
        return True
    if start and text[start - 1].isalnum():
        gene = _GENE_BEFORE if digits > 2 else _GENE_BEFORE_SHORT_POSITION
        symbol = text, max(start - _SYMBOL_END, 0), start
        if _HISTONE_BEFORE.search(*symbol):
            return digits == 1 and written[0] != "K"  # H3K9M, but not the gene H3F3A
        return digits == 1 or not gene.search(*symbol)
    if not expected and _CELL_LINE_BEFORE.search(text, max(start - _CELL_LINE_LEAD, 0), start):
        return True
    could_be_panel = written[0] in "SE" and digits <= 2
    if could_be_panel and (
        _FIGURE_BEFORE.search(text, max(start - 32, 0), start) or _FIGURE_AFTER.match(text, end)
    ):
        return True
    lead = text[max(start - _CODE_LEAD, 0) : start]
    if not expected and (
        _CODE_BEFORE.search(lead) or (written[-1] in "FR" and _PRIMER_BEFORE.search(lead))
    ):
        return True
    if digits > 1 or expected:
        return False
    panel = written[0] == "S" and written[-1] <= "H"
    return panel or not _SPEAKS_OF_VARIANTS.search(text, max(start - _NEARBY, 0), end + _NEARBY)
