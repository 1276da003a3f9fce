"""Tell a bare one-letter substitution from the cell lines, genes and figures that look like one."""

import re

NOT_VARIANTS = frozenset(
    {
        # Cell lines and animal strains
        *("A375M", "A375P", "A2780S", "C33A", "C57L", "F344N", "H295R", "H322M", "H460M"),
        *("L5178Y", "P388D", "T24T", "T47D", "T98G"),
        # Genes and proteins
        *("F11R", "F13A", "S100A", "S100G", "S100P"),
    }
)

_FIGURE_BEFORE = re.compile(
    r"(?i:fig(?:ure)?s?|tables?|movies?|panels?)\.?\s?(?:S?[0-9]{1,2}[A-Z]?(?:,|;|,? and|\u2013|-) ?)*\Z"
)
_CALLED_A_VARIANT = re.compile(r"\)? (?:mutation|mutant|variant|substitution|polymorphism|allele)")
# A symbol that a superscript was flattened on to. Short positions are mostly part of the symbol
# (RAD51C, CDC25A), except after the RAS genes and histone H3.
_GENE_BEFORE = re.compile(r"(?:[A-Za-z][A-Za-z0-9]{2}|[a-z]|\bP)(?<!TME|CCD|KIA|LIN)\Z")
_GENE_BEFORE_SHORT_POSITION = re.compile(r"(?:RAS|H3|[a-z]|\bP)\Z")


def is_lookalike(match: re.Match[str], *, expected: bool) -> bool:
    """Whether a match of `protein.ONE_LETTER` is more likely something other than a variant.

    An `expected` variant is given the benefit of the doubt that a short position raises.
    """
    text, written, digits = match.string, match["mention"], len(match["position"])
    start, end = match.span("mention")
    if written[0] == "p":
        return False
    if written in NOT_VARIANTS:
        return True
    if start and text[start - 1].isalnum():
        gene = _GENE_BEFORE if digits > 2 else _GENE_BEFORE_SHORT_POSITION
        return digits == 1 or not gene.search(text, max(start - 3, 0), start)
    if written[0] == "S" and _FIGURE_BEFORE.search(text, max(start - 32, 0), start):
        return True
    # E2F, H2A, S6K, T2D
    return digits == 1 and not expected and not _CALLED_A_VARIANT.match(text, end)
