"""Score held-out probabilities: log loss, accuracy, confusion and calibration."""

import numpy as np
import pandas as pd

from genesieve.literature.evaluation.prior import class_prior
from genesieve.literature.evaluation.splits import gene_groups

CALIBRATION_BINS = 10
_NORMAL_95 = 1.959964
_KEYS = ["model", "split"]


def prior_out_of_fold(rows: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """The `prior` model's lines, on the folds of another model's out-of-fold table."""
    classes, labels = np.unique(rows["class"], return_inverse=True)
    table = other.assign(model="prior")
    for _, held_out in other.groupby(["split", "fold"]):
        training = labels[~rows["id"].isin(held_out["id"])]
        table.loc[held_out.index, "p_" + classes] = class_prior(training, len(classes))
    return table


def judge_rows(out_of_fold: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Each line's `predicted` class, its `confidence`, whether it is `correct`, and its `loss`.

    `unit` is what the line shares its errors with: its gene in that split, otherwise its paper.
    """
    probabilities = out_of_fold.filter(regex="^p_")
    classes, values = probabilities.columns.str.removeprefix("p_"), probabilities.to_numpy()
    truth = classes.get_indexer(out_of_fold["class"])
    about = rows.set_index("id").loc[out_of_fold["id"]]
    genes = pd.factorize(gene_groups(about["gene"]))[0]
    return out_of_fold[[*_KEYS, "class"]].assign(
        predicted=classes[values.argmax(axis=1)],
        confidence=values.max(axis=1),
        correct=values.argmax(axis=1) == truth,
        loss=-np.log(values[np.arange(len(truth)), truth].clip(np.finfo(float).eps)),
        unit=np.where(out_of_fold["split"] == "gene", genes, about["held_with"]),
    )


def metrics_table(judged: pd.DataFrame) -> pd.DataFrame:
    """Mean log loss (natural log) with its 95% interval, and accuracy, by model and split."""
    table = judged.groupby(_KEYS, sort=False).apply(_metrics, include_groups=False)
    return table.astype({"rows": int}).reset_index()


def confusion_table(judged: pd.DataFrame) -> pd.DataFrame:
    """How many `rows` of each `class` were given each `predicted` one; zeros are left out."""
    return judged.groupby([*_KEYS, "class", "predicted"]).size().reset_index(name="rows")


def calibration_table(judged: pd.DataFrame) -> pd.DataFrame:
    """How often the likeliest class is right, in equal bins of its probability."""
    bins = (judged["confidence"] * CALIBRATION_BINS).astype(int).clip(upper=CALIBRATION_BINS - 1)
    groups = judged.assign(bin_start=bins / CALIBRATION_BINS).groupby([*_KEYS, "bin_start"])
    return groups.agg(
        rows=("correct", "size"), confidence=("confidence", "mean"), accuracy=("correct", "mean")
    ).reset_index()


def _metrics(lines: pd.DataFrame) -> pd.Series:
    loss = lines["loss"].mean()
    # A cluster-robust standard error: rows of one unit are not independent.
    excess = (lines["loss"] - loss).groupby(lines["unit"]).sum()
    margin = _NORMAL_95 * np.sqrt(len(excess) * excess.var()) / len(lines)
    return pd.Series(
        {
            "log_loss": loss,
            "accuracy": lines["correct"].mean(),
            "log_loss_low": max(loss - margin, 0),
            "log_loss_high": loss + margin,
            "rows": len(lines),
        }
    )
