"""Figures of one comparison's gene lists."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from genesieve.plotting import BLUE, GREEN, GREY, VERMILION, new_figure

_OUTLIER_METHODS = {
    "PCOut": ("pcout_distance", "pcout_shaved", "Location distance", GREEN),
    "Linear CCA": ("linear_influence", "linear_shaved", "|Influence|", BLUE),
    "Kernel CCA": ("influence", "shaved", "|Influence|", VERMILION),
}
_MOST_GREY_POINTS = 20_000
_CIRCLE_CENTRES = ((-0.55, 0.35), (0.55, 0.35), (0, -0.6))
_CIRCLE_LABELS = ((-0.9, 1.5), (0.9, 1.5), (0, -1.8))
_REGIONS = {
    (1, 0, 0): (-1.0, 0.55),
    (0, 1, 0): (1.0, 0.55),
    (0, 0, 1): (0, -1.1),
    (1, 1, 0): (0, 0.7),
    (1, 0, 1): (-0.58, -0.28),
    (0, 1, 1): (0.58, -0.28),
    (1, 1, 1): (0, 0.03),
}


def _scatter(axes: Axes, x: pd.Series, y: pd.Series, listed: pd.Series, colour: str) -> None:
    rest = np.flatnonzero(~listed)
    rest = rest[:: 1 + len(rest) // _MOST_GREY_POINTS]
    axes.plot(x.iloc[rest], y.iloc[rest], ".", color=GREY, markersize=2.5, rasterized=True)
    axes.plot(x[listed], y[listed], ".", color=colour, markersize=4, rasterized=True)


def draw_selection(genes: pd.DataFrame, summary: Mapping[str, str], *, title: str) -> Figure:
    """Show where each list's genes lie, by expression level and fold change."""
    figure, panels = new_figure(1, 3, size=(11, 3.9), sharex=True, sharey=True)
    lists = {
        "selected": ("Discordance", BLUE),
        "limma_selected": ("limma", GREEN),
        "shaved": ("Influence outliers", VERMILION),
    }
    for axes, (column, (name, colour)) in zip(panels, lists.items(), strict=True):
        listed = genes[column].eq(True)
        _scatter(axes, genes["mean_expression"], genes["log2_fold_change"], listed, colour)
        heading = f"{name}: {listed.sum():,} genes"
        if genes[column].isna().any():
            heading = textwrap.fill(f"{name}: no list ({summary['selection_status']})", 38)
        axes.set(title=heading, xlabel="Mean expression")
    panels[0].set_ylabel(f"log2({summary['second_group']} / {summary['first_group']})")
    figure.suptitle(title)
    return figure


def draw_influence(genes: pd.DataFrame, *, title: str) -> Figure:
    """Show the three outlier scores, gene by gene."""
    figure, panels = new_figure(3, 1, size=(8, 6.5), sharex=True)
    for axes, (name, method) in zip(panels, _OUTLIER_METHODS.items(), strict=True):
        score, flags, label, colour = method
        listed = genes[flags].eq(True)
        _scatter(axes, genes["row"], genes[score].abs(), listed, colour)
        axes.set(title=f"{name}: {listed.sum():,} above the box-plot fence", ylabel=label)
    panels[-1].set_xlabel("Gene (row of the matrix)")
    figure.suptitle(title)
    return figure


def draw_venn(genes: pd.DataFrame, *, title: str) -> Figure:
    """Show the overlap of the three outlier lists."""
    figure, axes = new_figure(size=(5.2, 5))
    methods = _OUTLIER_METHODS.items()
    lists = np.column_stack([genes[flags].eq(True) for _, (_, flags, _, _) in methods])
    for (name, (*_, colour)), size, centre, label in zip(
        methods, lists.sum(axis=0), _CIRCLE_CENTRES, _CIRCLE_LABELS, strict=True
    ):
        axes.add_patch(Circle(centre, 1, facecolor=(colour, 0.2), edgecolor=colour))
        axes.text(*label, f"{name} ({size:,})", ha="center", va="center")
    for region, place in _REGIONS.items():
        axes.text(*place, f"{(lists == region).all(axis=1).sum():,}", ha="center", va="center")
    axes.set(xlim=(-1.8, 1.8), ylim=(-2, 1.7), aspect=1, title=f"{title}: outlier lists")
    axes.set_axis_off()
    return figure


def draw_heat_map(cells: pd.DataFrame, summary: Mapping[str, str], *, title: str) -> Figure:
    """Show the top of the recommended list, each gene standardised."""
    method = "discordance" if summary["recommended_list"] == "selected" else "limma"
    if cells.empty:
        figure, axes = new_figure()
        message = textwrap.fill(f"No genes by {method}. {summary.get('advice', '')}", 60)
        axes.text(0.5, 0.5, message, ha="center", va="center")
        axes.set(title=title)
        axes.set_axis_off()
        return figure

    genes = cells.drop_duplicates("row").sort_values("log2_fold_change", ascending=False)
    samples = cells.drop_duplicates("sample")
    values = cells.pivot(index="row", columns="sample", values="value")
    values = values.loc[genes["row"], samples["sample"]]
    scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)

    figure, axes = new_figure(size=(9, 2 + 0.135 * len(genes)))
    colours = {"cmap": "RdBu_r", "vmin": -2.5, "vmax": 2.5}
    image = axes.imshow(scores, aspect="auto", interpolation="none", **colours)
    figure.colorbar(image, label="Standard deviations from the gene's mean", shrink=0.6, aspect=30)
    symbols = genes.get("symbol", genes["gene"])
    labels = symbols.where(symbols != "", genes["gene"]).str.slice(0, 30)
    axes.set_yticks(range(len(genes)), labels, fontsize=8)
    first = (samples["group"] == summary["first_group"]).sum()
    middles = [(first - 1) / 2, (first + len(samples) - 1) / 2]
    axes.set_xticks(middles, [summary["first_group"], summary["second_group"]])
    axes.axvline(first - 0.5, color="black")
    axes.set(title=f"{title}: top {len(genes)} genes by {method}", xlabel="Samples", ylabel="Gene")
    return figure
