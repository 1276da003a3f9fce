"""Regional plots of the selected SNPs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genesieve.gwas.figures.marks import LOG_P, mark, say
from genesieve.plotting import BLACK, GREY, VERMILION, new_figure

LOCI_PER_PAGE, R2_COLOURS = 12, "viridis"


def loci_figures(
    loci: pd.DataFrame, genes: pd.DataFrame, selected: pd.DataFrame, *, title: str
) -> Iterator[Figure]:
    """Yield pages of regional plots, a panel for each selected SNP and the strongest first."""
    leads = selected.sort_values("neg_log10_p", ascending=False, kind="stable")
    for start in range(0, max(len(leads), 1), LOCI_PER_PAGE):
        page = leads[start : start + LOCI_PER_PAGE]
        columns = min(max(len(page), 1), 3)
        rows = max(-(-len(page) // columns), 1)
        size = (1.6 + 3.8 * columns, 0.7 + 2.9 * rows)
        figure, panels = new_figure(rows, columns, size=size, squeeze=False)
        for axes in panels.flat[len(page) :]:
            axes.set_axis_off()
        if page.empty:
            say(panels[0, 0], "no SNP was selected")
        for axes, (_, lead) in zip(panels.flat, page.iterrows(), strict=False):
            _locus(axes, lead, loci[loci["set"] == lead["set"]], genes[genes["set"] == lead["set"]])
        if len(page):
            scale = ScalarMappable(Normalize(0, 1), R2_COLOURS)
            figure.colorbar(scale, ax=panels[0], label="r² with the selected SNP", pad=0.01)
        of_all = f", {start + 1} to {start + len(page)} of {len(leads)}" * (len(page) < len(leads))
        figure.suptitle(f"{title}: selected loci{of_all}")
        yield figure


def _locus(axes: Axes, lead: pd.Series, snps: pd.DataFrame, genes: pd.DataFrame) -> None:
    """The tests around one selected SNP, with its credible set ringed and the genes below."""
    has_map = lead["pos"] > 0 and snps["pos"].nunique() > len(snps) / 10
    snps = snps.assign(x=snps["pos"] / 1e6 if has_map else snps["row"])
    snps = snps[snps["pos"] > 0] if has_map else snps
    snps = snps.sort_values("r2", na_position="first")
    colours = {"c": snps["r2"].fillna(0), "cmap": R2_COLOURS, "vmin": 0, "vmax": 1}
    axes.scatter(snps["x"], snps["neg_log10_p"], 14, linewidths=0, rasterized=True, **colours)
    members, own = snps[snps["pip"].notna()], snps[snps["row"] == lead["row"]]
    ring: dict[str, Any] = {"facecolors": "none", "edgecolors": BLACK, "linewidths": 0.8}
    axes.scatter(members["x"], members["neg_log10_p"], 70, **ring)
    mark(axes, own["x"], own["neg_log10_p"], None)
    top = 1.1 * np.fmax(snps["neg_log10_p"].max(), 1)
    unplaced = lead["set_size"] - len(members)
    size = f"set of {lead['set_size']}" + f", {unplaced} without a position" * bool(unplaced)
    axes.set_title(f"{lead['snp'][:24]}: {size}", fontsize=10)
    place = f"chromosome {lead['chrom'].removeprefix('chr')} (Mb)"
    axes.set(xlabel=place if has_map else "row in the genotype files", ylabel=LOG_P, ylim=(0, top))
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.ticklabel_format(axis="x", useOffset=False)
    if has_map and len(genes):
        _gene_track(axes, genes, lead["pos"] / 1e6, top)


def _gene_track(axes: Axes, genes: pd.DataFrame, centre: float, top: float) -> None:
    """Genes as bars below the axis, with the names of the nearest ones that have room."""
    (left, right), step = axes.get_xlim(), 0.12 * top
    starts, ends = (genes[end].to_numpy() / 1e6 for end in ("start", "end"))
    axes.hlines(np.full(len(genes), -0.6 * step), starts, ends, color=GREY, linewidth=4)
    named: list[float] = []
    for gene in np.argsort(np.maximum(starts - centre, centre - ends), kind="stable"):
        middle = (max(starts[gene], left) + min(ends[gene], right)) / 2
        room = 0.2 * (right - left)
        is_inside = left + room / 2 < middle < right - room / 2
        if not named or (is_inside and all(abs(middle - other) > room for other in named)):
            colour = BLACK if named else VERMILION
            axes.hlines(-0.6 * step, starts[gene], ends[gene], color=colour, linewidth=4)
            style: dict[str, Any] = {
                "ha": "center",
                "fontsize": 8,
                "style": "italic",
                "color": colour,
            }
            axes.text(middle, -1.5 * step, genes["gene"].iloc[gene][:14], **style)
            named.append(middle)
    ticks = [tick for tick in axes.get_yticks() if 0 <= tick <= top]
    axes.set(yticks=ticks, xlim=(left, right), ylim=(-1.8 * step, top))
