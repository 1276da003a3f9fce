"""How strongly the words around one mention point to each gene. The weights are not trained."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from math import log

from genesieve.literature.linking.genes import BLANK, Tag, is_incidental, is_mutated
from genesieve.literature.linking.lexicon import HYPHENS, lexicon
from genesieve.literature.mentions.grammar import Mention

ATTACHED = 3.0  # KRAS G12D
LISTED = 1.5  # KRAS G12D, G13D
HALVING_GAP = 60
"""Characters from a mention at which a gene counts half."""
FOLLOWS = 0.6
OTHER_SENTENCE = 0.25
DOUBTFUL_NAME = 0.3
INCIDENTAL = 0.3  # BRAF inhibitors, or the BCR of BCR-ABL
SUBJECT = 0.2
"""For the paper's commonest gene, however far away; less for others."""
SUBJECT_EVERY = 1000
"""Characters. A gene that is named less often is no subject, even if it is the commonest."""
MUTATED = 5.0
"""In choosing the commonest gene, "BRAF mutations" counts as this many names."""
ABSTRACT, TITLE = 2000, 150
"""Characters. In a longer text a gene counts less, unless it is in the title or said to vary."""
RARE = 0.3
"""The weight of a gene that is hardly named; the commonest has 1 more."""
TAGS_BEFORE, TAGS_AFTER, SUBJECTS = 5, 3, 6

_NOUN = r"""(?: gene | protein | kinase | missense | nonsense | frameshift | point | germline
    | somatic | hotspot | gatekeeper | promoter | exon\s?[0-9]+ | SNP
    | (?: mutation | mutant | variant | substitution | polymorphism | allele ) s? )"""
_BEFORE = re.compile(
    rf"""\)? (?: [\s{HYPHENS}] {_NOUN} ,? ){{0,3}} [\s:^_{HYPHENS}]{{0,3}} [(\[]?
    (?: (?: NM_ | NP_ ) [0-9.]+ \)? : \s? )? (?: p\.? )?""",
    re.VERBOSE,
)
_AFTER = re.compile(
    rf"""\)? (?: (?: \s {_NOUN} ){{0,3}} \s (?: of | in ) \s (?: the\s )? (?: human\s )?
      | (?: [ {HYPHENS}] muta(?:nt|ted) )? [ {HYPHENS}] \(? )""",
    re.VERBOSE,
)
_NEXT_ITEM = re.compile(r"[\s,;/()+]{0,4}(?:(?:and|or|and/or)\s)?")
_LONGEST_LINK = 60


class Scorer:
    """Scores the genes of one text, for its mentions in their order."""

    def __init__(self, text: str, tags: Sequence[Tag], sentences: list[int]) -> None:
        self._text, self._tags, self._sentences = text, tags, sentences
        self._starts = [tag.start for tag in tags]
        self._trust = [
            (1 if tag.is_certain else DOUBTFUL_NAME)
            * (INCIDENTAL if self._is_incidental(number) else 1)
            for number, tag in enumerate(tags)
        ]
        counts: dict[str, float] = defaultdict(float)
        varying = set()
        for tag, trust in zip(tags, self._trust, strict=True):
            is_said_to_vary = is_mutated(text, tag)
            counts[tag.gene] += trust * (MUTATED if is_said_to_vary else 1)
            if (is_said_to_vary and tag.is_certain) or tag.start < TITLE:
                varying.add(tag.gene)
        most, papers = max(2, len(text) / SUBJECT_EVERY, *counts.values()), lexicon().papers
        self._weights = {
            gene: log(3 + papers.get(gene, 0))
            * (RARE + count / most)
            * (1 if gene in varying else min(1, ABSTRACT / len(text)))
            for gene, count in counts.items()
        }
        subjects = nlargest(SUBJECTS, counts, key=counts.__getitem__)
        self._subjects = {gene: SUBJECT * counts[gene] / most for gene in subjects}
        self._list: tuple[Mention, str] | None = None  # its latest item, and its gene

    def score(self, mention: Mention) -> tuple[dict[str, float], str | None]:
        """Return the genes' scores, and the gene that is attached to the mention for certain."""
        following = bisect_left(self._starts, mention.start)
        sentence = bisect_right(self._sentences, mention.start)
        first, last = self._sentences[sentence - 1], self._sentences[sentence]
        scores = dict(self._subjects)
        nearby = range(
            max(following - TAGS_BEFORE, 0), min(following + TAGS_AFTER, len(self._tags))
        )
        for number in nearby:
            start, end, gene, _ = self._tags[number]
            gap = max(mention.start - end, start - mention.end, 0)
            score = self._trust[number] / (1 + gap / HALVING_GAP)
            score *= FOLLOWS if number >= following else 1
            score *= 1 if first <= start < last else OTHER_SENTENCE
            scores[gene] = max(scores.get(gene, 0), score + self._subjects.get(gene, 0))

        attached = self._attached(mention, following, range(first, last))
        if attached:
            scores[attached.gene] = ATTACHED * (1 if attached.is_certain else DOUBTFUL_NAME)
        elif self._list and self._continues_list(self._list[0], mention):
            scores[self._list[1]] = LISTED
            self._list = mention, self._list[1]
        certain = attached.gene if attached and attached.is_certain else None
        if certain:
            self._list = mention, certain
        return {gene: score * self._weights[gene] for gene, score in scores.items()}, certain

    def _is_incidental(self, number: int) -> bool:
        tag = self._tags[number]
        gap = self._starts[number + 1] - tag.end if number + 1 < len(self._tags) else 0
        leads_a_fusion = gap in (1, 2) and self._text[tag.end] in f"{HYPHENS}:"
        return leads_a_fusion or is_incidental(self._text, tag)

    def _attached(self, mention: Mention, following: int, sentence: range) -> Tag | None:
        if following < len(self._tags) and self._starts[following] < mention.end:
            return self._tags[following]  # mutations in KRAS codon 12
        if following and (tag := self._tags[following - 1]).start in sentence:
            is_near = mention.start - tag.end < _LONGEST_LINK
            if is_near and _BEFORE.fullmatch(self._text, tag.end, mention.start):
                return tag
        if following < len(self._tags) and (tag := self._tags[following]).start in sentence:
            is_free = BLANK not in self._text[tag.end : tag.end + 2]  # not "G12D NRAS Q61K"
            is_free = is_free and not self._is_incidental(following)
            if is_free and _AFTER.fullmatch(self._text, mention.end, tag.start):
                return tag
        return None

    def _continues_list(self, item: Mention, mention: Mention) -> bool:
        is_one_span = item.start == mention.start  # V600E/K
        return is_one_span or _NEXT_ITEM.fullmatch(self._text, item.end, mention.start) is not None
