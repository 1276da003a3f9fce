"""The ways of holding rows out: the article's 80:20 split, and folds by row, document and gene."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from genesieve.errors import InputError

FOLDS = 5
HOLDOUT_SHARE = 0.2


@dataclass(frozen=True)
class Fold:
    """Positions of the rows to train on and of the rows to score."""

    split: str
    number: int
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def assign_folds(
    labels: ArrayLike, groups: ArrayLike | None = None, *, folds: int = FOLDS, seed: int
) -> NDArray[np.intp]:
    """Number each row's fold from 0, keeping groups whole and the classes as even as they allow.

    Gives fewer folds than asked where the groups, or the rows of every class, are too few.
    """
    _, classes, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    units = np.arange(len(classes)) if groups is None else np.asarray(groups)
    units = np.unique(units, return_inverse=True)[1]
    folds = min(folds, units.max() + 1)
    if folds < 2 or sizes.max() < folds:
        return np.random.default_rng(seed).permutation(units.max() + 1)[units] % folds

    # Slow to import, and Spark's workers need only the rest of this module.
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    assigned = np.empty(len(classes), dtype=np.intp)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # rare classes are kept
        parts = splitter(folds, shuffle=True, random_state=seed).split(classes, classes, units)
        for number, (_, test) in enumerate(parts):
            assigned[test] = number
    return np.unique(assigned, return_inverse=True)[1]  # stratifying can leave a fold empty


def groups_of(rows: pd.DataFrame, split: str) -> NDArray | None:
    """What a split keeps whole, one value per row, or None if it deals out single rows."""
    if split == "gene":
        return gene_groups(rows["gene"])
    return rows["held_with"].to_numpy() if split == "document" else None


def gene_groups(genes: pd.Series) -> NDArray:
    """Return each row's gene; fusions that share a partner, and that partner, count as one gene."""
    fusions = [gene for gene in genes.unique() if "::" in gene]
    if not fusions:
        return genes.to_numpy()
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    joined = DisjointSet(genes.unique())
    for fusion in fusions:
        for partner in sorted(set(fusion.split("::")) - {"v", "?"}):  # CIViC's "any partner"
            joined.add(partner)
            joined.merge(partner, fusion)
    return genes.map({gene: joined[gene] for gene in genes.unique()}).to_numpy()


def check_splits(rows: pd.DataFrame, splits: Iterable[str]) -> None:
    """Refuse splits of which none can hold any row out."""
    groups = (groups_of(rows, split) for split in splits)
    if all(each is not None and len(set(each)) == 1 for each in groups):
        raise InputError("all rows share one gene or paper: add 'random' to the study's splits")


def make_folds(rows: pd.DataFrame, splits: Iterable[str], *, seed: int) -> list[Fold]:
    """Folds of rows with `class`, `held_with` and `gene`; none for a split of only one group."""
    splits = list(splits)
    check_splits(rows, splits)
    return [fold for split in splits for fold in _folds_of(rows, split, seed)]


def _folds_of(rows: pd.DataFrame, split: str, seed: int) -> list[Fold]:
    if split == "holdout":
        order = np.random.default_rng(seed).permutation(len(rows))
        test, train = np.split(order, [max(1, round(HOLDOUT_SHARE * len(rows)))])
        return [Fold(split, 1, np.sort(train), np.sort(test))]

    assigned = assign_folds(rows["class"], groups_of(rows, split), seed=seed)
    if assigned.max() == 0:
        return []
    return [
        Fold(split, fold + 1, np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold))
        for fold in range(assigned.max() + 1)
    ]


def held_out_table(
    rows: pd.DataFrame, model: str, folds: Iterable[Fold], probabilities: Iterable[NDArray]
) -> pd.DataFrame:
    """One line per fold and held-out row, from each fold's (rows, sorted classes) probabilities."""
    columns = [f"p_{label}" for label in np.unique(rows["class"])]
    tables = []
    for fold, values in zip(folds, probabilities, strict=True):
        test = rows.iloc[fold.test]
        about = {"id": test["id"], "model": model, "split": fold.split, "fold": fold.number}
        table = pd.DataFrame(about | {"class": test["class"]})
        tables.append(table.join(pd.DataFrame(values, test.index, columns)))
    return pd.concat(tables, ignore_index=True)
