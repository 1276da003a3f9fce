"""Does PMI say whether two variants of a gene share a class?

The AUC is the chance that a pair of one class has a higher PMI than a mixed pair of the same gene.
Pairs that share a variant are not independent, so its interval resamples variants, not pairs (the
vertex bootstrap of Snijders and Borgatti). Genes are pooled with van Elteren's weights.
"""

import zlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

ALL_GENES = "(all genes)"
RESAMPLES = 1000
_COUNTS = ["variants", "mentioned", "pairs", "same_class_pairs", "apart", "same_class_apart"]
_EXTREMES = ["same_class_share", "lowest_same_class", "highest_same_class"]
_WEIGHTS_PER_BATCH = 2**21


def associate(
    pairs: pd.DataFrame, variants: pd.DataFrame, *, resamples: int = RESAMPLES, seed: int
) -> pd.DataFrame:
    """One row for `ALL_GENES`, then one per gene, from the two tables of `variant_pmi`.

    `pairs` counts the pairs that co-occur, and `apart` those whose variants are both mentioned,
    but never together. `auc` uses the first kind; `auc_all` also the second, ranked lowest.
    `lowest_same_class` is the share of the pairs tied at the lowest PMI that are of one class.
    """
    pairs_of = dict(iter(pairs.groupby("gene")))
    lines, pooled = [], np.zeros((2, 2, 1 + resamples))
    for gene, own in variants[variants["name"] != ""].groupby("gene"):
        mentioned, own_pairs = own[own["n"] > 0], pairs_of.get(gene, pairs[:0])
        line = {"gene": gene, "variants": len(own)} | _describe(own_pairs, mentioned)
        if len(own_pairs):
            rng = np.random.default_rng([seed, zlib.crc32(gene.encode())])
            fractions = _resampled_auc(own_pairs, mentioned, rng, resamples)
            pooled += fractions
            line |= _intervals(fractions)
        lines.append(line)

    genes = pd.DataFrame(lines, columns=["gene", *_COUNTS, *_EXTREMES, *_intervals(pooled)])
    total = {"gene": ALL_GENES, **genes[_COUNTS].sum(), **genes[_EXTREMES].mean()}
    ranked = genes.sort_values("pairs", ascending=False, kind="stable").to_dict("records")
    return pd.DataFrame([total | _intervals(pooled), *ranked]).astype(dict.fromkeys(_COUNTS, int))


def _describe(pairs: pd.DataFrame, mentioned: pd.DataFrame) -> dict[str, float]:
    sizes, same, pmi = mentioned["class"].value_counts(), pairs["same_class"], pairs["pmi"]
    line = {
        "mentioned": len(mentioned),
        "pairs": len(pairs),
        "same_class_pairs": same.sum(),
        "apart": len(mentioned) * (len(mentioned) - 1) // 2 - len(pairs),
        "same_class_apart": (sizes * (sizes - 1) // 2).sum() - same.sum(),
    }
    if pmi.nunique() > 1:
        shares = same.mean(), same[pmi == pmi.min()].mean(), same[pmi == pmi.max()].mean()
        line |= zip(_EXTREMES, shares, strict=True)
    return line


def _resampled_auc(
    pairs: pd.DataFrame, mentioned: pd.DataFrame, rng: np.random.Generator, resamples: int
) -> NDArray[np.float64]:
    """Shape (without and with the pairs apart, numerator and denominator, 1 + resamples)."""
    a, b = (pd.Index(mentioned["variant"]).get_indexer(pairs[f"variant_{side}"]) for side in "ab")
    size, ranks = len(mentioned), np.unique(pairs["pmi"], return_inverse=True)[1]
    # A variant's partners of one rank and kind are summed first: a screen's table has millions of
    # pairs, but few such bundles.
    levels = 2 * ranks + pairs["same_class"].to_numpy()
    bundles, bundle_of = np.unique(levels * size + a, return_inverse=True)
    level_of, owners = np.divmod(bundles, size)
    partners = _indicator(bundle_of, b, (len(bundles), size))
    by_level = _indicator(level_of, np.arange(len(bundles)), (2 * ranks.max() + 2, len(bundles)))
    members = pd.get_dummies(mentioned["class"]).to_numpy(int)

    def evaluate(copies: NDArray[np.int64]) -> NDArray[np.float64]:
        weights = (by_level @ (copies.T[owners] * (partners @ copies.T))).T
        mixed, same = weights[:, 0::2], weights[:, 1::2]
        # The pairs apart are whatever the listed ones leave of all pairs.
        all_same = (((copies @ members) ** 2).sum(axis=1) - (copies**2).sum(axis=1)) // 2
        all_mixed = (len(members) ** 2 - (copies**2).sum(axis=1)) // 2 - all_same
        with_apart = [
            np.column_stack([everything - listed.sum(axis=1), listed])
            for everything, listed in ((all_same, same), (all_mixed, mixed))
        ]
        return np.array([_auc_fraction(same, mixed), _auc_fraction(*with_apart)])

    draws = rng.multinomial(size, np.full(size, 1 / size), resamples)
    copies = np.vstack([np.ones(size, int), draws])
    step = max(1, _WEIGHTS_PER_BATCH // len(bundles))
    batches = (copies[start : start + step] for start in range(0, len(copies), step))
    return np.concatenate([evaluate(batch) for batch in batches], axis=-1)


def _indicator(rows: NDArray, columns: NDArray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), int), (rows, columns)), shape)


def _auc_fraction(same: NDArray[np.int64], mixed: NDArray[np.int64]) -> NDArray[np.float64]:
    """From the weight of each kind of pair, shape (resamples, distinct PMIs in rising order)."""
    wins = (same * (mixed.cumsum(axis=1) - mixed / 2)).sum(axis=1)
    n_same, n_mixed = same.sum(axis=1), mixed.sum(axis=1)
    return np.array([wins, n_same * n_mixed]) / (n_same + n_mixed + 1)


def _intervals(fractions: NDArray[np.float64]) -> dict[str, float]:
    line = {}
    for name, (wins, comparisons) in zip(("auc", "auc_all"), fractions, strict=True):
        defined = comparisons > 0
        # A resample with one kind of pair only says nothing, so it counts against both bounds.
        lows, highs = (
            np.divide(wins, comparisons, out=np.full(len(wins), bound), where=defined)
            for bound in (0.0, 1.0)
        )
        values = lows[0], np.quantile(lows[1:], 0.025), np.quantile(highs[1:], 0.975)
        for suffix, value in zip(("", "_low", "_high"), values, strict=True):
            line[name + suffix] = value if defined[0] else np.nan
    return line
