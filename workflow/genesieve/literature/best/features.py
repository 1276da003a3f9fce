"""What `best` takes from a text. This runs in Spark's executors and sees no labels.

A blob is a few float32 measures followed by bags of hashed terms, each capped in size, so that
the features of a corpus are far smaller than the corpus.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log1p, nan, sqrt

import numpy as np
from numpy.typing import NDArray

from genesieve.literature.best.paper import Paper, residue_of
from genesieve.literature.best.terms import STEM_LENGTH, hash_terms, word_pairs
from genesieve.literature.mentions.names import normalise_variant
from genesieve.literature.mentions.sentences import fold

MAX_DOCUMENT_TERMS = 1500
MAX_CONTEXT_TERMS = 400
NEARBY_RESIDUES = 5
TERM = np.dtype([("hash", "<u4"), ("count", "u1")])

# How papers speak of what a variant does. Which theme goes with which class is learnt; pooling
# the words only spares a small study from having to discover each of them.
THEMES = {
    "activation": b"""activating activated activation constitutive constitutively oncogene
        oncogenic transforming transformation autophosphorylation kinase inhibitor inhibitors""",
    "inactivation": b"""suppressor suppressors inactivating inactivation loss truncating nonsense
        frameshift loh germline defective impaired""",
    "doubt": b"""neutral benign polymorphism polymorphisms vus unclassified uncertain
        pathogenicity deleterious passenger classification""",
    "new function": b"neomorphic splicing 2hg switch hydroxyglutarate",
}
THEME_RATE_PER_WORDS = 4000

Blob = tuple[NDArray[np.float32], list[NDArray[np.void]]]


def describe_document(
    text: str, rows: Sequence[tuple[str, str]], *, negation: bool = True
) -> tuple[bytes, list[bytes]]:
    """The blob of one distinct text, and one blob for each (gene, variation) row that cites it."""
    paper = Paper(text, (variation for _, variation in rows), negation=negation)
    phrases = Counter(word_pairs(paper.opening) if paper.has_word_order else ())
    document = _pack(_themes(paper), [_stem_counts(paper), phrases], MAX_DOCUMENT_TERMS)

    attention = _Attention(paper)
    return document, [
        _pack(attention.paid_to(variation), [_context(paper, variation)], MAX_CONTEXT_TERMS)
        for _, variation in rows
    ]


def unpack(blob: bytes) -> Blob:
    """The measures and the bags of a blob."""
    n_measures, *sizes = np.frombuffer(blob, "<u2", count=blob[0], offset=1).tolist()
    offset = 1 + 2 * blob[0]
    measures = np.frombuffer(blob, "<f4", count=n_measures, offset=offset)
    offset += measures.nbytes
    bags = []
    for size in sizes:
        bags.append(np.frombuffer(blob, TERM, count=size, offset=offset))
        offset += size * TERM.itemsize
    return measures, bags


def pack_bag(counts: Mapping[bytes, int], limit: int) -> NDArray[np.void]:
    """The `limit` most frequent terms, hashed; the earlier term wins a tie."""
    bag = np.empty(len(counts), TERM)
    bag["hash"] = hash_terms(counts)
    tallies = np.fromiter(counts.values(), np.int64)
    bag["count"] = np.minimum(tallies, 255)
    return bag if len(bag) <= limit else bag[np.argsort(-tallies, kind="stable")[:limit]]


def _pack(measures: list[float], counts: list[Mapping[bytes, int]], limit: int) -> bytes:
    bags = [pack_bag(each, limit) for each in counts]
    sizes = np.array([len(measures), *map(len, bags)], "<u2")
    parts = (sizes, np.array(measures, "<f4"), *bags)
    return bytes([len(sizes)]) + b"".join(part.tobytes() for part in parts)


def _stem_counts(paper: Paper) -> dict[bytes, int]:
    counts: dict[bytes, int] = {}
    for word, count in paper.word_counts.items():
        if not word.isdigit():
            stem = word[:STEM_LENGTH]
            counts[stem] = counts.get(stem, 0) + count
    return counts


def _themes(paper: Paper) -> list[float]:
    counts = paper.word_counts
    scale = THEME_RATE_PER_WORDS / max(counts.total(), 1)
    return [sum(log1p(scale * counts[word]) for word in theme.split()) for theme in THEMES.values()]


def _context(paper: Paper, variation: str) -> Counter[bytes]:
    return Counter(
        stem
        for sentence in paper.sentences_about(variation)
        for stem in paper.stems_of(sentence)
        if not stem.isdigit()
    )


class _Attention:
    """How much a paper says about a variant: a hotspot, or one line of a screen's table?"""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.most_mentions = max(map(len, paper.offsets.values()), default=0)
        self.variants_at: Counter[int] = Counter()
        self.mentions_at: Counter[int] = Counter()
        for name, offsets in paper.offsets.items():
            if residue := residue_of(name):
                self.variants_at[residue[1]] += 1
                self.mentions_at[residue[1]] += len(offsets)

    def paid_to(self, variation: str) -> list[float]:
        """Seven measures; those about a residue are NaN for a variant that has none."""
        variants = log1p(len(self.paper.offsets))
        name = normalise_variant(variation) or ""
        if not (residue := residue_of(name)):
            return [variants, *[nan] * 6]
        letter, position = residue
        own = len(self.paper.offsets.get(name, ()))
        window = range(position - NEARBY_RESIDUES, position + NEARBY_RESIDUES + 1)
        return [
            variants,
            log1p(own),
            float(own == 0),
            sqrt(own / (1 + self.most_mentions)),
            log1p(self.variants_at[position]),
            log1p(self.paper.word_counts[fold(f"{letter}{position}")]),
            log1p(sum(self.mentions_at[near] for near in window)) - log1p(own),
        ]
