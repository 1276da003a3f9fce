"""Recognise what a matrix holds, drop the genes that cannot be tested, take logs and normalise."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.dataset import Dataset
from genesieve.expression.design import Design
from genesieve.expression.normalise import log_cpm, median_offsets, tmm_factors

MIN_GENES = 50
# No instrument reports 2^40, and hardly any unlogged matrix stays below 40.
_LARGEST_LOG = 40
# If nothing lies between 0 and this, values are not counts and a zero means "not measured".
_DETECTION_GAP = 100
_FLOOR_SHARE = 0.01
# The totals that HTSeq, STAR and spreadsheets write among the genes.
_TOTALS = (
    "__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous)"
    "|(?i:(grand )?total)"
)


class Scale(StrEnum):
    COUNTS = "counts"
    INTENSITIES = "intensities"
    LOGS = "logs"


@dataclass(frozen=True)
class Prepared:
    """Normalised (genes, samples) values with NaN where missing, and the account of the rest."""

    values: np.ndarray
    genes: pd.DataFrame
    dropped: pd.DataFrame
    scale: Scale
    is_log: bool
    summary: dict[str, object]


def prepare_dataset(
    dataset: Dataset,
    *,
    log2: bool | None = None,
    counts: bool | None = None,
    normalise: str = "auto",
    min_count: float = 10,
    max_missing: float = 0.2,
) -> Prepared:
    """Make a matrix ready for analysis. None and "auto" leave the choice to the values."""
    try:
        return _prepare(dataset, log2, counts, normalise, min_count, max_missing)
    except InputError as error:
        raise InputError(f"{dataset.path}: {error}") from None


def _prepare(
    dataset: Dataset,
    log2: bool | None,
    counts: bool | None,
    normalise: str,
    min_count: float,
    max_missing: float,
) -> Prepared:
    sieve = _Sieve(dataset)
    sieve.drop("no_id", (sieve.genes["gene"] == "").to_numpy())
    sieve.drop("totals", sieve.genes["gene"].str.fullmatch(_TOTALS).to_numpy())
    _check_samples(sieve.values, dataset.samples.names)
    were_logged = log2 is None and counts is not False and _are_logged_counts(sieve.values)
    if were_logged:
        sieve.values = np.round(2**sieve.values - 1)
    scale = _recognise(sieve.values, log2=log2, counts=counts)
    take_logs = scale is not Scale.LOGS and log2 is not False
    method = _method(normalise, scale)
    summary: dict[str, object] = {
        "values_read_as": "log2(counts + 1)" if were_logged else scale,
        "logs_taken": take_logs,
        "normalisation": method,
        "genes_read": len(dataset.values),
    }
    if scale is Scale.INTENSITIES and take_logs:
        sieve.values, repairs = _without_non_positives(sieve.values)
        summary |= repairs

    design = dataset.samples.design
    sieve.drop("missing_values", _too_incomplete(sieve.values, design.second, max_missing))
    if scale is Scale.COUNTS:
        sieve.drop("low_counts", _samples_reaching(sieve.values, min_count) < _enough(design.sizes))
    elif (floor := _floor(sieve.values)) is not None:
        # Normalising would move each sample's floor, and so invent changes in genes that lie on it.
        step = 1.0 if scale is Scale.LOGS else floor or _pseudocount(sieve.values)
        detected = (sieve.values >= floor + step).sum(axis=1)
        sieve.drop("near_floor", detected < _enough(design.sizes))
    sieve.drop("constant", np.nanmin(sieve.values, axis=1) == np.nanmax(sieve.values, axis=1))

    values, offsets = _normalised(sieve.values, design, scale, method, take_logs=take_logs)
    summary |= sieve.counts | {
        "genes_analysed": len(values),
        "genes_sharing_an_id": int(sieve.genes["gene"].duplicated(keep=False).sum()),
        "values_missing": int(np.isnan(values).sum()),
        "normalisation_span_log2": float(np.ptp(offsets)),
    }
    genes, dropped = sieve.genes.reset_index(drop=True), pd.concat(sieve.dropped).sort_values("row")
    return Prepared(values, genes, dropped, scale, take_logs or scale is Scale.LOGS, summary)


class _Sieve:
    """The genes still in play, and why the others are not."""

    def __init__(self, dataset: Dataset) -> None:
        self.values, self.genes = dataset.values, dataset.genes
        self.dropped: list[pd.DataFrame] = []
        self.counts: dict[str, int] = {}

    def drop(self, reason: str, mask: np.ndarray) -> None:
        self.dropped.append(self.genes.loc[mask, ["gene", "row"]].assign(reason=reason))
        self.counts[f"genes_dropped_{reason}"] = int(mask.sum())
        if mask.any():
            self.values, self.genes = self.values[~mask], self.genes[~mask]
        if len(self.genes) < MIN_GENES:
            losses = "".join(f"; {item}: {count}" for item, count in self.counts.items() if count)
            raise InputError(
                f"{len(self.genes)} genes are left, and {MIN_GENES} are needed{losses}"
            )


def _check_samples(values: np.ndarray, names: list[str]) -> None:
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if (empty := ~(highest > lowest)).any():
        raise InputError(f"sample {names[empty.argmax()]!r} is empty, or the same for every gene")
    if highest.min() <= _LARGEST_LOG and highest.max() > _LARGEST_LOG**2:
        raise InputError(
            f"sample {names[highest.argmin()]!r} reaches only {highest.min():.3g}, but "
            f"{names[highest.argmax()]!r} reaches {highest.max():.3g}: they are on different "
            "scales, or one of them failed"
        )


def _smallest_positive(values: np.ndarray) -> float:
    return float(values.min(where=values > 0, initial=np.inf))


def _look_like_counts(values: np.ndarray) -> bool:
    """Counts start near zero and are whole; so are many of Salmon's and RSEM's estimates."""
    positive = values[values > 0]
    whole = np.mean(np.floor(positive) == positive)
    is_estimated = whole > 0.25 and (values == 0).any() and positive.max() > _LARGEST_LOG
    return bool((whole == 1 or is_estimated) and positive.min() <= _DETECTION_GAP)


def _are_logged_counts(values: np.ndarray) -> bool:
    """Spot log2(count + 1), in which no offset can undo a difference in depth at low counts."""
    if values.min() != 0 or values.max() > _LARGEST_LOG:
        return False
    small = 2 ** values[(values > 0) & (values <= 4)]
    return len(np.unique(np.round(small))) > 10 and np.abs(small - np.round(small)).max() < 0.06


def _recognise(values: np.ndarray, *, log2: bool | None, counts: bool | None) -> Scale:
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if counts is None:
        counts = log2 is not False and lowest >= 0 and _look_like_counts(values)
    if counts:
        if lowest < 0 or np.isnan(values).any():
            raise InputError(
                "counts can be neither negative nor missing; write 0 for no reads, or set "
                "`counts: false` if these are not counts"
            )
        return Scale.COUNTS
    if highest <= _LARGEST_LOG and not (log2 and 0 <= lowest < highest <= 1):
        if log2:
            raise InputError(
                f"`log2: true` would take logs, but values from {lowest:.3g} to {highest:.3g} "
                "are logs already; remove the setting"
            )
        return Scale.LOGS
    if np.mean(values < 0) > 0.25:
        if log2 is False:
            return Scale.LOGS
        raise InputError(
            "over a quarter of the values are negative; set `log2: false` to keep them"
        )
    return Scale.INTENSITIES


def _method(normalise: str, scale: Scale) -> str:
    if normalise == "tmm" and scale is not Scale.COUNTS:
        raise InputError(
            f"TMM is for counts, and these look like {scale}; set `counts: true` if they are "
            "estimated counts"
        )
    if normalise == "auto":
        return "tmm" if scale is Scale.COUNTS else "median"
    return normalise


def _without_non_positives(values: np.ndarray) -> tuple[np.ndarray, dict[str, object]]:
    zeros, negatives = values == 0, values < 0
    if zeros.any() and not negatives.any() and _smallest_positive(values) > _DETECTION_GAP:
        return np.where(zeros, np.nan, values), {"zeros_read_as_missing": int(zeros.sum())}
    floored = np.maximum(values, 0)
    return floored, {
        "negative_values_set_to_zero": int(negatives.sum()),
        "pseudocount": _pseudocount(floored),
    }


def _pseudocount(values: np.ndarray) -> float:
    """Return 0 if there is no zero to take the log of; otherwise 1, or less for fractions."""
    if not (values == 0).any():
        return 0.0
    return 1.0 if np.nanmax(values) > 1 else _smallest_positive(values)


def _floor(values: np.ndarray) -> float | None:
    """Return the lowest value if many share it: the zeros of TPM, or an array's detection limit."""
    lowest = float(np.nanmin(values))
    return lowest if np.mean(values == lowest) > _FLOOR_SHARE else None


