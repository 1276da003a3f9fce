"""The Manhattan and QQ plots."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from genesieve.gwas.figures.marks import LOG_P, mark, scatter_thinned
from genesieve.gwas.genotypes.files import natural_order
from genesieve.plotting import BLACK, BLUE, GREY, SKY, new_figure

UNPLACED = "?"
N_NAMED = 5


def association_figure(
    tests: pd.DataFrame, selected: pd.DataFrame, summary: Mapping[str, str], *, title: str
) -> Figure:
    """Manhattan and QQ plots of the marginal tests, with IHT's SNPs marked."""
    figure, (manhattan, qq) = new_figure(1, 2, size=(12, 4.2), width_ratios=(3, 1))
    tests = tests.dropna(subset="neg_log10_p").reset_index(drop=True)
    height, chosen = tests["neg_log10_p"].to_numpy(), tests["row"].isin(selected["row"]).to_numpy()

    x, block = _lay_out_genome(manhattan, tests)
    for parity, colour in enumerate((BLUE, SKY)):
        scatter_thinned(manhattan, x[block % 2 == parity], height[block % 2 == parity], colour)
    threshold, controlled = (
        -np.log10(max(float(summary[item]), np.finfo(float).tiny))
        for item in ("bonferroni_threshold", "threshold_after_genomic_control")
    )
    manhattan.axhline(threshold, color=GREY, linestyle="--", linewidth=1, label="Bonferroni, 5%")
    if 1.1 * threshold < controlled < height.max():
        style = {"color": BLACK, "linestyle": ":", "linewidth": 1}
        manhattan.axhline(controlled, label="after genomic control", **style)
    mark(manhattan, x[chosen], height[chosen], f"selected by IHT ({chosen.sum()})")
    manhattan.set(ylabel=LOG_P, ylim=(0, 1.12 * max(height.max(), threshold)))
    named = chosen & (height > threshold)
    _name_strongest(manhattan, tests["snp"][named], x[named], height[named])

    expected = -np.log10((pd.Series(-height).rank(method="first").to_numpy() - 0.5) / len(height))
    scatter_thinned(qq, expected, height, BLUE)
    mark(qq, expected[chosen], height[chosen], None)
    qq.axline((0, 0), slope=1, color=GREY, linewidth=1)
    qq.set(xlabel=f"expected {LOG_P}", ylabel=f"observed {LOG_P}", ylim=manhattan.get_ylim())
    qq.set_title(f"genomic inflation λ = {float(summary['genomic_inflation'] or 'nan'):.2f}")
    manhattan.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
    figure.suptitle(f"{title}: one SNP at a time")
    return figure


def _lay_out_genome(axes: Axes, snps: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Each SNP's x and block: chromosomes side by side, then unplaced SNPs in file order."""
    # Placeholder positions, which many SNPs share, give no layout either.
    has_map = snps["pos"][snps["pos"] > 0].nunique() > (snps["pos"] > 0).sum() / 10
    position = snps["pos"] if has_map else snps["row"]
    placed = (position > 0).to_numpy()
    labels = sorted(snps["chrom"][placed].unique(), key=natural_order)
    block = np.where(placed, pd.Index(labels).get_indexer(snps["chrom"]), len(labels))
    if has_map and placed.all() and len(labels) == 1:
        axes.set_xlabel(f"position on chromosome {labels[0].removeprefix('chr')} (Mb)")
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.set_xmargin(0.01)
        return position.to_numpy(float) / 1e6, block
    ends = position[placed].groupby(block[placed]).agg(["min", "max"])
    lengths = (ends["max"] - ends["min"] + 1).to_numpy(float)
    within = position.to_numpy(float) - np.append(ends["min"], 0)[block]
    if not placed.all():
        lengths = np.append(lengths, 0.08 * lengths.sum())
        within[~placed] = np.linspace(0, lengths[-1], (~placed).sum())
        labels.append(UNPLACED)
    widths = lengths + 0.1 * lengths.sum() / len(lengths)
    starts = np.cumsum(widths) - widths
    ticks = {-widths.sum(): ""}
    for centre, label in zip(starts + lengths / 2, labels, strict=True):
        last, name = next(reversed(ticks)), label.removeprefix("chr")
        if centre - last > 0.006 * widths.sum() * (len(name) + len(ticks[last])):
            ticks[centre] = name
    axes.set_xticks(list(ticks)[1:], list(ticks.values())[1:])
    axes.set_xlabel("chromosome" if placed.all() else f"chromosome ({UNPLACED}: no position)")
    axes.set_xlim(-0.01 * widths.sum(), 1.01 * (starts + lengths)[-1])
    return starts[block] + within, block


def _name_strongest(
    axes: Axes, names: pd.Series, x: NDArray[np.float64], y: NDArray[np.float64]
) -> None:
    """Label the highest marks, skipping any whose label would overlap one already there."""
    room = 0.12 * np.ptp(axes.get_xlim()), 0.06 * np.ptp(axes.get_ylim())
    named: list[int] = []
    for index in np.argsort(-y, kind="stable")[:N_NAMED]:
        if all(abs(x[index] - x[o]) > room[0] or abs(y[index] - y[o]) > room[1] for o in named):
            named.append(index)
            name, point = names.iloc[index][:24], (x[index], y[index])
            axes.annotate(name, point, (0, 5), textcoords="offset points", ha="center", fontsize=8)
