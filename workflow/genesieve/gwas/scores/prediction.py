"""Apply a study's models to a new cohort, and measure them where its traits are known."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from genesieve.gwas.cohort.matching import has_families
from genesieve.gwas.cohort.phenotypes import read_trait
from genesieve.gwas.cohort.sample_tables import SampleTables
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.scores.model import ScoreModel
from genesieve.gwas.settings import Trait

logger = logging.getLogger(__name__)


def predict_cohort(
    models: Iterable[ScoreModel],
    genotypes: Genotypes,
    tables: SampleTables,
    traits: Sequence[Trait],
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """Return predictions by trait and sample, how each SNP was matched, and a summary.

    `tables` need not have the columns of the `traits`.
    """
    predictions, matches, settings = [], [], {trait.name: trait for trait in traits}
    summary: dict[str, Any] = {"new_samples": genotypes.n_samples}
    for model in models:
        result = model.predict(genotypes, tables)
        for trait in model.effects:
            column, cases = tables.find(settings[trait].column or trait), settings[trait].cases
            table = genotypes.samples[["fid", "iid"]].assign(
                score=result.scores[trait],
                predicted=result.predicted[trait],
                observed=read_trait(column, model.family, cases)[0] if column else np.nan,
            )
            if len(table) > 1 and table["score"].nunique() == 1:
                logger.warning("%s: no SNP predicts it, so everybody gets the same score.", trait)
            predictions.append(table)
            matches.append(result.matches[model.effects[trait] != 0])
            for frame in (predictions[-1], matches[-1]):
                frame.insert(0, "trait", trait)
            measured = result.summary | _accuracy(table.dropna(), model.family)
            summary |= {f"{trait}: {item}": value for item, value in measured.items()}
    return pd.concat(predictions), pd.concat(matches), summary


def count_training_samples(new: pd.DataFrame, training: pd.DataFrame) -> int:
    """How many new samples have the ids of one that was `used`; they flatter the accuracy."""
    used = training[training["used"]]
    joined = [ids["fid"] + "_" + ids["iid"] for ids in (new, used)]  # as in a VCF from PLINK
    if has_families(new) and has_families(used):
        return int(joined[0].isin(joined[1]).sum())
    return int((new["iid"].isin([*used["iid"], *joined[1]]) | joined[0].isin(used["iid"])).sum())


def _accuracy(known: pd.DataFrame, family: str) -> dict[str, float]:
    """Of the score alone, and of the prediction with its covariates."""
    if known["observed"].nunique() < 2:
        return {}
    name, measure = (
        ("auc", roc_auc_score) if family == "bernoulli" else ("correlation", pd.Series.corr)
    )
    return {
        f"new_cohort_{name}_of_{column}": measure(known["observed"], known[column])
        for column in ("score", "predicted")
        if known[column].nunique() > 1
    }
