"""Figures of the methods' accuracy where the truth is known."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesieve import plotting
from genesieve.plotting import new_figure

_COLOURS = {
    "recommended": plotting.BLUE,
    "discordance": plotting.YELLOW,
    "kernel CCA": plotting.VERMILION,
    "linear CCA": plotting.BLACK,
    "PCOut": plotting.ORANGE,
    "t": plotting.SKY,
    "SAM": plotting.PURPLE,
    "limma": plotting.GREEN,
    "mean expression": plotting.GREY,
}
_SHOWN_FPR = 0.2


def _draw_curves(axes: Axes, roc: pd.DataFrame) -> None:
    for method, curve in roc.groupby("method", sort=False):
        axes.plot(curve["fpr"], curve["tpr"], color=_COLOURS[method], label=method)


def draw_roc(roc: pd.DataFrame, metrics: pd.DataFrame, *, title: str) -> Figure:
    """Return every method's ROC curve on one data set."""
    figure, axes = new_figure(size=(7.5, 4.4))
    axes.set(title=title, xlabel="False positive rate", ylabel="True positive rate")
    if roc.empty:
        axes.text(0.5, 0.5, "No curve: it takes changed and unchanged genes", ha="center")
        return figure
    _draw_curves(axes, roc)
    auc = metrics.set_index("method")["auc"]
    labels = [f"{method} ({auc[method]:.3f})" for method in roc["method"].unique()]
    figure.legend(labels, title="Method (AUC)", loc="outside right center")
    return figure


def _grid(frame: pd.DataFrame, title: str) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """Lay out one panel per reading (rows), and per noise and sample size (columns)."""
    rows, columns = frame["reading"].nunique(), frame.groupby(["noise", "samples"]).ngroups
    size = (max(7, 1 + 2.2 * columns), 1.6 + 1.9 * rows)
    figure, panels = new_figure(rows, columns, size=size, sharex=True, sharey=True, squeeze=False)
    parts = list(frame.groupby(["reading", "noise", "samples"], sort=False))
    for axes, ((reading, noise, samples), _) in zip(panels.flat, parts, strict=True):
        axes.set_title(f"{reading}, {noise.replace('_', ' ')}, {samples} + {samples}", fontsize=10)
    figure.suptitle(title)
    return figure, list(zip(panels.flat, (part for _, part in parts), strict=True))


def draw_simulated_roc(roc: pd.DataFrame, *, title: str) -> Figure:
    """Return mean ROC curves at the smallest share of changed genes."""
    share = roc["changed"].min()
    shown = roc[(roc["changed"] == share) & (roc["fpr"] <= _SHOWN_FPR)]
    figure, panels = _grid(shown, f"{title}: mean ROC curves, {100 * share:g}% of genes changed")
    for axes, part in panels:
        _draw_curves(axes, part)
    figure.supxlabel("False positive rate", fontsize=11)
    figure.supylabel("True positive rate", fontsize=11)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure


def draw_simulated_auc(runs: pd.DataFrame, *, title: str) -> Figure:
    """Return the spread of AUC over data sets, by method and share of changed genes."""
    figure, panels = _grid(runs, f"{title}: AUC of each data set")
    shares, methods = runs["changed"].unique(), runs["method"].unique()
    offsets = (np.arange(len(methods)) - (len(methods) - 1) / 2) / (len(methods) + 1)
    for axes, part in panels:
        for method, offset in zip(methods, offsets, strict=True):
            areas = part[part["method"] == method].groupby("changed", sort=False)["auc"]
            line = {"color": _COLOURS[method]}
            axes.boxplot(
                [values for _, values in areas],
                positions=np.arange(len(shares)) + offset,
                widths=0.12,
                whis=(0, 100),
                showcaps=False,
                showfliers=False,
                manage_ticks=False,
                label=method,
                boxprops=line,
                whiskerprops=line,
                medianprops=line,
            )
        axes.set_xticks(range(len(shares)), [f"{100 * share:g}%" for share in shares])
    figure.supxlabel("Share of genes changed", fontsize=11)
    figure.supylabel("Area under the ROC curve", fontsize=11)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure


def draw_contest(contest: pd.DataFrame, *, title: str) -> Figure:
    """Return where kernel CCA beats the best of t, SAM and limma, and where it loses."""
    lead = contest.pivot_table("lead", ["reading", "noise"], ["samples", "changed"], sort=False)
    figure, axes = new_figure(size=(7.5, 2 + 0.33 * len(lead)))
    image = axes.imshow(lead, cmap="RdBu", vmin=-0.3, vmax=0.3, aspect="auto")
    for (row, column), value in np.ndenumerate(lead.to_numpy()):
        colour = "white" if abs(value) > 0.2 else "black"
        axes.text(column, row, f"{value:+.2f}", ha="center", va="center", color=colour)
    axes.set_yticks(range(len(lead)), [f"{r}, {n.replace('_', ' ')}" for r, n in lead.index])
    axes.set_xticks(range(lead.shape[1]), [f"{n} + {n}\n{100 * c:g}%" for n, c in lead.columns])
    axes.set(xlabel="Samples and share of genes changed", ylabel="Reading and noise")
    axes.set_title(f"{title}:\nkernel CCA against the best of t, SAM and limma")
    figure.colorbar(image, label="Kernel CCA's lead in true positive rate", extend="both")
    return figure
