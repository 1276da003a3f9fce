"""Whether two studies support the same genes more often than chance would have it."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import hypergeom


def compare_pairs(support: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Return a row for each pair of studies, given whether each supports its measured genes.

    `p_value` is the one-sided hypergeometric test among the `background` genes, and `adjusted_p` is
    Bonferroni's over the pairs. Both are missing where the overlap could not have been otherwise.
    """
    pairs = pd.DataFrame(
        {"study_a": a, "study_b": b, **_compare(support[a], support[b])}
        for a, b in combinations(support, 2)
    )
    return pairs.assign(adjusted_p=(pairs["p_value"] * pairs["p_value"].count()).clip(upper=1))


def _compare(first: pd.Series, second: pd.Series) -> dict[str, float]:
    # A study that supports all that it measured is a plain list, such as the genes in a set of
    # papers. It is compared with all the genes that the other study measured.
    if first.all() != second.all():
        background = (second if first.all() else first).index
    else:
        background = first.index.intersection(second.index)
    a, b = (study.reindex(background, fill_value=False) for study in (first, second))
    total, in_a, in_b, shared = len(background), int(a.sum()), int(b.sum()), int((a & b).sum())
    can_vary = 0 < in_a < total and 0 < in_b < total
    return {
        "background": total,
        "supported_a": in_a,
        "supported_b": in_b,
        "shared": shared,
        "expected": in_a * in_b / max(total, 1),
        "p_value": hypergeom.sf(shared - 1, total, in_a, in_b) if can_vary else np.nan,
    }
