"""Rank the sentences about a variant by how strongly they speak for a class."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genesieve.literature.best.terms import hash_terms, look_up, stems
from genesieve.literature.linking.rows import Quotation
from genesieve.literature.mentions.negation import mark_negated

TYPICAL_SENTENCE_WORDS = 20


@dataclass(frozen=True)
class EvidenceFinder:
    """What a model learnt about single words.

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

    def rank(self, quotations: Sequence[Quotation], label: Hashable) -> list[Quotation]:
        """Return one quotation of each distinct sentence, the strongest for `label` first."""
        distinct: dict[str, Quotation] = {}
        for quotation in quotations:
            distinct.setdefault(quotation.sentence, quotation)
        support = self.support[:, self.classes.index(label)]

        def strength(quotation: Quotation) -> float:
            words = dict.fromkeys(stems(mark_negated(quotation.sentence)))
            places, known = look_up(self.terms, hash_terms(words))
            # Scaled so that neither fragments nor long lists are favoured.
            return support[places[known]].sum() / (len(words) + TYPICAL_SENTENCE_WORDS) ** 0.5

        return sorted(distinct.values(), key=strength, reverse=True)
