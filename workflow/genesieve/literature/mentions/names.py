"""Give the variants of a table the names that `find_variants` gives those of a text."""

import re
from functools import lru_cache
from urllib.parse import unquote

from genesieve.literature.mentions import dna, prose, protein
from genesieve.literature.mentions.annotators import read_annotation
from genesieve.literature.mentions.grammar import Variant
from genesieve.literature.mentions.repairs import repair
from genesieve.literature.mentions.residues import CODE, LETTER, one_letter

_NOTATIONS = (
    protein.ONE_LETTER,
    protein.THREE_LETTER,
    prose.SPELT_OUT,
    protein.FRAMESHIFT,
    protein.INDEL,
    protein.LEADING_DELETION,
    protein.RANGE_INDEL,
    dna.SUBSTITUTION,
    dna.INFIX_SUBSTITUTION,
    dna.INDEL,
    dna.RS_NUMBER,
    protein.POSITION_FIRST,
    protein.STOP_LOSS,
    protein.SPLICE,
)
_LOWER_CASE_PARTS = re.compile(r"^[CGMNP]\.|DELINS|(?<=[0-9])(?:DEL|INS|DUP)")
_NOT_ONE_VARIANT = re.compile(r"\b(?:non?|not|without|except)\b", re.IGNORECASE)
_PLAIN_SUBSTITUTION = re.compile(rf"(?:p\.)?({CODE}|{LETTER})([1-9][0-9]{{0,4}})({CODE}|{LETTER})")
_PREDICTED = re.compile(r"p\.\((\S+)\)")
_SEPARATORS = re.compile(r"(?:[\s():;,]|(?i:exon)\s*[0-9]+)+")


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
    if plain := _PLAIN_SUBSTITUTION.fullmatch(
        variation
    ):  # most of any list, and ten times as quick
        return protein.substitution(one_letter(plain[1]), plain[2], one_letter(plain[3]))
    if _NOT_ONE_VARIANT.search(variation):
        return None
    variation = _PREDICTED.sub(r"p.\1", repair(unquote(variation)).text)
    # Where a cell gives both, as in "c.1799T>A (p.Val600Glu)", papers mostly name the protein.
    parts = [variation.strip(), *_SEPARATORS.split(variation)]
    found = [each for part in parts for each in _read_whole(part) or _read_whole(_recased(part))]
    proteins = {variant for variant in found if variant.kind.startswith("protein")}
    variants = proteins or set(found)
    return variants.pop() if len(variants) == 1 else None


def _recased(written: str) -> str:
    """Restore the usual case to ``v600e`` or ``1100DELC``."""
    return _LOWER_CASE_PARTS.sub(lambda part: part[0].lower(), written.upper())


def _read_whole(written: str) -> list[Variant]:
    for form in _NOTATIONS:
        match = form.pattern.fullmatch(written)
        if match and match.start("mention") == 0:
            return form.read(match)
    return read_annotation(written)
