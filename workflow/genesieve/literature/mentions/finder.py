"""Find the variants that a text mentions."""

from bisect import bisect_left
from collections.abc import Container
from operator import attrgetter

from genesieve.literature.mentions import protein
from genesieve.literature.mentions.cues import CUE, FORMS_BY_CUE
from genesieve.literature.mentions.grammar import Form, Mention
from genesieve.literature.mentions.lookalikes import is_lookalike
from genesieve.literature.mentions.repairs import repair
from genesieve.literature.mentions.wildcards import with_wildcards

RESTATED_WITHIN = 60
"""Characters."""

_START = attrgetter("start")


def find_variants(text: str, *, known: Container[str] = frozenset()) -> list[Mention]:
    """Every variant that `text` mentions, in order of position.

    Parameters
    ----------
    text
        Running text with its case and punctuation.
    known
        Normalised names of variants that are expected. These are also found where their form
        alone would not be trusted: in a lower-cased text, or at a one-digit position (``M1I``).

    Examples
    --------
    >>> [mention.name for mention in find_variants("p.Val600Glu (c.1799T>A) in T47D cells")]
    ['V600E', 'c.1799T>A']
    """
    repaired = repair(text)
    text = repaired.text
    mentions = _scan(text, known)
    if known and text.islower():
        found = {(mention.end, mention.name) for mention in mentions}
        mentions += [
            mention
            for mention in _scan(capitalise_ascii(text), known)
            if mention.name in known and (mention.end, mention.name) not in found
        ]
        mentions.sort(key=_START)
    if len(repaired.ends) == 1:
        return mentions
    original = repaired.original
    return [Mention(original(start), original(end), *variant) for start, end, *variant in mentions]


def capitalise_ascii(text: str) -> str:
    """Unlike `str.upper`, this keeps every offset: that turns one ligature into two letters."""
    return text.encode(errors="surrogatepass").upper().decode(errors="surrogatepass")


def _scan(text: str, known: Container[str]) -> list[Mention]:
    mentions: list[Mention] = []
    phrases: list[Mention] = []
    cursor = 0
    for cue in CUE.finditer(text):
        position = cue.start()
        if position < cursor:
            continue
        for form in FORMS_BY_CUE[cue.lastindex]:
            if found := _read_at(form, text, position, cursor, known):
                (phrases if form.in_words else mentions).extend(found)
                cursor = found[0].end
                break
    if phrases:
        mentions += [phrase for phrase in phrases if not _is_restated(phrase, mentions)]
        mentions.sort(key=_START)
    return with_wildcards(_without_genotypes(mentions, known), text, known)


def _is_restated(phrase: Mention, notations: list[Mention]) -> bool:
    """In "valine to glutamate at codon 600 (V600E)" the variant is mentioned once."""
    first = bisect_left(notations, phrase.start - RESTATED_WITHIN, key=_START)
    last = bisect_left(notations, phrase.end + RESTATED_WITHIN, key=_START)
    return any(notation.name == phrase.name for notation in notations[first:last])


def _without_genotypes(mentions: list[Mention], known: Container[str]) -> list[Mention]:
    """Beside Met326Ile, "Met326Met" and "Ile326Ile" are homozygotes and not silent changes."""
    silent = {mention.name for mention in mentions if mention.kind == "protein_silent"}
    if not silent:
        return mentions
    changed = {mention.name[1:-1] for mention in mentions if mention.kind == "protein_substitution"}
    genotypes = {name for name in silent if name[1:-1] in changed and name not in known}
    return [mention for mention in mentions if mention.name not in genotypes]


def _read_at(
    form: Form, text: str, position: int, cursor: int, known: Container[str]
) -> list[Mention]:
    """The mentions in one form that cover `position` and start no earlier than `cursor`."""
    earliest = position - form.lead
    match = form.pattern.match(text, earliest if earliest > cursor else cursor)
    if match is None:
        return []
    start, end = match.span("mention")
    if start > position:
        return []
    if end <= position:
        return _read_at(form, text, position, end, known)
    variants = form.read(match)
    if form is protein.ONE_LETTER and is_lookalike(match, expected=variants[0].name in known):
        return []
    return [Mention(start, end, name, kind) for name, kind in variants]
