"""What Sushmita Roy's lecture on FUSE says, beside what a study measured."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import pandas as pd

from genesieve.alignment.settings import HEADLINES, Data
from genesieve.results import Claim, verdict

# A difference counts once it is this large, relative to what it is compared with.
NOTICEABLE = 0.05
# The share of the new associations that is judged; the rest are mostly fillers.
STRONGEST = 0.01

Tables = Mapping[str, pd.DataFrame]
Finding = tuple[str, bool, str]  # what was measured, whether the claim holds, and by what rule
Checks = dict[str, Callable[[Tables], Finding]]


class _UntestableError(Exception):
    """The study lacks the tables or methods that a claim is about."""


def judge_claims(tables: Tables, data: Data) -> list[Claim]:
    """Return the claims that the tables, keyed by the stems of their files, can test."""
    about_the_papers_species: Checks = {
        "The top 5% of NMTF scores cover 60% of the sequence pairs": _reconstructs,
        "Reconstructed pairs have the most sequence-similar neighbours (20.4), then new pairs "
        "(12.1), then lost pairs (8.6)": _neighbours,
        "FUSE gives the most clusters that cover all species": _covers,
    }
    about_real_data: Checks = {
        "The strongest new associations make functional sense": _new_pairs_agree,
        "FUSE gives more functionally consistent clusters than other aligners": _is_consistent,
        "Fusing networks with sequence improves the alignment": _beats_controls,
    }
    about_the_method: Checks = {
        "A one-to-one mapping misses gene duplications": _misses_paralogs,
        "The hyper-parameters influence the result": _settings_matter,
    }
    checks = {
        "paper": about_the_papers_species | about_real_data | about_the_method,
        "other": about_real_data | about_the_method,
        "simulated": about_the_method,
    }
    claims = []
    for claim, check in checks[data].items():
        with suppress(_UntestableError):
            measured, holds, rule = check(tables)
            claims.append(Claim(claim, measured, verdict(holds), rule))
    return claims


def _table(tables: Tables, name: str) -> pd.DataFrame:
    if name not in tables or tables[name].empty:
        raise _UntestableError
    return tables[name]


def _by_method(tables: Tables, column: str, *methods: str) -> pd.Series:
    metrics = tables["metrics"].set_index("method")
    if column not in metrics or not set(methods) <= set(metrics.index) or not metrics[column].any():
        raise _UntestableError
    return metrics[column]


def _headline(metrics: pd.DataFrame) -> str:
    return next(column for column in HEADLINES if column in metrics)


def _listing(values: pd.Series, style: str = ",.0f") -> str:
    return ", ".join(f"{name} {value:{style}}" for name, value in values.items())


def _reconstructs(tables: Tables) -> Finding:
    count = _table(tables, "association_classes").set_index("pairs")["count"]
    share = count["reconstructed"] / (count["reconstructed"] + count["lost"])
    return (
        f"{share:.0%} ({_listing(count)})",
        0.5 <= share <= 0.7,
        "holds from 50% to 70%; the figure was for other data",
    )


def _neighbours(tables: Tables) -> Finding:
    mean = _table(tables, "association_classes").set_index("pairs")["similar_neighbours"]
    if mean.isna().any():
        raise _UntestableError
    ordered = mean["reconstructed"] > mean["new"] > mean["lost"]
    return _listing(mean, ".3g"), ordered, "holds if the order is the same"


def _new_pairs_agree(tables: Tables) -> Finding:
    curves = _table(tables, "association_agreement")
    shares = curves.pivot(
        index=["aspect", "associations"], columns="pairs", values="share_agreeing"
    )
    if "new" not in shares:
        raise _UntestableError
    measured, holds = [], True
    for aspect, curve in shares.dropna(subset="new").reset_index().groupby("aspect"):
        top = curve[curve["associations"] >= STRONGEST * curve["associations"].max()].iloc[0]
        holds &= bool(top["new"] > (1 + NOTICEABLE) * top["chance"])
        measured += [
            f"{which} {row['associations']:,} share a {aspect} term in {row['new']:.1%} "
            f"({row['chance']:.1%} by chance)"
            for which, row in (("the strongest", top), ("all", curve.iloc[-1]))
        ]
    return "; ".join(measured), holds, f"holds if the strongest are {NOTICEABLE:.0%} above chance"


def _covers(tables: Tables) -> Finding:
    count = _by_method(tables, "complete_clusters", "fuse")
    holds = bool((count["fuse"] > count.drop(["fuse", "shuffled"], errors="ignore")).all())
    rule = "holds if above all other aligners"
    if count.get("shuffled", 0) >= (1 - NOTICEABLE) * count["fuse"] > 0:
        rule += "; but shuffled scores do as well, so coverage says nothing of quality"
    return _listing(count), holds, rule


def _is_consistent(tables: Tables) -> Finding:
    count = _by_method(tables, "bp_consistent", "fuse")
    holds = bool((count["fuse"] > count.drop("fuse")).all())
    return f"BP-consistent clusters: {_listing(count)}", holds, "holds if above all other methods"


def _beats_controls(tables: Tables) -> Finding:
    column, methods = _headline(tables["metrics"]), ["fuse", "sequence", "shuffled"]
    if column == "conserved_edges":  # which says nothing of whether the clusters are right
        raise _UntestableError
    value = _by_method(tables, column, *methods)[methods]
    holds = value["fuse"] > (1 + NOTICEABLE) * value.drop("fuse").max()
    rule = f"holds if {NOTICEABLE:.0%} above both sequence alone and shuffled NMTF scores"
    return f"{HEADLINES[column]}: {_listing(value)}", holds, rule


def _misses_paralogs(tables: Tables) -> Finding:
    methods = ["fuse", "families"]
    recall = _by_method(tables, "pair_recall", *methods)[methods]
    holds = recall["families"] > (1 + NOTICEABLE) * recall["fuse"]
    rule = f"holds if the many-to-many method finds {NOTICEABLE:.0%} more"
    return f"share of true pairs found: {_listing(recall, '.2f')}", holds, rule


def _settings_matter(tables: Tables) -> Finding:
    sweep = _table(tables, "sweep")
    column = _headline(sweep)
    if not sweep[column].any():
        raise _UntestableError
    ranges = sweep.groupby("setting", sort=False)[column].agg(["min", "max"])
    measured = ", ".join(f"{name} {low:,} to {high:,}" for name, low, high in ranges.itertuples())
    spread = sweep[column].max() - sweep[column].min()
    noise = ranges.loc["seed", "max"] - ranges.loc["seed", "min"]
    holds = spread > max(2 * noise, NOTICEABLE * sweep[column].max())
    rule = f"holds if they move it by {NOTICEABLE:.0%}, and twice as far as a new seed does"
    return f"{HEADLINES[column]}: {measured}", holds, rule
