"""Find what a text denies, by cue words and the clause that follows (as NegEx, Chapman 2001)."""

import re
from collections.abc import Iterator

from genesieve.literature.mentions.sentences import fold

# These deny what follows them.
_CUE = re.compile(
    r"""[ (] (?: [Nn] (?: ot (?!\sonly) | o | one | ever | either | or | egative\sfor ) | cannot
    | [Ww]ithout | fail(?:ed|s)?\sto | unable\sto | lack(?:s|ed|ing)? | [Aa]bsence\sof ) \s""",
    re.VERBOSE,
)
# These also deny something of the subject before them.
_VERB_CUE = re.compile(
    r"""\b (?: (?: did | does | do | was | were | is | are | could | has | have | had | may )
               \s (?: not (?!\sonly) | no | neither | absent | undetectable )
             | (?: show | confer | caus | exhibit | display ) \w{0,3} \s no
             | cannot | never | fail(?:ed|s)?\sto | unable\sto ) \b""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(
    r"""[.;:!?] (?=\s|\Z) (?<!\b[pcg]\.) | \n\n | ,\sand\b
    | \b (?: but | whereas | while | although | though | however | which | because | except ) \b""",
    re.VERBOSE,
)
_SUFFIX = re.compile(r"(?:[- ]mutation)?[- ]negative")
_LONGEST_SCOPE = 100


def negated_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of the words that each cue denies, which run to the clause's end."""
    for cue in _CUE.finditer(f" {text}"):
        start = cue.end() - 1
        limit = start + _LONGEST_SCOPE
        ending = _CLAUSE_END.search(text, start, limit)
        yield start, ending.start() if ending else min(limit, len(text))


def mark_negated(text: str) -> bytes:
    """Return what `fold` does, but with the denied words in capitals, as other words."""
    folded = bytearray(fold(text))
    for start, end in negated_spans(text):
        end = folded.rfind(b" ", start, end + 1) if end < len(folded) else end  # whole words
        folded[start:end] = folded[start:end].upper()
    return bytes(folded)


def has_denied_verb(sentence: str) -> bool:
    """Return whether the sentence says that something does not, cannot or fails to."""
    return _VERB_CUE.search(sentence) is not None


def is_negated(sentence: str, start: int, end: int) -> bool:
    """Return whether the sentence denies ``sentence[start:end]``, or denies something of it."""
    if sentence.endswith(("non-", "Non-"), 0, start) or _SUFFIX.match(sentence, end):
        return True
    if verb := _VERB_CUE.search(sentence, end):
        ending = _CLAUSE_END.search(sentence, end, verb.start())
        if ending is None or ending[0] == "which":
            return True
    return any(first <= start < last for first, last in negated_spans(sentence))
