"""Give the variants of a table the names that `find_variants` gives those of a text."""

import re
from functools import lru_cache

from genesieve.literature.mentions import dna, protein
from genesieve.literature.mentions.grammar import Variant

_NOTATIONS = (
    protein.ONE_LETTER,
    protein.THREE_LETTER,
    protein.FRAMESHIFT,
    protein.INDEL,
    protein.LEADING_DELETION,
    dna.SUBSTITUTION,
    dna.INFIX_SUBSTITUTION,
    dna.INDEL,
    dna.RS_NUMBER,
)
_SEPARATORS = re.compile(r"[\s():;,]+")


def normalise_variant(variation: str) -> str | None:
    """The name of the one variant that a table's cell describes.

    ``p.Val600Glu``, ``v600e`` and ``V600E (c.1799T>A)`` all give ``V600E``. General descriptions
    (``Truncating Mutations``, ``Exon 19 deletion``, ``V600``, ``D835H/Y``) give None.
    """
    variant = parse_variant(variation)
    return variant.name if variant else None


@lru_cache(maxsize=1 << 16)
def parse_variant(variation: str) -> Variant | None:
    """Like `normalise_variant`, with the variant's kind."""
    for part in (variation.strip(), *_SEPARATORS.split(variation)):
        variants = _read_whole(part) or _read_whole(part.removeprefix("p.").upper())
        if variants:
            return variants[0] if len(variants) == 1 else None
    return None


def _read_whole(written: str) -> list[Variant]:
    for form in _NOTATIONS:
        match = form.pattern.fullmatch(written)
        if match and match.start("mention") == 0:
            return form.read(match)
    return []
