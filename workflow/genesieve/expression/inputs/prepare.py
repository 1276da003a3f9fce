"""Drop the genes that cannot be tested, take logs and normalise."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Design
from genesieve.expression.inputs.dataset import Dataset
from genesieve.expression.inputs.ids import look_like_dates
from genesieve.expression.inputs.normalise import log_cpm, median_offsets, tmm_factors
from genesieve.expression.inputs.samples import listed
from genesieve.expression.inputs.scale import (
    LOG_NAMES,
    Scale,
    base_of_logged_counts,
    check_samples,
    common_floor,
    highest_floor,
    pseudocount,
    recognise_scale,
    stray_among_logs,
    total_of_shares,
    without_negatives,
)

logger = logging.getLogger(__name__)

MIN_GENES = 50
# The totals that HTSeq, STAR and spreadsheets write among the genes.
_TOTALS = (
    "__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|(?i:(grand )?totals?([ _](reads|counts?))?|sum|mean|average|median|library[ _]size):?"
)
# What data sets for machine learning keep among their features.
_LABELS = "(?i)class|label|group"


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
    sieve.drop(
        "totals", sieve.genes["gene"].str.fullmatch(_TOTALS).to_numpy() | _sums(sieve.values)
    )
    sieve.drop("labels", sieve.genes["gene"].str.fullmatch(_LABELS).to_numpy())
    scale, read_as = _read_scale(sieve, dataset.samples.names, log2=log2, counts=counts)
    take_logs = scale is not Scale.LOGS and log2 is not False
    if scale is not Scale.LOGS and not take_logs:
        logger.warning("%s: %s are analysed unlogged, as `log2: false` asks", dataset.path, scale)
    method = _method(normalise, scale)
    summary: dict[str, object] = {
        "values_read_as": read_as,
        "logs_taken": take_logs,
        "normalisation": method,
        "genes_read": len(dataset.values),
    }
    if scale is Scale.INTENSITIES and take_logs:
        sieve.values, repairs = without_negatives(sieve.values)
        summary |= repairs

    design = dataset.samples.design
    sieve.drop("missing_values", _too_incomplete(sieve.values, design.second, max_missing))
    if scale is Scale.COUNTS:
        sieve.drop("low_counts", _samples_reaching(sieve.values, min_count) < _enough(design.sizes))
    elif (floor := highest_floor(sieve.values)) is not None:
        # Normalising would move each sample's floor, and so invent changes in genes that lie on it.
        step = 1.0 if scale is Scale.LOGS else floor or pseudocount(sieve.values)
        detected = (sieve.values >= floor + step).sum(axis=1)
        sieve.drop("near_floor", detected < _enough(design.sizes))
    sieve.drop("constant", np.nanmin(sieve.values, axis=1) == np.nanmax(sieve.values, axis=1))

    values, offsets = _normalised(sieve.values, design, scale, method, take_logs=take_logs)
    summary |= sieve.counts | {
        "genes_analysed": len(values),
        "genes_sharing_an_id": int(sieve.genes["gene"].duplicated(keep=False).sum()),
        "genes_named_like_dates": _count_dates(dataset),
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


def _sums(values: np.ndarray) -> np.ndarray:
    """Mark a row that is the sum of all others, in whatever language it is named."""
    half = values.sum(axis=0, where=~np.isnan(values)) / 2
    sums = np.isclose(values[:, 0], half[0], rtol=1e-4, atol=0)
    sums[sums] = np.isclose(values[sums], half, rtol=1e-4, atol=0).all(axis=1)
    return sums


def _read_scale(
    sieve: _Sieve, samples: list[str], *, log2: bool | None, counts: bool | None
) -> tuple[Scale, str]:
    """Return the scale and its description, after turning logged counts back into counts."""
    check_samples(sieve.values, samples)
    if log2 is None and counts is not False and (base := base_of_logged_counts(sieve.values)):
        sieve.values = np.round(base**sieve.values - 1)
        return Scale.COUNTS, f"{LOG_NAMES[base]}(counts + 1)"
    if log2 is None and not counts and (total := total_of_shares(sieve.values)):
        sieve.values = sieve.values / total
        return Scale.INTENSITIES, "shares of each sample's total"
    scale = recognise_scale(sieve.values, log2=log2, counts=counts)
    is_guess = log2 is None and scale is Scale.INTENSITIES
    if is_guess and (row := stray_among_logs(sieve.values)) is not None:
        raise InputError(
            f"the values look like logs, but gene {sieve.genes['gene'].iloc[row]!r} reaches "
            f"{np.nanmax(sieve.values[row]):.4g}; correct it, or set `log2: true` if they are not"
        )
    return scale, scale


def _count_dates(dataset: Dataset) -> int:
    names = dataset.genes.get("symbol", dataset.genes["gene"])
    dates = list(names[look_like_dates(names)])
    if dates:
        message = "%s: a spreadsheet seems to have turned %d gene names into dates: %s"
        logger.warning(message, dataset.path, len(dates), listed(dates))
    return len(dates)


def _method(normalise: str, scale: Scale) -> str:
    if normalise not in ("auto", "median", "tmm", "none"):
        raise InputError(f"normalise must be auto, median, tmm or none, not {normalise!r}")
    if normalise == "tmm" and scale is not Scale.COUNTS:
        raise InputError(
            f"TMM is for counts, and these look like {scale}; set `counts: true` if they are "
            "estimated counts"
        )
    if normalise == "auto":
        return "tmm" if scale is Scale.COUNTS else "median"
    return normalise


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
        floor = common_floor(values)
        logs = values if floor is None else np.where(values == floor, np.nan, values)
        if scale is not Scale.LOGS:
            logs = np.log2(np.where(logs > 0, logs, np.nan))
        offsets = median_offsets(logs, design)
    if scale is Scale.LOGS:
        return values - offsets, offsets
    if scale is Scale.COUNTS and take_logs:
        return log_cpm(values, 2 ** (offsets + np.log2(values.sum(axis=0)).mean())), offsets
    scaled = values / 2**offsets
    return np.log2(scaled + pseudocount(values)) if take_logs else scaled, offsets
