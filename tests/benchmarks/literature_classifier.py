"""Accuracy and cost of the `best` classifier, against fixed baselines."""

import time
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import vstack
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from genesieve.literature.best.model import BestClassifier
from genesieve.literature.linking.roles import read_roles
from genesieve.literature.mentions.sentences import sentence_bounds
from tests.benchmarks.harness import Measurement, publish
from tests.literature.best_studies import STUDIES, cross_validate, features_of, read_study
from tests.runs import REFERENCE_DATA

# Log loss and accuracy of the best untuned logistic regression that was known for each cell.
BASELINES = {
    "3321 labels": {"random": (1.024, 0.620), "document": (1.207, 0.558), "gene": (1.698, 0.336)},
    "368 bags of words": {
        "random": (1.271, 0.549),
        "document": (1.268, 0.568),
        "gene": (1.481, 0.486),
    },
    "CIViC": {"random": (0.408, 0.864), "document": (0.559, 0.801), "gene": (0.813, 0.724)},
}
TARGETS = {("368 bags of words", "document"): 1.15, ("CIViC", "document"): 0.50}
TARGETS_WITH_ROLES = {("3321 labels", "gene"): 1.50}
SENTENCES_PER_TEXT = 400
METHOD = """
The data are read from `../shared`. Five stratified folds (scikit-learn, `random_state=0`); log loss
is pooled over the held-out rows. Each baseline is a figure recorded beforehand on such folds, not
in this run: the best of several untuned logistic regressions on TF-IDF, windows around the variant,
and the variant's gene, type and position. The fixed settings of `best` were chosen on these same
three data sets with fold seeds 1 and 2, so its figures are somewhat optimistic, most of all on the
368 rows. The four lists of theme words were written with Kaggle's classes in mind, so the scores
without them are given too. The weight of the role features was set once, and not tuned. Which
blocks read negation was chosen on CIViC, with fold seed 1.
Times are CPU seconds on one thread. The simulated studies pair Kaggle's 3321 real labels
with texts of 400 sentences drawn from 42 real papers; the tenfold study repeats each of those texts
ten times, as distinct documents.
"""


def best(features, labels, train, test, groups, roles=None):
    model = BestClassifier(roles=roles).fit(features[train], labels[train], groups)
    return model.predict_proba(features[test], classes=np.unique(labels).tolist())


def scores(rows, split, predict):
    start = time.process_time()
    probabilities = cross_validate(rows, split, predict)
    accuracy = np.mean(np.unique(rows["Class"])[probabilities.argmax(axis=1)] == rows["Class"])
    return log_loss(rows["Class"], probabilities), accuracy, (time.process_time() - start) / 5


def compare(study):
    rows = read_study(REFERENCE_DATA, STUDIES[study])
    features = features_of(rows["Gene"], rows["Variation"], rows["Text"])
    for split, (baseline_loss, baseline_accuracy) in BASELINES[study].items():
        loss, accuracy, seconds = scores(
            rows, split, partial(best, features, rows["Class"].to_numpy())
        )
        target = TARGETS.get((study, split), baseline_loss)
        yield (
            Measurement(
                f"Log loss, {study}, {split}",
                f"{loss:.3f}",
                f"baseline {baseline_loss:.3f}",
                target=f"≤ {target:.3f}",
                met=loss <= target,
            ),
            Measurement(
                f"Accuracy, {study}, {split}",
                f"{accuracy:.3f}",
                f"baseline {baseline_accuracy:.3f}",
                target=f"≥ {baseline_accuracy:.3f}",
                met=accuracy >= baseline_accuracy,
            ),
            {"Study": study, "Split": split, "Seconds per fit": round(seconds, 1)},
        )


