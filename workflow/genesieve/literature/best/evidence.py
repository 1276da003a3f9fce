"""The sentences of a paper that support a class."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from genesieve.literature.best.paper import Paper
from genesieve.literature.best.terms import hash_terms, look_up

TYPICAL_SENTENCE_WORDS = 20


@dataclass(frozen=True)
class EvidenceFinder:
    """Ranks sentences by what a model learnt about their words.

    Attributes
    ----------
    terms
        (terms,) sorted hashes of word stems.
    support
        (terms, classes) how far each word speaks for a class rather than for the average class.
    """

    classes: list[Hashable]
    terms: NDArray[np.uint32]
    support: NDArray[np.float32]

    def find(
        self, text: str, rows: Sequence[tuple[str, str, Hashable]], *, limit: int = 3
    ) -> list[list[str]]:
        """For each (gene, variation, class), at most `limit` sentences of `text`, best first.

        Only sentences whose words favour the class are given, those about the variant before the
        others. A bag of words has no sentences.
        """
        paper = Paper(text, (variation for _, variation, _ in rows))
        support = self._sentence_support(paper)
        return [
            _best_sentences(paper, variation, support[:, self.classes.index(label)], limit)
            for _, variation, label in rows
        ]

    def _sentence_support(self, paper: Paper) -> NDArray[np.float64]:
        """(sentences, classes), scaled so that neither fragments nor long lists are favoured."""
        sentences = [dict.fromkeys(paper.stems_of(each)) for each in range(len(paper.bounds) - 1)]
        lengths = np.array(list(map(len, sentences)), np.intp)
        places, known = look_up(self.terms, hash_terms(chain.from_iterable(sentences)))
        owners = np.repeat(np.arange(len(sentences)), lengths)[known]
        totals = [
            np.bincount(owners, words, len(sentences)) for words in self.support[places[known]].T
        ]
        return np.column_stack(totals) / np.sqrt(lengths + TYPICAL_SENTENCE_WORDS)[:, None]


def _best_sentences(
    paper: Paper, variation: str, support: NDArray[np.float64], limit: int
) -> list[str]:
    about = np.zeros(len(support), bool)
    about[paper.sentences_about(variation)] = True
    ranking = np.lexsort((-support, ~about))
    chosen: dict[str, None] = {}  # a paper repeats its title and its captions
    for sentence in ranking[support[ranking] > 0]:
        if len(chosen) == limit:
            break
        chosen[paper.text[paper.bounds[sentence] : paper.bounds[sentence + 1]].strip()] = None
    return list(chosen)
