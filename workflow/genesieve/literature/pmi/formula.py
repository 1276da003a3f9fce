"""Pointwise mutual information (Church and Hanks 1990), to base 10 as in the article."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def pointwise_mutual_information(
    together: ArrayLike, apart: ArrayLike, documents: ArrayLike
) -> NDArray[np.float64]:
    """log10 of p(all terms) over the product of each term's p.

    `together` counts the documents that hold every term; `apart`, with the terms along its first
    axis, those that hold each. Terms that never meet give -inf, and a term never seen gives NaN.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.divide(together, documents) / np.divide(apart, documents).prod(axis=0)
        return np.log10(ratio).round(12) + 0.0  # equal ratios tie, and independence is exactly 0


def normalised_pmi(
    together: ArrayLike, apart: ArrayLike, documents: ArrayLike
) -> NDArray[np.float64]:
    """PMI over its greatest possible value (Bouma 2009): 1 if always together, -1 if never.

    Terms that are all in every document give NaN: they are both inseparable and independent.
    """
    pmi = pointwise_mutual_information(together, apart, documents)
    with np.errstate(divide="ignore", invalid="ignore"):
        greatest = (len(np.asarray(apart)) - 1) * np.log10(np.divide(documents, together))
        return np.where(np.isneginf(pmi), -1.0, pmi / greatest)
