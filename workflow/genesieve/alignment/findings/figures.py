"""The figures of orthologs and conserved complexes, drawn from their saved tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from genesieve.plotting import BLUE, GREY, ORANGE, SKY, new_figure

MOST_MODULES, MOST_SPECIES, MOST_PAIRS = 3, 3, 15
# Proteins without a conserved interaction only fill a circle up to the first number of places.
FEW_PLACES, MOST_PLACES = 12, 30

Node = tuple[str, str]  # species and protein

_EDGES = {"interaction": (GREY, 0.6, "not seen elsewhere"), "conserved": (BLUE, 1.1, "conserved")}
_RELATIONS = {"one_to_one": BLUE, "one_to_many": SKY, "many_to_many": ORANGE}
_LONGEST_LABEL = 10


def plot_orthologs(orthologs: pd.DataFrame, study: str) -> Figure:
    """Return bars of each pair of species' orthologs, stacked by relation."""
    pairs = orthologs["species_a"] + " and " + orthologs["species_b"]
    counts = pd.crosstab(pairs, orthologs["relation"]).reindex(columns=_RELATIONS, fill_value=0)
    counts = counts.loc[counts.sum(axis=1).nlargest(MOST_PAIRS).index]
    figure, axes = new_figure(size=(8, 1.5 + 0.3 * len(counts)))
    left = np.zeros(len(counts))
    for relation, colour in _RELATIONS.items():
        label = relation.replace("_", " ")
        axes.barh(counts.index, counts[relation], left=left, color=colour, label=label)
        left = left + counts[relation].to_numpy()
    axes.set_xlabel("Pairs of likely orthologs")
    axes.invert_yaxis()
    figure.legend(loc="outside right center")
    figure.suptitle(f"{study}: orthologs")
    return figure


def plot_modules(modules: pd.DataFrame, edges: pd.DataFrame, study: str) -> Figure:
    """Return the best modules, a row each, with a circle of proteins for each species."""
    best = modules[modules["module"] <= MOST_MODULES].groupby("module")
    columns = min(max((rows["species"].nunique() for _, rows in best), default=1), MOST_SPECIES)
    size = (max(4 * columns, 6), 1.3 + 3.6 * len(best))
    margin = 0.6 / size[1]
    frame = {"left": 0, "right": 1, "bottom": margin, "top": 1 - margin, "wspace": 0, "hspace": 0.1}
    figure, grid = new_figure(
        max(len(best), 1), columns, size=size, squeeze=False, gridspec_kw=frame
    )
    figure.set_layout_engine("none")  # solving the layout would take longer than drawing does
    for axes in grid.flat:
        axes.set_axis_off()
    for row, (module, members) in zip(grid, best, strict=False):
        own_edges = edges[edges["module"] == module]
        weights = members.groupby("species")["conserved_interactions"].sum()
        species = sorted(weights.nlargest(columns).index)
        places = _places(members[members["species"].isin(species)], own_edges)
        for axes, name in zip(row, species, strict=False):
            own = members[members["species"] == name]
            drawn = _draw_complex(axes, own, own_edges, places)
            part = f" ({drawn} of {len(own)} proteins)" if drawn < len(own) else ""
            axes.set_title(f"Module {module}, {name}{part}")
    if len(best):
        keys = [Line2D([], [], color=colour, label=label) for colour, _, label in _EDGES.values()]
        figure.legend(handles=keys[::-1], title="Interactions", loc="lower center", ncols=2)
    figure.suptitle(
        f"{study}: {'the most conserved' if len(best) else 'no conserved'} complexes",
        y=1 - margin / 8,
    )
    return figure


def _places(members: pd.DataFrame, edges: pd.DataFrame) -> dict[Node, float]:
    """Return angles on a circle, the same for orthologs and the most conserved proteins first."""
    members = members.sort_values("conserved_interactions", ascending=False, kind="stable")
    nodes = list(zip(members["species"], members["protein"], strict=True))
    families = {node: number for number, node in enumerate(nodes)}
    for edge in edges[edges["kind"] == "orthologs"].itertuples():
        ends = (edge.species_a, edge.protein_a), (edge.species_b, edge.protein_b)
        if all(end in families for end in ends):
            kept, merged = sorted(families[end] for end in ends)
            families = {x: kept if own == merged else own for x, own in families.items()}
    members = members.assign(family=list(families.values()))
    copy = members.groupby(["family", "species"]).cumcount()
    place = members.groupby([members["family"], copy]).ngroup()
    needed = place[members["conserved_interactions"] > 0].max() + 1
    count = min(max(needed, FEW_PLACES), MOST_PLACES, place.max() + 1)
    angles = 2 * np.pi * place / count
    return {x: angle for x, angle, n in zip(nodes, angles, place, strict=True) if n < count}


def _draw_complex(
    axes: Axes, members: pd.DataFrame, edges: pd.DataFrame, places: dict[Node, float]
) -> int:
    """Draw one species' part of a module, and return how many of its proteins have a place."""
    species, points = members["species"].iloc[0], {}
    for protein, symbol in zip(members["protein"], members["symbol"], strict=True):
        if (angle := places.get((species, protein))) is None:
            continue
        points[protein] = point = np.array([np.cos(angle), np.sin(angle)])
        label, is_left = symbol or protein, point[0] < 0
        axes.text(
            1.1 * point[0],
            1.1 * point[1],
            label if len(label) <= _LONGEST_LABEL else f"…{label[2 - _LONGEST_LABEL :]}",
            rotation=np.degrees(angle) + 180 * is_left,
            rotation_mode="anchor",
            ha="right" if is_left else "left",
            va="center",
            fontsize=8,
        )
    for kind, (colour, width, _) in _EDGES.items():
        own = edges[(edges["kind"] == kind) & (edges["species_a"] == species)]
        pairs = zip(own["protein_a"], own["protein_b"], strict=True)
        lines = [(points[a], points[b]) for a, b in pairs if a in points and b in points]
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=width, alpha=0.7))
    x, y = np.reshape(list(points.values()), (-1, 2)).T
    axes.scatter(x, y, s=35, color="black", zorder=3)
    axes.set(xlim=(-1.8, 1.8), ylim=(-1.8, 1.8), aspect="equal")
    return len(points)
