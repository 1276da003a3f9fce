"""Protein changes as annotation programs write them in a MAF or a VCF, outside HGVS's rules."""

import re

from genesieve.literature.mentions.grammar import Variant
from genesieve.literature.mentions.protein import RESIDUE, substitution
from genesieve.literature.mentions.residues import LETTER, one_letter

_RESIDUES = rf"(?P<old>{LETTER}+)"
_AT = r"(?P<position>[1-9][0-9]{0,4})"
# p.WQ288fs, and p.-287fs where the old residue is not given
_FRAMESHIFT = re.compile(rf"p\. (?: {_RESIDUES} | - | (?P<stop>\*) ) {_AT} fs \S*", re.VERBOSE)
_DELETION = re.compile(rf"p\. {_RESIDUES} {_AT} del", re.VERBOSE)  # p.ELREA746del
# p.307_309NVE>K and p.601_602insQRI*
_REPLACEMENT = re.compile(
    rf"p\. {_AT} _[0-9]+ (?: {_RESIDUES} > | ins ) (?P<new>[A-Z*]+)", re.VERBOSE
)
_START_LOSS = re.compile(r"(?:p\.)? M(?:et)? 1 \?", re.VERBOSE)
_STOP_LOSS = re.compile(rf"p\. (?:\*|Ter) {_AT} (?P<new>{RESIDUE})", re.VERBOSE)  # p.*394W


def read_annotation(written: str) -> list[Variant]:
    """Return the variant that a whole cell names in one of these ways, or nothing."""
    if match := _FRAMESHIFT.fullmatch(written):
        old = (match["old"] or match["stop"] or "")[:1]
        return [Variant(f"{old}{match['position']}fs", "protein_frameshift")]
    if match := _DELETION.fullmatch(written):
        return [_change(match["old"], int(match["position"]), "")]
    if match := _REPLACEMENT.fullmatch(written):
        position, new = int(match["position"]), "".join(match["new"].partition("*")[:2])
        if match["old"] is None:
            return [Variant(f"{position}_{position + 1}ins{new}", "protein_insertion")]
        return [_change(match["old"], position, new)] if new != match["old"] else []
    if match := _STOP_LOSS.fullmatch(written):
        return [Variant(f"*{match['position']}{one_letter(match['new'])}ext", "protein_stop_loss")]
    return [Variant("M1?", "protein_start_loss")] if _START_LOSS.fullmatch(written) else []


def _change(old: str, position: int, new: str) -> Variant:
    """Name the replacement of `old`, which starts at `position`, without what both share."""
    before = after = ""
    while old and new and old[0] == new[0]:
        before, old, new, position = old[0], old[1:], new[1:], position + 1
    while old and new and old[-1] == new[-1]:
        after, old, new = old[-1], old[:-1], new[:-1]
    if not old:
        site = f"{before}{position - 1}_{after}{position}"
        site = site if before and after else f"{position - 1}_{position}"
        return Variant(f"{site}ins{new}", "protein_insertion")
    if len(old) == len(new) == 1:
        return substitution(old, str(position), new)
    site = f"{old[0]}{position}" + (f"_{old[-1]}{position + len(old) - 1}" if old[1:] else "")
    if new:
        return Variant(f"{site}delins{new}", "protein_indel")
    return Variant(f"{site}del", "protein_deletion")
