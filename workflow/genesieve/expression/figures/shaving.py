"""Figures of the paper's three outlier scores."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from genesieve.expression.figures.genes import draw_message, scatter_genes
from genesieve.plotting import BLUE, GREEN, VERMILION, new_figure

_NO_GROUPS = "Kernel CCA compares two groups, and this study's first contrast has none."
_OUTLIER_METHODS = {
    "PCOut": ("pcout_distance", "pcout_shaved", "Location distance", GREEN),
    "Linear CCA": ("linear_influence", "linear_shaved", "|Influence|", BLUE),
    "Kernel CCA": ("influence", "shaved", "|Influence|", VERMILION),
}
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


def draw_influence(genes: pd.DataFrame, *, title: str) -> Figure:
    """Return the three outlier scores, gene by gene."""
    if "shaved" not in genes:
        return draw_message(_NO_GROUPS, title=title)
    figure, panels = new_figure(3, 1, size=(8, 6.5), sharex=True)
    for axes, (name, method) in zip(panels, _OUTLIER_METHODS.items(), strict=True):
        score, flags, label, colour = method
        listed = genes[flags].eq(True)
        scatter_genes(axes, genes["row"], genes[score].abs(), listed, colour)
        axes.set(title=f"{name}: {listed.sum():,} above the box-plot fence", ylabel=label)
    panels[-1].set_xlabel("Gene (row of the matrix)")
    figure.suptitle(title)
    return figure


def draw_venn(genes: pd.DataFrame, *, title: str) -> Figure:
    """Return the overlap of the three outlier lists."""
    if "shaved" not in genes:
        return draw_message(_NO_GROUPS, title=title)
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
