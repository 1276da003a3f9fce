"""The reference studies, read and split without Spark."""

from collections import defaultdict

import numpy as np
import pandas as pd

from genesieve.literature.best.features import describe_document
from genesieve.literature.best.matrices import Features
from genesieve.literature.evaluation.splits import assign_folds

STUDIES = {
    "3321 labels": ("kaggle_labels", "text_group_proxy.csv"),
    "368 bags of words": ("kaggle_bow_368", None),
    "CIViC": ("civic_kaggle_format", "source_groups.csv"),
}
GROUPED_BY = {"random": None, "document": "Group", "gene": "Gene"}


def read_study(shared, study):
    """Rows with Gene, Variation, Class, Text and Group."""
    name, groups = study
    folder = shared / "data/literature" / name
    rows = pd.read_csv(folder / "training_variants", keep_default_na=False)
    rows["Text"] = rows["Gene"] + " " + rows["Variation"]
    if (folder / "training_text").exists():
        lines = (folder / "training_text").read_text().rstrip("\n").split("\n")[1:]
        rows["Text"] = rows["ID"].astype(str).map(dict(line.split("||", 1) for line in lines))
    if groups:
        return rows.merge(pd.read_csv(folder / groups), on="ID")
    return rows.assign(Group=pd.factorize(rows["Text"])[0])


def features_of(genes, variations, texts):
    rows, rows_of = list(zip(genes, variations, strict=True)), defaultdict(list)
    for number, text in enumerate(texts):
        rows_of[text].append(number)
    blobs = {}
    for text, numbers in rows_of.items():
        document, each = describe_document(text, [rows[number] for number in numbers])
        blobs |= {number: (document, blob) for number, blob in zip(numbers, each, strict=True)}
    return Features.from_blobs(
        genes, variations, *zip(*map(blobs.get, range(len(rows))), strict=True)
    )


def cross_validate(rows, split, predict, *, seed=0):
    """Out-of-fold probabilities from ``predict(train, test, groups of the training rows)``."""
    groups = rows[GROUPED_BY[split]].to_numpy() if GROUPED_BY[split] else None
    folds = assign_folds(rows["Class"], groups, seed=seed)
    probabilities = np.empty((len(rows), rows["Class"].nunique()))
    for fold in np.unique(folds):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        probabilities[test] = predict(train, test, None if groups is None else groups[train])
    return probabilities
