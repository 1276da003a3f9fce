"""Figures of a literature study, each drawn from its saved tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesieve.pages.content import counted
from genesieve.plotting import BLACK, BLUE, GREY, ORANGE, VERMILION, new_figure

MODEL_COLOURS = {"prior": GREY, "article": ORANGE, "best": BLUE}
SPLIT_NAMES = {
    "holdout": "80:20",
    "random": "random folds",
    "document": "by document",
    "gene": "by gene",
}
MOST_BARS = 20
MOST_CLASSES = 20
MOST_GENES = 10
MOST_PAIRS = 5000
PMI_BINS = 8
FEWEST_ROWS_IN_BIN = 10


def draw_variants(variants: pd.DataFrame, genes: pd.DataFrame, title: str) -> Figure:
    """The most cited variants, by their mentions, and the genes with most variants."""
    shown = variants[(variants["papers"] > 0) & (variants["gene"] != "")][:MOST_BARS]
    genes = genes[genes["supported"]].nlargest(MOST_BARS, "variants")
    rows = max(len(shown), len(genes), 4)
    figure, (by_variant, by_gene) = new_figure(
        1, 2, size=(11, 1.8 + 0.24 * rows), width_ratios=(3, 2)
    )
    places, affirmed = range(len(shown)), shown["mentions"] - shown["negated"]
    by_variant.barh(places, affirmed, color=BLUE)
    negated = by_variant.barh(
        places, shown["negated"], left=affirmed, color=ORANGE, label="negated"
    )
    by_variant.bar_label(negated, [counted(n, "paper") for n in shown["papers"]], padding=3, size=8)
    by_variant.set_yticks(places, map(_short, shown["gene"] + " " + shown["variant"]))
    by_variant.set(
        xlabel="Mentions", title="Most cited variants" if len(shown) else "None was found"
    )
    if shown["negated"].any():
        by_variant.legend(loc="lower right")
    by_gene.bar_label(
        by_gene.barh(range(len(genes)), genes["variants"], color=GREY), padding=3, size=8
    )
    by_gene.set_yticks(range(len(genes)), map(_short, genes["gene"]))
    by_gene.set(xlabel="Variants found", title="Genes")
    for axes in (by_variant, by_gene):
        axes.set(ylim=(rows - 0.4, -0.6), xlim=(0, max(1.15 * axes.get_xlim()[1], 1)))
        axes.xaxis.get_major_locator().set_params(integer=True)
    figure.suptitle(f"{title}: variants in the papers")
    return figure


def draw_exploration(
    classes: pd.DataFrame, genes: pd.DataFrame, variations: pd.DataFrame, title: str
) -> Figure:
    """Rows by class, and genes and variations ranked by their rows."""
    figure, (by_class, by_gene, by_variation) = new_figure(1, 3, size=(13, 4.6))
    shown = classes[:MOST_CLASSES]
    by_class.bar_label(by_class.barh(range(len(shown)), shown["rows"]), padding=2)
    by_class.set_yticks(range(len(shown)), map(_short, shown["class"]))
    by_class.invert_yaxis()
    by_class.margins(x=0.12)
    by_class.set(xlabel="Rows", ylabel="Class", title=f"{len(classes)} classes")
    _draw_ranks(by_gene, genes, "gene")
    _draw_ranks(by_variation, variations, "variation")
    figure.suptitle(f"{title}: {classes['rows'].sum():,} rows")
    return figure


def draw_pmi(pairs: pd.DataFrame, genes: pd.DataFrame, title: str) -> Figure:
    """The article's plot of PMI against sharing a class, and the AUC within genes."""
    figure, (scatter, forest) = new_figure(1, 2, size=(11.5, 4.8), width_ratios=(3, 2))
    pooled = genes.iloc[0]
    scatter.set(xlabel="PMI (log10)", ylabel="Pair shares a class", ylim=(-0.12, 1.32))
    scatter.set_yticks([0, 0.25, 0.5, 0.75, 1], ["no", "25%", "50%", "75%", "yes"])
    scatter.set_title(f"{len(pairs):,} pairs of variants that co-occur")
    if len(pairs):
        _draw_pairs(scatter, pairs)
        if pooled["apart"]:
            share = pooled["same_class_apart"] / pooled["apart"]
            scatter.axhline(share, color=BLACK, ls=":", label="share of pairs that never co-occur")
        scatter.legend(loc="upper center", ncols=2)

    tested = genes.dropna(subset="auc")[: MOST_GENES + 1]
    for column, label, colour, shift in (
        ("auc", "pairs that co-occur", BLUE, -0.14),
        ("auc_all", "all pairs", ORANGE, 0.14),
    ):
        places = np.arange(len(tested)) + shift
        forest.hlines(places, tested[f"{column}_low"], tested[f"{column}_high"], color=colour)
        forest.plot(tested[column], places, "o", color=colour, label=label)
    forest.vlines(0.5, -0.6, len(tested), color=GREY, ls="--", zorder=0)
    forest.set_yticks(range(len(tested)), map(_short, tested["gene"]))
    forest.set(xlim=(-0.02, 1.02), ylim=(len(tested) - 0.4, -1.6), xlabel="AUC and 95% interval")
    forest.set_title("PMI as a predictor" if len(tested) else "Too few pairs for an AUC")
    forest.legend(loc="upper center", ncols=2)
    figure.suptitle(f"{title}: do variants that share papers share a class?")
    return figure


