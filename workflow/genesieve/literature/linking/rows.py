"""Find where a text mentions the variants of the rows that cite it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from genesieve.literature.linking.keys import TRUNCATION, mention_keys, name_row, row_keys
from genesieve.literature.linking.linker import Reading, read_text_for_variants
from genesieve.literature.linking.proteins import Proteins
from genesieve.literature.mentions.negation import is_negated

_UNSPECIFIC = frozenset({"mutat", "mutan", "varia", "alter", "gene", "the", "and", "prote"})
_ANY_VARIANT = re.compile(r"(?i)\b(?:muta|variant|alteration)\w*")


class Quotation(NamedTuple):
    """A sentence on one line, in which ``sentence[start:end]`` is the mention."""

    sentence: str
    start: int
    end: int
    is_negated: bool


def quote(text: str, sentences: list[int], start: int, end: int) -> Quotation:
    """Return the sentence around ``text[start:end]``; `sentences` are the text's bounds."""
    first = sentences[bisect_right(sentences, start) - 1]
    last = sentences[bisect_right(sentences, end - 1)]
    whole = text[first:last].replace("\n", " ").replace("\t", " ").rstrip()
    sentence = whole.lstrip()
    first += len(whole) - len(sentence)
    start, end = start - first, end - first
    return Quotation(sentence, start, end, is_negated(sentence, start, end))


def quote_rows(
    text: str, rows: Sequence[tuple[str, str]], proteins: Proteins | None = None
) -> list[list[Quotation]]:
    """Return, for each (gene, variation), a quotation of each of its mentions in the text.

    A description without a name, such as "Overexpression", is mentioned where one sentence has its
    gene and all its words.
    """
    named = [name_row(*row) for row in rows]
    genes = {partner for gene, _ in named for partner in gene.split("::")}
    known = {name for _, name in named if name}
    reading = read_text_for_variants(text, proteins, genes=genes, known=known)
    mentions = reading.mentions
    if len(genes) == 1 and not any(tag.is_certain for tag in reading.genes):
        # A text that names no gene is taken to be about that of its rows.
        mentions = [mention._replace(gene=named[0][0]) for mention in mentions]
    spans = defaultdict(list)
    for mention, keys in zip(mentions, mention_keys(mentions), strict=True):
        for key in keys:
            spans[key].append((mention.start, mention.end))

    quotations = []
    for (gene, name), (_, variation) in zip(named, rows, strict=True):
        found = {span for key in row_keys(gene, [name] if name else []) for span in spans[key]}
        if name in (None, TRUNCATION):
            found.update(_described(text, reading, gene, variation))
        quotations.append([quote(text, reading.sentences, *span) for span in sorted(found)])
    return quotations


def _described(text: str, reading: Reading, gene: str, variation: str) -> Iterator[tuple[int, int]]:
    words = (word for word in re.findall(r"\w+", variation.lower()) if word != gene.lower())
    stems = [word[:5] if word.isalpha() else rf"{word}\b" for word in words]
    patterns = [re.compile(rf"(?i)\b{stem}\w*") for stem in stems if stem not in _UNSPECIFIC]
    bounds, partners = reading.sentences, gene.split("::")
    for number in {
        bisect_right(bounds, tag.start) for tag in reading.genes if tag.gene in partners
    }:
        sentence = text, bounds[number - 1], bounds[number]
        matches = [pattern.search(*sentence) for pattern in patterns or [_ANY_VARIANT]]
        if matches[0] and all(matches):
            yield matches[0].span()
