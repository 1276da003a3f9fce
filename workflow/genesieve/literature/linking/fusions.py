"""Tell two genes that are fused (EML4-ALK) from two that are only joined in writing (MEK-ERK)."""

import re
from collections.abc import Sequence
from itertools import pairwise

from genesieve.literature.linking.genes import Tag
from genesieve.literature.mentions.grammar import DASH, Mention

FUSION = "fusion"
LEAD, NEARBY, SAME_TOPIC = 40, 80, 300
"""Characters."""

TAG_PROTEIN = re.compile(r"GST|GFP|Flag|FLAG|MBP|GAL4|Gal4|[Ll]uciferase|Myc-|tagged|two-hybrid")

# "TPR (exon 33)-NTRK1", "fusion between exon 11 of LMNA and exon 10 of NTRK1"
_EXON_AFTER = r"(?: \s \(? exons? \s [-0-9]+ \)? )?"
_EXON_OF = r"(?: the\s )? (?: exons? \s [-0-9]+ \s of \s (?: the\s )? )?"
_JOINT = re.compile(rf": | / | -- | {_EXON_AFTER} \s? (?: {DASH} | :: ) \s?", re.VERBOSE)
_FUSION_OF = re.compile(
    rf"(?: [Ff]usion \s (?: of | between ) | fus(?:es|ing) ) \s {_EXON_OF} \Z", re.VERBOSE
)
_AND = re.compile(rf"{_EXON_AFTER} (?:\sgene)? \s (?: and | to | with ) \s {_EXON_OF}", re.VERBOSE)

_CALLED_FUSED = re.compile(r"\s(?:gene\s)?(?:fusion|chim|transloc|\(t)")
_CALLED_OTHERWISE = re.compile(
    r"""(?: [-/] \w+ | ,? \s (?: and\s | or\s )? \w+ [-/] \w+ ){0,4} (?: \sprotein | \skinase )?
    \s (?: pathway | signal | axis | cascade | complex | interact | ratio | \w*dimer )""",
    re.VERBOSE,
)
_SPEAKS_OF_FUSIONS = re.compile(
    r"[Ff]us(?:ion|ed)|[Rr]earrang|ransloca|[Cc]him[ae]+r|juxtapos|\bt\([0-9X]"
)
_CARRIED = re.compile(
    rf"""(?:{DASH}|\s)? (?: positive | \+ | transcript | oncogene | (?:onco)?protein\b | kinase\b
    | (?: was | were | is ) \s (?: detected | found | identified | observed ) )""",
    re.VERBOSE,
)
_CARRIER = re.compile(
    r"(?:harbou?r\w*|carr(?:y|ying|ied|ies)|expressing|patients with) (?:an? |the )?\Z"
)


def find_fusions(text: str, tags: Sequence[Tag]) -> list[tuple[Mention, str]]:
    """Return each mention of a fusion, with its genes as in ``EML4::ALK``.

    What a paper says of a pair in one place holds in all: first what it calls the pair, and then
    what the words around it suggest.
    """
    pairs = [
        (first, second, (first.gene, second.gene))
        for first, second in pairwise(tags)
        if first.gene != second.gene and _are_joined(text, first, second)
    ]
    called = {genes for first, second, genes in pairs if _is_called_fused(text, first, second)}
    others = {genes for _, second, genes in pairs if _CALLED_OTHERWISE.match(text, second.end)}
    # A slash mostly means "or", as in "ALK/ROS1 rearrangements".
    unsaid = [pair for pair in pairs if pair[2] not in others and text[pair[0].end] != "/"]
    fused = called | {genes for first, second, genes in unsaid if _seems_fused(text, first, second)}
    # In a paper on ETV6-NTRK3, TPM3-NTRK3 is a fusion too.
    drivers = {second for _, second in fused}
    fused |= {genes for _, second, genes in unsaid if second.gene in drivers}
    return [
        (Mention(first.start, second.end, FUSION, "gene_fusion"), "::".join(genes))
        for first, second, genes in pairs
        if genes in fused
    ]


def _are_joined(text: str, first: Tag, second: Tag) -> bool:
    if second.start - first.end > LEAD:
        return False
    if _JOINT.fullmatch(text, first.end, second.start):
        return True
    is_listed = _AND.fullmatch(text, first.end, second.start)
    return bool(is_listed and _FUSION_OF.search(text, max(first.start - LEAD, 0), first.start))


def _is_called_fused(text: str, first: Tag, second: Tag) -> bool:
    if "::" in text[first.end : second.start]:
        return True
    is_tagged = TAG_PROTEIN.search(text, max(first.start - LEAD, 0), second.end)
    return bool(_CALLED_FUSED.match(text, second.end)) and not is_tagged


def _seems_fused(text: str, first: Tag, second: Tag) -> bool:
    if TAG_PROTEIN.search(text, max(first.start - NEARBY, 0), second.end + NEARBY):
        return False
    return bool(
        _CARRIED.match(text, second.end)
        or _CARRIER.search(text, max(first.start - LEAD, 0), first.start)
        or _SPEAKS_OF_FUSIONS.search(
            text, max(first.start - SAME_TOPIC, 0), second.end + SAME_TOPIC
        )
    )
