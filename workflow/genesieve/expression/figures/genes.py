"""Figures of a study's gene lists."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesieve.plotting import BLUE, GREEN, GREY, VERMILION, new_figure

MOST_PANELS = 9
LISTS = {
    "selected": ("Selected", BLUE),
    "limma_selected": ("limma", GREEN),
    "shaved": ("Kernel CCA's outliers", VERMILION),
}
_MOST_GREY_POINTS = 20_000
_NAMED_GENES = 12


def scatter_genes(axes: Axes, x: pd.Series, y: pd.Series, listed: pd.Series, colour: str) -> None:
    """Draw the listed genes in colour, over the others in grey."""
    rest = np.flatnonzero(~listed)
    rest = rest[:: 1 + len(rest) // _MOST_GREY_POINTS]
    axes.plot(x.iloc[rest], y.iloc[rest], ".", color=GREY, markersize=2.5, rasterized=True)
    axes.plot(x[listed], y[listed], ".", color=colour, markersize=4, rasterized=True)


def draw_message(message: str, *, title: str) -> Figure:
    """Return a figure that says why there is nothing to draw."""
    figure, axes = new_figure(size=(6.4, 1.2))
    axes.text(0.5, 0.5, textwrap.fill(message, 70), ha="center", va="center")
    axes.set(title=title)
    axes.set_axis_off()
    return figure


def panel_grid(count: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """Return a figure with `count` panels of `size` inches, at most three to a row."""
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure, grid = new_figure(
        rows, columns, size=(size[0] * columns, size[1] * rows), squeeze=False
    )
    for spare in grid.ravel()[count:]:
        spare.remove()
    return figure, list(grid.ravel()[:count])


def _names(genes: pd.DataFrame) -> pd.Series:
    symbols = genes.get("symbol", genes["gene"])
    return symbols.where(symbols != "", genes["gene"]).str.slice(0, 30)


def draw_volcanoes(tables: Mapping[str, pd.DataFrame], *, title: str) -> Figure:
    """Return each contrast's evidence against its fold changes, with the best genes named."""
    figure, panels = panel_grid(len(tables), (7, 5) if len(tables) == 1 else (4.8, 4.2))
    for axes, (label, genes) in zip(panels, tables.items(), strict=True):
        change, listed = genes["log2_fold_change"], genes["selected"]
        height = -np.log10(genes["p_value"].clip(lower=1e-300))
        scatter_genes(axes, change, height, listed, BLUE)
        risen = listed & (change > 0)
        axes.plot(change[risen], height[risen], ".", color=VERMILION, markersize=4, rasterized=True)
        axes.margins(x=0.25, y=0.06)
        for side, rows in ((1, risen), (-1, listed & ~risen)):
            best = height[rows].nlargest(_NAMED_GENES).index
            _name_points(axes, change[best], height[best], _names(genes.loc[best]), side)
        counts = f"{risen.sum():,} up, {(listed & ~risen).sum():,} down"
        axes.set(
            title=f"{textwrap.fill(label, 45)}\n{counts}",
            xlabel="log2 fold change",
            ylabel="-log10 p",
        )
    figure.suptitle(title)
    return figure


def _name_points(axes: Axes, x: pd.Series, y: pd.Series, names: pd.Series, side: int) -> None:
    """Name points from the top down, but for those whose names would overlap."""
    gap, last = 0.035 * np.ptp(axes.get_ylim()), np.inf
    for place, height, name in zip(x, y, names, strict=True):
        if last - height >= gap:
            align = "left" if side > 0 else "right"
            axes.text(place, height, f" {name} ", ha=align, va="center", fontsize=8)
            last = height


def draw_selection(genes: pd.DataFrame, *, title: str) -> Figure:
    """Return where each list's genes lie, by expression level and fold change."""
    columns = list(genes.filter(list(LISTS)))
    size = (3.7 * len(columns), 3.9)
    figure, panels = new_figure(1, len(columns), size=size, sharex=True, sharey=True)
    for axes, column in zip(panels, columns, strict=True):
        name, colour = LISTS[column]
        listed = genes[column]
        scatter_genes(axes, genes["mean_expression"], genes["log2_fold_change"], listed, colour)
        axes.set(title=f"{name}: {listed.sum():,} genes", xlabel="Mean expression")
    panels[0].set_ylabel("log2 fold change")
    figure.suptitle(title)
    return figure


def draw_heat_map(cells: pd.DataFrame, *, title: str) -> Figure:
    """Return the top of the recommended lists, each gene standardised."""
    if cells.empty:
        return draw_message("No gene is selected.", title=title)
    genes = cells.drop_duplicates("row").sort_values("log2_fold_change", ascending=False)
    samples = cells.drop_duplicates("sample")
    values = cells.pivot(index="row", columns="sample", values="value")
    values = values.loc[genes["row"], samples["sample"]]
    scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)

    figure, axes = new_figure(size=(9, 2 + 0.135 * len(genes)))
    colours = {"cmap": "RdBu_r", "vmin": -2.5, "vmax": 2.5}
    image = axes.imshow(scores, aspect="auto", interpolation="none", **colours)
    figure.colorbar(image, label="Standard deviations", shrink=0.6, aspect=30)
    axes.set_yticks(range(len(genes)), _names(genes), fontsize=8)
    sizes = samples.groupby("group", sort=False).size()
    axes.set_xticks(sizes.cumsum() - (sizes + 1) / 2, sizes.index.str.slice(0, 25))
    for end in sizes.cumsum().iloc[:-1]:
        axes.axvline(end - 0.5, color="black")
    order = "Samples" if len(sizes) > 1 else "Samples, from the lowest value of the trait"
    axes.set(title=f"{title}: the {len(genes)} best genes", xlabel=order, ylabel="Gene")
    return figure