def draw_scores(metrics: pd.DataFrame, title: str) -> Figure:
    """Log loss and accuracy of each model in each split."""
    figure, (losses, accuracies) = new_figure(1, 2)
    splits = list(metrics["split"].unique())
    for shift, (model, colour) in enumerate(MODEL_COLOURS.items(), start=-1):
        scores = metrics[metrics["model"] == model].set_index("split").loc[splits]
        places = np.arange(len(splits)) + 0.27 * shift
        losses.bar(places, scores["log_loss"], 0.25, color=colour, label=model)
        losses.vlines(places, scores["log_loss_low"], scores["log_loss_high"], color=BLACK, lw=1)
        bars = accuracies.bar(places, scores["accuracy"], 0.25, color=colour)
        accuracies.bar_label(bars, fmt="{:.2f}", fontsize=8)
    for axes in (losses, accuracies):
        axes.set_xticks(range(len(splits)), [SPLIT_NAMES[split] for split in splits])
        axes.set_xlabel("Rows held out")
    losses.set_ylabel("Log loss and 95% interval (lower is better)")
    accuracies.set(ylabel="Accuracy", ylim=(0, 1.05))
    figure.legend(loc="outside right center", title="Model")
    figure.suptitle(f"{title}: scores on held-out rows")
    return figure


def draw_confusion(confusion: pd.DataFrame, title: str) -> Figure:
    """Counts of true against predicted class, shaded by their share of the true class."""
    split = "document" if "document" in set(confusion["split"]) else confusion["split"].iloc[-1]
    confusion = confusion[confusion["split"] == split]
    sizes = confusion.groupby("class")["rows"].sum()
    classes = sorted(sizes.nlargest(MOST_CLASSES).index)
    labels = [_short(label) for label in classes]
    margin = 0.06 * max(map(len, labels))
    side = max(4, 0.36 * len(classes))
    figure, panels = new_figure(1, 2, size=(2 * side + margin + 2, side + margin + 1), sharey=True)
    for axes, model in zip(panels, ("article", "best"), strict=True):
        own = confusion[confusion["model"] == model]
        table = own.pivot(index="class", columns="predicted", values="rows")
        counts = table.reindex(index=classes, columns=classes).fillna(0).to_numpy(int)
        shares = counts / own.groupby("class")["rows"].sum()[classes].to_numpy()[:, None]
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.55 else BLACK
            axes.text(column, row, counts[row, column], ha="center", va="center", c=colour, size=8)
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if margin > 0.2 else {}
        axes.set_xticks(range(len(classes)), labels, **slant)
        axes.set(xlabel="Predicted class", title=model)
    panels[0].set_yticks(range(len(classes)), labels)
    panels[0].set_ylabel("True class")
    figure.colorbar(image, ax=panels, label="Share of the true class", shrink=0.7)
    figure.suptitle(f"{title}: rows held out ({SPLIT_NAMES[split]})")
    return figure


def draw_calibration(calibration: pd.DataFrame, title: str) -> Figure:
    """How often the likeliest class is right, against the probability that it was given."""
    splits = [split for split in SPLIT_NAMES if split in set(calibration["split"])]
    size = (1.6 + 3 * max(len(splits), 2), 3.9)
    figure, panels = new_figure(1, len(splits), size=size, sharey=True, squeeze=False)
    calibration = calibration[calibration["rows"] >= FEWEST_ROWS_IN_BIN]
    for axes, split in zip(panels[0], splits, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, ls="--", label="ideal")
        for model in ("article", "best"):
            bins = calibration[(calibration["model"] == model) & (calibration["split"] == split)]
            axes.plot(
                bins["confidence"], bins["accuracy"], "o-", c=MODEL_COLOURS[model], label=model
            )
        axes.set(xlabel="Probability of the likeliest class", title=SPLIT_NAMES[split])
    panels[0, 0].set_ylabel("Share of rows where it is right")
    panels[0, 0].legend(loc="upper left")
    figure.suptitle(f"{title}: calibration on held-out rows")
    return figure


def _draw_ranks(axes: Axes, table: pd.DataFrame, kind: str) -> None:
    axes.loglog(np.arange(1, len(table) + 1), table["rows"], ".-")
    commonest = (f"{_short(name)} ({rows})" for name, rows in table[[kind, "rows"]][:5].to_numpy())
    axes.text(1, 0.98, "\n".join(commonest), ha="right", va="top", transform=axes.transAxes)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")
    axes.set_ylim(0.8, max(2 * table["rows"].max(), 12))
    axes.set(xlabel=f"Rank of {kind}", ylabel="Rows", title=f"{len(table):,} {kind}s")


def _draw_pairs(axes: Axes, pairs: pd.DataFrame) -> None:
    rng = np.random.default_rng(0)
    shown = pairs.sample(min(len(pairs), MOST_PAIRS), random_state=rng)
    heights = shown["same_class"] + rng.uniform(-0.07, 0.07, len(shown))
    axes.scatter(shown["pmi"], heights, s=9, alpha=0.6 if len(shown) < 500 else 0.25, linewidths=0)
    edges = np.unique(pairs["pmi"].quantile(np.arange(1, PMI_BINS) / PMI_BINS))
    means = pairs.groupby(np.digitize(pairs["pmi"], edges))[["pmi", "same_class"]].mean()
    axes.plot(
        means["pmi"], means["same_class"], "o-", color=VERMILION, label="share in bins of PMI"
    )


def _short(label: str) -> str:
    return label if len(label) <= 26 else f"{label[:25]}…"
