"""Tell the X of ``G12X`` that means any residue from the X of ``R213X`` that means a stop."""

import re
from collections import Counter
from collections.abc import Container

from genesieve.literature.mentions.grammar import Mention
from genesieve.literature.mentions.residues import GENETIC_CODE, STOP

_ONE_BASE_FROM_A_STOP = {
    GENETIC_CODE[codon[:place] + base + codon[place + 1 :]]
    for codon, residue in GENETIC_CODE.items()
    if residue == STOP
    for place in range(3)
    for base in "ACGT"
}
_SPEAKS_OF_STOPS = re.compile(
    r"non-?sense|\bstop|truncat|premature|terminat|frame-?shift|[0-9](?:del|ins|dup)", re.IGNORECASE
)
_NEARBY = 150
_HOTSPOT_SUBSTITUTIONS = 2
# Sites of RAS, EGFR and GNAQ whose many substitutions are known by these names.
_HOTSPOTS = frozenset({"G12*", "G13*", "Q61*", "E709*", "G719*", "C797*", "L861*", "Q209*"})


def with_wildcards(mentions: list[Mention], text: str, known: Container[str]) -> list[Mention]:
    """Rename ``G12*`` to ``G12X`` throughout a text whose X means any residue.

    An author keeps to one meaning. It is "any" if nothing ties an X to a stop, and at least half
    of the sites cannot become a stop by one base, have several substitutions in the text, or are
    well-known hotspots.
    """
    stops = [mention for mention in mentions if mention.kind == "protein_nonsense"]
    with_x = [mention for mention in stops if text[mention.end - 1] == "X"]
    if not with_x:
        return mentions
    spelt_out = {mention.name for mention in stops if text[mention.end - 1] != "X"}
    if any(
        name in known
        or name in spelt_out
        or _SPEAKS_OF_STOPS.search(text, max(start - _NEARBY, 0), end + _NEARBY)
        for start, end, name, _ in with_x
    ):
        return mentions

    missense = {mention.name for mention in mentions if mention.kind == "protein_substitution"}
    substitutions = Counter(name[:-1] for name in missense)
    names = {mention.name for mention in with_x}
    telling = sum(
        name in _HOTSPOTS
        or name[0] not in _ONE_BASE_FROM_A_STOP
        or substitutions[name[:-1]] >= _HOTSPOT_SUBSTITUTIONS
        for name in names
    )
    if 2 * telling < len(names):
        return mentions
    return [
        each._replace(name=f"{each.name[:-1]}X", kind="protein_any") if each.name in names else each
        for each in mentions
    ]
