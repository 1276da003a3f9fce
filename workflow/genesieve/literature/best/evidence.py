"""The sentences of a paper that support a class."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from genesieve.literature.best.paper import Paper
from genesieve.literature.best.terms import hash_terms, look_up

TYPICAL_SENTENCE_WORDS = 20
WEAKEST_SHARE_OF_BEST = 0.4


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

        Sentences about the variant come first. One that names no variant follows only if it
        speaks more clearly than they do; one about other variants never does. Weak sentences are
        left out, so there may be fewer than `limit`, and a bag of words has none.
        """
        paper = Paper(text, (variation for _, variation, _ in rows))
        support = self._sentence_support(paper)
        general = np.ones(len(support), bool)
        general[paper.sentences_naming_variants()] = False
        return [
            _best_sentences(paper, variation, support[:, self.classes.index(label)], general, limit)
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
    paper: Paper,
    variation: str,
    support: NDArray[np.float64],
    general: NDArray[np.bool_],
    limit: int,
) -> list[str]:
    about = _strong(np.array(paper.sentences_about(variation), np.intp), support)
    clearer = general & (support > support[about].max(initial=0))
    ranking = (*about, *_strong(np.flatnonzero(clearer), support))
    # Distinct ones, since a paper repeats its title and its captions.
    return list(dict.fromkeys(map(paper.sentence, ranking)))[:limit]


def _strong(sentences: NDArray[np.intp], support: NDArray[np.float64]) -> NDArray[np.intp]:
    """Those of `sentences` that come near the best of them, in order of support."""
    values = support[sentences]
    order = np.argsort(-values, kind="stable")
    return sentences[order[values[order] > WEAKEST_SHARE_OF_BEST * values.max(initial=0)]]
