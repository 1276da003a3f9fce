"""Figures of the cohort, the choice of k, and the simulations."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genesieve.gwas.figures.marks import mark, say, scatter_thinned
from genesieve.gwas.study.wording import METHOD_NAMES
from genesieve.plotting import BLACK, BLUE, GREY, SKY, VERMILION, new_figure


def cross_validation_figure(curve: pd.DataFrame, *, title: str) -> Figure:
    """Held-out loss against model size, with a band of one standard error."""
    figure, axes = new_figure()
    k, loss, best = curve["k"], curve["loss"], curve[curve["chosen"]]
    band = {"color": SKY, "alpha": 0.35, "linewidth": 0, "label": "± 1 standard error"}
    axes.fill_between(k, loss - curve["se"], loss + curve["se"], **band)
    axes.plot(k, loss, marker=".", color=BLUE)
    mark(axes, best["k"], best["loss"], f"chosen: k = {best['k'].item()}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="model size k", ylabel="held-out deviance per sample")
    axes.set_title(f"{title}: cross-validation")
    axes.legend()
    return figure


def structure_figure(samples: pd.DataFrame, relatives: pd.DataFrame, *, title: str) -> Figure:
    """The first two principal components, and the kinship of related pairs."""
    figure, (ancestry, kinship) = new_figure(1, 2)
    if "PC2" in samples:
        scatter_thinned(ancestry, samples["PC1"].to_numpy(), samples["PC2"].to_numpy(), BLUE)
    else:
        say(ancestry, "fewer than two components")
    ancestry.set(xlabel="PC1 (standard deviations)", ylabel="PC2 (standard deviations)")
    kinship.hist(relatives["kinship"].astype(float), np.arange(0.08, 0.515, 0.01), color=BLUE)
    if relatives.empty:
        say(kinship, "no related pairs found")
    kinship.set_xticks(
        [0.125, 0.25, 0.5], ["0.125\n2nd degree", "0.25\n1st degree", "0.5\nidentical"]
    )
    kinship.set(
        xlabel="kinship", ylabel="pairs of samples", ylim=(0, max(kinship.get_ylim()[1], 1))
    )
    kinship.yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.suptitle(f"{title}: ancestry and relatives")
    return figure


def effects_figure(truth: pd.DataFrame, *, title: str) -> Figure:
    """Estimated against true effects."""
    figure, axes = new_figure(size=(5.4, 4.6))
    causal, selected = truth["true_beta"] != 0, truth["beta"] != 0
    axes.axline((0, 0), slope=1, color=GREY, linewidth=1, zorder=0)
    for label, rows, marker, colour in (
        ("found", causal & selected, "o", BLUE),
        ("missed", causal & ~selected, "x", BLACK),
        ("false positive", selected & ~causal, "^", VERMILION),
    ):
        points = truth.loc[rows, "true_beta"], truth.loc[rows, "beta"]
        axes.scatter(*points, marker=marker, color=colour, label=f"{label} ({rows.sum()})")
    axes.set(xlabel="true effect per standard deviation", ylabel="estimated effect")
    axes.set_title(f"{title}: simulated effects")
    axes.legend()
    return figure


def comparison_figure(comparison: pd.DataFrame, *, title: str) -> Figure:
    """Mean true and false positives of each method, with the paper's beside them."""
    figure, panels = new_figure(1, 2)
    families, methods = comparison["family"].unique(), comparison["method"].unique()
    width = 0.8 / len(methods)
    for axes, measure in zip(panels, ("true_positives", "false_positives"), strict=True):
        for number, method in enumerate(methods):
            rows = comparison[comparison["method"] == method].set_index("family").reindex(families)
            x = np.arange(len(families)) + (number + 0.5) * width - 0.4
            label = METHOD_NAMES.get(method, method.replace("_", " "))
            axes.bar(x, rows[measure], 0.92 * width, yerr=2 * rows[f"{measure}_se"], label=label)
            (paper,) = axes.plot(
                x, rows[f"paper_{measure}"], "D", color=BLACK, markerfacecolor="white"
            )
        axes.set_xticks(range(len(families)), [family.replace("_", " ") for family in families])
        axes.set(xlabel="trait", ylabel=f"{measure.replace('_', ' ')}, mean ± 2 standard errors")
    if comparison["false_positives"].max() > 20:
        panels[1].set_yscale("symlog", linthresh=1)
        panels[1].set_ylim(top=2 * panels[1].get_ylim()[1])
        panels[1].yaxis.set_major_formatter("{x:g}")
    panels[1].set_ylim(bottom=0)
    handles, labels = panels[0].get_legend_handles_labels()
    if comparison["paper_true_positives"].notna().any():
        handles, labels = [*handles, paper], [*labels, "Chu et al. 2020"]
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
    figure.suptitle(f"{title}: {comparison['runs'].max()} simulated cohorts per trait")
    return figure
