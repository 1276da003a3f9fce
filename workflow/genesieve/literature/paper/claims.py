"""The article's claims, each beside what a study measured."""

import pandas as pd

from genesieve.literature.pmi.formula import pointwise_mutual_information
from genesieve.results import Claim, verdict

KAGGLE_ROWS = 3321
# An interval inside these bounds shows that PMI is of no use; a wider one only that data are few.
USELESS_AUC = (0.4, 0.6)


def judge_exploration(
    classes: pd.DataFrame, genes: pd.DataFrame, variations: pd.DataFrame, missing: int
) -> list[Claim]:
    """Counts that the article gives for Kaggle's data, and shapes that any data can bear out."""
    is_kaggle = classes["rows"].sum() == KAGGLE_ROWS and {"BRCA1", "CBL"} <= set(genes["gene"])
    commonest = classes[:2]
    worked = float(pointwise_mutual_information(62, [85, 85], 264))
    of_kaggle = [
        Claim("Five rows have no text.", f"{missing:,}", verdict(missing == 5)),
        Claim("The rows cover 236 genes.", f"{len(genes):,}", verdict(len(genes) == 236)),
        Claim(
            "Classes 7 and 4 are much the commonest.",
            f"{' and '.join(commonest['class'])}, with {commonest['share'].sum():.0%} of rows",
            verdict(set(commonest["class"]) == {"7", "4"}),
        ),
        Claim(
            "Variants in 85 and 85 of 264 papers, 62 of them shared, have a PMI of 0.358.",
            f"{worked:.3f}",
            verdict(round(worked, 3) == 0.358),
            "The article's figure follows from 266 papers.",
        ),
    ]
    top_share = genes["share"][:10].sum()
    in_one_gene = (variations["genes"] == 1).mean()
    return [
        *(of_kaggle if is_kaggle else []),
        Claim(
            "About ten genes take a large share of the literature.",
            f"The commonest {min(10, len(genes))} of {len(genes)} have {top_share:.0%} of rows",
            verdict(top_share >= 0.25) if len(genes) >= 80 else "not testable",
            "Large is taken as a quarter of the rows, among at least 80 genes.",
        ),
        Claim(
            "The vast majority of variants occur in one gene only.",
            f"{in_one_gene:.0%} of {len(variations):,}",
            verdict(in_one_gene >= 0.8) if len(genes) > 1 else "not testable",
            "The vast majority is taken as four fifths, given several genes.",
        ),
    ]


def judge_pmi(genes: pd.DataFrame) -> list[Claim]:
    """From the table of `associate`, whose first row pools the genes."""
    return [_predicts_nothing(genes.iloc[0]), _extremes_share_a_class(genes[1:])]


def judge_classifier(metrics: pd.DataFrame) -> Claim:
    """Compare `article` with `prior`, on papers unseen in training where that split was run."""
    split = "document" if "document" in set(metrics["split"]) else metrics["split"].iloc[-1]
    scores = metrics[metrics["split"] == split].set_index("model")
    article, prior = scores.loc["article"], scores.loc["prior", "log_loss"]
    return Claim(
        "Logistic regression in MLlib can classify the variants of unseen papers.",
        f"Log loss {article['log_loss']:.3f} against the prior's {prior:.3f}, and accuracy "
        f"{article['accuracy']:.0%}, in the {split} split",
        verdict(article["log_loss_high"] < prior) if split == "document" else "not testable",
        "In the split by document, the 95% interval must lie below the prior's log loss.",
    )


def _predicts_nothing(pooled: pd.Series) -> Claim:
    claim = "PMI does not predict whether two variants share a class."
    kinds = {
        "auc": f"on {pooled['pairs']:,} pairs that co-occur",
        "auc_all": f"with the {pooled['apart']:,} that never do",
    }
    intervals = {
        kind: (pooled[f"{kind}_low"], pooled[f"{kind}_high"])
        for kind in kinds
        if pd.notna(pooled[kind])
    }
    if not intervals:
        reason = "No gene has pairs both of one class and of two."
        return Claim(claim, f"{pooled['pairs']:,} pairs", "not testable", reason)
    measured = "; ".join(
        f"AUC {pooled[kind]:.2f} ({low:.2f} to {high:.2f}) {kinds[kind]}"
        for kind, (low, high) in intervals.items()
    )
    if any(not low <= 0.5 <= high for low, high in intervals.values()):
        return Claim(claim, measured, "not reproduced", "A 95% interval excludes 0.5.")
    if all(USELESS_AUC[0] <= low and high <= USELESS_AUC[1] for low, high in intervals.values()):
        return Claim(claim, measured, "reproduced", "The 95% intervals lie close about 0.5.")
    return Claim(claim, measured, "not testable", "The 95% intervals are too wide to tell.")


def _extremes_share_a_class(genes: pd.DataFrame) -> Claim:
    claim = "A gene's pairs with the lowest and the highest PMI each share a class."
    genes = genes[genes["same_class_share"].between(0, 1, inclusive="neither")]
    if genes.empty:
        reason = "No gene has pairs that differ both in PMI and in sharing a class."
        return Claim(claim, "", "not testable", reason)
    lowest, highest, chance = genes[
        ["lowest_same_class", "highest_same_class", "same_class_share"]
    ].mean()
    return Claim(
        claim,
        f"{lowest:.0%} of the lowest pairs do, {highest:.0%} of the highest, and {chance:.0%} of "
        f"all (means over genes: {len(genes)})",
        verdict(min(lowest, highest) > max(chance, 0.5)),
        "At both ends most pairs must, and more than of all pairs. Tied pairs count equally.",
    )
