"""Run every method on one comparison, and gather the study's tables."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import Design
from genesieve.expression.differential import fit_groups, moderated_t, sam_d, student_t
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.inputs.samples import Samples
from genesieve.expression.inputs.scale import Scale
from genesieve.expression.kcca.diagnosis import Status, diagnose
from genesieve.expression.kcca.discordance import (
    Selection,
    calibrate_discordance,
    check_permutations,
)
from genesieve.expression.kcca.estimator import KernelCCA
from genesieve.expression.outliers import (
    PCOUT_OUTLIER_WEIGHT,
    boxplot_outliers,
    linear_influence,
    pcout,
)
from genesieve.threads import one_blas_thread

logger = logging.getLogger(__name__)

HEAT_MAP_GENES = 60
_LISTS = ("selected", "limma_selected", "shaved", "linear_shaved", "pcout_shaved")


@dataclass(frozen=True)
class Shaving:
    """One study's tables.

    `genes` has every gene in the file's order; `selected` the recommended list, best first;
    `heat_map` the normalised values of that list's top, with one row per gene and sample.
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
    """Fit `model` for the paper's list, calibrate the default list, and run the comparators."""
    check_permutations(len(data.values), permutations)
    design, complete = samples.design, _imputed(data.values)
    x, y = complete[:, ~design.second], complete[:, design.second]
    model.fit(x, y)
    logger.info("Kernel CCA at ranks %s: correlations %s", model.ranks_, model.correlations_)
    selection = calibrate_discordance(
        complete, design, permutations=permutations, fdr=fdr, seed=seed, progress=True
    )
    with one_blas_thread():
        scores = pd.DataFrame(
            _levels(data, design)
            | _selection_columns(selection, fdr)
            | {"influence": model.influence_, "shaved": boxplot_outliers(np.abs(model.influence_))}
            | _outlier_columns(complete, x, y)
            | _test_columns(data, design, fdr)
        )
    genes = data.genes.drop(columns=scores.columns, errors="ignore").join(scores)
    is_sound = selection.status is Status.SOUND
    selected = _recommended(genes, is_sound=is_sound)
    advice = _advice(genes, selection.status, design)
    if advice:
        logger.warning("%s", advice)
    summary = {
        "selection_status": selection.status,
        "recommended_list": "selected" if is_sound else "limma_selected",
        **({"advice": advice} if advice else {}),
        "fdr": fdr,
        **{f"genes_{name}": _count(genes[name]) for name in _LISTS},
        "genes_pcout_flagged": int((genes["pcout_weight"] <= PCOUT_OUTLIER_WEIGHT).sum()),
        **samples.summary,
        **data.summary,
        "permutations": selection.permutations,
        "selection_correlations": list(selection.correlations),
        **_model_summary(model, genes["limma_selected"].to_numpy()),
    }
    return Shaving(genes, selected, _heat_map(selected, data.values, samples), summary)


def _imputed(values: np.ndarray) -> np.ndarray:
    """Fill gaps with the gene's mean, which knows no labels and so invents no difference."""
    missing = np.isnan(values)
    return (
        np.where(missing, np.nanmean(values, axis=1)[:, None], values) if missing.any() else values
    )


@np.errstate(divide="ignore", invalid="ignore")
def _levels(data: Prepared, design: Design) -> dict[str, np.ndarray]:
    logs = data.values if data.is_log else np.log2(np.where(data.values > 0, data.values, np.nan))
    return {
        "mean_expression": np.nanmean(data.values, axis=1),
        "log2_fold_change": fit_groups(logs, design).difference,
    }


def _selection_columns(selection: Selection, fdr: float) -> dict[str, object]:
    # Missing, not False: an untrustworthy result must not read as "nothing changed".
    selected = pd.arrays.BooleanArray(selection.q_value <= fdr, np.isnan(selection.q_value))
    return {
        "discordance": selection.discordance,
        "q_value": selection.q_value,
        "selected": selected,
    }


def _outlier_columns(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> dict[str, object]:
    linear = linear_influence(x, y)
    try:
        weight, distance, _ = pcout(values)
        pcout_shaved = pd.array(boxplot_outliers(distance))
    except InputError as error:
        logger.warning("%s", error)
        weight = distance = np.full(len(values), np.nan)
        pcout_shaved = pd.array(weight, dtype="boolean")
    return {
        "linear_influence": linear,
        "linear_shaved": boxplot_outliers(np.abs(linear)),
        "pcout_weight": weight,
        "pcout_distance": distance,
        "pcout_shaved": pcout_shaved,
    }


def _test_columns(data: Prepared, design: Design, fdr: float) -> dict[str, np.ndarray]:
    fit = fit_groups(data.values, design)
    student, limma = student_t(fit), moderated_t(fit, trend=data.scale is Scale.COUNTS)
    return {
        "t": student.t,
        "t_p": student.p,
        "t_q": student.q,
        "sam_d": sam_d(fit),
        "limma_t": limma.t,
        "limma_p": limma.p,
        "limma_q": limma.q,
        "limma_selected": limma.q <= fdr,
    }


def _count(flags: pd.Series) -> int | str:
    return "not available" if flags.isna().any() else int(flags.sum())


def _recommended(genes: pd.DataFrame, *, is_sound: bool) -> pd.DataFrame:
    if is_sound:
        chosen = genes[genes["selected"]].sort_values(["q_value", "limma_p"])
        chosen = chosen.assign(method="discordance")
    else:
        chosen = genes[genes["limma_selected"]].sort_values("limma_p", kind="stable")
        chosen = chosen.assign(method="limma", q_value=chosen["limma_q"])
    return chosen[[*genes.loc[:, :"log2_fold_change"], "method", "q_value", "limma_q"]]


def _advice(genes: pd.DataFrame, status: Status, design: Design) -> str:
    by_limma = int(genes["limma_selected"].sum())
    if status is not Status.SOUND:
        cause = str(status)
        if status is Status.TOO_FEW_PERMUTATIONS:
            cause += f"; the samples can be split in only {design.distinct_splits} ways"
        elif status is Status.GROUP_TOO_SMALL:
            cause += " to show whether it is the noisier one; limma assumes that it is not"
        return (
            f"No gene can be selected by discordance ({cause}). Use limma's list of {by_limma} "
            "genes, which selected.tsv holds instead."
        )
    by_discordance = int(genes["selected"].sum())
    if by_discordance < by_limma / 2:
        return (
            f"Discordance selects {by_discordance} genes where limma finds {by_limma}, so it has "
            "little power here. See limma_selected in genes.tsv."
        )
    return ""


def _model_summary(model: KernelCCA, changed: np.ndarray) -> dict[str, object]:
    return {
        "influence_status": diagnose(model.solution_, changed),
        "influence_correlations": list(model.correlations_),
        "influence_bandwidths": model.bandwidths_,
        "influence_ranks": model.ranks_,
        "influence_last_change": model.change_,
        "influence_converged": model.change_ <= model.tolerance,
    }


def _heat_map(selected: pd.DataFrame, values: np.ndarray, samples: Samples) -> pd.DataFrame:
    top, width = selected.head(HEAT_MAP_GENES), len(samples.names)
    cells = top.filter(["gene", "row", "symbol", "log2_fold_change"]).loc[top.index.repeat(width)]
    return cells.assign(
        sample=np.tile(samples.names, len(top)),
        group=np.tile(np.take(samples.groups, samples.design.second.astype(int)), len(top)),
        value=values[top.index].ravel(),
    )
