"""One document, indexed by sentence and by the variants that it mentions."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from genesieve.literature.best.terms import stems
from genesieve.literature.mentions.finder import capitalise_ascii, find_variants
from genesieve.literature.mentions.names import normalise_variant
from genesieve.literature.mentions.negation import has_denied_verb, mark_negated
from genesieve.literature.mentions.sentences import fold, sentence_bounds

MAX_SENTENCES_PER_VARIANT = 40
OPENING_LENGTH = 2500
"""Characters: about a title and an abstract."""

_RESIDUE = re.compile(r"([A-Z])([0-9]{1,5})(?![0-9])")
_UNSPECIFIC = frozenset(stems(b"mutation mutant variant domain exon intron gene the and"))


def residue_of(name: str) -> tuple[str, int] | None:
    """The first residue that a protein variant changes: ``("V", 600)`` for ``V600E``."""
    match = _RESIDUE.match(name)
    return (match[1], int(match[2])) if match else None


def has_word_order(text: str) -> bool:
    """Return False for a sorted bag of words, in which a word often follows itself."""
    opening = stems(fold(text[:OPENING_LENGTH]))
    return sum(first == second for first, second in pairwise(opening)) <= 10 + len(opening) // 5


class Paper:
    """A text and the table's variations that cite it.

    With `negation`, a denied word is another word: "did not confer resistance" has no "resistance".

    Attributes
    ----------
    opening
        The stems of the first words.
    has_word_order
        False for a sorted bag of words, which has no phrases or sentences.
    offsets
        Where each variant is mentioned, by normalised name.
    """

    def __init__(self, text: str, variations: Iterable[str], *, negation: bool = True) -> None:
        self.text, self.folded = text, fold(text)
        self.has_word_order = has_word_order(text)
        self._fold = mark_negated if negation else fold
        self.opening = stems(self._fold(text[:OPENING_LENGTH]))
        self.bounds = sentence_bounds(text) if self.has_word_order else [0]

        known = {name for name in map(normalise_variant, variations) if name}
        cased = capitalise_ascii(text) if text.islower() else text
        self.offsets: dict[str, list[int]] = defaultdict(list)
        for mention in find_variants(cased, known=known):
            self.offsets[mention.name].append(mention.start)
        self.word_counts = Counter((self._with_denials() if negation else self.folded).split())

    def sentences_about(self, variation: str) -> list[int]:
        """The first sentences that name the variant, or else hold a word of its description."""
        offsets = self.offsets.get(normalise_variant(variation) or "") or self._keywords(variation)
        return self._sentences_at(offsets)[:MAX_SENTENCES_PER_VARIANT]

    def stems_of(self, sentence: int) -> list[bytes]:
        return stems(self._fold(self.text[self.bounds[sentence] : self.bounds[sentence + 1]]))

    def _with_denials(self) -> bytes:
        """Mark only what is denied of a variant: marking more of the text costs accuracy."""
        folded = bytearray(self.folded)
        for number in self._sentences_at(chain.from_iterable(self.offsets.values())):
            start, end = self.bounds[number : number + 2]
            if has_denied_verb(sentence := self.text[start:end]):
                folded[start:end] = mark_negated(sentence)
        return bytes(folded)

    def _sentences_at(self, offsets: Iterable[int]) -> list[int]:
        if not self.has_word_order:
            return []
        return sorted({bisect_right(self.bounds, offset) - 1 for offset in offsets})

    def _keywords(self, variation: str) -> Iterator[int]:
        for stem in set(stems(fold(variation))) - _UNSPECIFIC:
            if len(stem) > 2 and not stem.isdigit():
                yield from islice(self._words_starting(stem), MAX_SENTENCES_PER_VARIANT)

    def _words_starting(self, stem: bytes) -> Iterator[int]:
        offset = -1
        while (offset := self.folded.find(stem, offset + 1)) >= 0:
            after = self.folded[offset + len(stem) : offset + len(stem) + 1]
            longer_number = stem[-1:].isdigit() and after.isdigit()  # R17 in R175H
            if not longer_number and not self.folded[offset - 1 : offset].isalnum():
                yield offset
