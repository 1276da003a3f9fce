"""The one style of all figures."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW, BLACK, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#000000", "#999999"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY, YELLOW)

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.titlesize": 12,
    "font.size": 10,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals want text that stays editable
    "savefig.dpi": 150,
}


def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a figure of ``size`` inches and its axes; ``options`` go to ``Figure.subplots``."""
    mpl.rcParams.update(_STYLE)
    figure = Figure(figsize=size or (2 + 4.4 * columns, 0.8 + 3.4 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def save_figure(figure: Figure, paths: Iterable[str | PathLike[str]]) -> None:
    """Save in the format of each path's suffix, without a date, so that redrawing is repeatable."""
    for axis in figure.findobj(mpl.axis.Axis):
        axis.get_majorticklabels()  # ticks have no text until asked for it
    for text in figure.findobj(mpl.text.Text):
        # Dollar signs in users' names are not mathematics; those in log-axis ticks are.
        if "\\mathdefault" not in text.get_text() and "$" in text.get_text():
            text.set_parse_math(False)
    for path in paths:
        figure.savefig(path, metadata={"CreationDate": None} if Path(path).suffix == ".pdf" else {})
        figure.set_layout_engine("none")  # the layout is settled; solving it again is slow
