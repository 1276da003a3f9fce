"""Kernel CCA and the paper's other outlier scores, for each contrast of two groups."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Contrast, Design
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.inputs.samples import Samples
from genesieve.expression.kcca.diagnosis import Status, diagnose
from genesieve.expression.kcca.discordance import calibrate_discordance, check_permutations
from genesieve.expression.kcca.estimator import KernelCCA
from genesieve.expression.linear.fit import without_covariates
from genesieve.expression.outliers import (
    PCOUT_OUTLIER_WEIGHT,
    boxplot_outliers,
    linear_influence,
    pcout,
)
from genesieve.expression.settings import Tests
from genesieve.expression.study.changed_genes import compare_genes
from genesieve.expression.study.lists import heat_map_cells, selected_genes
from genesieve.progress import tracked
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shaving:
    """One study's tables.

    `genes` has every gene's first contrast, in the file's order; `selected` the recommended lists,
    best first; `heat_map` the normalised values of their top, with one row per gene and sample.
    """

    genes: pd.DataFrame
    selected: pd.DataFrame
    heat_map: pd.DataFrame
    summary: dict[str, object]


def shave_genes(
    data: Prepared,
    samples: Samples,
    model: KernelCCA,
    *,
    permutations: int = 200,
    fdr: float = 0.05,
    seed: int = 0,
) -> Shaving:
    """Return the results of every method: the linear models, and `model` for the paper's list."""
    data = replace(data, samples=samples)
    found = compare_genes(data, Tests.checked({"fdr": fdr}))
    tables, summary = add_kernel_cca(
        found.genes, data, model, permutations=permutations, fdr=fdr, seed=seed
    )
    selected = selected_genes(found)
    summary = found.summary | samples.summary | data.summary | summary
    return Shaving(next(iter(tables.values())), selected, heat_map_cells(selected, data), summary)


def add_kernel_cca(
    tables: Mapping[str, pd.DataFrame],
    data: Prepared,
    model: KernelCCA,
    *,
    permutations: int,
    fdr: float,
    seed: int,
) -> tuple[dict[str, pd.DataFrame], dict[str, object]]:
    """Return each contrast's table with the paper's columns, and the first one's summary items."""
    check_permutations(len(data.values), permutations)
    design, tables, summaries = data.samples.design, dict(tables), []
    for contrast in tracked([c for c in design.contrasts if c.has_two_groups], "Kernel CCA"):
        values, pair = _two_groups(data.values, design, contrast)
        x, y = values[:, ~pair.second], values[:, pair.second]
        model.fit(x, y)
        logger.info("Kernel CCA at ranks %s: correlations %s", model.ranks_, model.correlations_)
        selection = calibrate_discordance(
            values, pair, permutations=permutations, fdr=fdr, seed=seed
        )
        status, q = selection.status, selection.q_value
        if design.has_covariates or design.has_repeats:
            status, q = Status.NOT_EXCHANGEABLE, np.full(len(q), np.nan)
        scores = pd.DataFrame(
            {
                "discordance": selection.discordance,
                "discordance_q": q,
                # Missing, not False: an untrustworthy result must not read as "nothing changed".
                "discordant": pd.arrays.BooleanArray(q <= fdr, np.isnan(q)),
                "influence": model.influence_,
                "shaved": boxplot_outliers(np.abs(model.influence_)),
                **_outlier_columns(values, x, y),
            }
        )
        genes = tables[contrast.name].drop(columns=scores.columns, errors="ignore").join(scores)
        tables[contrast.name] = genes
        summaries.append(
            {"discordance_status": status, "permutations": selection.permutations}
            | _summary(genes, model)
        )
    return tables, summaries[0] if design.contrasts[0].has_two_groups else {}


def _two_groups(
    values: np.ndarray, design: Design, contrast: Contrast
) -> tuple[np.ndarray, Design]:
    """Return the complete values and the design of the contrast's own samples."""
    chosen = contrast.side != 0
    if design.has_covariates:
        values = without_covariates(values, design, contrast)
    values = values.compress(chosen, axis=1)
    # A gap takes the gene's mean, which knows no labels and so invents no difference.
    missing = np.isnan(values)
    if missing.any():
        means = np.nansum(values, axis=1) / np.maximum((~missing).sum(axis=1), 1)
        values = np.where(missing, means[:, None], values)
    second, pairs = contrast.side[chosen] > 0, design.block[chosen]
    is_paired = len(np.intersect1d(pairs[second], pairs[~second])) > 1
    return values, Design.of(second, pairs if is_paired else None)


@one_blas_thread()
def _outlier_columns(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> dict[str, object]:
    linear = linear_influence(x, y)
    try:
        weight, distance, _ = pcout(values)
        pcout_shaved = pd.array(boxplot_outliers(distance))
    except InputError as error:
        logger.info("%s", error)
        weight = distance = np.full(len(values), np.nan)
        pcout_shaved = pd.array(weight, dtype="boolean")
    return {
        "linear_influence": linear,
        "linear_shaved": boxplot_outliers(np.abs(linear)),
        "pcout_weight": weight,
        "pcout_distance": distance,
        "pcout_shaved": pcout_shaved,
    }


def _summary(genes: pd.DataFrame, model: KernelCCA) -> dict[str, object]:
    lists = genes[["discordant", "shaved", "linear_shaved", "pcout_shaved"]].dropna(axis=1)
    return {
        **{f"genes_{name}": int(flags.sum()) for name, flags in lists.items()},
        "genes_pcout_flagged": int((genes["pcout_weight"] <= PCOUT_OUTLIER_WEIGHT).sum()),
        "influence_status": diagnose(model.solution_, genes["selected"].to_numpy()),
        "influence_correlations": list(model.correlations_),
        "influence_bandwidths": model.bandwidths_,
        "influence_ranks": model.ranks_,
        "influence_last_change": model.change_,
        "influence_converged": model.change_ <= model.tolerance,
    }
