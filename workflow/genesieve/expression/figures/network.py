"""The protein network among a study's genes."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesieve.expression.figures.genes import LISTS
from genesieve.plotting import GREY, ORANGE, SKY, new_figure

_MOST_NODES = 120


def draw_network(statistics: pd.DataFrame, edges: pd.DataFrame, *, title: str) -> Figure:
    """Return the recommended list's network beside that of the paper's list."""
    figure, panels = new_figure(1, 2, size=(14, 7.5))
    shown = statistics.iloc[[0, -1]].itertuples()
    for axes, row, colour in zip(panels, shown, (SKY, ORANGE), strict=True):
        pairs = edges.loc[edges["list"] == row.list, ["symbol_a", "symbol_b"]]
        _draw_graph(axes, nx.Graph(pairs.itertuples(index=False, name=None)), colour)
        axes.set_title(
            f"{LISTS[row.list][0]}: {row.nodes:,} proteins, {row.edges:,} links\n"
            f"p = {row.p_genome:.1g} against the genome, {row.p_array:.1g} against measured genes"
        )
        axes.set_axis_off()
    figure.suptitle(title)
    return figure


def _draw_graph(axes: Axes, graph: nx.Graph, colour: str) -> None:
    hubs = set(sorted(graph, key=graph.degree, reverse=True)[:_MOST_NODES])
    graph.remove_nodes_from([node for node in graph if node not in hubs])
    if not graph:
        return
    # A finite distance between components keeps them apart but in view.
    hops = nx.floyd_warshall_numpy(graph)
    hops[np.isinf(hops)] = np.sqrt(len(graph)) / 2 + 1
    lengths = pd.DataFrame(hops**0.7, list(graph), list(graph)).to_dict()
    places = nx.kamada_kawai_layout(graph, dist=lengths)
    nx.draw_networkx_edges(graph, places, ax=axes, edge_color=GREY)
    nx.draw_networkx_nodes(graph, places, ax=axes, node_color=colour, node_size=90)
    nx.draw_networkx_labels(graph, places, ax=axes, font_size=8)
