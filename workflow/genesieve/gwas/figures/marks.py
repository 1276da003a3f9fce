"""The marks that several figures share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from genesieve.plotting import VERMILION

LOG_P = "−log₁₀ p"  # noqa: RUF001


def scatter_thinned(
    axes: Axes, x: NDArray[np.float64], y: NDArray[np.float64], colour: str
) -> None:
    """Draw one point of those that would fall on the same pixel."""
    if len(x):
        column, row = (np.rint(800 * values / (np.ptp(values) or 1)) for values in (x, y))
        shown = np.unique(1e4 * column + row, return_index=True)[1]
        axes.plot(x[shown], y[shown], ".", color=colour, markersize=3, rasterized=True)


def mark(axes: Axes, x: NDArray[np.float64], y: NDArray[np.float64], label: str | None) -> None:
    """Draw the diamonds of what was selected."""
    style: dict[str, Any] = {"color": VERMILION, "mec": "white", "mew": 0.5, "zorder": 3}
    # An unclipped line without points would count as lying in the figure's corner.
    axes.plot(x, y, "D", label=label, clip_on=False, in_layout=False, **style)


def say(axes: Axes, message: str) -> None:
    """Write in the middle of an empty panel."""
    axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes)
