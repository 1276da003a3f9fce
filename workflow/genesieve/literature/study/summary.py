"""Gather a study's counts and claims from its saved tables."""

from collections.abc import Mapping

import pandas as pd

from genesieve.literature.paper.claims import judge_classifier, judge_exploration, judge_pmi
from genesieve.literature.study.saved import read_saved
from genesieve.results import Claim, read_summary


def summarise(files: Mapping[str, str]) -> tuple[dict[str, object], list[Claim]]:
    """`files` maps table names to paths; a study lacks those of the parts that it does not run."""
    summary: dict[str, object] = {}
    claims = []
    if "truth" in files:
        summary["data"] = "simulated"
    if "metrics" in files:
        names = "classes", "genes", "variations", "metrics", "pmi_variants", "pmi_genes"
        classes, genes, variations, metrics, variants, pmi = (read_saved(files[n]) for n in names)
        counts = read_summary(files["training_counts"])
        summary |= counts | _describe_labels(classes, genes) | _describe_pmi(variants, pmi.iloc[0])
        summary["splits"] = list(metrics["split"].unique())
        missing = int(counts["rows without text, filled"])
        claims += [judge_classifier(metrics), *judge_pmi(pmi)]
        claims += judge_exploration(classes, genes, variations, missing)
    if "predictions" in files:
        summary |= {f"predict: {k}": n for k, n in read_summary(files["test_counts"]).items()}
        predictions = read_saved(files["predictions"])
        summary["predict: rows without evidence"] = (predictions["evidence"] == "").sum()
        if "truth" in files:
            truth = read_saved(files["truth"]).set_index("ID")["Class"][predictions["id"]]
            correct = predictions["predicted"] == truth.to_numpy()
            summary["predict: accuracy against the simulated truth"] = correct.mean()
    return summary, claims


def _describe_labels(classes: pd.DataFrame, genes: pd.DataFrame) -> dict[str, object]:
    rare = classes[classes["rare"] == 1]
    return {
        "genes": len(genes),
        "classes": len(classes),
        "rare classes, kept": [f"{c} ({n})" for c, n in rare[["class", "rows"]].to_numpy()]
        or "none",
    }


def _describe_pmi(variants: pd.DataFrame, pooled: pd.Series) -> dict[str, object]:
    return {
        "PMI: genes": variants["gene"].nunique(),
        "PMI: general mutations left out": (variants["name"] == "").sum(),
        "PMI: variants": pooled["variants"],
        "PMI: variants left out, never mentioned": pooled["variants"] - pooled["mentioned"],
        "PMI: pairs that co-occur": pooled["pairs"],
        "PMI: pairs that never co-occur, not listed": pooled["apart"],
    }
