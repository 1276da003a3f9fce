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
        if "truth" not in files:  # invented papers say nothing of real ones
            claims += [judge_classifier(metrics), *judge_pmi(pmi)]
            claims += judge_exploration(
                classes, genes, variations, int(counts["rows_without_text"])
            )
    if "predictions" in files:
        summary |= {f"new_{item}": n for item, n in read_summary(files["test_counts"]).items()}
        predictions = read_saved(files["predictions"])
        classified = predictions[predictions["predicted"] != ""]
        summary["new_rows_not_mentioned"] = len(predictions) - len(classified)
        if "truth" in files:
            truth = read_saved(files["truth"]).set_index("ID")["Class"][classified["id"]]
            summary["new_rows_accuracy"] = (classified["predicted"] == truth.to_numpy()).mean()
    return summary, [claim for claim in claims if claim.verdict != "not testable"]


def _describe_labels(classes: pd.DataFrame, genes: pd.DataFrame) -> dict[str, object]:
    return {"genes": len(genes), "classes": len(classes), "rare_classes": classes["rare"].sum()}


def _describe_pmi(variants: pd.DataFrame, pooled: pd.Series) -> dict[str, object]:
    return {
        "pmi_genes": variants["gene"].nunique(),
        "pmi_variants": pooled["variants"],
        "pmi_variants_left_out_general": (variants["name"] == "").sum(),
        "pmi_variants_left_out_never_mentioned": pooled["variants"] - pooled["mentioned"],
        "pmi_pairs": pooled["pairs"],
        "pmi_pairs_left_out_never_together": pooled["apart"],
    }
