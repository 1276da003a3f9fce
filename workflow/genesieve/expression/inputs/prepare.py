"""Drop the genes that cannot be tested, take logs and normalise."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Design, indicators
from genesieve.expression.inputs.dataset import Dataset
from genesieve.expression.inputs.ids import look_like_dates
from genesieve.expression.inputs.normalise import log_cpm, median_offsets, tmm_factors
from genesieve.expression.inputs.samples import Samples
from genesieve.expression.inputs.scale import (
    Scale,
    check_samples,
    pseudocount,
    read_scale,
    sample_floors,
    without_negatives,
)
from genesieve.expression.inputs.source import listed
from genesieve.expression.settings import Preparation
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)

MIN_GENES = 50
# The totals that HTSeq, STAR and spreadsheets write among the genes.
_TOTALS = (
    "(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|(?i:(grand )?totals?([ _](reads|counts?))?|sum|mean|average|median|library[ _]size):?"
)
# What data sets for machine learning keep among their features.
_LABELS = "(?i)class|label|group"
_TOTAL_OVER_MIN_COUNT = 1.5  # edgeR's 15 and 10
_FEWEST_SEEN = 3
_FLOOR_QUANTILE = 0.9
_ON_OFF_COLUMNS = ["contrast", "direction", "seen", "samples"]


@dataclass(frozen=True)
class Prepared:
    """A study's values, ready to be tested, and the account of the genes that are not.

    Attributes
    ----------
    values : (genes, samples)
        Normalised log2, unless `is_log` is False; NaN where missing.
    on_off
        Genes that one group of a contrast has and the other lacks altogether.
    library_sizes : (samples,)
        Of counts, with the normalisation's factors.
    """

    values: np.ndarray
    genes: pd.DataFrame
    samples: Samples
    dropped: pd.DataFrame
    on_off: pd.DataFrame
    scale: Scale
    is_log: bool
    library_sizes: np.ndarray
    summary: dict[str, object]

    @property
    def logs(self) -> np.ndarray:
        return self.values if self.is_log else np.log2(self.values)


def prepare_dataset(dataset: Dataset, **settings: Any) -> Prepared:
    """Return the matrix made ready for analysis. `settings` are those of `Preparation`."""
    checked = Preparation.checked(settings)
    try:
        with one_blas_thread():
            return _prepare(dataset, checked)
    except InputError as error:
        raise InputError(f"{dataset.path}: {error}") from None


def _prepare(dataset: Dataset, settings: Preparation) -> Prepared:
    sieve, design = _Sieve(dataset), dataset.samples.design
    sieve.drop("no_id", (sieve.genes["gene"] == "").to_numpy())
    sieve.drop("totals", sieve.is_named(_TOTALS) | _sums(sieve.values))
    sieve.drop("labels", sieve.is_named(_LABELS))
    check_samples(sieve.values, dataset.samples.names)
    sieve.values, scale, read_as = read_scale(
        sieve.values, sieve.genes["gene"], settings, holds_counts=dataset.holds_counts
    )
    is_log = scale is Scale.LOGS or settings.log2 is not False
    if not is_log:
        logger.warning("%s: %s are analysed unlogged, as `log2: false` asks", dataset.path, scale)
    method = _method(settings.normalise, scale)
    summary: dict[str, object] = {
        "values_read_as": read_as,
        "logs_taken": is_log and scale is not Scale.LOGS,
        "normalisation": method,
        "genes_read": len(dataset.values),
    }
    if scale is Scale.INTENSITIES:
        sieve.values, repairs = without_negatives(sieve.values)
        summary |= repairs

    on_off = _on_off(sieve, design, settings.max_missing)
    is_incomplete = _too_incomplete(sieve.values, design, settings.max_missing)
    sieve.drop("absent_in_one_group", is_incomplete & sieve.genes["row"].isin(on_off["row"]))
    sieve.drop("missing_values", _too_incomplete(sieve.values, design, settings.max_missing))
    if scale is Scale.COUNTS:
        offsets = _normalise_counts(sieve, design, method, settings.min_count)
    else:
        offsets = _normalise_levels(sieve, design, method, scale)
    summary |= sieve.counts | {
        "genes_analysed": len(sieve.values),
        "genes_sharing_an_id": int(sieve.genes["gene"].duplicated(keep=False).sum()),
        "genes_named_like_dates": _count_dates(dataset),
        "values_missing": int(np.isnan(sieve.values).sum()),
        "normalisation_span_log2": float(np.ptp(offsets)),
    }
    return Prepared(
        sieve.values if is_log else 2**sieve.values,
        sieve.genes.reset_index(drop=True),
        dataset.samples,
        pd.concat(sieve.dropped).sort_values("row"),
        on_off,
        scale,
        is_log,
        2**offsets,
        summary,
    )


class _Sieve:
    """The genes still in play, and why the others are not."""

    def __init__(self, dataset: Dataset) -> None:
        self.values, self.genes = dataset.values, dataset.genes
        self.dropped: list[pd.DataFrame] = []
        self.counts: dict[str, int] = {}

    def is_named(self, pattern: str) -> np.ndarray:
        names = self.genes["gene"].astype("string[pyarrow]")
        return names.str.fullmatch(f"(?:{pattern})").to_numpy(bool)

    def drop(self, reason: str, mask: np.ndarray | pd.Series) -> None:
        mask, item = np.asarray(mask), f"genes_left_out_{reason}"
        self.dropped.append(self.genes.loc[mask, ["gene", "row"]].assign(reason=reason))
        self.counts[item] = self.counts.get(item, 0) + int(mask.sum())
        if mask.any():
            self.values, self.genes = self.values[~mask], self.genes[~mask]
        if len(self.genes) < MIN_GENES:
            losses = "".join(f"; {item}: {count}" for item, count in self.counts.items() if count)
            raise InputError(
                f"{len(self.genes)} genes are left, and {MIN_GENES} are needed{losses}"
            )

    def drop_constant(self) -> None:
        self.drop("constant", np.fmin.reduce(self.values, 1) == np.fmax.reduce(self.values, 1))


def _sums(values: np.ndarray) -> np.ndarray:
    """Mark a row that is the sum of all others, in whatever language it is named."""
    half = values.sum(axis=0, where=~np.isnan(values)) / 2
    sums = np.isclose(values[:, 0], half[0], rtol=1e-4, atol=0)
    sums[sums] = np.isclose(values[sums], half, rtol=1e-4, atol=0).all(axis=1)
    return sums


def _count_dates(dataset: Dataset) -> int:
    names = dataset.genes.get("symbol", dataset.genes["gene"])
    dates = list(names[look_like_dates(names)])
    if dates:
        message = "%s: a spreadsheet seems to have turned %d gene names into dates: %s"
        logger.warning(message, dataset.path, len(dates), listed(dates))
    return len(dates)


def _method(normalise: str, scale: Scale) -> str:
    if normalise == "tmm" and scale is not Scale.COUNTS:
        raise InputError(
            f"TMM is for counts, and these look like {scale}; set `scale: counts` if they are "
            "estimated counts"
        )
    if normalise == "auto":
        return "tmm" if scale is Scale.COUNTS else "median"
    return normalise


def _on_off(sieve: _Sieve, design: Design, max_missing: float) -> pd.DataFrame:
    """List the genes that no test can find, since one group has no value to compare."""
    observed = ~np.isnan(sieve.values)
    found = [sieve.genes[:0].assign(contrast="", direction="", seen=0, samples=0)]
    for contrast in design.contrasts if not observed.all() else ():
        for direction, side in (("up", contrast.side), ("down", -contrast.side)):
            seen, samples = observed[:, side > 0].sum(axis=1), (side > 0).sum()
            is_on = seen >= max(_FEWEST_SEEN, (1 - max_missing) * samples)
            rows = is_on & ~observed[:, side < 0].any(axis=1)
            details = contrast.name, direction, seen[rows], samples
            found.append(
                sieve.genes[rows].assign(**dict(zip(_ON_OFF_COLUMNS, details, strict=True)))
            )
    return pd.concat(found, ignore_index=True)


def _too_incomplete(values: np.ndarray, design: Design, max_missing: float) -> np.ndarray:
    observed = ~np.isnan(values)
    if observed.all():
        return np.zeros(len(values), bool)
    groups_seen = (observed @ indicators(design.group) >= 2).sum(axis=1)
    return (groups_seen < min(2, len(design.sizes))) | ((~observed).mean(axis=1) > max_missing)


def _enough(design: Design) -> float:
    """How many samples must express a gene: edgeR's rule, which spares genes on in one group."""
    leverage = (design.matrix**2).sum(axis=1)
    smallest = min(design.sizes) if len(design.sizes) > 1 else 1 / leverage.max()
    return float(min(smallest, 10 + 0.7 * (smallest - 10))) - 1e-9


