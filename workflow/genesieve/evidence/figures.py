"""The figures of an evidence study, drawn from its saved tables."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genesieve.evidence.settings import LEVEL
from genesieve.plotting import BLACK, BLUE, GREY, SKY, new_figure

SHOWN_GENES = 25
SHOWN_PAIRS = 28

_MARKS = {
    "supported": {"facecolors": BLUE, "edgecolors": BLUE},
    "no evidence": {"facecolors": "white", "edgecolors": GREY},
}


def draw_support(genes: pd.DataFrame, studies: list[str], title: str) -> Figure:
    """Return a grid of the first genes against the studies."""
    shown = genes.head(SHOWN_GENES)
    figure, axes = new_figure(size=(max(6, 2.6 + 0.3 * len(shown)), 1.9 + 0.35 * len(studies)))
    for state, style in _MARKS.items():
        axes.scatter(*np.nonzero(shown[studies].eq(state)), s=110, label=state, zorder=2, **style)
    axes.set_xticks(range(len(shown)), shown["gene"].str[:20], rotation=60, ha="right")
    axes.set_yticks(range(len(studies)), [name[:45] for name in studies])
    axes.set(xlim=(-0.7, len(shown) - 0.3), ylim=(len(studies) - 0.5, -0.5))
    axes.set_title(title, loc="left")
    axes.grid(axis="x", color="#eeeeee")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, handletextpad=0.1)
    return figure


def draw_overlap(overlap: pd.DataFrame, title: str) -> Figure:
    """Return the shared genes of each pair of studies, beside the number expected by chance."""
    pairs = overlap.sort_values("p_value", kind="stable").head(SHOWN_PAIRS)
    rows = np.arange(len(pairs))
    figure, axes = new_figure(size=(8, 1.3 + 0.5 * len(pairs)))
    bars = axes.barh(
        rows, pairs["shared"], 0.6, color=np.where(pairs["adjusted_p"] < LEVEL, BLUE, SKY)
    )
    axes.vlines(pairs["expected"], rows - 0.4, rows + 0.4, color=BLACK, zorder=3, clip_on=False)
    reach = np.maximum(pairs["shared"], pairs["expected"])
    for bar, end, p in zip(bars, reach, pairs["adjusted_p"], strict=True):
        words = "not testable" if np.isnan(p) else f"adjusted p = {p:.2g}"
        axes.annotate(
            words, (end, bar.get_center()[1]), (6, 0), textcoords="offset points", va="center"
        )
    axes.set_yticks(rows, pairs["study_a"].str[:45] + "\n" + pairs["study_b"].str[:45])
    axes.set(xlim=(0, 1.45 * max(reach.max(), 1)), xlabel="Genes that both studies support")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_title(title, loc="left")
    axes.invert_yaxis()
    return figure
