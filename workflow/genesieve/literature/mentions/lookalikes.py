"""Tell a bare one-letter substitution from the cell lines, genes and figures that look like one."""

import re

NOT_VARIANTS = frozenset(
    {
        # Cell lines and animal strains
        *("A375M", "A375P", "A2780S", "C33A", "C57L", "F344N", "H295R", "H322M", "H460M"),
        *("L5178Y", "P388D", "T24T", "T47D", "T98G"),
        # Genes and proteins
        *("F11R", "F13A", "S100A", "S100G", "S100P"),
        *("A2A", "C3H", "E1A", "E2A", "E2F", "H2A", "H3K", "N2A", "P2X", "P2Y", "S1P", "S6K"),
        # Diseases
        *("T1D", "T2D"),
    }
)

_FIGURE_BEFORE = re.compile(
    r"""(?i: fig(?:ure)? | table | movie | panel ) s? \.? \s?
    (?: S? [0-9]{1,2} [A-Z]? (?: [-,;\u2013] | ,?\sand ) \s? )* \Z""",
    re.VERBOSE,
)
_SPEAKS_OF_VARIANTS = re.compile(r"muta(?:tion|nt)|variant|substitution|polymorphism")
_NEARBY = 30
# A symbol that a superscript was flattened on to. Short positions are mostly part of the symbol
# (RAD51C, CDC25A), except after the RAS genes and histone H3.
_GENE_BEFORE = re.compile(r"(?:[A-Za-z][A-Za-z0-9]{2}|[a-z]|\bP)(?<!TME|CCD|KIA|LIN|MPD)\Z")
_GENE_BEFORE_SHORT_POSITION = re.compile(r"(?:RAS|H3|[a-z]|\bP)\Z")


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
        return digits == 1 or not gene.search(text, max(start - 3, 0), start)
    if written[0] == "S" and _FIGURE_BEFORE.search(text, max(start - 32, 0), start):
        return True
    if digits > 1 or expected:
        return False
    panel = written[0] == "S" and written[-1] <= "H"
    return panel or not _SPEAKS_OF_VARIANTS.search(text, max(start - _NEARBY, 0), end + _NEARBY)
