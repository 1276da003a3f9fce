"""The samples' principal components, coloured by each column of the sheet."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesieve.expression.figures.genes import panel_grid
from genesieve.plotting import PALETTE

_MOST_PANELS = 6
_MOST_NAMED = 15
_MARKERS = "o^sD"


def draw_samples(samples: pd.DataFrame, summary: Mapping[str, str], *, title: str) -> Figure:
    """Return the groups and the columns that follow the components most, with odd samples named."""
    columns = _telling_columns(samples)
    figure, panels = panel_grid(len(columns), (7, 5) if len(columns) == 1 else (5, 3.9))
    for axes, column in zip(panels, columns, strict=True):
        _colour_by(axes, samples, samples[column])
        x, y = (f"PC{n} ({float(summary[f'pc{n}_share']):.0%} of variance)" for n in (1, 2))
        axes.set(title=column[:40], xlabel=x, ylabel=y)
    odd = samples[samples["outlying"] | (samples["lies_with"] != "")].nlargest(_MOST_NAMED, "noise")
    for name, *place in odd[["sample", "pc1", "pc2"]].itertuples(index=False):
        panels[0].annotate(name[:25], tuple(place), (4, 3), textcoords="offset points", fontsize=8)
    figure.suptitle(title)
    return figure


def _is_amount(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells) and cells.nunique() > min(8, len(cells) / 2)


def _telling_columns(samples: pd.DataFrame) -> list[str]:
    scores, explained = samples[["pc1", "pc2"]], {}
    has_groups = samples["group"].nunique() > 1
    for name, cells in samples.loc[:, "pc2":].iloc[:, 1:].items():
        levels = cells.nunique()
        is_group = np.array_equal(pd.factorize(cells)[0], pd.factorize(samples["group"])[0])
        if _is_amount(cells):
            explained[name] = (scores.corrwith(cells) ** 2 * scores.var()).sum()
        elif 1 < levels < min(len(cells), len(PALETTE) * len(_MARKERS)) and not is_group:
            explained[name] = scores.groupby(cells).transform("mean").var().sum()
    others = sorted(explained, key=explained.__getitem__, reverse=True)
    return (["group"] * has_groups + others)[:_MOST_PANELS] or ["group"]


def _colour_by(axes: Axes, samples: pd.DataFrame, cells: pd.Series) -> None:
    size = 36 if len(samples) < 200 else 10
    if _is_amount(cells):
        axes.figure.colorbar(axes.scatter(samples["pc1"], samples["pc2"], size, cells))
        return
    levels = samples.groupby(cells, sort=cells.name != "group", dropna=False)
    points = [
        axes.scatter(
            rows["pc1"],
            rows["pc2"],
            size,
            color=PALETTE[number % len(PALETTE)],
            marker=_MARKERS[number // len(PALETTE) % len(_MARKERS)],
        )
        for number, (_, rows) in enumerate(levels)
    ]
    if len(points) <= 2 * len(PALETTE):
        names = [str(level)[:20] for level, _ in levels]
        axes.legend(
            points, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, handletextpad=0
        )
