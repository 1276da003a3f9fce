"""Make samples comparable."""

import numpy as np

from genesieve.errors import InputError
from genesieve.expression.design import Design, centre_within

_FEWEST_REFERENCE_GENES = 10
_PRIOR_COUNT = 2


def median_offsets(logs: np.ndarray, design: Design) -> np.ndarray:
    """Return each sample's median log ratio to the genes' means, given (genes, samples) logs.

    NaN is missing. Of `design` only the patients are used, never the groups.
    """
    offsets = _stable_medians(logs)
    if design.is_paired:
        # Differences between patients would hide which genes are stable within them.
        offsets += _stable_medians(centre_within(logs - offsets, design.block))
    return offsets


def _stable_medians(logs: np.ndarray) -> np.ndarray:
    """Take median log ratios over the less variable half of the genes.

    Changed genes pull a plain median their way, and then every unchanged gene seems to differ.
    """
    seen = np.isfinite(logs).mean(axis=1)
    ratios = np.ascontiguousarray(logs[seen >= min(1, np.median(seen[seen > 0]))].T)
    ratios -= np.nanmean(ratios, axis=0)
    offsets = _row_medians(ratios)
    for _ in range(2):
        variance = np.nanvar(ratios - offsets[:, None], axis=0)
        offsets = _row_medians(ratios[:, variance <= np.median(variance)])
    return offsets - offsets.mean()


def _row_medians(ratios: np.ndarray) -> np.ndarray:
    known = [row[~np.isnan(row)] for row in ratios]
    if min(map(len, known)) < _FEWEST_REFERENCE_GENES:
        raise InputError("A sample shares too few measured genes with the others to be normalised.")
    return np.array([np.median(row) for row in known])


def tmm_factors(counts: np.ndarray) -> np.ndarray:
    """Return edgeR's trimmed-mean-of-M factors (Robinson and Oshlack 2010), one per sample."""
    samples = np.ascontiguousarray(counts[counts.any(axis=1)].T)
    quartiles = np.quantile(np.sort(samples), 0.75, axis=1) / samples.sum(axis=1)
    if np.median(quartiles) > 0:
        reference = samples[np.argmin(np.abs(quartiles - quartiles.mean()))]
    else:
        reference = samples[np.argmax(np.sqrt(samples).sum(axis=1))]
    logs = np.array([_trimmed_mean_log_ratio(sample, reference) for sample in samples])
    return 2 ** (logs - logs.mean())


def _trimmed_mean_log_ratio(sample: np.ndarray, reference: np.ndarray) -> float:
    shared = (sample > 0) & (reference > 0)
    a, b, a_total, b_total = sample[shared], reference[shared], sample.sum(), reference.sum()
    if not len(a):
        return 0.0
    a_share, b_share = a / a_total, b / b_total
    ratio, abundance = np.log2(a_share / b_share), (np.log2(a_share) + np.log2(b_share)) / 2
    kept = _within_trim(ratio, 0.3) & _within_trim(abundance, 0.05)
    if not kept.any():
        return 0.0
    variance = 1 / a[kept] - 1 / a_total + 1 / b[kept] - 1 / b_total
    return float(np.average(ratio[kept], weights=1 / variance))


def _within_trim(values: np.ndarray, share: float) -> np.ndarray:
    """Mark the values whose rank, averaged over ties, is outside `share` at both ends."""
    ordered, cut = np.sort(values), int(len(values) * share)
    ends = ordered[[cut, -1 - cut]]
    ranks = (ordered.searchsorted(ends, "left") + ordered.searchsorted(ends, "right") + 1) / 2
    above = values >= ends[0] if ranks[0] >= cut + 1 else values > ends[0]
    return above & (values <= ends[1] if ranks[1] <= len(values) - cut else values < ends[1])


def log_cpm(counts: np.ndarray, library_sizes: np.ndarray) -> np.ndarray:
    """Return log2 counts per million as edgeR does, with a prior count scaled to each library."""
    prior = _PRIOR_COUNT * library_sizes / library_sizes.mean()
    return np.log2((counts + prior) / (library_sizes + 2 * prior) * 1e6)


def counts_of(logs: np.ndarray, library_sizes: np.ndarray) -> np.ndarray:
    """Return the counts behind `log_cpm`."""
    prior = _PRIOR_COUNT * library_sizes / library_sizes.mean()
    return np.maximum(2**logs / 1e6 * (library_sizes + 2 * prior) - prior, 0)