def _normalise_counts(sieve: _Sieve, design: Design, method: str, min_count: float) -> np.ndarray:
    """Leave log2 counts per million in the sieve; return the log2 of each library's size."""
    counts, sizes = sieve.values, sieve.values.sum(axis=0)
    reaching = (counts >= min_count * sizes / np.median(sizes)).sum(axis=1)
    is_scarce = counts.sum(axis=1) < _TOTAL_OVER_MIN_COUNT * min_count
    sieve.drop("low_counts", (reaching < _enough(design)) | is_scarce)
    sieve.drop_constant()
    counts, sizes = sieve.values, sieve.values.sum(axis=0)
    if not sizes.all():
        raise InputError("a sample has no reads in the genes that the others express")
    offsets = np.full(len(sizes), np.log2(sizes).mean())
    if method == "tmm":
        offsets = np.log2(sizes * tmm_factors(counts))
    elif method == "median":
        offsets += median_offsets(np.log2(np.where(counts > 0, counts, np.nan)), design)
    sieve.values = log_cpm(counts, 2**offsets)
    return offsets


def _normalise_levels(sieve: _Sieve, design: Design, method: str, scale: Scale) -> np.ndarray:
    """Leave normalised log2 in the sieve; return the offset that was taken from each sample."""
    floors, added = sample_floors(sieve.values), pseudocount(sieve.values)
    sieve.drop("near_floor", ~(sieve.values > floors).any(axis=1))
    sieve.drop_constant()
    values, offsets = sieve.values, np.zeros(len(floors))
    if method == "median":
        above = np.where(values > floors, values, np.nan)
        logs = above if scale is Scale.LOGS else np.log2(np.where(above > 0, above, np.nan))
        offsets = median_offsets(logs, design)

    def normalised(levels: np.ndarray) -> np.ndarray:
        if scale is Scale.LOGS:
            return levels - offsets
        return np.log2(np.maximum(levels, 0) / 2**offsets + added)

    sieve.values = normalised(values)
    if np.isfinite(floors).any():
        own = normalised(np.maximum(floors, floors[np.isfinite(floors)].min()))[np.isfinite(floors)]
        _level_floors(sieve, design, np.quantile(own, _FLOOR_QUANTILE, method="higher"))
    return offsets


def _level_floors(sieve: _Sieve, design: Design, floor: float) -> None:
    """Give all samples one floor, and drop the genes that hardly leave it.

    Normalising moves each sample's floor, which would pass for a change in the genes that lie on
    it. "Hardly" is measured in the typical gene's spread, so the base of the logs does not matter.
    """
    sieve.values = values = np.maximum(sieve.values, floor)
    clear = values[(values > floor).mean(axis=1) > 0.5]
    margin = np.median(np.nanstd(clear, axis=1)) if len(clear) else 0
    sieve.drop("near_floor", (values > floor + margin).sum(axis=1) < max(2, _enough(design) / 2))
    sieve.drop_constant()