def with_roles():
    roles = read_roles(REFERENCE_DATA / "mirror/cancermine/cancermine_collated.tsv")
    for study in ("3321 labels", "368 bags of words"):
        rows = read_study(REFERENCE_DATA, STUDIES[study])
        features = features_of(rows["Gene"], rows["Variation"], rows["Text"])
        predict = partial(best, features, rows["Class"].to_numpy(), roles=roles)
        for split in ("document", "gene"):
            loss, accuracy, _ = scores(rows, split, predict)
            target = TARGETS_WITH_ROLES.get((study, split), BASELINES[study][split][0])
            what, ours = f"With `roles`, {study}, {split}", f"{loss:.3f}, accuracy {accuracy:.3f}"
            yield Measurement(what, ours, target=f"≤ {target:.3f}", met=loss <= target)


def without_themes():
    """The word lists were written with Kaggle's classes in mind."""
    for study in ("368 bags of words", "CIViC"):
        rows = read_study(REFERENCE_DATA, STUDIES[study])
        features = features_of(rows["Gene"], rows["Variation"], rows["Text"])
        features = replace(features, themes=np.zeros_like(features.themes))
        loss, _, _ = scores(rows, "document", partial(best, features, rows["Class"].to_numpy()))
        yield Measurement(f"Log loss without the word lists, {study}, document", f"{loss:.3f}")


def across_fold_seeds():
    """On so few rows, the choice of folds moves the score by about as much as its margin."""
    rows = read_study(REFERENCE_DATA, STUDIES["368 bags of words"])
    features = features_of(rows["Gene"], rows["Variation"], rows["Text"])
    predict = partial(best, features, rows["Class"].to_numpy())
    losses = [
        log_loss(rows["Class"], cross_validate(rows, "document", predict, seed=seed))
        for seed in range(3, 8)
    ]
    return Measurement(
        "Log loss, 368 bags of words, document, mean of five other fold seeds",
        f"{np.mean(losses):.3f} ({min(losses):.3f} to {max(losses):.3f})",
        target="≤ 1.150",
        met=np.mean(losses) <= 1.15,
    )


def at_kaggles_size():
    rows = read_study(REFERENCE_DATA, STUDIES["3321 labels"])
    papers = read_study(REFERENCE_DATA, ("kaggle_fulltext_75", None))["Text"].unique()
    sentences = [
        paper[start:end] for paper in papers for start, end in pairwise(sentence_bounds(paper))
    ]
    rng = np.random.default_rng(0)
    texts = {
        group: "".join(
            sentences[each] for each in rng.integers(len(sentences), size=SENTENCES_PER_TEXT)
        )
        + "".join(f" We tested {variation}." for variation in cited["Variation"])
        for group, cited in rows.groupby("Group")
    }
    start = time.process_time()
    features = features_of(rows["Gene"], rows["Variation"], rows["Group"].map(texts))
    rate = sum(map(len, texts.values())) / 1e6 / (time.process_time() - start)
    yield Measurement("Features from simulated full papers", f"{rate:.0f} MB/s")

    for copies in (1, 10):
        groups = np.concatenate([rows["Group"] * copies + copy for copy in range(copies)])
        larger, start = repeated(features, copies), time.process_time()
        BestClassifier().fit(larger, np.tile(rows["Class"], copies), groups)
        what = f"One fit, simulated, {len(groups):,} rows of full papers"
        yield Measurement(what, f"{time.process_time() - start:.0f} s")


def repeated(features, copies):
    """As if each copy of a document were another document."""
    bags = {
        block: replace(
            each,
            counts=vstack([each.counts] * copies, format="csr"),
            index=np.concatenate(
                [each.index + copy * each.counts.shape[0] for copy in range(copies)]
            ),
        )
        for block, each in features.bags.items()
    }
    return replace(features[np.tile(np.arange(len(features)), copies)], bags=bags)


if __name__ == "__main__":
    with threadpool_limits(1):
        losses, accuracies, times = zip(
            *(row for study in STUDIES for row in compare(study)), strict=True
        )
        variations = [across_fold_seeds(), *without_themes(), *with_roles()]
        sizes = list(at_kaggles_size())
    publish(
        "literature_classifier",
        "Literature: the best classifier",
        [*losses, *variations, *accuracies, *sizes],
        method=METHOD,
        versions={"scikit-learn": version("scikit-learn")},
        tables={"Time to fit and predict one fold": pd.DataFrame(times)},
    )
