"""Cut a text into sentences, and fold it into words."""

import re
import string

MAX_SENTENCE = 600
"""Characters. Flattened tables run on for pages without a full stop, and are cut into pieces."""

_KEPT = (string.ascii_letters + string.digits).encode()
_FOLD = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()
_SENTENCE_END = re.compile(
    r"""[.!?] (?=\s) (?<! \b[A-Zpcg]\. ) (?<! \b(?:al|vs|no)\. ) (?<! (?:e\.g|i\.e|Fig|[Rr]ef)\. )
    \s++""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")


def fold(text: str) -> bytes:
    """Lower-case ASCII letters and digits, with a space for all else. Offsets are kept."""
    return text.encode("ascii", "replace").translate(_FOLD)


def sentence_bounds(text: str, *, paragraphs: bool = False) -> list[int]:
    """Return offsets from 0 to ``len(text)``; each two neighbours enclose one sentence.

    With `paragraphs`, a blank line also ends a sentence, as after a heading or a table's row.
    """
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    if paragraphs:
        ends = sorted(ends + [match.end() for match in _BLANK_LINE.finditer(text)])
    bounds = [0]
    for end in (*ends, len(text)):
        while end - bounds[-1] > MAX_SENTENCE:
            limit = bounds[-1] + MAX_SENTENCE
            bounds.append(text.rfind(" ", limit - MAX_SENTENCE // 2, limit) + 1 or limit)
        if end > bounds[-1]:
            bounds.append(end)
    return bounds
