"""Accuracy and speed of `find_variants`."""

import time

import pandas as pd

from genesieve.literature.mentions.finder import find_variants
from tests.benchmarks.harness import Measurement, best_time, publish
from tests.literature import mention_corpora as corpora
from tests.literature.best_studies import read_study
from tests.runs import REFERENCE_DATA

FOLDER = REFERENCE_DATA / "data/literature/mentions"
MIN_MEGABYTES_PER_SECOND = 10
AWKWARD = ("1", "1 ", "1-", "A", "A1", "A>", "Val ", "Val1 ", "V12 and ", "Val1, ", "(", "Val-1 (")
METHOD = """
MutationFinder's development set is scored on each abstract's set of protein substitutions, and
tmVar's training set on the exact span of every mention. tmVar leaves most plain-English mentions
unannotated; those found count as errors here. Abstracts whose PMID is divisible by 3 were held out:
their texts and errors were never read. Their total score was seen seven times as the grammar
grew, first at 0.924 (MutationFinder) and 0.916 (tmVar). Speed is on one core, the best of three
runs. Awkward texts repeat one fragment that starts many forms and completes none, such as `Val1, `.
"""


def accuracy():
    rows, details = [], []
    for name, abstracts, find, target in (
        ("MutationFinder", corpora.read_mutationfinder(FOLDER), corpora.substitutions, 0.95),
        ("tmVar", corpora.read_tmvar(FOLDER), corpora.spans, 0.92),
    ):
        parts = {
            "all": abstracts,
            "two thirds read": [each for each in abstracts if not each.held_out],
            "held-out third": [each for each in abstracts if each.held_out],
        }
        for part, chosen in parts.items():
            score = corpora.score(chosen, find)
            what, met = f"F1, {name}, {part}", score.f1 >= target
            rows.append(Measurement(what, f"{score.f1:.3f}", target=f"≥ {target}", met=met))
            details.append(
                {
                    "Corpus": f"{name}, {part}",
                    "Abstracts": len(chosen),
                    "Annotated": score.gold,
                    "Precision": round(score.correct / score.found, 3),
                    "Recall": round(score.correct / score.gold, 3),
                }
            )
    return rows, pd.DataFrame(details)


def speed():
    abstracts = corpora.read_mutationfinder(FOLDER) + corpora.read_tmvar(FOLDER)
    papers = read_study(REFERENCE_DATA, ("kaggle_fulltext_75", None))["Text"].unique()
    for name, texts in (("abstracts", [each.text for each in abstracts]), ("full papers", papers)):
        seconds, _ = best_time(lambda texts=texts: [find_variants(text) for text in texts])
        rate = sum(len(text.encode()) for text in texts) / 1e6 / seconds
        yield Measurement(
            f"Speed on {name}",
            f"{rate:.0f} MB/s",
            target=f"≥ {MIN_MEGABYTES_PER_SECOND} MB/s",
            met=rate >= MIN_MEGABYTES_PER_SECOND,
        )


def awkward_texts():
    def seconds(fragment, size):
        text, start = fragment * (size // len(fragment)), time.process_time()
        find_variants(text)
        return time.process_time() - start

    worst = max(AWKWARD, key=lambda fragment: seconds(fragment, 10_000))
    small, large = seconds(worst, 10_000), seconds(worst, 100_000)
    yield Measurement(f"Slowest awkward text (`{worst}`), 100 kB", f"{large:.2f} s")
    yield Measurement(
        "The same, over its first tenth",
        f"{large / small:.1f}x",
        target="linear (< 15x)",
        met=large < 15 * small,
    )


if __name__ == "__main__":
    scores, table = accuracy()
    publish(
        "literature_mentions",
        "Literature: finding variants",
        [*scores, *speed(), *awkward_texts()],
        method=METHOD,
        tables={"Precision and recall": table},
    )
