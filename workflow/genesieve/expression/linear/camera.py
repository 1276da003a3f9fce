"""A test of gene sets that allows for correlated genes: CAMERA (Wu and Smyth 2012)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from genesieve.expression.linear.moderation import q_values

_GENE_CORRELATION = 0.01  # limma's default


def camera(gene_t: np.ndarray, gene_p: np.ndarray, sets: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Return whether each set's genes rank above or below all others, the clearest set first.

    Parameters
    ----------
    gene_t, gene_p : (genes,)
        limma's moderated t and its p-value.
    sets
        The positions of each set's genes. A set needs two tested genes, and two others.

    Returns
    -------
    The columns set, genes, direction, p_value and q_value.
    """
    scores = -np.sign(gene_t) * ndtri(np.maximum(gene_p / 2, np.finfo(float).tiny))
    is_tested = ~np.isnan(scores)
    scores -= scores[is_tested].mean()
    genes = int(is_tested.sum())
    inside = np.array([is_tested[members].sum() for members in sets.values()])
    sums = np.array([np.nansum(scores[members]) for members in sets.values()])
    usable = (inside >= 2) & (inside <= genes - 2)
    inside, outside = inside[usable], genes - inside[usable]

    difference = sums[usable] / inside * genes / outside
    variance = (np.nansum(scores**2) - difference**2 * inside * outside / genes) / (genes - 2)
    inflation = 1 + (inside - 1) * _GENE_CORRELATION
    t = difference / np.sqrt(variance * (inflation / inside + 1 / outside))
    p = 2 * stdtr(genes - 2, -np.abs(t))
    table = {
        "set": np.array(list(sets))[usable],
        "genes": inside,
        "direction": np.where(t > 0, "up", "down"),
        "p_value": p,
        "q_value": q_values(p),
    }
    return pd.DataFrame(table).sort_values("p_value", kind="stable")
