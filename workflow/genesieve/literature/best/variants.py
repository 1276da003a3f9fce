"""What `best` takes from a row's gene and variation, without any text."""

import re
from collections import Counter
from math import nan

from genesieve.literature.best.paper import residue_of
from genesieve.literature.best.terms import stems
from genesieve.literature.mentions.names import parse_variant
from genesieve.literature.mentions.residues import LETTERS
from genesieve.literature.mentions.sentences import fold

# In the order of LETTERS. Hydropathy: Kyte and Doolittle 1982. Volume (Å³): Zamyatnin 1972.
_HYDROPATHY = (
    "1.8 2.5 -3.5 -3.5 2.8 -.4 -3.2 4.5 -3.9 3.8 1.9 -3.5 -1.6 -3.5 -4.5 -.8 -.7 4.2 -.9 -1.3"
)
_VOLUME = "89 109 111 138 190 60 153 167 169 167 163 114 113 144 173 89 116 140 228 194"
HYDROPATHY = dict(zip(LETTERS, map(float, _HYDROPATHY.split()), strict=True))
VOLUME = dict(zip(LETTERS, map(float, _VOLUME.split()), strict=True))

STRETCHES = (16, 64, 256)
"""Residues. Sharing stretches of several widths makes near positions alike, as in a domain."""

_EFFECT_OF_KIND = {
    "protein_nonsense": "truncating",
    "protein_frameshift": "truncating",
    "protein_deletion": "in-frame",
    "protein_insertion": "in-frame",
    "protein_duplication": "in-frame",
    "protein_indel": "in-frame",
    "protein_substitution": "missense",
}
_TRUNCATING = re.compile(r"trunc|splice|frameshift|nonsense|null|^deletion|loss", re.IGNORECASE)
_FAMILY = re.compile(r"[A-Z]{1,3}")


def variant_terms(gene: str, variation: str) -> dict[str, Counter[bytes]]:
    """The terms of the blocks `gene`, `kind`, `site` and `residues`."""
    gene = gene.strip().upper()
    variant = parse_variant(variation)
    if variant:
        name, kinds = variant.name, [variant.kind]
        effect = _EFFECT_OF_KIND.get(variant.kind, "other")
    else:
        name = variation.strip().upper()
        kinds = [stem.decode() for stem in stems(fold(variation)) if stem.isalpha()]
        effect = "truncating" if _TRUNCATING.search(variation) else "other"

    family = _FAMILY.match(gene)
    terms = {
        "gene": [gene, gene, f"{family[0] if family else gene} family"],
        "kind": [*kinds, f"{effect} effect"],
        "site": [f"{gene} {effect}", f"{gene} is {name}"],
        "residues": [],
    }
    if residue := residue_of(name):
        letter, position = residue
        terms["site"].append(f"{gene} at {position}")
        terms["site"] += [
            f"{gene} {width} {shift} {(position + shift) // width}"
            for width in STRETCHES
            for shift in (0, width // 2)
        ]
        if effect == "missense":
            terms["residues"] = [f"from {letter}", f"to {name[-1]}"]
    return {block: Counter(map(str.encode, each)) for block, each in terms.items()}


def chemistry(variation: str) -> list[float]:
    """How far a missense change moves hydropathy and volume; NaN for any other variant."""
    variant = parse_variant(variation)
    if variant is None or variant.kind != "protein_substitution":
        return [nan, nan]
    old, new = variant.name[0], variant.name[-1]
    return [abs(scale[old] - scale[new]) for scale in (HYDROPATHY, VOLUME)]
