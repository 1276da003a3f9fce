"""Figures of a GWAS study, drawn from its saved tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from genesieve.gwas.genotypes.files import natural_order
from genesieve.gwas.study.wording import METHOD_NAMES
from genesieve.plotting import BLACK, BLUE, GREY, SKY, VERMILION, new_figure

LOG_P = "−log₁₀ p"  # noqa: RUF001
UNPLACED = "?"
N_NAMED = 5
LOCI_PER_PAGE, R2_COLOURS = 12, "viridis"


def association_figure(
    tests: pd.DataFrame, selected: pd.DataFrame, summary: Mapping[str, str], *, title: str
) -> Figure:
    """Manhattan and QQ plots of the marginal tests, with IHT's SNPs marked."""
    figure, (manhattan, qq) = new_figure(1, 2, size=(12, 4.2), width_ratios=(3, 1))
    tests = tests.dropna(subset="neg_log10_p").reset_index(drop=True)
    height, chosen = tests["neg_log10_p"].to_numpy(), tests["row"].isin(selected["row"]).to_numpy()

    x, block = _lay_out_genome(manhattan, tests)
    for parity, colour in enumerate((BLUE, SKY)):
        _scatter_thinned(manhattan, x[block % 2 == parity], height[block % 2 == parity], colour)
    threshold, controlled = (
        -np.log10(max(float(summary[item]), np.finfo(float).tiny))
        for item in ("bonferroni_threshold", "threshold_after_genomic_control")
    )
    manhattan.axhline(threshold, color=GREY, linestyle="--", linewidth=1, label="Bonferroni, 5%")
    if 1.1 * threshold < controlled < height.max():
        style = {"color": BLACK, "linestyle": ":", "linewidth": 1}
        manhattan.axhline(controlled, label="after genomic control", **style)
    _mark(manhattan, x[chosen], height[chosen], f"selected by IHT ({chosen.sum()})")
    manhattan.set(ylabel=LOG_P, ylim=(0, 1.12 * max(height.max(), threshold)))
    named = chosen & (height > threshold)
    _name_strongest(manhattan, tests["snp"][named], x[named], height[named])

    expected = -np.log10((pd.Series(-height).rank(method="first").to_numpy() - 0.5) / len(height))
    _scatter_thinned(qq, expected, height, BLUE)
    _mark(qq, expected[chosen], height[chosen], None)
    qq.axline((0, 0), slope=1, color=GREY, linewidth=1)
    qq.set(xlabel=f"expected {LOG_P}", ylabel=f"observed {LOG_P}", ylim=manhattan.get_ylim())
    qq.set_title(f"genomic inflation λ = {float(summary['genomic_inflation'] or 'nan'):.2f}")
    manhattan.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
    figure.suptitle(f"{title}: one SNP at a time")
    return figure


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
            _say(panels[0, 0], "no SNP was selected")
        for axes, (_, lead) in zip(panels.flat, page.iterrows(), strict=False):
            _locus(axes, lead, loci[loci["set"] == lead["set"]], genes[genes["set"] == lead["set"]])
        if len(page):
            scale = ScalarMappable(Normalize(0, 1), R2_COLOURS)
            figure.colorbar(scale, ax=panels[0], label="r² with the selected SNP", pad=0.01)
        of_all = f", {start + 1} to {start + len(page)} of {len(leads)}" * (len(page) < len(leads))
        figure.suptitle(f"{title}: selected loci{of_all}")
        yield figure


def cross_validation_figure(curve: pd.DataFrame, *, title: str) -> Figure:
    """Held-out loss against model size, with a band of one standard error."""
    figure, axes = new_figure()
    k, loss, best = curve["k"], curve["loss"], curve[curve["chosen"]]
    band = {"color": SKY, "alpha": 0.35, "linewidth": 0, "label": "± 1 standard error"}
    axes.fill_between(k, loss - curve["se"], loss + curve["se"], **band)
    axes.plot(k, loss, marker=".", color=BLUE)
    _mark(axes, best["k"], best["loss"], f"chosen: k = {best['k'].item()}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="model size k", ylabel="held-out deviance per sample")
    axes.set_title(f"{title}: cross-validation")
    axes.legend()
    return figure


def structure_figure(samples: pd.DataFrame, relatives: pd.DataFrame, *, title: str) -> Figure:
    """The first two principal components, and the kinship of related pairs."""
    figure, (ancestry, kinship) = new_figure(1, 2)
    if "PC2" in samples:
        _scatter_thinned(ancestry, samples["PC1"].to_numpy(), samples["PC2"].to_numpy(), BLUE)
    else:
        _say(ancestry, "fewer than two components")
    ancestry.set(xlabel="PC1 (standard deviations)", ylabel="PC2 (standard deviations)")
    kinship.hist(relatives["kinship"].astype(float), np.arange(0.08, 0.515, 0.01), color=BLUE)
    if relatives.empty:
        _say(kinship, "no related pairs found")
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
    _mark(axes, own["x"], own["neg_log10_p"], None)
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


def _scatter_thinned(
    axes: Axes, x: NDArray[np.float64], y: NDArray[np.float64], colour: str
) -> None:
    """Draw one point of those that would fall on the same pixel."""
    if len(x):
        column, row = (np.rint(800 * values / (np.ptp(values) or 1)) for values in (x, y))
        shown = np.unique(1e4 * column + row, return_index=True)[1]
        axes.plot(x[shown], y[shown], ".", color=colour, markersize=3, rasterized=True)


def _mark(axes: Axes, x: NDArray[np.float64], y: NDArray[np.float64], label: str | None) -> None:
    style: dict[str, Any] = {"color": VERMILION, "mec": "white", "mew": 0.5, "zorder": 3}
    # An unclipped line without points would count as lying in the figure's corner.
    axes.plot(x, y, "D", label=label, clip_on=False, in_layout=False, **style)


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


def _say(axes: Axes, message: str) -> None:
    axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes)