def _too_incomplete(values: np.ndarray, second: np.ndarray, max_missing: float) -> np.ndarray:
    observed = ~np.isnan(values)
    fewest = np.minimum(observed[:, second].sum(axis=1), observed[:, ~second].sum(axis=1))
    return (fewest < 2) | ((~observed).mean(axis=1) > max_missing)


def _enough(sizes: tuple[int, int]) -> float:
    """How many samples must express a gene: edgeR's rule, which spares genes on in one group."""
    return min(min(sizes), 10 + 0.7 * (min(sizes) - 10))


def _samples_reaching(counts: np.ndarray, min_count: float) -> np.ndarray:
    """Count each gene's samples with the equivalent of `min_count` reads in a median library."""
    sizes = counts.sum(axis=0)
    return (counts >= min_count * sizes / np.median(sizes)).sum(axis=1)


def _normalised(
    values: np.ndarray, design: Design, scale: Scale, method: str, *, take_logs: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values to analyse, and the log2 offset that was removed from each sample."""
    offsets = np.zeros(values.shape[1])
    if method == "tmm":
        offsets = np.log2(values.sum(axis=0) * tmm_factors(values))
        offsets -= offsets.mean()
    elif method == "median":
        floor = _floor(values)
        logs = values if floor is None else np.where(values == floor, np.nan, values)
        if scale is not Scale.LOGS:
            logs = np.log2(np.where(logs > 0, logs, np.nan))
        offsets = median_offsets(logs, design)
    if scale is Scale.LOGS:
        return values - offsets, offsets
    if scale is Scale.COUNTS and take_logs:
        return log_cpm(values, 2 ** (offsets + np.log2(values.sum(axis=0)).mean())), offsets
    scaled = values / 2**offsets
    return np.log2(scaled + _pseudocount(values)) if take_logs else scaled, offsets
