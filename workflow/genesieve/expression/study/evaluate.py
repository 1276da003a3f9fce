"""Score gene rankings and gene lists against a known truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

ROC_GRID = np.concatenate([np.arange(0, 50) / 500, np.arange(5, 51) / 50])

# Per method: the column of genes.tsv that ranks genes, and the one that lists them.
_METHODS = {
    "recommended": ("p_value", "selected"),
    "discordance": ("discordance", "discordant"),
    "kernel CCA": ("influence", "shaved"),
    "linear CCA": ("linear_influence", "linear_shaved"),
    "PCOut": ("pcout_distance", "pcout_shaved"),
    "t": ("t", None),
    "SAM": ("sam_d", None),
    "limma": ("limma_t", "limma_selected"),
    "mean expression": ("mean_expression", None),
}


def ranking_metrics(score: np.ndarray, changed: np.ndarray) -> dict[str, float]:
    """Return a score's error rates when as many genes are called as truly changed, as in the paper.

    `auc` is the area under the whole ROC curve. `auc_called` follows the curve over the called
    genes only and then runs flat, which is how the paper's much lower figures seem to arise.
    """
    positives, negatives = int(changed.sum()), int((~changed).sum())
    called = changed[np.argsort(-score, kind="stable")[:positives]]
    hits, misses = int(called.sum()), int((~called).sum())
    area_called = np.cumsum(called)[~called].sum() + hits * (negatives - misses)
    return {
        "tpr": hits / positives,
        "tnr": 1 - misses / negatives,
        "fpr": misses / negatives,
        "fnr": misses / positives,
        "mer": 2 * misses / len(changed),
        "fdr": misses / positives,
        "auc": roc_auc_score(changed, score),
        "auc_called": area_called / (positives * negatives),
    }


def roc_curve(score: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Return the true positive rate at each false positive rate of `ROC_GRID`."""
    thresholds = np.append(-np.sort(-score[~changed]), -np.inf)
    allowed = np.floor(ROC_GRID * (~changed).sum() + 1e-9).astype(int)
    return (score[changed] > thresholds[allowed, None]).mean(axis=1)


def list_metrics(listed: np.ndarray, changed: np.ndarray) -> dict[str, float]:
    """Return a list's size, its share of false discoveries and its share of the changed genes."""
    hits = (listed & changed).sum()
    return {
        "listed": int(listed.sum()),
        "listed_fdr": (listed.sum() - hits) / max(listed.sum(), 1),
        "listed_tpr": hits / changed.sum() if changed.any() else np.nan,
    }


def score_methods(genes: pd.DataFrame, truth: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each method's metrics and ROC curve, from genes.tsv and the truth by gene id."""
    changed = truth[genes["gene"]].to_numpy()
    rows, curves = [], {}
    for method, (ranking, flags) in _METHODS.items():
        if ranking not in genes:  # kernel CCA needs two groups
            continue
        row: dict[str, object] = {"method": method}
        score = genes[ranking] if ranking == "mean_expression" else genes[ranking].abs()
        score = score.rank(ascending=False) if ranking == "p_value" else score
        if 0 < changed.sum() < len(changed) and score.notna().any():
            row |= ranking_metrics(score.fillna(0).to_numpy(), changed)
            curves[method] = roc_curve(score.fillna(0).to_numpy(), changed)
        if flags and genes[flags].notna().all():
            row |= list_metrics(genes[flags].to_numpy(bool), changed)
        rows.append(row)
    unscored = truth[~truth.index.isin(genes["gene"])].sum()
    return pd.DataFrame(rows).assign(changed_not_analysed=unscored), roc_table(curves)


def roc_table(curves: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Return the curves as the columns method, fpr and tpr."""
    frame = pd.DataFrame(curves, index=pd.Index(ROC_GRID, name="fpr")).reset_index()
    return frame.melt("fpr", var_name="method", value_name="tpr")[["method", "fpr", "tpr"]]
