"""The figures of an alignment study, drawn from its saved tables."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesieve.alignment.settings import HEADLINES
from genesieve.plotting import BLUE, GREEN, GREY, ORANGE, VERMILION, new_figure

_METHOD_COLOURS = {"refined": BLUE, "families": BLUE, "fuse": VERMILION}
# Rows of the quality figure: a count, and the share that keeps it honest.
_QUALITY = (
    {
        "correct_nodes": "Correctly aligned proteins",
        "specificity": "Share of clusters that are pure",
    },
    {
        "right_pairs": "True pairs of orthologs found",
        "pair_precision": "Share of pairs that are true",
    },
    {
        "bp_consistent": "Clusters that share a GO biological process (BP)",
        "bp_share": "The same, as a share of annotated clusters",
    },
    {
        "mf_consistent": "Clusters that share a GO molecular function (MF)",
        "mf_share": "The same, as a share of annotated clusters",
    },
    {"conserved_edges": "Conserved edges", "ciq": "Cluster interaction quality (CIQ)"},
)
# With more species than this, the coverage figure pools neighbouring numbers of them.
_LEGEND_ROWS = 7
_KINDS = {"reconstructed": "hit, predicted", "new": "predicted only", "lost": "hit only"}
_ASPECTS = {"BP": "biological process", "MF": "molecular function"}
_SETTINGS = {
    "gamma": "gamma (weight of the networks)",
    "alpha": "alpha (weight of sequence)",
    "ranks": "ranks (factors per species)",
}
_CURVES = {
    "all": ("all associations", VERMILION, "-"),
    "new": ("new associations", ORANGE, "--"),
    "sequence": ("sequence hits", BLUE, "-"),
    "chance": ("new, by chance", GREY, ":"),
}


def plot_quality(metrics: pd.DataFrame, study: str) -> Figure:
    """Return bars of every method's counts and shares."""
    rows = [row for row in _QUALITY if row.keys() <= set(metrics)]
    size = (9, 0.5 + len(rows) * (0.65 + 0.22 * len(metrics)))
    figure, grid = new_figure(len(rows), 2, size=size, sharey=True, squeeze=False)
    colours = [_METHOD_COLOURS.get(method, GREY) for method in metrics["method"]]
    for row, pair in zip(rows, grid, strict=True):
        for (column, label), axes, style in zip(
            row.items(), pair, ("{:,.0f}", "{:.3f}"), strict=True
        ):
            bars = axes.barh(metrics["method"], metrics[column].fillna(0), color=colours)
            axes.bar_label(bars, fmt=style, padding=3)
            axes.set_title(label, loc="left", fontsize="medium", fontweight="normal")
            axes.set(xticks=[], xmargin=0.15)
            axes.set_xlim(left=0)
            axes.spines["bottom"].set_visible(False)
    grid[0, 0].invert_yaxis()
    figure.suptitle(f"{study}: quality of the alignments")
    return figure


def plot_coverage(coverage: pd.DataFrame, study: str) -> Figure:
    """Return clusters and proteins, stacked by the number of species in the cluster."""
    methods = coverage["method"].unique()
    figure, pair = new_figure(1, 2, size=(9, 1.6 + 0.35 * len(methods)), sharey=True)
    spans = np.unique(coverage["species"])[::-1]
    bands = np.array_split(spans, min(len(spans), _LEGEND_ROWS))
    colours = mpl.colormaps["cividis"](np.linspace(0, 0.95, len(bands)))
    for axes, unit in zip(pair, ("clusters", "proteins"), strict=True):
        counts = coverage.pivot(index="species", columns="method", values=unit)[methods]
        left = np.zeros(len(methods))
        for band, colour in zip(bands, colours, strict=True):
            widths = counts.loc[band].sum().to_numpy()
            label = " to ".join(map(str, np.unique(band[[0, -1]])))
            axes.barh(methods, widths, left=left, color=colour, edgecolor="white", label=label)
            left = left + widths
        axes.set_xlabel(f"Number of {unit}")
        axes.locator_params("x", nbins=4)
    pair[0].invert_yaxis()
    figure.legend(
        *pair[0].get_legend_handles_labels(),
        title="Species in\nthe cluster",
        loc="outside right center",
    )
    figure.suptitle(f"{study}: coverage")
    return figure


def plot_factorisation(
    convergence: pd.DataFrame, classes: pd.DataFrame, agreement: pd.DataFrame, study: str
) -> Figure:
    """Return the fit, the three kinds of pair, and the GO agreement of the strongest pairs."""
    figure, grid = new_figure(1 if agreement.empty else 2, 2, squeeze=False)
    fit, kinds = grid[0]
    fit.plot(convergence["iteration"], convergence["relative_error"])
    fit.set(xlabel="Iteration", ylabel="Unexplained share of sequence weights", ylim=(0, 1.02))
    names = [
        f"{kind}\n({_KINDS[kind]})\n{count:,} pairs"
        for kind, count in zip(classes["pairs"], classes["count"], strict=True)
    ]
    bars = kinds.bar(names, classes["similar_neighbours"].fillna(0), color=[GREEN, ORANGE, GREY])
    kinds.bar_label(bars, fmt="{:.3g}", padding=2)
    kinds.set(ylabel="Mean hits between the pair's neighbours", ymargin=0.1)
    if not agreement.empty:
        for axes, aspect in zip(grid[1], _ASPECTS, strict=True):
            _draw_agreement(axes, agreement[agreement["aspect"] == aspect], aspect)
    figure.suptitle(f"{study}: FUSE's factorisation")
    return figure


def plot_sweep(sweep: pd.DataFrame, study: str) -> Figure:
    """Return the headline measure at each value, over the band that two seeds span."""
    column = next(column for column in HEADLINES if column in sweep)
    is_seed = sweep["setting"] == "seed"
    settings = sweep[~is_seed].groupby("setting", sort=False)
    figure, grid = new_figure(1, len(settings), size=(9, 3.4), sharey=True, squeeze=False)
    for axes, (setting, rows) in zip(grid[0], settings, strict=True):
        axes.axhspan(
            *sweep.loc[is_seed, column], color=GREY, alpha=0.5, label="study's settings, two seeds"
        )
        axes.plot([f"{value:g}" for value in rows["value"]], rows[column], "o-", color=VERMILION)
        axes.set(xlabel=_SETTINGS[setting], xmargin=0.15)
    grid[0, 0].set(ylabel=HEADLINES[column], ylim=(0, 1.1 * max(sweep[column].max(), 1)))
    grid[0, 0].legend(loc="lower left")
    figure.suptitle(f"{study}: FUSE's settings, one at a time")
    return figure


def _draw_agreement(axes: Axes, curves: pd.DataFrame, aspect: str) -> None:
    if curves.empty:
        axes.set_visible(False)
        return
    for name, curve in curves.groupby("pairs", sort=False):
        label, colour, style = _CURVES[name]
        axes.plot(curve["associations"], curve["share_agreeing"], style, color=colour, label=label)
    axes.set(
        xscale="log",
        xlabel="Number of top-scoring annotated pairs",
        ylabel=f"Share with a common {_ASPECTS[aspect]}",
        ylim=(0, 1.02),
    )
    axes.legend()
